package linux

import "slices"

// The flags of clone, from linux/sched.h.
const (
	CSIGNAL              = 0xff
	CLONE_VM             = 0x100
	CLONE_FILES          = 0x400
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
		return p.refuse(EPERM, "a namespace")
	case flags&CSIGNAL > maxSignal, flags&CLONE_PIDFD != 0 && flags&(CLONE_THREAD|CLONE_PARENT_SETTID) != 0,
		flags&CLONE_THREAD != 0 && flags&CLONE_SIGHAND == 0, flags&CLONE_SIGHAND != 0 && flags&CLONE_VM == 0:
		return EINVAL
	case len(p.threads) >= maxThreads,
		uint64(len(p.threads)) >= t.group.limits[RLIMIT_NPROC].Soft && !t.group.user.can(CAP_SYS_RESOURCE) && t.group.user.UID.Real != 0:
		return EAGAIN
	}
	g, tid := t.group, p.newID()
	if flags&CLONE_THREAD == 0 {
		var r result
		g, r = t.fork(tid, flags)
		if r < 0 {
			return r
		}
		tid = g.pid
	}
	child := t.copyTo(g, tid)
	child.clearTID = when(flags&CLONE_CHILD_CLEARTID != 0, childTID)
	if flags&(CLONE_VM|CLONE_VFORK) != CLONE_VM {
		child.altStack, child.setAside = t.altStack, slices.Clone(t.setAside)
	}
	if stack != 0 {
		child.hart.X[sp] = uint64(stack)
	}
	if flags&CLONE_SETTLS != 0 {
		child.hart.X[tp] = uint64(tls)
	}
	// Linux ignores faults in these two.
	_ = t.storeOptional(when(flags&CLONE_PARENT_SETTID != 0, parentTID), tid)
	_ = child.storeOptional(when(flags&CLONE_CHILD_SETTID != 0, childTID), tid)
	if flags&CLONE_PIDFD != 0 {
		_ = t.store(parentTID, int32(max(t.install(&pidFile{group: g}, O_RDWR|O_CLOEXEC), -1)))
	}
	return t.block(wait{uninterruptible: true, try: func() result {
		if g != t.group && g.vforked {
			return t.sleepOn(&g.changed)
		}
		return result(tid)
	}})
}

// copyTo adds to a process a thread like t, to which clone returns zero.
func (t *thread) copyTo(g *group, tid int32) *thread {
	child := t.p.addThread(g, tid, t.hart.Clone())
	child.name, child.mask, child.fileUser = t.name, t.mask, t.fileUser
	child.priority, child.vectorControl = t.priority, t.vectorControl
	child.hart.X[a0] = 0
	return child
}

// fork returns a copy of the thread's process, with no threads yet. It takes the given id unless the
// host has one for it.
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
		if !s.canFork() {
			return nil, p.refuse(ENOMEM, "sharing memory with a child")
		}
		var err error
		s, err = p.cloneSpace(s)
		if err != nil {
			return nil, ENOMEM
		}
	}
	s.users++
	g := &group{
		inherited: parent.inherited, pid: pid, parent: parent, space: s, program: parent.program,
		fds: parent.fds, cwd: parent.cwd.retain(),
		exitSignal: Signal(flags & CSIGNAL), vforked: flags&CLONE_VFORK != 0,
	}
	g.fds.sharers++
	if flags&CLONE_FILES == 0 {
		g.unshareDescriptors()
	}
	if flags&CLONE_PARENT != 0 {
		g.parent = parent.parent
	}
	if r := t.giveStandIn(g, flags&CLONE_PARENT != 0); r < 0 {
		g.leaveDescriptors()
		g.cwd.release()
		g.leaveSpace()
		return nil, r
	}
	p.groups = append(p.groups, g)
	p.limitProcessorTime(g)
	return g, ok
}

// releaseParent lets the parent go on after vfork.
func (g *group) releaseParent() {
	g.vforked = false
	g.changed.wakeAll()
}

func (p *Process) findThread(tid int32) *thread { return p.threads[tid] }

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
