package linux

import (
	"cmp"
	"os"
)

// priority is how a thread has asked to be scheduled. The guest's threads take equal turns whatever
// it says, but the host gives rvsim and its programs their niceness.
type priority struct {
	Nice, Policy int32
}

// The policies, from linux/sched.h, and whose priority is meant.
const (
	SCHED_OTHER = 0
	SCHED_FIFO  = 1
	SCHED_RR    = 2
	SCHED_BATCH = 3
	SCHED_IDLE  = 5

	PRIO_PROCESS = 0
	PRIO_PGRP    = 1
	PRIO_USER    = 2
)

// niceOffset less the niceness is what getpriority returns, so that it is never negative.
const niceOffset = 20

// prioritized returns the guest's threads that getpriority and setpriority mean.
func (t *thread) prioritized(which, who int32) (all []*thread) {
	for _, g := range t.p.groups {
		for _, other := range g.threads {
			switch {
			case which == PRIO_PROCESS && other.tid == cmp.Or(who, t.tid),
				which == PRIO_PGRP && g.pgid == cmp.Or(who, t.group.pgid),
				which == PRIO_USER && g.user.UID.Real == cmp.Or(uint32(who), t.group.user.UID.Real):
				all = append(all, other)
			}
		}
	}
	return all
}

func (t *thread) getpriority(which, who int32) result {
	if which < PRIO_PROCESS || which > PRIO_USER {
		return EINVAL
	}
	r := ESRCH
	for _, other := range t.prioritized(which, who) {
		r = max(r, result(niceOffset-other.priority.Nice))
	}
	if r == ESRCH && which == PRIO_PROCESS && t.p.reachesHost() {
		return hostPriority(who)
	}
	return r
}

func (t *thread) setpriority(which, who, nice int32) result {
	if which < PRIO_PROCESS || which > PRIO_USER {
		return EINVAL
	}
	nice = min(max(nice, -niceOffset), niceOffset-1)
	targets := t.prioritized(which, who)
	if len(targets) == 0 {
		if which == PRIO_PROCESS && t.p.reachesHost() {
			return setHostPriority(who, nice)
		}
		return ESRCH
	}
	for _, other := range targets {
		g := other.group
		allowed := t.group.user.can(CAP_SYS_NICE) || uint64(niceOffset-nice) <= g.limits[RLIMIT_NICE].Soft
		if nice < other.priority.Nice && !allowed {
			return EACCES
		}
		if t.p.onHost(g) && other.tid == g.pid {
			if r := setHostPriority(g.pid, nice); r < 0 {
				return r
			}
			if g == t.p.first && g.host != nil { // the machine is no longer in it
				_ = setHostPriority(int32(os.Getpid()), nice)
			}
		}
		other.priority.Nice = nice
	}
	return ok
}

// withScheduled is withThread for the calls that begin with sched_.
func (t *thread) withScheduled(tid int32, use func(*thread) result) result {
	if tid < 0 {
		return EINVAL
	}
	return t.withThread(tid, use)
}

// isOutside reports whether an id can only be that of a process of the host's, which the guest may ask about.
func (t *thread) isOutside(tid int32) bool {
	return tid > 0 && t.p.findThread(tid) == nil && t.p.reachesHost()
}

func (t *thread) schedGetscheduler(tid int32) result {
	if t.isOutside(tid) {
		policy, _ := hostScheduling(tid)
		return policy
	}
	return t.withScheduled(tid, func(target *thread) result { return result(target.priority.Policy) })
}

func (t *thread) schedSetscheduler(tid, policy int32, param addr) result {
	return t.withScheduled(tid, func(target *thread) result {
		var level int32
		switch {
		case param == 0:
			return EINVAL
		case t.load(param, &level) < 0:
			return EFAULT
		}
		return t.setPolicy(target, policy, level)
	})
}

// setPolicy refuses the real-time policies, as Linux does to most users.
func (t *thread) setPolicy(target *thread, policy, level int32) result {
	least := t.schedGetPriorityMin(policy)
	switch {
	case least < 0, result(level) < least, result(level) > t.schedGetPriorityMax(policy):
		return EINVAL
	case level != 0:
		return EPERM
	}
	target.priority.Policy = policy
	return ok
}

// schedAttr is the first version of struct sched_attr.
type schedAttr struct {
	Size        uint32
	Policy      int32
	Flags       uint64
	Nice, Level int32
	_           [3]uint64 // for SCHED_DEADLINE
}

const schedAttrSize = 48

func (t *thread) schedSetattr(tid int32, in addr, flags bits) result {
	return t.withScheduled(tid, func(target *thread) result {
		var attr schedAttr
		if r := t.load(in, &attr); r < 0 || flags != 0 || attr.Flags != 0 {
			return r.onSuccess(EINVAL)
		}
		if r := t.setPolicy(target, attr.Policy, attr.Level); r < 0 || attr.Policy == SCHED_IDLE {
			return r
		}
		return t.setpriority(PRIO_PROCESS, target.tid, attr.Nice)
	})
}

func (t *thread) schedGetattr(tid int32, out addr, size uint32, flags bits) result {
	switch {
	case size < schedAttrSize || flags != 0:
		return EINVAL
	case t.isOutside(tid):
		return ENOSYS // callers then use the older calls, which ask the host
	}
	return t.withScheduled(tid, func(target *thread) result {
		return t.store(out, schedAttr{Size: schedAttrSize, Policy: target.priority.Policy, Nice: target.priority.Nice})
	})
}

func (t *thread) schedSetparam(tid int32, param addr) result {
	return t.withScheduled(
		tid,
		func(target *thread) result { return t.schedSetscheduler(tid, target.priority.Policy, param) },
	)
}

func (t *thread) schedGetparam(tid int32, out addr) result {
	if t.isOutside(tid) {
		policy, level := hostScheduling(tid)
		return policy.onSuccess(t.store(out, level))
	}
	return t.withScheduled(tid, func(*thread) result { return t.store(out, int32(0)) })
}

func (t *thread) schedGetPriorityMax(policy int32) result {
	const highest = 99
	least := t.schedGetPriorityMin(policy)
	return least.onSuccess(least * highest)
}

func (t *thread) schedGetPriorityMin(policy int32) result {
	switch policy {
	case SCHED_FIFO, SCHED_RR:
		return 1
	case SCHED_OTHER, SCHED_BATCH, SCHED_IDLE:
		return 0
	}
	return EINVAL
}

// schedRRGetInterval gives the length of a turn, at an instruction a nanosecond.
func (t *thread) schedRRGetInterval(tid int32, out addr) result {
	return t.withScheduled(tid, func(*thread) result { return t.store(out, toTimespec(sharedTurn)) })
}

// schedGetaffinity reports one processor, as threads take turns.
func (t *thread) schedGetaffinity(tid int32, size uint32, out addr) result {
	if size == 0 || size%8 != 0 {
		return EINVAL
	}
	return t.withThread(tid, func(*thread) result { return t.store(out, uint64(1)).onSuccess(8) })
}

func (t *thread) schedSetaffinity(tid int32, size uint32, in addr) result {
	return t.withThread(tid, func(*thread) result {
		var first uint8
		r := t.load(in, &first)
		return r.onSuccess(when(size == 0 || first&1 == 0, EINVAL))
	})
}

func (t *thread) getcpu(cpu, node addr) result {
	return min(t.storeOptional(cpu, uint32(0)), t.storeOptional(node, uint32(0)))
}
