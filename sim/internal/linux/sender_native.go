//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The host notes which process, and which user, makes some calls, and tells others: the peer of a Unix
// socket, or whoever meets a lock. This file makes those calls in the name of the guest's process.

// passesForRvsim reports whether the host would say the same of the process as of rvsim.
func (t *thread) passesForRvsim() bool {
	return t.group.standIn() == nil && t.group.user.sameUser(&t.p.ids.user)
}

// callAsSelf makes a system call that cannot block, with the process's own id and user.
//
//go:uintptrescapes
func (t *thread) callAsSelf(number uintptr, args ...uintptr) result {
	g, own := t.group, &t.p.ids.user
	if s := g.standIn(); s != nil {
		s.assume(&g.user)
	} else if t.p.ids.real && !g.user.sameUser(own) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		setUser(hostSyscall, &g.user, own)
		defer setUser(hostSyscall, own, own)
	}
	return g.hostCall(number, args...)
}

// onSocket makes a call on a socket as the process itself, if it is one whose peer can learn who made it.
//
//go:uintptrescapes
func (t *thread) onSocket(f *hostFile, number uintptr, args ...uintptr) result {
	if t.passesForRvsim() || f.socketFamily() != unix.AF_UNIX {
		return hostSyscall(number, args...)
	}
	return t.callAsSelf(number, args...)
}

func (f *hostFile) socketFamily() int {
	if f.family == 0 {
		f.family, _ = unix.GetsockoptInt(f.fd, unix.SOL_SOCKET, unix.SO_DOMAIN) // if this fails, so does the call
	}
	return f.family
}

// namesSender reports whether the peer may be told who sends plain data. Of a pair that the guest has made,
// it takes that to be so only once the guest has asked, as a call in a stand-in takes several times as long.
func (f *hostFile) namesSender() bool { return !f.paired || f.p.asksForSenders }

func (t *thread) writeSocket(f *hostFile, b []byte) result {
	if !f.namesSender() {
		return f.write(b)
	}
	const flags = unix.MSG_DONTWAIT | unix.MSG_NOSIGNAL
	return t.onSocket(f, unix.SYS_SENDTO, uintptr(f.fd), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), flags)
}
