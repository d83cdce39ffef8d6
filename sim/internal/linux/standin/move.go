//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Go cannot fork, but its threads can move to another process that shares their memory and descriptors. A signal
// leaves all of a thread's state on its signal stack. A task in the other process, the ferry, then clones a
// thread with that stack, which returns from the handler in its place, and the old thread ends.
//
// Go's run time knows a thread's id only in order to preempt it by a signal. One that has moved is preempted at
// its next call instead.

// callSignal is one that Go never blocks, and that C libraries do not let programs use.
const callSignal = unix.Signal(32)

// boarding is what the signal's handler reads. In any other thread it just returns.
type boarding struct {
	tid   int64
	clone *step // gets the thread's stack and local storage
	then  *step // what the old thread goes on to
}

var passenger boarding //nolint:unused // only assembly code reads it

// callHandler returns the address of the handler.
func callHandler() uintptr

// callAction leads to the handler with Go's own flags: on the signal stack, and with all signals blocked.
func callAction() action {
	a := swapAction(unix.SIGURG, nil)
	a.handler = callHandler()
	return a
}

func swapAction(sig unix.Signal, next *action) (old action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION,
		uintptr(sig), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), sigsetSize, 0, 0)
	return old
}

var (
	// ferry is the first thread of a machine that has moved out, and otherwise nil.
	ferry *task
	left  atomic.Bool // Leave has been called
	// crossings holds steps that a thread may still be at.
	crossings []*crossing
)

// crossing is a move of all Go's threads.
type crossing struct {
	Script
	from        int
	stat        *os.File // of that process
	pidfd, bell int
	tries       int // an eventfd, which counts down the failures to clone
	clone       *step
	arrived     *step
	wait, rung  *step
}

func newCrossing() (*crossing, error) {
	c := &crossing{from: os.Getpid()}
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(c.from) {
		return nil, errors.New("/proc does not show rvsim")
	}
	if queued := new(unix.Rlimit); unix.Getrlimit(unix.RLIMIT_SIGPENDING, queued) != nil || queued.Cur == 0 {
		return nil, errors.New("rvsim cannot signal its threads")
	}
	const tries = 2000
	var errs [4]error
	c.stat, errs[0] = openStat(c.from)
	c.pidfd, errs[1] = unix.PidfdOpen(c.from, 0)
	c.bell, errs[2] = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	c.tries, errs[3] = unix.Eventfd(tries, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK|unix.EFD_SEMAPHORE)
	if err := errors.Join(errs[:]...); err != nil {
		c.close()
		return nil, err
	}
	c.rung = c.add(unix.SYS_GETPID)
	c.clone = c.add(unix.SYS_CLONE, asThread|unix.CLONE_FS|unix.CLONE_SETTLS)
	c.wait = c.awaitBell(c.bell, c.pidfd, -1, c.rung, nil)
	c.arrived = finishing(c.wait)
	c.rung.goTo(c.clone)
	c.clone.positive.Store(c.arrived)
	c.clone.zero.Store(c.add(unix.SYS_RT_SIGRETURN))
	c.clone.failed.Store(c.retry())
	crossings = append(crossings, c)
	return c, nil
}

// retry returns what follows a failure to clone, which only a limit on threads can cause. Most old threads are
// about to make room. If none comes, rvsim ends, as Go's run time would have it do.
func (c *crossing) retry() *step {
	const message = "rvsim: the host's limit on processes leaves no room for a thread\n"
	s, giveUp := new(Script), new(Script)
	giveUp.Try(unix.SYS_WRITE, uintptr(unix.Stderr), Pointer(s, unsafe.StringData(message)), uintptr(len(message)))
	giveUp.Try(unix.SYS_KILL, uintptr(c.from), uintptr(unix.SIGKILL))
	s.Add(unix.SYS_READ, uintptr(c.tries), Pointer(s, new(uint64)), unsafe.Sizeof(uint64(0)))
	s.Try(unix.SYS_NANOSLEEP, Pointer(s, new(unix.NsecToTimespec(int64(time.Millisecond)))))
	c.kept = append(c.kept, s)
	return s.link(c.clone, giveUp.link(abandon, nil))
}

func (c *crossing) close() {
	c.stat.Close()
	unix.Close(c.pidfd)
	unix.Close(c.bell)
	unix.Close(c.tries)
}

// departure returns what an old thread does. The kernel is to clear a word when it ends, and not the C library's.
func (c *crossing) departure(cleared *atomic.Uint32, next *step) *step {
	s := new(Script)
	s.Try(unix.SYS_SET_TID_ADDRESS, Pointer(s, cleared))
	s.Try(unix.SYS_WRITE, uintptr(c.bell), Pointer(s, new(uint64(1))), unsafe.Sizeof(uint64(0)))
	c.kept = append(c.kept, s)
	return s.link(next, nil)
}

// carry moves the threads, once the ferry is at c.wait, and then sends that to done. The old process's first
// thread goes on as a stand-in if one is given, and otherwise is none of Go's.
func (c *crossing) carry(first *Process, done *step) {
	old := swapAction(callSignal, new(callAction()))
	defer swapAction(callSignal, &old)
	c.boardOthers()
	if first != nil { // last, so that the signals that it reports come after those that Go's threads have had
		c.board(c.from, c.departure(&first.alive, first.rest()))
		c.boardOthers()
	}
	c.rung.goTo(done)
	ring(c.bell)
}

