package linux

import "slices"

type descriptor struct {
	file        *openFile // nil if the descriptor is free
	closeOnExec bool
}

// fdTable holds a process's descriptors. It also owns the process's record locks.
type fdTable struct {
	slots     []descriptor
	firstFree int      // no lower descriptor is free
	sharers   int      // processes beyond the first that use it
	lockOwner *standIn // owns the record locks on the host, unless it is nil
}

func (table *fdTable) clone() *fdTable {
	for _, d := range table.slots {
		if d.file != nil {
			d.file.retain()
		}
	}
	return &fdTable{slots: slices.Clone(table.slots), firstFree: table.firstFree}
}

// unshareDescriptors gives the process a table of its own.
func (g *group) unshareDescriptors() {
	if g.fds.sharers > 0 {
		g.fds.sharers--
		g.fds = g.fds.clone()
	}
}

// leaveDescriptors closes the process's descriptors, unless another shares them.
func (g *group) leaveDescriptors() {
	if g.fds.sharers > 0 {
		g.fds.sharers--
		g.fds = new(fdTable)
	}
	for fd := range g.fds.slots {
		g.fds.close(fd)
	}
}

// get returns nil for a descriptor that is not open.
func (table *fdTable) get(fd int) *openFile {
	if fd < 0 || fd >= len(table.slots) {
		return nil
	}
	return table.slots[fd].file
}

func (table *fdTable) close(fd int) {
	open := table.get(fd)
	if open == nil {
		return
	}
	if f, is := open.file.(*hostFile); is && open.flags&O_PATH == 0 {
		f.unlockAll(table)
		table.lockOwner.unlockFile(f.id)
	}
	table.slots[fd] = descriptor{}
	table.firstFree = min(table.firstFree, fd)
	open.release()
}

func (table *fdTable) closeOnExec() {
	for fd, d := range table.slots {
		if d.closeOnExec {
			table.close(fd)
		}
	}
}

func (table *fdTable) set(fd int, f *openFile, closeOnExec bool) {
	for len(table.slots) <= fd {
		table.slots = append(table.slots, descriptor{})
	}
	f.retain()
	table.close(fd)
	table.slots[fd] = descriptor{file: f, closeOnExec: closeOnExec}
}

// nextFree returns the lowest free descriptor that is not below from.
func (table *fdTable) nextFree(from int) int {
	for table.get(table.firstFree) != nil {
		table.firstFree++
	}
	fd := max(from, table.firstFree)
	for table.get(fd) != nil {
		fd++
	}
	return fd
}

func (t *thread) file(fd int32) (*openFile, result) {
	f := t.group.fds.get(int(fd))
	return f, when(f == nil, EBADF)
}

func (t *thread) duplicate(f *openFile, from int, closeOnExec bool) result {
	g := t.group
	fd := g.fds.nextFree(from)
	if uint64(fd) >= g.limits[RLIMIT_NOFILE].Soft {
		return EMFILE
	}
	g.fds.set(fd, f, closeOnExec)
	return result(fd)
}

func (t *thread) closeRange(first, last uint32, flags bits) result {
	const CLOSE_RANGE_UNSHARE, CLOSE_RANGE_CLOEXEC = 2, 4
	if first > last || flags&^(CLOSE_RANGE_UNSHARE|CLOSE_RANGE_CLOEXEC) != 0 {
		return EINVAL
	}
	if flags&CLOSE_RANGE_UNSHARE != 0 {
		t.group.unshareDescriptors()
	}
	table := t.group.fds
	for fd := int(first); fd <= int(last) && fd < len(table.slots); fd++ {
		if flags&CLOSE_RANGE_CLOEXEC != 0 {
			table.slots[fd].closeOnExec = true
		} else {
			table.close(fd)
		}
	}
	return ok
}

// fileAs returns descriptor fd as a T, or the error otherwise if it is something else.
func fileAs[T any](t *thread, fd int32, otherwise result) (as T, r result) {
	f, r := t.file(fd)
	if r < 0 {
		return as, r
	}
	as, is := f.file.(T)
	return as, when(!is, otherwise)
}

// install gives a new file the lowest free descriptor, or closes it.
func (t *thread) install(f file, flags bits) result {
	const creationFlags = O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_CLOEXEC
	if host, is := f.(*hostFile); is && flags&O_NONBLOCK != 0 {
		_ = host.setFlags(O_NONBLOCK, flags) // fails only for O_PATH
	}
	fd := t.duplicate(&openFile{file: f, flags: flags &^ creationFlags}, 0, flags&O_CLOEXEC != 0)
	if fd < 0 {
		f.close()
	}
	return fd
}

// installPair is install for the two ends of a pipe or socket.
func (t *thread) installPair(out addr, a, b file, aFlags, bFlags bits) result {
	first, second := t.install(a, aFlags), t.install(b, bFlags)
	r := min(first, second)
	if r >= 0 {
		r = t.store(out, []int32{int32(first), int32(second)})
	}
	if r < 0 {
		t.close(int32(first))
		t.close(int32(second))
	}
	return r
}

func (t *thread) close(fd int32) result {
	_, r := t.file(fd)
	if r == ok {
		t.group.fds.close(int(fd))
	}
	return r
}

func (t *thread) dup(fd int32) result { return t.fcntl(fd, F_DUPFD, 0) }

func (t *thread) dup3(fd, to int32, flags bits) result {
	f, r := t.file(fd)
	switch {
	case fd == to || flags&^O_CLOEXEC != 0:
		return EINVAL
	case r < 0 || uint64(to) >= t.group.limits[RLIMIT_NOFILE].Soft:
		return EBADF
	}
	t.group.fds.set(int(to), f, flags != 0)
	return result(to)
}
