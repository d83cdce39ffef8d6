package linux

import (
	"slices"
	"time"
)

// epollEvent is struct epoll_event, which unlike x86's is not packed.
type epollEvent struct {
	Events events
	_      uint32
	Data   uint64
}

// epollFile is what epoll_create opens.
type epollFile struct {
	anonymous
	p       *Process
	level   int          // above that of every epoll that it watches
	watched bool         // by another, so its level is fixed
	items   []*epollItem // the least recently reported first
}

type epollItem struct {
	fd       int32
	file     *openFile
	event    epollEvent
	disarmed bool
	last     edgeState // as of the latest report
}

// edgeState tells whether anything has happened to a file. Files are polled and announce nothing,
// so an edge is a difference between two of these.
type edgeState struct {
	level                            events
	arrived, readStalls, writeStalls uint64
}

// check returns what to report of an item, and the state to remember if it is reported.
func (item *epollItem) check(p *Process) (events, edgeState) {
	if item.disarmed {
		return 0, item.last
	}
	f, want := item.file, item.event.Events
	if want&EPOLLET == 0 {
		return ready(f.file, want), item.last
	}
	now := edgeState{readStalls: f.readStalls, writeStalls: f.writeStalls, level: ready(f.file, want)}
	if queue, is := f.file.(interface{ arrived() uint64 }); is && now.level&POLLIN != 0 {
		now.arrived = queue.arrived()
	}
	last := &item.last
	last.level &= now.level
	newInput := now.level&POLLIN != 0 && (now.arrived != last.arrived || now.readStalls != last.readStalls)
	newRoom := now.level&POLLOUT != 0 && now.writeStalls != last.writeStalls
	if newInput || newRoom || now.level != last.level {
		return now.level, now
	}
	if host, is := f.file.(*hostFile); is && now.level != 0 {
		// It is ready, so it has not asked to be watched.
		if now.level&(POLLIN|POLLHUP|POLLERR) != 0 {
			p.awaited.retry = true
		} else {
			host.poll(want &^ now.level)
		}
	}
	return 0, now
}

func (e *epollFile) dropClosed() {
	e.items = slices.DeleteFunc(e.items, func(item *epollItem) bool { return item.file.users == 0 })
}

func (e *epollFile) poll(events) events {
	e.dropClosed()
	return when(slices.ContainsFunc(e.items, func(item *epollItem) bool {
		got, _ := item.check(e.p)
		return got != 0
	}), POLLIN)
}

// collect reports up to n events, and moves their items to the back so that none starves.
func (e *epollFile) collect(n int) (found []epollEvent) {
	e.dropClosed()
	var reported []*epollItem
	e.items = slices.DeleteFunc(e.items, func(item *epollItem) bool {
		got, state := item.check(e.p)
		if got == 0 || len(found) == n {
			return false
		}
		item.last, item.disarmed = state, item.event.Events&EPOLLONESHOT != 0
		found, reported = append(found, epollEvent{Events: got, Data: item.event.Data}), append(reported, item)
		return true
	})
	e.items = append(e.items, reported...)
	return found
}

func (t *thread) epollCreate(flags bits) result {
	if flags&^O_CLOEXEC != 0 {
		return EINVAL
	}
	return t.install(&epollFile{p: t.p}, flags|O_RDWR)
}

func (t *thread) epollCtl(epfd, op, fd int32, eventAt addr) result {
	const EPOLL_CTL_ADD, EPOLL_CTL_DEL, EPOLL_CTL_MOD = 1, 2, 3
	f, r := t.file(fd)
	if r < 0 {
		return r
	}
	e, r := fileAs[*epollFile](t, epfd, EINVAL)
	if r < 0 {
		return r
	}
	item := &epollItem{fd: fd, file: f}
	if op != EPOLL_CTL_DEL && t.load(eventAt, &item.event) < 0 {
		return EFAULT
	}
	e.dropClosed()
	i := slices.IndexFunc(e.items, func(other *epollItem) bool { return other.fd == fd && other.file == f })
	switch r := e.admit(f.file); {
	case r < 0:
		return r
	case op == EPOLL_CTL_ADD && i >= 0:
		return EEXIST
	case op == EPOLL_CTL_ADD:
		e.items = append(e.items, item)
	case op != EPOLL_CTL_DEL && op != EPOLL_CTL_MOD:
		return EINVAL
	case i < 0:
		return ENOENT
	case op == EPOLL_CTL_DEL:
		e.items = slices.Delete(e.items, i, i+1)
	default:
		e.items[i] = item
	}
	return ok
}

// admit says whether e may watch f. An epoll may watch only those of a lower level, so there are
// no cycles and no deep chains.
func (e *epollFile) admit(f file) result {
	const maxNesting = 4
	switch f := f.(type) {
	case *epollFile:
		if f == e {
			return EINVAL
		}
		if f.level >= e.level && (e.watched || f.level >= maxNesting) {
			return ELOOP
		}
		e.level, f.watched = max(e.level, f.level+1), true
	case *hostFile:
		return when(!f.blocks(), EPERM)
	case *virtualFile, nullDevice, zeroDevice:
		return EPERM
	}
	return ok
}

func (t *thread) epollPwait(fd int32, out addr, n, milliseconds int32, mask addr, maskSize uint64) result {
	deadline := when(milliseconds >= 0, t.p.clock.after(time.Duration(milliseconds)*time.Millisecond))
	return t.epollWait(fd, out, n, deadline, mask, maskSize)
}

func (t *thread) epollPwait2(fd int32, out addr, n int32, timeout, mask addr, maskSize uint64) result {
	deadline, r := t.loadDeadline(CLOCK_MONOTONIC, false, timeout)
	if r < 0 {
		return r
	}
	return t.epollWait(fd, out, n, deadline, mask, maskSize)
}

func (t *thread) epollWait(fd int32, out addr, n int32, deadline time.Duration, mask addr, maskSize uint64) result {
	e, r := fileAs[*epollFile](t, fd, EINVAL)
	switch {
	case n <= 0:
		return EINVAL
	case r < 0:
		return r
	}
	return t.awaitReady(deadline, mask, maskSize, func() result {
		found := e.collect(int(n))
		return t.store(out, found).onSuccess(result(len(found)))
	})
}
