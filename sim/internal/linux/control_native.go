//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// hostSyscalls has the calls that are passed to the host much as they are.
var hostSyscalls = map[uint64]syscallDef{
	32:  call2("flock", (*thread).flock),
	33:  call3("mknodat", (*thread).mknodat),
	43:  call2("statfs", (*thread).statfs),
	44:  call2("fstatfs", (*thread).fstatfs),
	198: call3("socket", (*thread).socket),
	199: call4("socketpair", (*thread).socketpair),
	200: call3("bind", (*thread).bind),
	201: call2("listen", (*thread).listen),
	202: call3("accept", (*thread).accept),
	203: call3("connect", (*thread).connect),
	204: call3("getsockname", (*thread).getsockname),
	205: call3("getpeername", (*thread).getpeername),
	206: call6("sendto", (*thread).sendto),
	207: call6("recvfrom", (*thread).recvfrom),
	208: call5("setsockopt", (*thread).setsockopt),
	209: call5("getsockopt", (*thread).getsockopt),
	210: call2("shutdown", (*thread).shutdown),
	211: call3("sendmsg", (*thread).sendmsg),
	212: call3("recvmsg", (*thread).recvmsg),
	242: call4("accept4", (*thread).accept4),
	243: always("recvmmsg", ENOSYS),
	269: always("sendmmsg", ENOSYS),
}

// terminalRequests gives the size of the argument of each ioctl that is passed on. None holds a
// pointer, and none reaches beyond the terminal's own settings.
var terminalRequests = map[bits]struct {
	size   uint64 // zero if the argument is a number
	access mem.Perm
}{
	unix.TCGETS: {36, mem.Write}, unix.TCSETS: {36, mem.Read}, unix.TCSETSW: {36, mem.Read}, unix.TCSETSF: {36, mem.Read},
	unix.TCGETS2: {44, mem.Write}, unix.TCSETS2: {44, mem.Read}, unix.TCSETSW2: {44, mem.Read}, unix.TCSETSF2: {44, mem.Read},
	unix.TIOCGWINSZ: {8, mem.Write}, unix.TIOCSWINSZ: {8, mem.Read}, unix.TIOCOUTQ: {4, mem.Write},
	unix.TIOCGPTN: {4, mem.Write}, unix.TIOCSPTLCK: {4, mem.Read},
	unix.TCSBRK: {}, unix.TCXONC: {}, unix.TCFLSH: {},
}

func (t *thread) hostIoctl(f *hostFile, request bits, arg addr) result {
	if _, err := unix.IoctlGetTermios(f.fd, unix.TCGETS); err != nil {
		return ENOTTY
	}
	switch request {
	// The guest's sessions and groups are unknown to the host, so each is told it has the terminal.
	case unix.TIOCGPGRP:
		return t.store(arg, t.group.pgid)
	case unix.TIOCSPGRP, unix.TIOCSCTTY, unix.TIOCNOTTY:
		return ok
	}
	shape, known := terminalRequests[request]
	switch {
	case !known:
		return ENOTTY
	case shape.size == 0:
		return failure(unix.IoctlSetInt(f.fd, uint(request), int(arg)))
	}
	return t.control(unix.SYS_IOCTL, f, uintptr(request), arg, shape.size, shape.access)
}

// control makes an ioctl or fcntl whose argument is size bytes of the guest's.
func (t *thread) control(number uintptr, f *hostFile, request uintptr, arg addr, size uint64, access mem.Perm) result {
	b := t.mem().Slice(uint64(arg), size, access)
	if b == nil {
		return EFAULT
	}
	return raw(unix.Syscall(number, uintptr(f.fd), request, uintptr(unsafe.Pointer(&b[0]))))
}

func raw(value, _ uintptr, errno unix.Errno) result {
	if errno != 0 {
		return -result(errno)
	}
	return result(value)
}

func (t *thread) hostFcntl(f *hostFile, command int32, arg addr) result {
	const flockSize = 32
	lock := func(command int32, access mem.Perm) result {
		return t.control(unix.SYS_FCNTL, f, uintptr(command), arg, flockSize, access)
	}
	switch command {
	case unix.F_GETLK, unix.F_OFD_GETLK:
		return lock(command, mem.Write)
	case unix.F_SETLK, unix.F_OFD_SETLK:
		return lock(command, mem.Read)
	case unix.F_SETLKW, unix.F_OFD_SETLKW:
		return t.awaitLock(f, func() result { return lock(command-1, mem.Read) })
	case F_GETPIPE_SZ, F_SETPIPE_SZ:
		return raw(unix.Syscall(unix.SYS_FCNTL, uintptr(f.fd), uintptr(command), uintptr(arg)))
	}
	return EINVAL
}

// awaitLock retries, as waiting in the host would stall every thread.
func (t *thread) awaitLock(f *hostFile, take func() result) result {
	return t.block(wait{try: func() result {
		if f.fd < 0 {
			return EBADF
		}
		if r := take(); r != EAGAIN {
			return r
		}
		t.p.awaited.retry = true
		return pending
	}})
}

func (t *thread) flock(fd int32, how bits) result {
	f, r := fileAs[*hostFile](t, fd, EINVAL)
	if r < 0 {
		return r
	}
	take := func() result { return failure(unix.Flock(f.fd, int(how)|unix.LOCK_NB)) }
	if how&unix.LOCK_NB != 0 {
		return take()
	}
	return t.awaitLock(f, take)
}

// mknodat makes only named pipes.
func (t *thread) mknodat(dir int32, name cstr, mode perms) result {
	return t.change(dir, name, 0, func(at target) error {
		if mode&S_IFMT != S_IFIFO || !t.p.files.whole {
			return EPERM
		}
		defer t.undoHostUmask(at, true, mode)()
		return unix.Mkfifo(HostFiles{}.path(at.name), uint32(mode&0o777)&^t.group.umask)
	})
}

func (t *thread) statfs(name cstr, out addr) result {
	at, r := t.resolve(AT_FDCWD, name, follow)
	if r < 0 {
		return r
	}
	f, r := t.p.openHost(at, O_PATH, 0)
	if r < 0 {
		return r
	}
	defer f.close()
	return t.storeStatfs(f, out)
}

func (t *thread) fstatfs(fd int32, out addr) result {
	f, r := fileAs[*hostFile](t, fd, ENOSYS)
	if r < 0 {
		return r
	}
	return t.storeStatfs(f, out)
}

func (t *thread) storeStatfs(f *hostFile, out addr) result {
	var st unix.Statfs_t
	if err := unix.Fstatfs(f.fd, &st); err != nil {
		return failure(err)
	}
	return t.store(out, &st)
}
