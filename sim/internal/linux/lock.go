package linux

import (
	"cmp"
	"math"
	"slices"
)

// The commands of fcntl for locks, the types of lock, and the operations of flock.
const (
	F_GETLK      = 5
	F_SETLK      = 6
	F_SETLKW     = 7
	F_OFD_GETLK  = 36
	F_OFD_SETLK  = 37
	F_OFD_SETLKW = 38

	F_RDLCK = 0
	F_WRLCK = 1
	F_UNLCK = 2

	LOCK_SH = 1
	LOCK_EX = 2
	LOCK_NB = 4
	LOCK_UN = 8
)

// flock is struct flock.
type flock struct {
	Type, Whence int16
	_            int32
	Start, Len   int64
	PID, _       int32
}

// lock is a lock on the bytes from start to last, or a request for one.
type lock struct {
	owner       any  // the *fdTable of a record lock; otherwise the *openFile
	flock       bool // these never meet the other kinds
	kind        int16
	start, last int64
	pid         int32
	fd          int // through which a record lock is asked for
}

// toEnd is the last byte of a lock that has no length.
const toEnd = math.MaxInt64

// maxLocks bounds the locks on one file.
const maxLocks = 65536

// record reports whether the lock belongs to a process.
func (l lock) record() bool {
	_, is := l.owner.(*fdTable)
	return is
}

func (l lock) meets(other lock) bool {
	return l.flock == other.flock && l.start <= other.last && other.start <= l.last
}

func (l lock) excludes(other lock) bool {
	return l.owner != other.owner && l.meets(other) && (l.kind == F_WRLCK || other.kind == F_WRLCK)
}

// without returns the parts of l that lie outside hole, which must meet it.
func (l lock) without(hole lock) (parts []lock) {
	if l.start < hole.start {
		before := l
		before.last = hole.start - 1
		parts = append(parts, before)
	}
	if l.last > hole.last {
		after := l
		after.start = hole.last + 1
		parts = append(parts, after)
	}
	return parts
}

func (l lock) describe() flock {
	return flock{Type: l.kind, Start: l.start, Len: when(l.last != toEnd, l.last-l.start+1), PID: l.pid}
}

// lockedFile holds the locks on one file that the host would take all for rvsim's.
//
// They are decided here, and the host is asked to hold the sum of them against its other processes.
// Under an Overlay it is never asked, so that runs cannot meet.
type lockedFile struct {
	locks []lock
	// lingering holds descriptors that the guest has closed. To close one on the host would drop
	// all the record locks.
	lingering []*hostFile
}

// blocker returns a lock that stands in the way of a request.
func (f *lockedFile) blocker(request lock) (lock, bool) {
	if f != nil && request.kind != F_UNLCK {
		if i := slices.IndexFunc(f.locks, request.excludes); i >= 0 {
			return f.locks[i], true
		}
	}
	return lock{}, false
}

// apply gives a request's bytes its kind, and joins its owner's locks where they touch.
func (f *lockedFile) apply(request lock) {
	var kept []lock
	joined := request
	for _, l := range f.locks {
		own := l.owner == request.owner && l.flock == request.flock
		touches := l.start-1 <= request.last && request.start-1 <= l.last
		switch {
		case own && touches && l.kind == request.kind:
			joined.start, joined.last = min(joined.start, l.start), max(joined.last, l.last)
		case own && l.meets(request):
			kept = append(kept, l.without(request)...)
		default:
			kept = append(kept, l)
		}
	}
	if request.kind != F_UNLCK {
		kept = append(kept, joined)
	}
	f.locks = kept
}

// uncovered returns the parts of a range that no lock meets.
func (f *lockedFile) uncovered(whole lock) []lock {
	parts := []lock{whole}
	for _, l := range f.locks {
		var rest []lock
		for _, part := range parts {
			if part.meets(l) {
				rest = append(rest, part.without(l)...)
			} else {
				rest = append(rest, part)
			}
		}
		parts = rest
	}
	return parts
}

// sharesLocks reports whether locks must hold against the host's other processes.
func (p *Process) sharesLocks() bool { return hostHasLocks && p.files.overlay == nil }

// setLock takes, changes or drops a lock. It returns EAGAIN if another stands in the way.
func (f *hostFile) setLock(request lock) result {
	p := f.p
	if p.sharesLocks() && hostDecides(request) {
		return f.setHostLock(request)
	}
	if owner := p.lockOwner(request); owner != nil {
		_, r := owner.lockCommand(f, F_SETLK, request)
		return r
	}
	locked := cmp.Or(p.locked[f.id], new(lockedFile))
	if _, blocked := locked.blocker(request); blocked {
		return EAGAIN
	}
	switch {
	case request.kind == F_UNLCK:
		f.unlock(request)
		return ok
	case len(locked.locks) >= maxLocks:
		return ENOLCK
	}
	if r := f.holdOnHost(request); r < 0 {
		return r
	}
	locked.apply(request)
	p.locked[f.id] = locked
	p.unlocked.wakeAll() // it may have been a write lock
	return ok
}

func (f *hostFile) holdOnHost(request lock) result {
	if !f.p.sharesLocks() {
		return ok
	}
	return f.setHostLock(request)
}

func (f *hostFile) unlock(request lock) {
	p, locked := f.p, f.p.locked[f.id]
	if locked == nil {
		return
	}
	locked.apply(request)
	p.unlocked.wakeAll()
	for _, part := range locked.uncovered(request) {
		_ = f.holdOnHost(part) // fails only for a descriptor that can hold no lock
	}
	if len(locked.locks) == 0 {
		delete(p.locked, f.id)
		for _, closed := range locked.lingering {
			closed.Close()
		}
	}
}

// unlockingAll returns the requests that drop an owner's locks of every kind.
func unlockingAll(owner any) []lock {
	return []lock{{owner: owner, kind: F_UNLCK, last: toEnd}, {owner: owner, kind: F_UNLCK, last: toEnd, flock: true}}
}

// unlockAll drops all that owner holds in the machine's own table.
func (f *hostFile) unlockAll(owner any) {
	if f.p.locked[f.id].heldBy(owner) {
		for _, request := range unlockingAll(owner) {
			if !f.p.sharesLocks() || !hostDecides(request) {
				f.unlock(request)
			}
		}
	}
}

// lockedBy reports whether the machine's own table has locks that would be dropped if owner closed f.
func (f *openFile) lockedBy(owner *fdTable) bool {
	host, is := f.file.(*hostFile)
	return is && host.p.locked[host.id].heldBy(owner)
}

// holdsLocks reports whether the machine's own table has record locks of a process's.
func (p *Process) holdsLocks(g *group) bool {
	for _, locked := range p.locked {
		if locked.heldBy(g.fds) {
			return true
		}
	}
	return false
}

func (f *lockedFile) heldBy(owner any) bool {
	return f != nil && slices.ContainsFunc(f.locks, func(l lock) bool { return l.owner == owner })
}
