//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"time"

	"golang.org/x/sys/unix"
)

// This file has a stand-in stop and end as its process does, for its parent on the host to see.

// action is the kernel's struct sigaction. The architectures differ in what follows the flags.
type action struct {
	handler, flags uintptr
	_              [2]uintptr
}

func (s *Script) setAction(sig unix.Signal, a action) {
	s.Try(unix.SYS_RT_SIGACTION, uintptr(sig), Pointer(s, &a), 0, sigsetSize)
}

func (s *Script) changeMask(how uintptr, sig unix.Signal) {
	s.Try(unix.SYS_RT_SIGPROCMASK, how, Pointer(s, new(uint64(1)<<(sig-1))), 0, sigsetSize)
}

// raise adds the calls that give the process a signal's default action.
func (p *Process) raise(s *Script, sig unix.Signal) {
	s.setAction(sig, action{})
	s.Try(unix.SYS_TGKILL, uintptr(p.PID), uintptr(p.PID), uintptr(sig))
	s.changeMask(unix.SIG_UNBLOCK, sig)
	s.changeMask(unix.SIG_BLOCK, sig)
}

// Stop reports whether a signal has stopped the process. Only SIGSTOP stops one whose group no shell looks after.
func (p *Process) Stop(sig unix.Signal) bool {
	if p.Stopped() {
		return true
	}
	p.finish()
	var s Script
	if sig == unix.SIGSTOP { // not in the script, which would stop it again if another had just done so
		_ = unix.Tgkill(p.PID, p.PID, sig)
	} else {
		p.raise(&s, sig)
	}
	p.start(&s)
	// Under a tracer, only how long it lasts tells this stop from that at each system call.
	const lasting = 1000
	for traced := 0; !p.done.taken() && p.Alive(); {
		state := p.state()
		if state == tracedState {
			traced++
		}
		if state == stoppedState || traced == lasting {
			return true
		}
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(20*time.Microsecond))), nil)
	}
	return false
}

// Continue undoes a stop, whoever has caused it.
func (p *Process) Continue() {
	if state := p.state(); state == stoppedState || state == tracedState {
		p.Signal(unix.SIGCONT)
	}
}

// End returns once the process has exited with a status, or died of a signal if that is not zero. No core is dumped.
func (p *Process) End(status int, sig unix.Signal) {
	p.table.dismissKeeper()
	var s Script
	switch sig {
	case 0:
	case unix.SIGKILL:
		p.Signal(sig)
	default:
		// This belongs to the memory, so to the machine too.
		dumpable, _ := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
		defer func() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, uintptr(dumpable), 0, 0, 0) }()
		p.raise(&s, sig)
	}
	if sig != 0 {
		status = signalled + int(sig) // for the first process of a container, which those do not kill
	}
	s.Try(unix.SYS_EXIT_GROUP, uintptr(status))
	p.start(&s)
	p.await(func() bool { return false }, p.sleepWhileAlive)
	p.Unlatch()
	p.AwaitEnd()
}

// Latch keeps the process's end from its parent until Unlatch, and holds up its execve. So nobody sees a process
// end by SIGKILL while the machine still runs it. It does nothing if the host forbids ptrace.
//
// The latch is a thread that has ended and that the machine traces. Linux keeps it until the machine waits for
// it, and a process is not over until all of its threads are.
func (p *Process) Latch() {
	if p.latch.Load() != 0 || ferry == nil {
		return
	}
	p.latch.Store(noLatch)
	_, _ = p.Call(unix.SYS_PRCTL, unix.PR_SET_PTRACER, uintptr(ferry.tid)) // only for hosts with Yama
	thread := new(task)
	if p.newThread(thread) != 0 {
		return
	}
	if _, errno := ferry.Call(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(thread.tid)); errno == 0 {
		p.latch.Store(int32(thread.tid))
	}
	thread.wake(exitThread)
	p.others = append(p.others, thread)
	// It must end now, as only the machine could let it go on once a signal had stopped it.
	for thread.alive.Load() != 0 {
		if thread.sleepWhileAlive() {
			_, _ = ferry.Call(unix.SYS_PTRACE, unix.PTRACE_CONT, uintptr(thread.tid))
		}
	}
}

// Latched reports whether Latch has worked.
func (p *Process) Latched() bool { return p.latch.Load() > 0 }

// noLatch stands for a latch that could not be made.
const noLatch = -1

// Unlatch undoes Latch. Any goroutine may call it.
func (p *Process) Unlatch() {
	if tid := p.latch.Swap(0); tid > 0 {
		TheMachine.Waitid(int(tid), unix.WEXITED|unix.WALL)
	}
}
