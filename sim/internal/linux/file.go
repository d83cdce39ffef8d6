package linux

import "slices"

// The flags of open, from asm-generic/fcntl.h.
const (
	O_RDONLY    = 0
	O_WRONLY    = 1
	O_RDWR      = 2
	O_ACCMODE   = 3
	O_CREAT     = 0x40
	O_EXCL      = 0x80
	O_NOCTTY    = 0x100
	O_TRUNC     = 0x200
	O_APPEND    = 0x400
	O_NONBLOCK  = 0x800
	O_DSYNC     = 0x1000
	O_DIRECT    = 0x4000
	O_LARGEFILE = 0x8000
	O_DIRECTORY = 0x10000
	O_NOFOLLOW  = 0x20000
	O_CLOEXEC   = 0x80000
	O_PATH      = 0x200000
	O_TMPFILE   = 0x400000 // with O_DIRECTORY
)

// file is anything that a descriptor can refer to. No method blocks: read and write return EAGAIN.
type file interface {
	read(b []byte) result
	write(b []byte) result
	// poll returns what the file is ready for. If that is none of want, it notes in
	// Process.awaited whatever outside the guest could change that.
	poll(want events) events
	stat() (stat, result)
	path() string // as /proc/self/fd shows it
	close()
}

// anonymous is the behaviour of a file that has no more to say.
type anonymous struct{}

func (anonymous) read([]byte) result   { return EINVAL }
func (anonymous) write([]byte) result  { return EINVAL }
func (anonymous) poll(events) events   { return POLLIN | POLLOUT }
func (anonymous) stat() (stat, result) { return virtualStat(0o600), ok }
func (anonymous) path() string         { return "anon_inode:[file]" }
func (anonymous) close()               {}

// openFile is an open file description, which dup and fork share.
type openFile struct {
	file
	flags bits
	users int
	// How often a read or write has found it not ready. Each arms an edge-triggered epoll again.
	readStalls, writeStalls uint64
}

func (f *openFile) readable() bool { return f.flags&O_ACCMODE != O_WRONLY && f.flags&O_PATH == 0 }
func (f *openFile) writable() bool { return f.flags&O_ACCMODE != O_RDONLY && f.flags&O_PATH == 0 }

func (f *openFile) retain() *openFile {
	f.users++
	return f
}

func (f *openFile) release() {
	if f == nil {
		return
	}
	if f.users--; f.users == 0 {
		f.close()
	}
}

type descriptor struct {
	file        *openFile // nil if the descriptor is free
	closeOnExec bool
}

type fdTable []descriptor

func (table fdTable) clone() fdTable {
	for _, d := range table {
		if d.file != nil {
			d.file.retain()
		}
	}
	return slices.Clone(table)
}

func (table fdTable) close(fd int) {
	table[fd].file.release()
	table[fd] = descriptor{}
}

func (table fdTable) closeAll() {
	for fd := range table {
		table.close(fd)
	}
}

func (table fdTable) closeOnExec() {
	for fd, d := range table {
		if d.closeOnExec {
			table.close(fd)
		}
	}
}

func (table *fdTable) set(fd int, f *openFile, closeOnExec bool) {
	for len(*table) <= fd {
		*table = append(*table, descriptor{})
	}
	f.retain()
	table.close(fd)
	(*table)[fd] = descriptor{file: f, closeOnExec: closeOnExec}
}

func (t *thread) file(fd int32) (*openFile, result) {
	if table := t.group.fds; fd >= 0 && int(fd) < len(table) && table[fd].file != nil {
		return table[fd].file, ok
	}
	return nil, EBADF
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
		r = t.store(out, [2]int32{int32(first), int32(second)})
	}
	if r < 0 {
		t.close(int32(first))
		t.close(int32(second))
	}
	return r
}

func (t *thread) duplicate(f *openFile, from int, closeOnExec bool) result {
	g, fd := t.group, from
	for fd < len(g.fds) && g.fds[fd].file != nil {
		fd++
	}
	if uint64(fd) >= g.limits[RLIMIT_NOFILE].Soft {
		return EMFILE
	}
	g.fds.set(fd, f, closeOnExec)
	return result(fd)
}

func (t *thread) close(fd int32) result {
	_, r := t.file(fd)
	if r == ok {
		t.group.fds.close(int(fd))
	}
	return r
}

func (t *thread) closeRange(first, last uint32, flags bits) result {
	const CLOSE_RANGE_CLOEXEC = 4
	for fd := int(first); fd <= int(last) && fd < len(t.group.fds); fd++ {
		if flags&CLOSE_RANGE_CLOEXEC != 0 {
			t.group.fds[fd].closeOnExec = true
		} else {
			t.group.fds.close(fd)
		}
	}
	return when(first > last, EINVAL)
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

// The commands of fcntl.
const (
	F_DUPFD         = 0
	F_GETFD         = 1
	F_SETFD         = 2
	F_GETFL         = 3
	F_SETFL         = 4
	F_DUPFD_CLOEXEC = 1030
	F_SETPIPE_SZ    = 1031
	F_GETPIPE_SZ    = 1032

	FD_CLOEXEC = 1
)

func (t *thread) fcntl(fd, command int32, arg addr) result {
	f, r := t.file(fd)
	if r < 0 {
		return r
	}
	switch d := &t.group.fds[fd]; command {
	case F_DUPFD, F_DUPFD_CLOEXEC:
		if uint64(uint32(arg)) >= t.group.limits[RLIMIT_NOFILE].Soft {
			return EINVAL
		}
		return t.duplicate(f, int(uint32(arg)), command == F_DUPFD_CLOEXEC)
	case F_GETFD:
		return when(d.closeOnExec, result(FD_CLOEXEC))
	case F_SETFD:
		d.closeOnExec = arg&FD_CLOEXEC != 0
		return ok
	case F_GETFL:
		return result(f.flags)
	case F_SETFL:
		const settable = O_APPEND | O_NONBLOCK
		if host, is := f.file.(*hostFile); is && (f.flags^bits(arg))&O_APPEND != 0 {
			r = host.setAppend(arg&O_APPEND != 0)
		}
		f.flags = f.flags&^settable | bits(arg)&settable
		return r
	}
	switch f := f.file.(type) {
	case *hostFile:
		return t.hostFcntl(f, command, arg)
	case *pipeEnd:
		if command == F_GETPIPE_SZ || command == F_SETPIPE_SZ && arg <= pipeSize {
			return pipeSize
		}
	}
	return EINVAL
}

// The requests of ioctl that any file takes, from asm-generic/ioctls.h.
const (
	FIONREAD = 0x541b
	FIONBIO  = 0x5421
	FIONCLEX = 0x5450
	FIOCLEX  = 0x5451
)

func (t *thread) ioctl(fd int32, request bits, arg addr) result {
	f, r := t.file(fd)
	if r < 0 {
		return r
	}
	switch request {
	case FIOCLEX, FIONCLEX:
		t.group.fds[fd].closeOnExec = request == FIOCLEX
		return ok
	case FIONBIO:
		var on int32
		if r = t.load(arg, &on); r == ok {
			f.flags = f.flags&^O_NONBLOCK | when(on != 0, bits(O_NONBLOCK))
		}
		return r
	case FIONREAD:
		if queue, is := f.file.(interface{ unread() int }); is {
			return t.store(arg, int32(queue.unread()))
		}
	}
	if host, is := f.file.(*hostFile); is {
		return t.hostIoctl(host, request, arg)
	}
	return ENOTTY
}
