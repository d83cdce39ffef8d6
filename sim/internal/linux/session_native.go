//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"cmp"

	"golang.org/x/sys/unix"
)

// This file leaves process groups and sessions to the host, for the processes that it knows.

func (t *thread) setpgidOnHost(pid, pgid int32) result {
	g := t.p.findGroup(cmp.Or(pid, t.group.pid))
	switch {
	case g == nil || !t.p.onHost(g) || pgid >= pidMaxLimit:
		return t.setpgid(pid, pgid)
	case g != t.group && g.parent != t.group, g.ended:
		return ESRCH
	case g != t.group && g.executed:
		return EACCES
	}
	r := g.hostCall(unix.SYS_SETPGID, 0, uintptr(pgid))
	if r == ok {
		g.pgid = cmp.Or(pgid, g.pid)
	}
	return r
}

func (t *thread) setsidOnHost() result {
	g := t.group
	if !t.p.onHost(g) {
		return t.setsid()
	}
	r := g.hostCall(unix.SYS_SETSID)
	if r > 0 {
		g.pgid, g.sid = g.pid, g.pid
	}
	return r
}

// askHostAbout returns a call that asks the host about its own processes, and guest about the others.
func askHostAbout(number uintptr, guest func(*thread, int32) result) func(*thread, int32) result {
	return func(t *thread, pid int32) result {
		g := t.p.findGroup(cmp.Or(pid, t.group.pid))
		if t.p.reachesHost() && (g == nil || g.foreign && t.p.onHost(g)) {
			return hostSyscall(number, uintptr(pid))
		}
		return guest(t, pid)
	}
}
