package linux

import "slices"

// The flags of clone, from linux/sched.h.
const (
	CSIGNAL              = 0xff
	CLONE_VM             = 0x100
	CLONE_SIGHAND        = 0x800
	CLONE_PIDFD          = 0x1000
	CLONE_VFORK          = 0x4000
	CLONE_PARENT         = 0x8000
	CLONE_THREAD         = 0x10000
	CLONE_SETTLS         = 0x80000
	CLONE_PARENT_SETTID  = 0x100000
	CLONE_CHILD_CLEARTID = 0x200000
	CLONE_CHILD_SETTID   = 0x1000000

	cloneNamespaces = 0x7e020000
)

// The limits on what a guest may have at once. Each process takes mem.Size of host address space.
const (
	maxThreads   = 16384
	maxProcesses = 256
)

func (t *thread) clone(flags bits, stack, parentTID, tls, childTID addr) result {
	p := t.p
	switch {
	case flags&cloneNamespaces != 0:
		return EPERM
	case flags&CLONE_PIDFD != 0, flags&CSIGNAL > maxSignal,
		flags&CLONE_THREAD != 0 && flags&CLONE_SIGHAND == 0, flags&CLONE_SIGHAND != 0 && flags&CLONE_VM == 0:
		return EINVAL
	case len(p.threads) >= maxThreads:
		return EAGAIN
	}
	g, tid := t.group, p.newID()
	if flags&CLONE_THREAD == 0 {
		var r result
		if g, r = t.fork(tid, flags); r < 0 {
			return r
		}
	}
	child := p.addThread(g, tid, t.hart.Clone())
	child.name, child.mask, child.clearTID = t.name, t.mask, when(flags&CLONE_CHILD_CLEARTID != 0, childTID)
	if flags&(CLONE_VM|CLONE_VFORK) != CLONE_VM {
		child.altStack, child.setAside = t.altStack, slices.Clone(t.setAside)
	}
	child.hart.X[a0] = 0
	if stack != 0 {
		child.hart.X[sp] = uint64(stack)
	}
	if flags&CLONE_SETTLS != 0 {
		child.hart.X[tp] = uint64(tls)
	}
	// Linux ignores faults in these two.
	_ = t.storeOptional(when(flags&CLONE_PARENT_SETTID != 0, parentTID), tid)
	_ = child.storeOptional(when(flags&CLONE_CHILD_SETTID != 0, childTID), tid)
	if g == t.group {
		return result(tid)
	}
	return t.block(wait{uninterruptible: true, try: func() result { return when(g.vforked, pending).onSuccess(result(tid)) }})
}

func (p *Process) newID() int32 {
	for {
		if p.nextID++; p.nextID > FUTEX_TID_MASK {
			p.nextID = p.ids.firstChild()
		}
		if p.findThread(p.nextID) == nil && p.findGroup(p.nextID) == nil {
			return p.nextID
		}
	}
}

// fork returns a copy of the thread's process, with no threads yet.
func (t *thread) fork(pid int32, flags bits) (*group, result) {
	p, parent := t.p, t.group
	live := 0
	for _, g := range p.groups {
		live += when(!g.ended, 1)
	}
	if live >= maxProcesses || len(p.groups) >= maxThreads {
		return nil, EAGAIN
	}
	s := parent.space
	if flags&CLONE_VM == 0 {
		var err error
		if s, err = p.cloneSpace(s); err != nil {
			return nil, ENOMEM
		}
	}
	s.users++
	g := &group{
		pid: pid, pgid: parent.pgid, sid: parent.sid, parent: parent,
		space: s, program: parent.program, fds: parent.fds.clone(), cwd: parent.cwd.retain(),
		umask: parent.umask, umaskSet: parent.umaskSet, limits: parent.limits, started: p.clock.busy(),
		actions: parent.actions, exitSignal: Signal(flags & CSIGNAL), vforked: flags&CLONE_VFORK != 0,
	}
	if flags&CLONE_PARENT != 0 {
		g.parent = parent.parent
	}
	p.groups = append(p.groups, g)
	return g, ok
}

func (p *Process) findThread(tid int32) *thread {
	for _, t := range p.threads {
		if t.tid == tid {
			return t
		}
	}
	return nil
}

func (p *Process) findGroup(pid int32) *group {
	for _, g := range p.groups {
		if g.pid == pid {
			return g
		}
	}
	return nil
}

func (t *thread) setTIDAddress(a addr) result {
	t.clearTID = a
	return result(t.tid)
}

func (t *thread) exit(status int32) result {
	if len(t.group.threads) == 1 {
		return t.exitGroup(status)
	}
	t.remove()
	return noResult
}

func (t *thread) exitGroup(status int32) result {
	t.die(Outcome{Kind: Exited, Status: int(uint8(status))})
	return noResult
}

// die ends the thread's process, and records that this thread was the cause.
func (t *thread) die(how Outcome) {
	t.p.end(t.group, how)
	t.group.last = t
}

