package linux

import "time"

// events is a set of things that a file may be ready for. Poll and epoll number them alike.
type events uint32

// The events, from asm-generic/poll.h and linux/eventpoll.h.
const (
	POLLIN     events = 0x1
	POLLPRI    events = 0x2
	POLLOUT    events = 0x4
	POLLERR    events = 0x8
	POLLHUP    events = 0x10
	POLLNVAL   events = 0x20
	POLLRDNORM events = 0x40
	POLLWRNORM events = 0x100

	EPOLLONESHOT events = 1 << 30
	EPOLLET      events = 1 << 31
)

// ready returns which of want f is ready for, and any error or hang-up.
func ready(f file, want events) events {
	got := f.poll(want)
	got |= when(got&POLLIN != 0, POLLRDNORM) | when(got&POLLOUT != 0, POLLWRNORM)
	return got & (want | POLLERR | POLLHUP)
}

// awaitReady parks the thread until scan counts something, under the signal mask at maskAt.
func (t *thread) awaitReady(deadline time.Duration, maskAt addr, maskSize uint64, scan func() result) result {
	if r := t.waitUnder(maskAt, maskSize); r < 0 {
		return r
	}
	r := t.block(wait{deadline: deadline, interrupted: alwaysEINTR, try: func() result {
		if r := scan(); r != 0 {
			return r
		}
		return pending
	}})
	if r == 0 {
		_ = t.yield() // it may be polling in a loop
	}
	return r
}

type pollfd struct {
	FD              int32
	Events, Revents uint16
}

func (t *thread) ppoll(at addr, n uint32, timeout, mask addr, maskSize uint64) result {
	if uint64(n) > t.group.limits[RLIMIT_NOFILE].Soft {
		return EINVAL
	}
	fds := make([]pollfd, n)
	deadline, r := t.loadDeadline(CLOCK_MONOTONIC, false, timeout)
	if r = min(r, t.load(at, fds)); r < 0 {
		return r
	}
	return t.awaitReady(deadline, mask, maskSize, func() (found result) {
		for i, entry := range fds {
			got := when(entry.FD >= 0, POLLNVAL)
			if f, r := t.file(entry.FD); r == ok {
				got = ready(f.file, events(entry.Events))
			}
			fds[i].Revents = uint16(got)
			found += when(got != 0, result(1))
		}
		_ = t.storeRemaining(timeout, deadline) // Linux ignores a fault here
		return t.store(at, fds).onSuccess(found)
	})
}

func (t *thread) pselect(n int32, readAt, writeAt, exceptAt, timeout, maskArg addr) result {
	if n < 0 {
		return EINVAL
	}
	var mask iovec
	deadline, r := t.loadDeadline(CLOCK_MONOTONIC, false, timeout)
	if maskArg != 0 {
		r = min(r, t.load(maskArg, &mask))
	}
	n = min(n, maxOpenFiles)
	sets := [...]fdSet{
		{at: readAt, events: POLLIN | POLLHUP | POLLERR}, {at: writeAt, events: POLLOUT | POLLERR}, {at: exceptAt, events: POLLPRI},
	}
	for i := range sets {
		if set := &sets[i]; set.at != 0 {
			set.asked = make([]uint64, (n+63)/64)
			r = min(r, t.load(set.at, set.asked))
		}
	}
	if r < 0 {
		return r
	}
	return t.awaitReady(deadline, mask.Base, mask.Len, func() (found result) {
		var answers [len(sets)][]uint64
		for i, set := range sets {
			if answers[i], r = t.scanSet(set, n); r < 0 {
				return r
			}
			found += r
		}
		_ = t.storeRemaining(timeout, deadline)
		// The sets must stay as they are if a signal ends the wait.
		if found == 0 && (deadline == 0 || t.p.clock.now() < deadline) {
			return 0
		}
		for i, set := range sets {
			found = t.storeOptional(set.at, answers[i]).onSuccess(found)
		}
		return found
	})
}

// fdSet is one of the arguments of select.
type fdSet struct {
	at     addr
	events events
	asked  []uint64
}

func (t *thread) scanSet(set fdSet, n int32) (answer []uint64, found result) {
	answer = make([]uint64, len(set.asked))
	for fd := range min(n, int32(64*len(set.asked))) {
		if set.asked[fd/64]>>(fd%64)&1 == 0 {
			continue
		}
		f, r := t.file(fd)
		if r < 0 {
			return nil, r
		}
		if ready(f.file, set.events)&set.events != 0 {
			answer[fd/64] |= 1 << (fd % 64)
			found++
		}
	}
	return answer, found
}
