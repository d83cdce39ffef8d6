//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"maps"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Table is a thread of a stand-in that has a table of descriptors to itself. To Linux that table is the owner
// of record locks, and a program keeps it.
type Table struct {
	task
	// top is its end of common.lending. Each lower descriptor that it has not been lent is a copy of that, so
	// that what it receives lands in the gaps that are made for it.
	top    int
	keeper *keeper
}

// Table returns the stand-in's Table, and makes it if there is none.
func (p *Process) Table() (*Table, error) {
	if p.table != nil {
		return p.table, nil
	}
	t := new(Table)
	if errno := p.newThread(&t.task); errno != 0 {
		return nil, errno
	}
	p.others = append(p.others, t)
	var s Script
	socket := uintptr(common.lending[1])
	s.Add(unix.SYS_CLOSE_RANGE, socket+1, math.MaxUint32, unix.CLOSE_RANGE_UNSHARE)
	s.Add(unix.SYS_DUP3, socket, 0, unix.O_CLOEXEC)
	s.Add(unix.SYS_CLOSE_RANGE, 1, math.MaxUint32)
	if errno := t.run(&s); errno != 0 {
		t.wake(exitThread)
		return nil, errno
	}
	p.table = t
	return t, nil
}

// Lend gives the table each of the machine's descriptors in fds, under its key.
func (t *Table) Lend(fds map[int]int) error {
	const SCM_MAX_FD = 253
	common.Lock()
	defer common.Unlock()
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(fds)), SCM_MAX_FD) {
		var s Script
		top := max(t.top, numbers[len(numbers)-1]+1)
		for copied := t.top + 1; copied <= top; copied++ {
			s.Add(unix.SYS_DUP3, uintptr(t.top), uintptr(copied), unix.O_CLOEXEC)
		}
		var sent []int
		for _, number := range numbers {
			s.Try(unix.SYS_CLOSE, uintptr(number))
			sent = append(sent, fds[number])
		}
		rights := unix.UnixRights(sent...)
		if err := unix.Sendmsg(common.lending[0], []byte{0}, rights, nil, 0); err != nil {
			return err
		}
		message := &unix.Msghdr{Control: &rights[0], Controllen: uint64(len(rights))}
		s.Add(unix.SYS_RECVMSG, uintptr(top), Pointer(&s, message), unix.MSG_DONTWAIT)
		if errno := t.run(&s); errno != 0 {
			_, _, _ = unix.Recvfrom(common.lending[1], nil, unix.MSG_DONTWAIT) // or another would get them
			return errno
		}
		t.top = top
		if message.Flags&unix.MSG_CTRUNC != 0 {
			t.process.TakeBack(numbers)
			return unix.EMFILE
		}
	}
	return nil
}

// TakeBack closes descriptors that the stand-in's Table has been lent.
func (p *Process) TakeBack(numbers []int) {
	if len(numbers) == 0 {
		return
	}
	var s Script
	for _, number := range numbers {
		if number < p.table.top {
			s.Try(unix.SYS_DUP3, uintptr(p.table.top), uintptr(number), unix.O_CLOEXEC)
		}
	}
	_ = p.table.run(&s) // fails only if it has ended
}

// keeper is a process that only shares a Table.
type keeper struct {
	task
	pidfd int
}

// machineLives is cleared by the kernel if the machine ends after Leave.
var machineLives atomic.Uint32

// Keep makes the table's locks last until End even if the stand-in is killed, for the machine may run its
// process a little longer.
func (t *Table) Keep() error {
	if t.keeper != nil {
		return nil
	}
	k, s := new(keeper), new(Script)
	k.init(nil)
	s.Try(unix.SYS_FUTEX, Pointer(s, &machineLives), FUTEX_WAIT, 1)
	s.Try(unix.SYS_FUTEX, Pointer(s, &machineLives), FUTEX_WAKE, math.MaxInt32)
	if errno := t.clone(&k.task, asProcess, 0, &k.alive, s.link(exitThread, nil)); errno != 0 {
		return errno
	}
	_, _ = t.Call(unix.SYS_SETPGID, uintptr(k.tid), 0) // out of reach of what is sent to the group
	var err error
	k.pidfd, err = unix.PidfdOpen(k.tid, 0)
	t.keeper = k
	if err != nil {
		t.dismissKeeper()
	}
	return err
}

// dismissKeeper undoes Keep. t may be nil.
func (t *Table) dismissKeeper() {
	if t == nil || t.keeper == nil {
		return
	}
	k := t.keeper
	if k.alive.Load() != 0 {
		_ = unix.Kill(k.tid, unix.SIGKILL)
	}
	if k.pidfd >= 0 {
		awaitPidfd(k.pidfd)
		unix.Close(k.pidfd)
	}
	t.process.Waitid(k.tid, unix.WEXITED|unix.WALL)
	t.keeper = nil
}

