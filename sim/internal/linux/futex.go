package linux

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// The operations and the parts of a lock word, from linux/futex.h.
const (
	FUTEX_WAIT        = 0
	FUTEX_WAKE        = 1
	FUTEX_REQUEUE     = 3
	FUTEX_CMP_REQUEUE = 4
	FUTEX_WAKE_OP     = 5
	FUTEX_LOCK_PI     = 6
	FUTEX_UNLOCK_PI   = 7
	FUTEX_TRYLOCK_PI  = 8
	FUTEX_WAIT_BITSET = 9
	FUTEX_WAKE_BITSET = 10
	FUTEX_LOCK_PI2    = 13

	FUTEX_PRIVATE_FLAG   = 128
	FUTEX_CLOCK_REALTIME = 256

	FUTEX_WAITERS    = 0x80000000
	FUTEX_OWNER_DIED = 0x40000000
	FUTEX_TID_MASK   = 0x3fffffff

	FUTEX_BITSET_MATCH_ANY = math.MaxUint32
)

// futexKey names a word: by its place in a shared file, or else in an address space.
type futexKey struct {
	within any
	offset uint64
}

type futexWaiter struct {
	key    futexKey
	bitset uint32
	ticket uint64
	woken  bool
}

func (t *thread) futexKey(a addr) futexKey {
	if len(t.p.shared) > 0 {
		for _, r := range t.mem().Regions(uint64(a), uint64(a)+1) {
			if s := sharedSource(r); s != nil {
				return futexKey{within: s, offset: r.Offset}
			}
		}
	}
	return futexKey{within: t.group.space, offset: uint64(a)}
}

// futexWaiters returns up to n of those waiting on a, oldest first.
func (t *thread) futexWaiters(a addr, bitset uint32, n int32) []*futexWaiter {
	var found []*futexWaiter
	key := t.futexKey(a)
	for _, other := range t.p.threads {
		if other.wait == nil {
			continue
		}
		if w := other.wait.futex; w != nil && !w.woken && w.key == key && w.bitset&bitset != 0 {
			found = append(found, w)
		}
	}
	slices.SortFunc(found, func(a, b *futexWaiter) int { return cmp.Compare(a.ticket, b.ticket) })
	return found[:min(len(found), int(max(n, 0)))]
}

func (t *thread) futexWake(a addr, bitset uint32, n int32) result {
	woken := t.futexWaiters(a, bitset, n)
	for _, w := range woken {
		w.woken = true
	}
	return result(len(woken))
}

func (t *thread) futex(a addr, op bits, value uint32, timeout, a2 addr, value3 uint32) result {
	if a%4 != 0 {
		return EINVAL
	}
	clockID, command := int32(CLOCK_MONOTONIC), op&^(FUTEX_PRIVATE_FLAG|FUTEX_CLOCK_REALTIME)
	if op&FUTEX_CLOCK_REALTIME != 0 || command == FUTEX_LOCK_PI {
		clockID = CLOCK_REALTIME
	}
	if command == FUTEX_WAIT || command == FUTEX_WAKE {
		value3 = FUTEX_BITSET_MATCH_ANY
	}
	switch command {
	case FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_LOCK_PI, FUTEX_LOCK_PI2:
		deadline, r := t.loadDeadline(clockID, command != FUTEX_WAIT, timeout)
		if r < 0 {
			return r
		}
		if command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET {
			return t.futexWait(a, value, value3, deadline)
		}
		return t.block(wait{
			deadline: deadline, expired: ETIMEDOUT, interrupted: func() result { return restart },
			try: func() result { return t.futexLock(a, pending) },
		})
	case FUTEX_WAKE, FUTEX_WAKE_BITSET:
		if value3 == 0 {
			return EINVAL
		}
		return t.futexWake(a, value3, max(int32(value), 1))
	case FUTEX_CMP_REQUEUE:
		if r := t.futexCompare(a, value3); r < 0 {
			return r
		}
		fallthrough
	case FUTEX_REQUEUE:
		return t.futexRequeue(a, a2, int32(value), int32(timeout))
	case FUTEX_WAKE_OP:
		return t.futexWakeOp(a, a2, int32(value), int32(timeout), value3)
	case FUTEX_TRYLOCK_PI:
		return t.futexLock(a, EAGAIN)
	case FUTEX_UNLOCK_PI:
		return t.futexUnlock(a)
	}
	return ENOSYS
}

