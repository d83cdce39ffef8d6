//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"cmp"
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// task is a thread that follows scripts. It blocks all signals.
type task struct {
	tid     int
	process *Process      // nil if it is in the machine
	alive   atomic.Uint32 // the kernel clears it at exit and execve

	// rest returns the step at which it waits for a script, and sets wake to what gives it one.
	rest func() *step
	wake func(first *step)
	done *step // of the latest script
	// running holds the steps that it may be at, for the garbage collector cannot see it.
	running [2]any
}

// The flags of clone for a process and for a thread.
const (
	asProcess = unix.CLONE_VM | unix.CLONE_FILES
	asThread  = asProcess | unix.CLONE_THREAD | unix.CLONE_SIGHAND | unix.CLONE_SYSVSEM
)

const (
	FUTEX_WAIT = 0
	FUTEX_WAKE = 1
)

func (t *task) init(p *Process) {
	t.process, t.rest = p, t.restOnFutex
	t.alive.Store(1)
}

// restOnFutex makes fresh steps each time, so that no script can be run twice.
func (t *task) restOnFutex() *step {
	var s Script
	asked := new(atomic.Uint32)
	wait := s.add(unix.SYS_FUTEX, Pointer(&s, asked), FUTEX_WAIT, 0)
	wait.goTo(wait)
	t.wake = func(first *step) {
		wait.goTo(first)
		asked.Store(1)
		wakeAll(asked)
	}
	return wait
}

// finishing returns steps that tell await that the task has come to them, and lead to next.
func finishing(next *step) (first *step) {
	var s Script
	mark := s.add(unix.SYS_GETPID)
	s.Try(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&mark.result)), FUTEX_WAKE, 1)
	return s.link(next, nil)
}

// start gives the task a script, which ends at its first error.
func (t *task) start(s *Script) {
	t.startAt(s, func(done *step) *step { return s.link(done, done) })
}

// startAt is start for a script that links its own steps.
func (t *task) startAt(s *Script, link func(done *step) (first *step)) {
	t.finish()
	wake := t.wake
	t.done = finishing(t.rest())
	first := link(t.done)
	// It may not yet have left the last steps of the script before.
	t.running = [2]any{[]any{first, s, wake, t.done}, t.running[0]}
	wake(first)
}

// finish waits until the latest script is over, or the task has ended.
func (t *task) finish() {
	if t.done != nil {
		t.await(t.done.taken, t.done.sleep)
	}
}

// await sleeps until over holds or the task has ended. To wait for a process that somebody has stopped would
// hold up all the others, so that is continued meanwhile.
func (t *task) await(over func() bool, sleep func() (timedOut bool)) {
	continued := false
	for !over() && t.alive.Load() != 0 {
		if sleep() && t.process != nil && t.process.Stopped() {
			t.process.Signal(unix.SIGCONT)
			continued = true
		}
	}
	if continued {
		t.process.Signal(unix.SIGSTOP)
	}
}

// run fails with ESRCH if the task has ended.
func (t *task) run(s *Script) unix.Errno {
	t.start(s)
	t.finish()
	if !t.done.taken() {
		return unix.ESRCH
	}
	return s.err()
}

// Call makes a system call that must not block. It fails with ESRCH if the stand-in has ended or become a
// program.
//
//go:uintptrescapes
func (t *task) Call(number uintptr, args ...uintptr) (uintptr, unix.Errno) {
	var s Script
	st := s.add(number, args...)
	errno := t.run(&s)
	return uintptr(st.result.Load()), errno
}

// clone has the task start another, which takes first. The kernel clears a word when that ends.
func (t *task) clone(child *task, flags, stack uintptr, cleared *atomic.Uint32, first *step) unix.Errno {
	var s Script
	// Both store the step's result, so the id is taken from where the kernel puts it.
	var tid atomic.Int32
	// The architectures differ in where they take this address, and ignore the other place.
	word := Pointer(&s, cleared)
	st := s.add(unix.SYS_CLONE, flags|unix.CLONE_PARENT_SETTID|unix.CLONE_CHILD_CLEARTID, stack, Pointer(&s, &tid), word, word)
	st.child = first
	child.running[0] = []any{st, child.running[0]}
	errno := t.run(&s)
	if child.tid = int(tid.Load()); child.tid == 0 {
		return cmp.Or(errno, unix.ESRCH)
	}
	return 0
}

// newThread adds to the task's process a thread that waits for scripts.
func (t *task) newThread(child *task) unix.Errno {
	child.init(t.process)
	return t.clone(child, asThread, 0, &child.alive, child.rest())
}

// awaitEnd returns once the task has ended or become a program. Any goroutine may call it.
func (t *task) awaitEnd() {
	for t.alive.Load() != 0 {
		futex(unsafe.Pointer(&t.alive), FUTEX_WAIT, 1, nil)
	}
	wakeAll(&t.alive) // the kernel wakes only one
}

// sleepWhileAlive is a sleep for await.
func (t *task) sleepWhileAlive() (timedOut bool) {
	timedOut = sleep(unsafe.Pointer(&t.alive), 1)
	if t.alive.Load() == 0 {
		wakeAll(&t.alive)
	}
	return timedOut
}

// sleep waits for a while, unless the first step from finishing has been taken.
func (st *step) sleep() (timedOut bool) {
	return sleep(unsafe.Pointer(&st.result), unfinished&(1<<32-1))
}

// sleep waits for a while if a word holds a value.
func sleep(word unsafe.Pointer, value uint32) (timedOut bool) {
	const patience = 10 * time.Millisecond
	return futex(word, FUTEX_WAIT, value, new(unix.NsecToTimespec(int64(patience)))) == unix.ETIMEDOUT
}

func wakeAll(word *atomic.Uint32) { futex(unsafe.Pointer(word), FUTEX_WAKE, math.MaxInt32, nil) }

func futex(word unsafe.Pointer, op uintptr, value uint32, timeout *unix.Timespec) unix.Errno {
	_, _, errno := unix.Syscall6(unix.SYS_FUTEX, uintptr(word), op, uintptr(value), uintptr(unsafe.Pointer(timeout)), 0, 0)
	return errno
}
