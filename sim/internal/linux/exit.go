package linux

import (
	"slices"

	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/system"
)

func (t *thread) exit(status int32) result {
	if len(t.group.threads) == 1 {
		return t.exitGroup(status)
	}
	t.remove()
	return noResult
}

func (t *thread) exitGroup(status int32) result {
	t.die(system.Outcome{Kind: system.Exited, Status: int(uint8(status))})
	return noResult
}

// die ends the thread's process, and records that this thread was the cause.
func (t *thread) die(how system.Outcome) {
	t.p.end(t.group, how)
	t.group.last = t
}

func (t *thread) remove() {
	g := t.group
	t.endWait()
	mem.CatchFault(t.releaseFutexes)
	delete(t.p.threads, t.tid)
	if last := len(g.threads) - 1; g.threads[last] == t {
		g.threads = g.threads[:last]
	} else {
		g.threads = slices.DeleteFunc(g.threads, func(other *thread) bool { return other == t })
	}
	t.dead, g.last = true, t
	g.wakeTakers(g.pending.set)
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
func (p *Process) end(g *group, how system.Outcome) {
	if g.ended {
		return
	}
	if g.stopped {
		g.continueOnHost() // as it has calls to make
	}
	g.removeThreads(nil)
	p.chargeTime()
	g.processGroup() // for the last time
	g.ended, g.stopped = true, false
	g.releaseParent()
	g.leaveDescriptors()
	if g.host != nil {
		g.host.end(how)
	}
	if g.foreign {
		p.outside.programs--
	}
	p.dropTimers(func(tm *timer) bool { return tm.group == g })
	p.releaseTracees(g)
	p.orphanChildren(g, g.reaper())
	if g == p.first && !p.outliving {
		p.outcome = &how
		return
	}
	if g.space != nil {
		g.peakBytes = max(g.peakBytes, g.space.mem.Used())
	}
	g.cwd.release()
	g.cwd = nil
	g.leaveSpace()
	if how.Kind == system.Killed {
		p.reportChange(g, CLD_KILLED, int(how.Signal))
	} else {
		p.reportChange(g, CLD_EXITED, how.Status)
	}
}

// reaper returns the subreaper that would adopt the process's children, or nil.
func (g *group) reaper() *group {
	heir := g.parent
	for heir != nil && !heir.subreaper {
		heir = heir.parent
	}
	return heir
}

// orphanChildren gives a process's children to an heir, or to none of the guest's if that is nil.
func (p *Process) orphanChildren(g, heir *group) {
	for _, child := range slices.Clone(p.groups) {
		if child.parent != g {
			continue
		}
		child.parent, child.exitSignal = heir, SIGCHLD
		switch {
		case child.ended:
			p.reportChange(child, child.report.Code, int(child.report.Value))
		case p.onHost(child): // which sends its signal
			p.askHowItEnded(child)
		default:
			_ = p.send(child, nil, siginfo{Signo: child.deathSignal, Code: SI_USER})
		}
	}
}

// reap forgets a process that has ended.
func (p *Process) reap(g *group) {
	p.groups = slices.DeleteFunc(p.groups, func(other *group) bool { return other == g })
	if g.host != nil {
		g.host.release()
	}
}

// reportChange tells a parent that its child has ended, stopped or continued.
func (p *Process) reportChange(g *group, code int32, status int) {
	g.report = &siginfo{Signo: SIGCHLD, Code: code, PID: g.pid, UID: g.user.UID.Real, Value: uint64(status)}
	parent := g.parent
	if parent == nil {
		if g.ended {
			p.reap(g)
		}
		return
	}
	parent.children.wakeAll()
	info, action := *g.report, parent.actions[SIGCHLD]
	if g.ended {
		info.Signo = g.exitSignal
		if g.exitSignal == SIGCHLD && (action.Handler == SIG_IGN || action.Flags&SA_NOCLDWAIT != 0) {
			p.reap(g)
		}
	}
	if !parent.foreign && (g.ended || action.Flags&SA_NOCLDSTOP == 0) {
		_ = p.send(parent, nil, info)
	}
}