func (t *thread) futexCompare(a addr, want uint32) result {
	var word uint32
	if r := t.load(a, &word); r < 0 {
		return r
	}
	return when(word != want, EAGAIN)
}

func (t *thread) futexWait(a addr, want, bitset uint32, deadline time.Duration) result {
	if bitset == 0 {
		return EINVAL
	}
	if r := t.futexCompare(a, want); r < 0 {
		return r
	}
	t.p.tickets++
	waiter := &futexWaiter{key: t.futexKey(a), bitset: bitset, ticket: t.p.tickets}
	w := wait{futex: waiter, deadline: deadline, expired: ETIMEDOUT, try: func() result { return when(!waiter.woken, pending) }}
	if deadline != 0 {
		w.interrupted = alwaysEINTR
	}
	return t.block(w)
}

func (t *thread) futexRequeue(from, to addr, wake, move int32) result {
	if wake < 0 || move < 0 {
		return EINVAL
	}
	woken := t.futexWake(from, FUTEX_BITSET_MATCH_ANY, wake)
	moved := t.futexWaiters(from, FUTEX_BITSET_MATCH_ANY, move)
	for _, w := range moved {
		w.key = t.futexKey(to)
	}
	return woken + result(len(moved))
}

func (t *thread) futexWakeOp(first, second addr, n1, n2 int32, encoded uint32) result {
	const FUTEX_OP_OPARG_SHIFT = 1 << 31
	operand, comparand := int32(encoded<<8)>>20, int32(encoded<<20)>>20
	if encoded&FUTEX_OP_OPARG_SHIFT != 0 {
		operand = 1 << (operand & 31)
	}
	var old int32
	if r := t.load(second, &old); r < 0 {
		return r
	}
	values := []int32{operand, old + operand, old | operand, old &^ operand, old ^ operand}
	tests := []bool{old == comparand, old != comparand, old < comparand, old <= comparand, old > comparand, old >= comparand}
	op, test := int(encoded>>28&7), int(encoded>>24&15)
	if op >= len(values) || test >= len(tests) {
		return ENOSYS
	}
	if r := t.store(second, values[op]); r < 0 {
		return r
	}
	woken := t.futexWake(first, FUTEX_BITSET_MATCH_ANY, max(n1, 1))
	if tests[test] {
		woken += t.futexWake(second, FUTEX_BITSET_MATCH_ANY, max(n2, 1))
	}
	return woken
}

// futexLock takes a priority-inheriting lock, or returns busy. There are no priorities to inherit.
func (t *thread) futexLock(a addr, busy result) result {
	var word uint32
	if r := t.load(a, &word); r < 0 {
		return r
	}
	switch int32(word & FUTEX_TID_MASK) {
	case 0:
		return t.store(a, word|uint32(t.tid))
	case t.tid:
		return EDEADLK
	}
	return busy
}

func (t *thread) futexUnlock(a addr) result {
	var word uint32
	if r := t.load(a, &word); r < 0 {
		return r
	}
	if int32(word&FUTEX_TID_MASK) != t.tid {
		return EPERM
	}
	return t.store(a, uint32(0))
}

// robustHead is struct robust_list_head.
type robustHead struct{ Next, FutexOffset, Pending addr }

func (t *thread) setRobustList(head addr, size uint64) result {
	const robustHeadSize = 24
	if size != robustHeadSize {
		return EINVAL
	}
	t.robustList = head
	return ok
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
		_ = t.futexWake(t.clearTID, FUTEX_BITSET_MATCH_ANY, 1)
	}
	t.robustList, t.clearTID = 0, 0
}

func (t *thread) abandon(lock addr) {
	var word uint32
	if t.load(lock, &word) == ok && int32(word&FUTEX_TID_MASK) == t.tid {
		_ = t.store(lock, word&FUTEX_WAITERS|FUTEX_OWNER_DIED)
		_ = t.futexWake(lock, FUTEX_BITSET_MATCH_ANY, 1)
	}
}
