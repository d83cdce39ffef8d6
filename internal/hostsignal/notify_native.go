//go:build linux && (amd64 || arm64 || riscv64)

package hostsignal

import (
	"encoding/binary"
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// handler returns the address of the signal handler. That writes a signal's siginfo_t to sink if another
// process has sent it, or if there is no earlier handler. Otherwise it jumps to the earlier one. It writes
// nothing in a process that rvsim's threads have moved to, which is none of the guest's.
func handler() uintptr

// What the handler reads.
var (
	self    int64 //nolint:unused // the id of the guest's process, which only assembly code reads
	sink    int64 // a pipe
	earlier [lastSignal + 1]uintptr
)

// What the handler knows of siginfo_t.
const (
	codeOffset = 8
	pidOffset  = 16
	fromTimer  = -2 // SI_TIMER, which has no sender; nor has a positive code
)

// internal holds the signals that may concern rvsim's own code, threads, children and limits.
var internal = setOf(
	unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS,
	unix.SIGPIPE, unix.SIGCHLD, unix.SIGURG, unix.SIGXCPU, unix.SIGXFSZ, unix.SIGPROF,
	32, 33, 34, // Go and C libraries signal their threads with these
)

// background holds the signals by which a terminal stops a process that uses it from the background.
var background = setOf(unix.SIGTTIN, unix.SIGTTOU)

// catching is the action that leads to the handler. It is nil unless Notify is in force.
var catching atomic.Pointer[action]

// Notify sends c a Received for each signal that is meant for the guest, until stop is called. It is in
// place of os/signal, and only one can be in force. For SIGTTIN and SIGTTOU, see SetBackground.
func Notify(c chan<- os.Signal) (stop func(), err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(ends[1], true) // a handler must not wait
	self, sink = int64(os.Getpid()), int64(ends[1])
	Inherited() // while it can still be known

	ours := swapAction(unix.SIGURG, nil) // Go's flags put it on the thread's signal stack
	ours.handler = handler()
	catching.Store(&ours)
	var replaced [lastSignal + 1]action
	for sig := unix.Signal(1); sig <= lastSignal; sig++ {
		if internal.Has(sig) {
			if found := swapAction(sig, nil).handler; found > SIG_IGN {
				earlier[sig] = found
			}
		}
		if !background.Has(sig) {
			replaced[sig] = swapAction(sig, &ours)
		}
	}
	go relay(ends[0], c)
	return func() {
		catching.Store(nil)
		for sig := unix.Signal(1); sig <= lastSignal; sig++ {
			if !(internal | background).Has(sig) { // others may have put their handlers before ours
				swapAction(sig, &replaced[sig])
			}
		}
	}, nil
}

// relay has a thread of its own that takes any signal, as the others block what was inherited blocked.
func relay(pipe int, c chan<- os.Signal) {
	runtime.LockOSThread()
	changeMask(unix.SIG_SETMASK, 0)
	for {
		var r Received
		n, err := unix.Read(pipe, r.Info[:])
		if n == infoSize {
			r.Number = unix.Signal(binary.NativeEndian.Uint32(r.Info[:]))
			c <- r
		} else if err != unix.EINTR {
			return
		}
	}
}

// Mark sends Notify's channel a Received with the number zero, behind all signals that have been caught. It
// reports whether it could.
func Mark() bool {
	if catching.Load() == nil {
		return false
	}
	_, err := unix.Write(int(sink), make([]byte, infoSize))
	return err == nil
}

// SetBackground says what SIGTTIN or SIGTTOU does while Notify is in force. They cannot always be caught,
// since a terminal does not stop a process that catches them, but interrupts its call.
func SetBackground(sig unix.Signal, d Disposition) {
	ours := catching.Load()
	if ours == nil {
		return
	}
	next := *ours
	next.handler = [...]uintptr{Default: SIG_DFL, Ignored: SIG_IGN, Caught: ours.handler}[d]
	next.flags &^= SA_RESTART // or the call would raise it for ever
	swapAction(sig, &next)
}
