//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/internal/hostsignal"
	"github.com/rvsim/rvsim/sim/internal/linux/startlimit"
)

// This file has what a guest inherits from rvsim's own process, and what it does to the host's.

func hostLimits() (limits [rlimitCount]rlimit) {
	for resource := range limits {
		limit := unix.Rlimit{Cur: RLIM_INFINITY, Max: RLIM_INFINITY}
		_ = unix.Getrlimit(resource, &limit) // every Linux has them all
		limits[resource] = rlimit{Soft: limit.Cur, Hard: limit.Max}
	}
	limits[RLIMIT_NOFILE].Soft = cmp.Or(startlimit.OpenFiles, limits[RLIMIT_NOFILE].Soft)
	return limits
}

// inheritFromHost gives the first thread what a program of the host's would have had.
func (t *thread) inheritFromHost() {
	g := t.group
	t.priority.Nice = niceOffset - int32(hostPriority(0))
	if !t.p.hosted {
		return
	}
	sid, _ := unix.Getsid(0)
	g.pgid, g.sid = int32(unix.Getpgrp()), int32(sid)
	g.subreaper = g.pid == 1
	ignored, blocked := hostsignal.Inherited()
	t.mask = sigset(blocked)
	for sig := Signal(1); sig.Valid(); sig++ {
		if sigset(ignored).has(sig) {
			g.actions[sig].Handler = SIG_IGN
		}
	}
}

func hostPriority(pid int32) result {
	return hostSyscall(unix.SYS_GETPRIORITY, PRIO_PROCESS, uintptr(pid))
}

func hostScheduling(pid int32) (policy result, level int32) {
	r := hostSyscall(unix.SYS_SCHED_GETPARAM, uintptr(pid), uintptr(unsafe.Pointer(&level)))
	return r.onSuccess(hostSyscall(unix.SYS_SCHED_GETSCHEDULER, uintptr(pid))), level
}

// setHostPriority covers all of rvsim's threads if pid is its own, since any of them may run the guest.
func setHostPriority(pid, nice int32) result {
	if err := unix.Setpriority(PRIO_PROCESS, int(pid), int(nice)); err != nil || int(pid) != os.Getpid() {
		return failure(err)
	}
	for _, tid := range numberedEntries("/proc/self/task") {
		_ = unix.Setpriority(PRIO_PROCESS, tid, int(nice)) // it may have ended
	}
	return ok
}

func numberedEntries(dir string) (numbers []int) {
	entries, _ := os.ReadDir(dir) // without /proc there are none to be found
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func hostRaise(sig Signal) { hostsignal.Raise(unix.Signal(sig)) }

// showBackgroundActions gives rvsim's process the first process's actions for the signals of a terminal to
// the background. It must follow whatever changes them.
func (p *Process) showBackgroundActions(g *group) {
	if g != p.first || !p.hosted {
		return
	}
	for _, sig := range []Signal{SIGTTIN, SIGTTOU} {
		disposition := when(g.actions[sig].Handler == SIG_IGN, hostsignal.Ignored)
		if g.actions[sig].handled() {
			disposition = hostsignal.Caught
		}
		hostsignal.SetBackground(unix.Signal(sig), disposition)
	}
}

// signalOutside sends a signal to one of the host's processes or groups, or to all for a pid of -1. It passes over
// rvsim itself and the stand-ins, whose processes get theirs directly.
func (t *thread) signalOutside(pid int32, info siginfo) result {
	p, sig := t.p, unix.Signal(info.Signo)
	pgid := int(cmp.Or(-pid, t.group.pgid))
	switch {
	case pid > 0 && unix.Tgkill(os.Getpid(), int(pid), 0) == nil, pid <= 0 && !p.hosted:
		return ESRCH
	case pid > 0 && info.Code != SI_USER:
		return t.callAsSelf(unix.SYS_RT_SIGQUEUEINFO, uintptr(pid), uintptr(sig), uintptr(unsafe.Pointer(&info)))
	case pid > 0:
		return t.callAsSelf(unix.SYS_KILL, uintptr(pid), uintptr(sig))
	case pid == -1:
	case !slices.ContainsFunc(p.groups, func(g *group) bool { return len(g.threads) > 0 && int(g.pgid) == pgid }):
		return t.callAsSelf(unix.SYS_KILL, uintptr(-pgid), uintptr(sig))
	case info.Signo == SIGKILL && t.group.standIn() != nil && t.group.user.sameUser(&p.ids.user):
		return failure(unix.Kill(-pgid, sig)) // all at once, lest one fork meanwhile
	}
	r := ESRCH
	for _, member := range numberedEntries("/proc") {
		g := p.findGroup(int32(member))
		found, _ := unix.Getpgid(member)
		selected := pid == -1 && member != 1 || pid != -1 && found == pgid
		if !selected || member == os.Getpid() || g != nil && !g.foreign {
			continue
		}
		if sent := t.callAsSelf(unix.SYS_KILL, uintptr(member), uintptr(sig)); sent == ok || pid == -1 && sent == EPERM {
			r = ok
		}
	}
	return r
}

// releaseStream closes a standard stream for rvsim too, so that whoever is at the other end can tell.
func releaseStream(fd int) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Dup3(null, fd, 0) // a failure leaves it open
		unix.Close(null)
	}
}

func (t *thread) sysinfoOfHost(out addr) result {
	var info unix.Sysinfo_t
	if !t.p.files.whole || t.p.opts.MaxMemory != 0 || unix.Sysinfo(&info) != nil {
		return t.sysinfo(out)
	}
	return t.store(out, unsafe.Slice((*byte)(unsafe.Pointer(&info)), unsafe.Sizeof(info)))
}
