package linux

// The commands of fcntl.
const (
	F_DUPFD         = 0
	F_GETFD         = 1
	F_SETFD         = 2
	F_GETFL         = 3
	F_SETFL         = 4
	F_SETOWN        = 8
	F_GETOWN        = 9
	F_SETSIG        = 10
	F_GETSIG        = 11
	F_SETOWN_EX     = 15
	F_GETOWN_EX     = 16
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
	switch d := &t.group.fds.slots[fd]; command {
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
	case F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW:
		return t.fcntlLock(f, fd, command, arg)
	case F_SETOWN, F_GETOWN, F_SETSIG, F_GETSIG, F_SETOWN_EX, F_GETOWN_EX:
		return t.fcntlNotice(f, fd, command, arg)
	case F_GETFL:
		return result(f.flags)
	case F_SETFL:
		return f.setFlags(bits(arg))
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
		t.group.fds.slots[fd].closeOnExec = request == FIOCLEX
		return ok
	case FIONBIO:
		var on int32
		if r := t.load(arg, &on); r < 0 {
			return r
		}
		return f.setFlags(f.flags&^O_NONBLOCK | when(on != 0, bits(O_NONBLOCK)))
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
