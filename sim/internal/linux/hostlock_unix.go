//go:build unix && !aix && !solaris

package linux

import (
	"slices"

	"golang.org/x/sys/unix"
)

const hostHasLocks = true

// hostDecides reports whether the host tells this lock's owner from the guest's others.
func hostDecides(l lock) bool { return l.flock || nativeHost && !l.record() }

// setHostLock sets a lock as rvsim's own. It never waits.
func (f *hostFile) setHostLock(request lock) result {
	if request.flock {
		how := [...]int{F_RDLCK: unix.LOCK_SH, F_WRLCK: unix.LOCK_EX, F_UNLCK: unix.LOCK_UN}[request.kind]
		return failure(unix.Flock(f.fd, how|unix.LOCK_NB))
	}
	command := F_OFD_SETLK
	if !hostDecides(request) {
		if r, tried := f.p.lockInStandIn(f.fd, request); tried {
			return r
		}
		command = unix.F_SETLK
	}
	_, r := f.lockCommand(command, request)
	return r
}

// findHostLock describes a lock that stands in the way on the host, or gives the type F_UNLCK.
func (f *hostFile) findHostLock(request lock) (flock, result) {
	if hostDecides(request) {
		return f.lockCommand(F_OFD_GETLK, request)
	}
	return f.lockCommand(unix.F_GETLK, request)
}

func (f *hostFile) lockCommand(command int, request lock) (flock, result) {
	kinds := []int16{F_RDLCK: unix.F_RDLCK, F_WRLCK: unix.F_WRLCK, F_UNLCK: unix.F_UNLCK}
	given := unix.Flock_t{Type: kinds[request.kind], Start: request.start, Len: request.describe().Len}
	err := unix.FcntlFlock(uintptr(f.fd), command, &given)
	kind := int16(slices.Index(kinds, given.Type))
	return flock{Type: kind, Start: given.Start, Len: given.Len, PID: given.Pid}, failure(err)
}