// Become runs a script that ends in execve, and returns once that is past failing. A thread of its own takes
// it, so that a failure leaves the stand-in as it was, but for its limits and without Keep.
func (t *Table) Become(s *Script) error {
	p := t.process
	var undo Script
	undo.Try(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, Pointer(&undo, &allSignals), 0, sigsetSize)
	undo.setAction(unix.SIGCHLD, action{})
	mark := undo.add(unix.SYS_GETPID)
	undo.Try(unix.SYS_FUTEX, Pointer(&undo, &p.alive), FUTEX_WAKE, math.MaxInt32)
	p.others = append(p.others, &undo)
	resume, errno := t.launch(s, undo.link(exitThread, nil))
	if errno == 0 {
		p.await(mark.taken, p.sleepWhileAlive)
		errno = s.err()
	}
	if errno == 0 || errno == unix.ESRCH && !mark.taken() { // or it was killed, which its parent will hear
		return nil
	}
	resume()
	return errno
}

// BecomeLater is Become for the stand-in from Leave, with a script that is known to work. Its execve waits until
// the machine has ended, and reaps that, which the program would not.
func (t *Table) BecomeLater(s *Script) error {
	const cannotExecute = 126 // as a shell says
	var reap Script
	ready := reap.add(unix.SYS_GETPID)
	reap.Try(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&ready.result)), FUTEX_WAKE, 1)
	reap.Try(unix.SYS_WAITID, unix.P_PID, uintptr(os.Getpid()), 0, unix.WEXITED|unix.WALL)
	s.steps = slices.Insert(s.steps, len(s.steps)-1, reap.steps...)
	resume, errno := t.launch(s, &step{number: unix.SYS_EXIT_GROUP, args: [6]uintptr{cannotExecute}})
	if errno != 0 {
		resume()
		return errno
	}
	t.process.await(ready.taken, ready.sleep) // the earlier steps may need the machine's descriptors
	return nil
}

// launch starts a thread on a script that ends in execve. Until resume, the stand-in takes no more signals, as it
// will not live to report them.
func (t *Table) launch(s *Script, onError *step) (resume func(), errno unix.Errno) {
	p := t.process
	t.dismissKeeper() // or the program would get a copy of the table, which has no locks
	var pause Script
	var paused *step
	resumed := new(atomic.Uint32)
	pause.Try(unix.SYS_FUTEX, Pointer(&pause, resumed), FUTEX_WAIT, 0)
	p.startAt(&pause, func(done *step) *step {
		paused = finishing(pause.link(done, done))
		return paused
	})
	thread := new(task)
	p.others = append(p.others, thread, s)
	p.await(paused.taken, paused.sleep)
	resume = func() {
		resumed.Store(1)
		wakeAll(resumed)
	}
	return resume, t.clone(thread, asThread, 0, &thread.alive, s.link(onError, onError))
}

// Pending is a system call that may block, and that a thread of its own makes.
type Pending struct {
	task
	call  *step
	stack [32 << 10]byte // for the signal that interrupts it
}

// Begin makes a call in a new thread that shares the task's descriptors. Its pointers must come from s.
func (t *task) Begin(s *Script, number uintptr, args ...uintptr) (*Pending, unix.Errno) {
	const SA_RESTART = 0x10000000
	w := new(Pending)
	w.init(t.process)
	interrupting := callAction()
	interrupting.flags &^= SA_RESTART
	s.setAction(callSignal, interrupting)
	s.changeMask(unix.SIG_UNBLOCK, callSignal)
	w.call = s.add(number, args...)
	w.running[0] = s
	top := uintptr(unsafe.Pointer(&w.stack[len(w.stack)-1])) &^ 15
	return w, t.clone(&w.task, asThread, top, &w.alive, s.link(exitThread, exitThread))
}

// Wait returns once the call has. Any goroutine may call it, and one must.
func (w *Pending) Wait() { w.awaitEnd() }

// Over reports whether Wait would return at once.
func (w *Pending) Over() bool { return w.alive.Load() == 0 }

// Interrupt ends the call unless it is over, and returns its error.
func (w *Pending) Interrupt() unix.Errno {
	w.await(w.Over, func() bool {
		_ = unix.Tgkill(w.process.PID, w.tid, callSignal) // again and again, as the call may not have begun
		return w.sleepWhileAlive()
	})
	if !w.call.taken() {
		return unix.EINTR
	}
	return w.call.errno()
}
