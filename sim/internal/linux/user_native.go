//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"iter"
	mathbits "math/bits"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/linux/standin"
)

// This file gives a process's credentials to a thread of the host's, or to a program.

func hostCredentials() credentials {
	ruid, euid, suid := unix.Getresuid()
	rgid, egid, sgid := unix.Getresgid()
	data, _ := hostCapabilities(0) // none, if they cannot be read
	user := credentials{
		UID:  idSet{uint32(ruid), uint32(euid), uint32(suid)},
		GID:  idSet{uint32(rgid), uint32(egid), uint32(sgid)},
		Caps: data.sets(),
	}
	for which := range each(user.Caps.Permitted & user.Caps.Inheritable) {
		if hostSyscall(unix.SYS_PRCTL, PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, which) == 1 {
			user.Caps.Ambient |= 1 << which
		}
	}
	groups, _ := os.Getgroups() // likewise
	for _, group := range groups {
		user.Groups = append(user.Groups, uint32(group))
	}
	return user
}

// each yields the number of each capability in a set.
func each(set capset) iter.Seq[uintptr] {
	return func(yield func(uintptr) bool) {
		for rest := set; rest != 0 && yield(uintptr(mathbits.TrailingZeros64(uint64(rest)))); {
			rest &= rest - 1
		}
	}
}

func hostCapabilities(tid int32) (data capData, r result) {
	header := capHeader{Version: capVersion3, PID: uint32(tid)}
	r = hostSyscall(unix.SYS_CAPGET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&data)))
	return data, r
}

var hostBoundingSet = sync.OnceValue(func() (set capset) {
	for which := range each(allCapabilities) {
		set |= when(hostSyscall(unix.SYS_PRCTL, PR_CAPBSET_READ, which) == 1, capset(1)<<which)
	}
	return set
})

// hostThread makes calls in one of the host's threads. Those here fail only for a change that the guest could not
// have made.
type hostThread func(number uintptr, args ...uintptr) result

// setEffective leaves the thread permitted all that rvsim is, so that there is a way back.
func (call hostThread) setEffective(user, own *credentials) {
	caps := own.Caps
	caps.Effective = user.Caps.Effective
	header, data := &capHeader{Version: capVersion3}, new(caps.data())
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(header)
	pinner.Pin(data)
	_ = call(unix.SYS_CAPSET, uintptr(unsafe.Pointer(header)), uintptr(unsafe.Pointer(data)))
}

func (call hostThread) setGroups(user *credentials) {
	groups := unsafe.SliceData(user.Groups)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(groups)
	_ = call(unix.SYS_SETGROUPS, uintptr(len(user.Groups)), uintptr(unsafe.Pointer(groups)))
}

// setUser saves rvsim's own ids, so that there is a way back.
func setUser(call hostThread, user, own *credentials) {
	_ = call(unix.SYS_SETRESUID, unchanged, uintptr(own.UID.Effective), unchanged)
	call.setEffective(own, own)
	call.setGroups(user)
	_ = call(unix.SYS_SETRESGID, uintptr(user.GID.Real), uintptr(user.GID.Effective), uintptr(own.GID.Effective))
	_ = call(unix.SYS_SETRESUID, uintptr(user.UID.Real), uintptr(user.UID.Effective), uintptr(own.UID.Effective))
	call.setEffective(user, own)
}

// assumeAccess gives the calling goroutine a user's rights to files, and returns what restores own.
func assumeAccess(user, own *credentials) (restore func()) {
	call := hostThread(hostSyscall)
	set := func(c *credentials) {
		call.setGroups(c)
		_ = unix.Setfsgid(int(c.GID.Effective))
		_ = unix.Setfsuid(int(c.UID.Effective))
	}
	runtime.LockOSThread()
	set(user)
	call.setEffective(user, own)
	return func() {
		call.setEffective(own, own)
		set(own)
		runtime.UnlockOSThread()
	}
}

// assume gives the stand-in a user, until it is given another.
func (s *standIn) assume(user *credentials) {
	if !s.user.sameUser(user) {
		setUser(s.call, user, &s.p.ids.user)
		if s.g.deathSignal != 0 { // which the change has cleared
			_ = s.call(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(s.g.deathSignal))
		}
		s.user = *user
	}
}

// passUser gives a program a user for good.
func passUser(script *standin.Script, user, own *credentials) {
	if user.sameUser(own) && user.Caps == own.Caps {
		return
	}
	header, meanwhile := standin.Pointer(script, &capHeader{Version: capVersion3}), own.Caps
	meanwhile.Inheritable = user.Caps.Inheritable // while it is within bounds
	script.Add(unix.SYS_CAPSET, header, standin.Pointer(script, new(meanwhile.data())))
	for which := range each(user.Caps.Dropped) {
		script.Add(unix.SYS_PRCTL, PR_CAPBSET_DROP, which)
	}
	script.Try(unix.SYS_PRCTL, PR_SET_KEEPCAPS, 1)
	script.Try(unix.SYS_SETGROUPS, uintptr(len(user.Groups)), standin.Pointer(script, unsafe.SliceData(user.Groups)))
	script.Add(unix.SYS_SETRESGID, uintptr(user.GID.Real), uintptr(user.GID.Effective), uintptr(user.GID.Effective))
	script.Add(unix.SYS_SETRESUID, uintptr(user.UID.Real), uintptr(user.UID.Effective), uintptr(user.UID.Effective))
	script.Add(unix.SYS_CAPSET, header, standin.Pointer(script, new(user.Caps.data())))
	script.Add(unix.SYS_PRCTL, PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL)
	for which := range each(user.Caps.Ambient) {
		script.Add(unix.SYS_PRCTL, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, which)
	}
}
