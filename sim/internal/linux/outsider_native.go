//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// These calls name a process. If it is one of the host's they go there, since to fail with ESRCH would be
// to say that it has ended.

// isOutsider is isOutside, but false for rvsim's own threads and its first process.
func (t *thread) isOutsider(id int32) bool {
	return t.isOutside(id) && unix.Tgkill(os.Getpid(), int(id), 0) != nil
}

func (t *thread) prlimitOnHost(pid int32, resource uint32, in, old addr) result {
	if !t.isOutsider(pid) {
		return t.prlimit(pid, resource, in, old)
	}
	var given *rlimit
	var found rlimit
	if in != 0 {
		given = new(rlimit)
		if r := t.load(in, given); r < 0 {
			return r
		}
	}
	r := t.callAsSelf(unix.SYS_PRLIMIT64,
		uintptr(pid), uintptr(resource), uintptr(unsafe.Pointer(given)), uintptr(unsafe.Pointer(&found)))
	if r < 0 {
		return r
	}
	return t.storeOptional(old, found)
}

// affinityOnHost returns sched_getaffinity or sched_setaffinity.
func affinityOnHost(
	number uintptr, access mem.Perm, guest func(*thread, int32, uint32, addr) result,
) func(*thread, int32, uint32, addr) result {
	return func(t *thread, tid int32, size uint32, at addr) result {
		if !t.isOutsider(tid) {
			return guest(t, tid, size, at)
		}
		b := t.mem().Slice(uint64(at), uint64(size), access)
		if b == nil {
			return EFAULT
		}
		return t.callAsSelf(number, uintptr(tid), uintptr(size), uintptr(unsafe.Pointer(unsafe.SliceData(b))))
	}
}

func (t *thread) tgkillOnHost(pid, tid int32, sig Signal) result {
	if !t.isOutsider(pid) {
		return t.tgkill(pid, tid, sig)
	}
	return t.callAsSelf(unix.SYS_TGKILL, uintptr(pid), uintptr(tid), uintptr(sig))
}

func (t *thread) pidfdOpenOnHost(pid int32, flags bits) result {
	if !t.isOutsider(pid) || t.p.findGroup(pid) != nil || flags&^O_NONBLOCK != 0 {
		return t.pidfdOpen(pid, flags)
	}
	fd, err := unix.PidfdOpen(int(pid), 0)
	if err != nil {
		return failure(err)
	}
	f := t.p.adopt(os.NewFile(uintptr(fd), "pidfd"), target{})
	f.kind = fs.ModeIrregular // some kernels call it regular, though it can be waited for
	return t.install(f, flags|O_RDWR|O_CLOEXEC)
}

func (t *thread) pidfdSendSignalOnHost(fd int32, sig Signal, infoAt addr, flags bits) result {
	f, r := fileAs[*hostFile](t, fd, EBADF)
	if _, own := t.processOf(fd); r < 0 || own == ok || !t.p.reachesHost() {
		return t.pidfdSendSignal(fd, sig, infoAt, flags)
	}
	var info *siginfo
	if infoAt != 0 {
		info = new(siginfo)
		if r := t.load(infoAt, info); r < 0 {
			return r
		}
	}
	return t.callAsSelf(unix.SYS_PIDFD_SEND_SIGNAL, uintptr(f.fd), uintptr(sig), uintptr(unsafe.Pointer(info)), uintptr(flags))
}

// The priority of input and output is the host's to give, so only a process that it knows has one. The
// threads of a process share it.

const IOPRIO_WHO_PROCESS = 1

// ioPriorityHolders returns the host's threads whose priority is that of a process.
func (t *thread) ioPriorityHolders(which, who int32) ([]int, result) {
	target := t
	if who != 0 {
		target = t.p.findThread(who)
	}
	switch {
	case which == IOPRIO_WHO_PROCESS && t.isOutsider(who):
		return []int{int(who)}, ok
	case which != IOPRIO_WHO_PROCESS || target == nil || !t.p.onHost(target.group):
		return nil, t.p.refuse(EINVAL, "the priority of input and output")
	case target.group == t.p.first:
		return append([]int{int(target.group.pid)}, numberedEntries("/proc/self/task")...), ok
	}
	return []int{int(target.group.pid)}, ok
}

func (t *thread) ioprioGet(which, who int32) result {
	holders, r := t.ioPriorityHolders(which, who)
	if r < 0 {
		return r
	}
	return hostSyscall(unix.SYS_IOPRIO_GET, IOPRIO_WHO_PROCESS, uintptr(holders[0]))
}

func (t *thread) ioprioSet(which, who, priority int32) result {
	holders, r := t.ioPriorityHolders(which, who)
	for i, tid := range holders {
		set := t.callAsSelf(unix.SYS_IOPRIO_SET, IOPRIO_WHO_PROCESS, uintptr(tid), uintptr(priority))
		if i == 0 { // the others may have ended
			r = set
		}
	}
	return r
}
