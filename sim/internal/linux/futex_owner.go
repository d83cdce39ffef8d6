package linux

import (
	"math"
	"time"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// This file has the futexes whose word names the thread that owns them: priority-inheriting ones,
// though there are no priorities to inherit, and robust ones.

// futexTryLock returns EAGAIN if another thread has the lock, which must then unlock it through
// the kernel.
func (t *thread) futexTryLock(word futexWord) result {
	if !word.writable {
		return EFAULT
	}
	old := word.update(func(old uint32) uint32 {
		switch int32(old & FUTEX_TID_MASK) {
		case 0:
			return old | uint32(t.tid)
		case t.tid:
			return old
		}
		return old | FUTEX_WAITERS
	})
	switch int32(old & FUTEX_TID_MASK) {
	case 0:
		return ok
	case t.tid:
		return EDEADLK
	}
	return EAGAIN
}

func (t *thread) futexLock(a addr, private bool, deadline time.Duration) result {
	waiter := &futexWaiter{woken: true}
	try := func() result {
		t.p.dropWaiter(waiter)
		word := t.futexWord(a, private)
		if r := t.futexTryLock(word); r != EAGAIN {
			return r
		}
		if word.onHost {
			return t.retrySoon()
		}
		waiter = &futexWaiter{thread: t, key: word.key, bitset: FUTEX_BITSET_MATCH_ANY}
		t.p.addWaiter(waiter)
		return pending
	}
	return t.block(wait{
		try: try, deadline: deadline, expired: ETIMEDOUT,
		interrupted: func() result { return restart },
		end:         func() { t.p.dropWaiter(waiter) },
	})
}

// futexUnlock wakes every waiter, so that those that lose the race set FUTEX_WAITERS again.
func (t *thread) futexUnlock(word futexWord) result {
	switch {
	case !word.writable:
		return EFAULT
	case int32(word.Load()&FUTEX_TID_MASK) != t.tid:
		return EPERM
	}
	word.Store(0)
	_ = t.p.futexWake(word, FUTEX_BITSET_MATCH_ANY, math.MaxInt32)
	return ok
}

// robustHead is struct robust_list_head.
type robustHead struct{ Next, FutexOffset, Pending addr }

const robustHeadSize = 24

func (t *thread) setRobustList(head addr, size uint64) result {
	if size != robustHeadSize {
		return EINVAL
	}
	t.robustList = head
	return ok
}

// prepareForRobustFutexes must come before a region that others can map. The host cannot follow the guest's lists,
// so the machine has to outlive a process that is killed while it may hold a lock there.
func (t *thread) prepareForRobustFutexes(r mem.Region) {
	if r.Shared && r.File.Writable {
		t.p.leaveOriginal()
	}
}

// releaseFutexes does what others rely on when a thread leaves its address space.
func (t *thread) releaseFutexes() {
	const ROBUST_LIST_LIMIT = 2048
	var head robustHead
	if t.robustList != 0 && t.load(t.robustList, &head) == ok {
		// The low bit of a link marks a priority-inheriting lock.
		for n, entry := 0, head.Next&^1; n < ROBUST_LIST_LIMIT && entry != t.robustList; n, entry = n+1, entry&^1 {
			t.abandon(entry + head.FutexOffset)
			if t.load(entry, &entry) < 0 {
				break
			}
		}
		if head.Pending != 0 {
			t.abandon(head.Pending&^1 + head.FutexOffset)
		}
	}
	// Memory is left alone if nobody could see the change, so that it can be examined afterwards.
	watched := len(t.group.threads) > 1 || t.group.space.users > 1
	if watched && t.clearTID != 0 && t.store(t.clearTID, uint32(0)) == ok {
		_ = t.p.futexWake(t.futexWord(t.clearTID, false), FUTEX_BITSET_MATCH_ANY, 1)
	}
	t.robustList, t.clearTID = 0, 0
}

func (t *thread) abandon(lock addr) {
	word := t.futexWord(lock, false)
	if word.writable && int32(word.Load()&FUTEX_TID_MASK) == t.tid {
		word.update(func(old uint32) uint32 { return old&FUTEX_WAITERS | FUTEX_OWNER_DIED })
		_ = t.p.futexWake(word, FUTEX_BITSET_MATCH_ANY, math.MaxInt32)
	}
}

func (t *thread) getRobustList(tid int32, head, size addr) result {
	return t.withThread(tid, func(target *thread) result {
		return min(t.store(head, target.robustList), t.store(size, uint64(robustHeadSize)))
	})
}
