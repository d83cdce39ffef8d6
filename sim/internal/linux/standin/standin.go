//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"cmp"
	"encoding/binary"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Report is what a stand-in writes to its pipe for each signal that it receives.
type Report struct {
	Key  int64     // of the stand-in
	Info [128]byte // siginfo_t
}

// Process is a stand-in. Its methods are for one goroutine, unless they say otherwise.
type Process struct {
	task
	PID int
	Key int64 // names it in reports, which may come before its id is known

	pidfd  *os.File
	bell   int // an eventfd, which rings when it has a script
	report Report
	loop   Script
	stat   *os.File     // its file in /proc, once that is needed
	latch  atomic.Int32 // see Latch
	table  *Table
	others []any // what its other threads may be at
}

var keys atomic.Int64

var allSignals = ^uint64(0)

const sigsetSize = 8

// live holds each stand-in until it is released, even if its machine is dropped.
var live sync.Map

// Available reports whether the kernel has all that is needed, which came with Linux 5.11.
var Available = sync.OnceValue(func() bool {
	return unix.CloseRange(^uint(0)>>32, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC) == nil
})

// common holds the descriptors that all stand-ins use.
var common struct {
	sync.Mutex
	open    bool
	signals int    // a signalfd, which tells each process of its own
	machine int    // a pidfd
	lending [2]int // a socket through which a Table gets descriptors, and its end there
}

func openCommon() error {
	common.Lock()
	defer common.Unlock()
	if common.open {
		return nil
	}
	signals, err1 := unix.Signalfd(-1, &unix.Sigset_t{Val: [16]uint64{allSignals}}, unix.SFD_CLOEXEC)
	machine, err2 := unix.PidfdOpen(os.Getpid(), 0)
	lending, err3 := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err3 != nil {
		lending = [2]int{-1, -1}
	}
	if err := cmp.Or(err1, err2, err3); err != nil {
		for _, fd := range []int{signals, machine, lending[0], lending[1]} {
			unix.Close(fd)
		}
		return err
	}
	common.open, common.signals, common.machine, common.lending = true, signals, machine, lending
	return nil
}

// spawner runs functions on a thread that has rvsim's own rights, whatever the caller's has, and that lasts
// as long as rvsim, so that a child can ask to be told of its end.
var spawner = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for f := range work {
			f()
		}
	}()
	return work
})

// spawn starts a child of the machine.
func (t *task) spawn(flags uintptr, cleared *atomic.Uint32, first *step) unix.Errno {
	t.running[0] = []any{first, t.running[0]}
	done := make(chan int)
	spawner() <- func() {
		var old unix.Sigset_t
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{allSignals}}, &old) // cannot fail
		pid := clone(flags|unix.CLONE_CHILD_CLEARTID, cleared, first)
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil)
		done <- pid
	}
	t.tid = <-done
	return errnoOf(int64(t.tid))
}

// NoReports stands for the descriptor of a stand-in whose signals nobody wants.
const NoReports = -1

// Start makes a stand-in that writes a Report to a descriptor for each signal. It is the child of parent,
// or with sibling set, of that one's own parent. It ends with the machine.
func Start(parent *Process, sibling bool, reports int) (*Process, error) {
	p, err := newProcess(reports)
	if err != nil {
		return nil, err
	}
	flags := asProcess | uintptr(unix.SIGCHLD)
	if sibling {
		flags |= unix.CLONE_PARENT
	}
	var errno unix.Errno
	if parent == TheMachine {
		errno = p.spawn(flags, &p.alive, p.rest())
	} else {
		errno = parent.clone(&p.task, flags, 0, &p.alive, p.rest())
	}
	if errno != 0 {
		p.Release()
		return nil, errno
	}
	if err := p.identify(p.tid); err != nil {
		_ = unix.Kill(p.PID, unix.SIGKILL) // nobody has waited for it yet
		p.awaitEnd()
		parent.Reap(p)
		return nil, err
	}
	return p, nil
}

func newProcess(reports int) (*Process, error) {
	if err := openCommon(); err != nil {
		return nil, err
	}
	bell, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return nil, err
	}
	p := &Process{Key: keys.Add(1), bell: bell}
	p.report.Key = p.Key
	p.init(p)
	p.makeLoop(reports)
	live.Store(p, true)
	return p, nil
}

func (p *Process) identify(pid int) error {
	p.PID, p.tid = pid, pid
	fd, err := unix.PidfdOpen(pid, 0)
	if err == nil {
		p.pidfd = os.NewFile(uintptr(fd), "pidfd")
	}
	return err
}

// makeLoop has the stand-in report signals while it rests, and before each script.
func (p *Process) makeLoop(reports int) {
	s := &p.loop
	reporting := func() *step {
		take := s.add(unix.SYS_RT_SIGTIMEDWAIT,
			Pointer(s, &allSignals), Pointer(s, &p.report.Info), Pointer(s, new(unix.Timespec)), sigsetSize)
		report := s.add(unix.SYS_WRITE, uintptr(reports), Pointer(s, &p.report), unsafe.Sizeof(p.report))
		take.goTo(report)
		report.goTo(take)
		return take
	}
	resting, beforeScript := reporting(), reporting()
	wait := s.awaitBell(p.bell, common.machine, common.signals, beforeScript, resting)
	resting.failed.Store(wait)
	p.rest = func() *step { return wait }
	p.wake = func(first *step) {
		beforeScript.failed.Store(first)
		ring(p.bell)
	}
}

// awaitBell returns steps that wait for an eventfd and go to rung, or for one more descriptor and go to
// otherwise. They end the process once the one behind a pidfd has ended.
func (s *Script) awaitBell(bell, pidfd, more int, rung, otherwise *step) *step {
	fds := &[3]unix.PollFd{{Fd: int32(pidfd)}, {Fd: int32(bell)}, {Fd: int32(more)}}
	for i := range fds {
		fds[i].Events = unix.POLLIN
	}
	wait := s.add(unix.SYS_PPOLL, Pointer(s, fds), uintptr(len(fds)))
	listen := s.add(unix.SYS_READ, uintptr(bell), Pointer(s, new(uint64)), unsafe.Sizeof(uint64(0)))
	look := s.add(unix.SYS_PPOLL, Pointer(s, fds), 1, Pointer(s, new(unix.Timespec)))
	wait.goTo(listen)
	listen.goTo(look)
	listen.positive.Store(rung)
	look.goTo(cmp.Or(otherwise, wait))
	look.positive.Store(abandon)
	return wait
}

func ring(eventfd int) { _, _ = unix.Write(eventfd, binary.NativeEndian.AppendUint64(nil, 1)) } // cannot fail

// Alive reports whether it has neither ended nor become a program. Any goroutine may call it.
func (p *Process) Alive() bool { return p.alive.Load() != 0 }

// Alone reports whether no other stand-in is alive. Any goroutine may call it.
func (p *Process) Alone() bool {
	for other := range live.Range {
		if other != p && other.(*Process).Alive() {
			return false
		}
	}
	return true
}

// withPidfd does nothing once the process is released.
func (p *Process) withPidfd(use func(fd int)) {
	if conn, err := p.pidfd.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// Signal sends a signal from the machine. Any goroutine may call it.
func (p *Process) Signal(sig unix.Signal) {
	p.withPidfd(func(fd int) { _ = unix.PidfdSendSignal(fd, sig, nil, 0) }) // it may have ended
}

// Release frees what is kept for a process that has ended or become a program.
func (p *Process) Release() {
	if _, kept := live.LoadAndDelete(p); kept {
		unix.Close(p.bell)
		p.pidfd.Close()
		p.stat.Close()
	}
}
