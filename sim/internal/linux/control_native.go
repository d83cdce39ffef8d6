//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// argument says how much of the guest's memory an ioctl uses. None that is passed on holds a pointer.
type argument struct {
	size   uint64 // zero if it is a number
	access mem.Perm
}

// hostRequests are the ioctls for other files than terminals. They only ask.
var hostRequests = map[bits]argument{
	FIONREAD: {4, mem.Write}, unix.SIOCOUTQ: {4, mem.Write}, unix.SIOCATMARK: {4, mem.Write},
	unix.FS_IOC_GETFLAGS: {4, mem.Write}, unix.BLKGETSIZE64: {8, mem.Write}, unix.BLKSSZGET: {4, mem.Write},
}

// interfaceRequests take a struct ifreq, and ask about the host's network.
var interfaceRequests = []bits{
	unix.SIOCGIFNAME, unix.SIOCGIFFLAGS, unix.SIOCGIFADDR, unix.SIOCGIFNETMASK, unix.SIOCGIFBRDADDR,
	unix.SIOCGIFMTU, unix.SIOCGIFHWADDR, unix.SIOCGIFINDEX,
}

func (t *thread) hostIoctl(f *hostFile, request bits, arg addr) result {
	const ifreqSize = 40
	shape, known := hostRequests[request]
	if t.p.opts.Host.Network && slices.Contains(interfaceRequests, request) {
		shape, known = argument{ifreqSize, mem.Write}, true
	}
	if known {
		return t.control(unix.SYS_IOCTL, f, uintptr(request), arg, shape.size, shape.access)
	}
	return t.controlTerminal(f, request, arg)
}

// hostFcntl passes on the commands whose argument is a number.
func (t *thread) hostFcntl(f *hostFile, command int32, arg addr) result {
	switch command {
	case F_GETPIPE_SZ, F_SETPIPE_SZ, unix.F_ADD_SEALS, unix.F_GET_SEALS, unix.F_GETLEASE:
	case unix.F_NOTIFY, unix.F_SETLEASE: // their signals go to the caller
		if !t.p.onHost(t.group) {
			return t.p.refuse(EINVAL, "fcntl command %d", command)
		}
		return t.group.hostCall(unix.SYS_FCNTL, uintptr(f.fd), uintptr(command), uintptr(arg))
	default:
		return EINVAL
	}
	return hostSyscall(unix.SYS_FCNTL, uintptr(f.fd), uintptr(command), uintptr(arg))
}

// control makes an ioctl or fcntl whose argument is size bytes of the guest's.
func (t *thread) control(number uintptr, f *hostFile, request uintptr, arg addr, size uint64, access mem.Perm) result {
	b := t.mem().Slice(uint64(arg), size, access)
	if b == nil {
		return EFAULT
	}
	return hostSyscall(number, uintptr(f.fd), request, uintptr(unsafe.Pointer(&b[0])))
}

// hostSyscall makes a call in rvsim's own process. Arguments that are left out are zero.
//
//go:uintptrescapes
func hostSyscall(number uintptr, args ...uintptr) result {
	var a [6]uintptr
	copy(a[:], args)
	value, _, errno := unix.Syscall6(number, a[0], a[1], a[2], a[3], a[4], a[5])
	return toResult(value, errno)
}

func toResult(value uintptr, errno unix.Errno) result {
	if errno != 0 {
		return -result(errno)
	}
	return result(value)
}
