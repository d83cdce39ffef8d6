package linux

import "io"

// lockWait is a request that a thread waits for.
type lockWait struct {
	file    *hostFile
	request lock
}

// wouldDeadlock reports whether the holder of a record lock waits, perhaps through others, for the
// process that asks for it.
func (p *Process) wouldDeadlock(asked lockWait) bool {
	const maxChain = 10 // as in Linux
	next := &asked
	for range maxChain {
		holder, blocked := p.locked[next.file.id].blocker(next.request)
		if !blocked || !holder.record() {
			return false
		}
		if holder.owner == asked.request.owner {
			return true
		}
		next = p.findGroup(holder.pid).awaitedLock()
		if next == nil {
			return false
		}
	}
	return false
}

// awaitedLock returns a lock that one of the process's threads waits for, or nil.
func (g *group) awaitedLock() *lockWait {
	if g == nil {
		return nil
	}
	for _, t := range g.threads {
		if t.wait != nil && t.wait.lock != nil {
			return t.wait.lock
		}
	}
	return nil
}

// awaitLock has the host wait for the lock if it can, and otherwise tries again and again.
func (t *thread) awaitLock(open *openFile, asked lockWait) result {
	var onHost *hostLockWait
	try := func() result {
		if onHost != nil {
			if !onHost.Over() && t.nextSignal() == 0 {
				return pending
			}
			r := onHost.end()
			onHost = nil
			if r != ok && r != EINTR {
				return r
			}
		}
		switch r := asked.file.setLock(asked.request); {
		case r != EAGAIN:
			return r
		case t.p.wouldDeadlock(asked):
			return EDEADLK
		case !t.p.sharesLocks():
			return t.sleepOn(&t.p.unlocked)
		}
		if t.nextSignal() == 0 {
			if onHost = t.waitOnHost(asked); onHost != nil {
				return pending
			}
		}
		return t.retrySoon()
	}
	return t.block(wait{lock: &asked, file: open, try: try, end: func() {
		if onHost != nil && onHost.end() == ok {
			_ = asked.file.setLock(asked.request) // so that it is known, and dropped in due course
		}
	}})
}

// lockRange returns the bytes that a struct flock covers.
func (f *hostFile) lockRange(given flock) (start, last int64, r result) {
	var origin int64
	switch given.Whence {
	case io.SeekStart:
	case io.SeekCurrent:
		origin = int64(max(f.seek(0, io.SeekCurrent), 0))
	case io.SeekEnd:
		st, _ := f.stat()
		origin = st.Size
	default:
		return 0, 0, EINVAL
	}
	if given.Start > toEnd-origin {
		return 0, 0, EOVERFLOW
	}
	start = origin + given.Start
	switch {
	case start < 0, given.Len < -start:
		return 0, 0, EINVAL
	case given.Len == 0:
		return start, toEnd, ok
	case given.Len < 0:
		return start + given.Len, start - 1, ok
	case given.Len-1 > toEnd-start:
		return 0, 0, EOVERFLOW
	}
	return start, start + given.Len - 1, ok
}

// fcntlLock is the part of fcntl that deals with locks.
func (t *thread) fcntlLock(open *openFile, fd, command int32, at addr) result {
	f, lockable := open.file.(*hostFile)
	var given flock
	switch {
	case open.flags&O_PATH != 0:
		return EBADF
	case t.load(at, &given) < 0:
		return EFAULT
	case !lockable:
		return ENOLCK
	}
	start, last, r := f.lockRange(given)
	if r < 0 {
		return r
	}
	request := lock{owner: t.group.fds, kind: given.Type, start: start, last: last, pid: t.group.pid, fd: int(fd)}
	if command >= F_OFD_GETLK {
		request.owner, request.pid = open, -1
	}
	switch {
	case given.Type < F_RDLCK || given.Type > F_UNLCK, command >= F_OFD_GETLK && given.PID != 0:
		return EINVAL
	case command == F_GETLK || command == F_OFD_GETLK:
		r = f.findLock(request, &given)
		return r.onSuccess(t.store(at, given))
	case given.Type == F_RDLCK && !open.readable(), given.Type == F_WRLCK && !open.writable():
		return EBADF
	}
	// A stand-in's locks can pass to a program of the host, but take longer to set. Databases lock often, a few
	// bytes at a time, through descriptors that execve closes.
	if request.record() && (last == toEnd || !t.group.fds.slots[fd].closeOnExec) {
		t.p.leaveOriginal()
	}
	if command == F_SETLK || command == F_OFD_SETLK {
		return f.setLock(request)
	}
	return t.awaitLock(open, lockWait{file: f, request: request})
}

// findLock describes a lock that stands in the way of a request, or sets only the type to F_UNLCK.
func (f *hostFile) findLock(request lock, out *flock) result {
	if request.kind == F_UNLCK {
		return EINVAL
	}
	found, r := flock{Type: F_UNLCK}, ok
	if owner := f.p.lockOwner(request); owner != nil {
		found, r = owner.lockCommand(f, F_GETLK, request)
	} else if other, blocked := f.p.locked[f.id].blocker(request); blocked {
		found = other.describe()
	} else if f.p.sharesLocks() {
		found, r = f.findHostLock(request)
	}
	if found.Type == F_UNLCK {
		out.Type = F_UNLCK
	} else {
		*out = found
	}
	return r
}

func (t *thread) flock(fd int32, how bits) result {
	kind, known := map[bits]int16{LOCK_SH: F_RDLCK, LOCK_EX: F_WRLCK, LOCK_UN: F_UNLCK}[how&^LOCK_NB]
	if !known {
		return EINVAL
	}
	open, r := t.file(fd)
	if r < 0 || open.flags&O_PATH != 0 {
		return EBADF
	}
	f, lockable := open.file.(*hostFile)
	if !lockable {
		return ENOLCK
	}
	request := lock{owner: open, flock: true, kind: kind, last: toEnd}
	r = f.setLock(request)
	if r != EAGAIN {
		return r
	}
	// As in Linux, a change of kind gives up the old lock, lest two that upgrade wait for each other.
	_ = f.setLock(lock{owner: open, flock: true, kind: F_UNLCK, last: toEnd})
	if how&LOCK_NB != 0 {
		return EAGAIN
	}
	return t.awaitLock(open, lockWait{file: f, request: request})
}