// boardOthers returns once the old process has only its first thread.
func (c *crossing) boardOthers() {
	exit := c.departure(nil, exitThread)
	moved := map[int]bool{c.from: true}
	// Those that are left may start more, and a listing may miss some while others end.
	const threads = 20
	for statField(c.stat, threads) != "1" {
		entries, _ := os.ReadDir("/proc/" + strconv.Itoa(c.from) + "/task")
		for _, entry := range entries {
			if tid, _ := strconv.Atoi(entry.Name()); !moved[tid] {
				moved[tid] = true
				c.board(tid, exit)
			}
		}
		_, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
}

// board returns once a thread has moved, or has ended by itself.
func (c *crossing) board(tid int, then *step) {
	c.arrived.result.Store(unfinished)
	c.clone.args[1] = 0
	passenger = boarding{tid: int64(tid), clone: c.clone, then: then}
	for sig := callSignal; !c.arrived.taken(); {
		err := unix.Tgkill(c.from, tid, sig)
		if err == nil { // or the user's queue of signals may be full
			sig = 0
		} else if errors.Is(err, unix.ESRCH) && atomic.LoadUintptr(&c.clone.args[1]) == 0 {
			return
		}
		c.arrived.sleep()
	}
}

// moveOut makes a new machine, in a process group of its own and without a terminal.
func moveOut(first *Process) error {
	c, err := newCrossing()
	if err != nil {
		return err
	}
	defer c.close()
	next := new(task)
	next.init(nil)
	machineLives.Store(1)
	if errno := next.spawn(asProcess, &machineLives, c.wait); errno != 0 {
		return errno
	}
	_ = unix.Setpgid(next.tid, 0)         // cannot fail for a new child
	_ = unix.Kill(next.tid, unix.SIGCONT) // in case the old group has been stopped meanwhile
	if err := watchMachine(next.tid); err != nil {
		c.rung.goTo(c.exitQuietly(next))
		ring(c.bell)
		TheMachine.Waitid(next.tid, unix.WEXITED|unix.WALL)
		return err
	}
	next.done = finishing(next.rest())
	c.carry(first, next.done)
	next.finish()
	c.changeFerry(next)
	if terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.IoctlSetInt(terminal, unix.TIOCNOTTY, 0) // cannot fail
		unix.Close(terminal)
	}
	return nil
}

// exitQuietly ends an old ferry, which must not pass for the machine.
func (c *crossing) exitQuietly(t *task) *step {
	s := new(Script)
	s.Try(unix.SYS_SET_TID_ADDRESS, 0)
	c.kept = append(c.kept, s, t)
	return s.link(exitThread, nil)
}

// watchMachine tells the stand-ins which process they are to end with.
func watchMachine(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Dup3(fd, common.machine, unix.O_CLOEXEC)
}

// Leave moves the machine to a new process, and returns the one that rvsim was started as, which is now a
// stand-in. It works only once.
func Leave(reports int) (*Process, error) {
	if left.Swap(true) {
		return nil, errors.ErrUnsupported
	}
	p, err := newProcess(reports)
	if err != nil {
		return nil, err
	}
	if err = p.identify(os.Getpid()); err == nil {
		err = moveOut(p)
	}
	if err != nil {
		p.Release()
		return nil, err
	}
	p.Latch()
	return p, nil
}

// Return undoes Leave, unless the stand-in has ended or become a program. No other may be alive.
func (p *Process) Return() error {
	p.table.dismissKeeper()
	c, err := newCrossing()
	if err != nil {
		return err
	}
	defer c.close()
	var s Script
	for sig := unix.Signal(1); sig <= 64; sig++ {
		s.setAction(sig, swapAction(sig, nil))
	}
	if errno := p.run(&s); errno != 0 {
		return errno
	}
	// From here on neither process can do without the other.
	old := ferry
	_, _ = old.Call(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL))
	p.rest = p.restOnFutex
	p.startAt(&c.Script, func(*step) *step { return c.wait })
	if !p.Alive() {
		return unix.ESRCH
	}
	_ = watchMachine(p.PID)
	c.carry(nil, p.done)
	p.finish()
	c.changeFerry(nil)
	TheMachine.Waitid(old.tid, unix.WEXITED|unix.WALL)
	c.kept = append(c.kept, p)
	p.Release()
	return nil
}

// MoveOn moves the machine once more, so that the stand-in from Leave can count the processor time that has been
// used so far as its own. It undoes every Latch.
func (p *Process) MoveOn() {
	if old := ferry; moveOut(nil) == nil {
		p.Waitid(old.tid, unix.WEXITED|unix.WALL)
	} else {
		p.Unlatch()
	}
}

// changeFerry ends the process that the machine has left, if that is no stand-in. Its latches go with it.
func (c *crossing) changeFerry(next *task) {
	if ferry != nil {
		ferry.wake(c.exitQuietly(ferry))
		awaitPidfd(c.pidfd)
		for p := range live.Range {
			p.(*Process).latch.Store(0)
		}
	}
	ferry = next
}
