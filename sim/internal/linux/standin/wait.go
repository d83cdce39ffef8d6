//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Change is a change in the state of a process, as waitid reports it.
type Change struct {
	PID    int32
	Code   int32 // such as CLD_EXITED, or zero for none
	Status int32
	Used   time.Duration // of the processor, if it has ended
	MaxRSS int64
}

// Ended reports whether the change is the last.
func (c Change) Ended() bool {
	const CLD_EXITED, CLD_DUMPED = 1, 3
	return c.Code >= CLD_EXITED && c.Code <= CLD_DUMPED
}

// TheMachine can be the parent in Start, Waitid and Reap.
var TheMachine *Process

// Waitid asks after the process's children. An id of zero means any.
func (p *Process) Waitid(pid, options int) Change {
	info := new(struct {
		_, _, Code, _  int32
		PID, _, Status int32
		_              [100]byte
	})
	usage, kind := new(unix.Rusage), unix.P_PID
	if pid == 0 {
		kind = unix.P_ALL
	}
	if p != TheMachine {
		_, _ = p.Call(unix.SYS_WAITID, // a failure is no change
			uintptr(kind), uintptr(pid), uintptr(unsafe.Pointer(info)), uintptr(options), uintptr(unsafe.Pointer(usage)))
	} else {
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			err = unix.Waitid(kind, pid, (*unix.Siginfo)(unsafe.Pointer(info)), options, usage)
		}
	}
	used := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	return Change{PID: info.PID, Code: info.Code, Status: info.Status, Used: used, MaxRSS: usage.Maxrss}
}

// Reap frees the id of a child that has ended, and releases it.
func (p *Process) Reap(child *Process) {
	p.Waitid(child.PID, unix.WEXITED)
	child.Release()
}

// AwaitLeaving returns once the stand-in has ended or become a program. Any goroutine may call it.
func (p *Process) AwaitLeaving() { p.awaitEnd() }

// AwaitEnd returns once the process has ended, or is released. Any goroutine may call it.
func (p *Process) AwaitEnd() { p.withPidfd(awaitPidfd) }

func awaitPidfd(fd int) {
	for ended := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}; ended[0].Revents == 0; {
		_, _ = unix.Poll(ended, -1) // a signal may interrupt it
	}
}

// Stopped reports whether a signal has stopped the process. Only its parent would be told of that.
func (p *Process) Stopped() bool { return p.state() == stoppedState }

const stoppedState, tracedState = "T", "t"

func (p *Process) state() string {
	if p.stat == nil {
		p.stat, _ = openStat(p.PID)
	}
	const state = 3
	return statField(p.stat, state)
}

func openStat(pid int) (*os.File, error) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return os.NewFile(uintptr(fd), "stat"), err
}

// statField returns a field by its number in proc(5), or nothing if the process has gone.
func statField(stat *os.File, number int) string {
	const afterName = 3
	var text [400]byte
	n, _ := unix.Pread(int(stat.Fd()), text[:], 0)
	line := text[:max(n, 0)]
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	if len(fields) <= number-afterName {
		return ""
	}
	return string(fields[number-afterName])
}