func (t *thread) remove() {
	t.releaseFutexes()
	is := func(other *thread) bool { return other == t }
	t.p.threads, t.group.threads = slices.DeleteFunc(t.p.threads, is), slices.DeleteFunc(t.group.threads, is)
	t.dead, t.wait, t.group.last = true, nil, t
}

// removeThreads ends all of the group's threads but keep, which may be nil.
func (g *group) removeThreads(keep *thread) {
	for _, t := range slices.Backward(slices.Clone(g.threads)) {
		if t != keep {
			t.remove()
		}
	}
}

// end ends a process. The first one keeps its memory, for the caller to examine.
func (p *Process) end(g *group, how Outcome) {
	g.removeThreads(nil)
	g.ended, g.vforked, g.stopped, g.host = true, false, false, nil
	g.fds.closeAll()
	p.dropTimers(func(tm *timer) bool { return tm.group == g })
	if g == p.first {
		p.outcome = &how
		return
	}
	g.cwd.release()
	g.cwd = nil
	g.leaveSpace()
	for _, child := range p.groups {
		if child.parent == g {
			child.parent = nil
		}
	}
	if how.Kind == Killed {
		p.reportChange(g, CLD_KILLED, int(how.Signal))
	} else {
		p.reportChange(g, CLD_EXITED, how.Status)
	}
	p.groups = slices.DeleteFunc(p.groups, func(g *group) bool { return g.ended && g.parent == nil && g != p.first })
}

// reportChange tells a parent that its child has ended, stopped or continued.
func (p *Process) reportChange(g *group, code int32, status int) {
	parent := g.parent
	if parent == nil {
		return
	}
	g.report = &siginfo{Signo: SIGCHLD, Code: code, PID: g.pid, UID: p.ids.uid, Value: uint64(status)}
	info, action := *g.report, parent.actions[SIGCHLD]
	if g.ended {
		info.Signo = g.exitSignal
		if action.Handler == SIG_IGN || action.Flags&SA_NOCLDWAIT != 0 {
			g.parent = nil
		}
	}
	if parent.host == nil && (g.ended || action.Flags&SA_NOCLDSTOP == 0) {
		_ = p.send(parent, nil, info)
	}
}

// The options of wait4 and waitid.
const (
	WNOHANG    = 1
	WSTOPPED   = 2
	WEXITED    = 4
	WCONTINUED = 8
	WNOWAIT    = 0x1000000

	waitThreadOptions = 0xe0000000
)

// waitChild passes report the next change in a child that pid selects, or a zero siginfo if
// WNOHANG finds none.
func (t *thread) waitChild(pid int32, options bits, usage addr, report func(siginfo) result) result {
	wanted := map[int32]bits{CLD_EXITED: WEXITED, CLD_KILLED: WEXITED, CLD_STOPPED: WSTOPPED, CLD_CONTINUED: WCONTINUED}
	return t.block(wait{try: func() result {
		found := false
		for i, g := range t.p.groups {
			if g.parent != t.group || !t.selects(pid, g) {
				continue
			}
			if found = true; g.report == nil || options&wanted[g.report.Code] == 0 {
				continue
			}
			info := *g.report
			if options&WNOWAIT == 0 {
				if g.report = nil; g.ended {
					t.p.groups = slices.Delete(t.p.groups, i, i+1)
				}
			}
			return t.storeOptional(usage, rusage{}).onSuccess(report(info))
		}
		switch {
		case !found:
			return ECHILD
		case options&WNOHANG != 0:
			_ = t.yield()
			return report(siginfo{})
		}
		return pending
	}})
}

func (t *thread) wait4(pid int32, statusAt addr, options bits, usage addr) result {
	if options&^(WNOHANG|WSTOPPED|WCONTINUED|waitThreadOptions) != 0 {
		return EINVAL
	}
	return t.waitChild(pid, options|WEXITED, usage, func(info siginfo) result {
		status := int32(info.Value)
		switch info.Code {
		case 0:
			return ok
		case CLD_EXITED:
			status <<= 8
		case CLD_STOPPED:
			status = status<<8 | 0x7f
		case CLD_CONTINUED:
			status = 0xffff
		}
		return t.storeOptional(statusAt, status).onSuccess(result(info.PID))
	})
}

func (t *thread) waitid(kind, id int32, out addr, options bits, usage addr) result {
	const P_ALL, P_PID, P_PGID = 0, 1, 2
	switch {
	case options&(WEXITED|WSTOPPED|WCONTINUED) == 0:
		return EINVAL
	case kind == P_ALL:
		id = -1
	case kind == P_PGID && id >= 0:
		id = -id
	case kind != P_PID || id <= 0:
		return EINVAL
	}
	return t.waitChild(id, options, usage, func(info siginfo) result { return t.storeOptional(out, info) })
}

func (t *thread) yield() result {
	t.p.turnLeft = 0
	return ok
}
