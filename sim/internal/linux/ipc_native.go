//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// The System V calls act on the host's own objects, so they need the right to its processes.

// The commands of their ctl calls, from linux/ipc.h and linux/sem.h.
const (
	IPC_RMID = 0
	IPC_SET  = 1
	IPC_STAT = 2

	GETPID = 11
	GETALL = 13
	SETVAL = 16
	SETALL = 17

	IPC_64     = 0x100
	IPC_NOWAIT = 0x800
)

// ipc makes a call whose arguments are all numbers.
func (t *thread) ipc(number, a, b, c uintptr) result {
	if r := t.mayUseIPC(); r < 0 {
		return r
	}
	return hostSyscall(number, a, b, c)
}

func (t *thread) mayUseIPC() result {
	if !t.p.reachesHost() {
		return t.p.refuse(ENOSYS, "the host's message queues, semaphores and shared memory")
	}
	return ok
}

func (t *thread) msgget(key int32, flags bits) result {
	return t.ipc(unix.SYS_MSGGET, uintptr(key), uintptr(flags), 0)
}

func (t *thread) semget(key, n int32, flags bits) result {
	return t.ipc(unix.SYS_SEMGET, uintptr(key), uintptr(n), uintptr(flags))
}

func (t *thread) shmget(key int32, size uint64, flags bits) result {
	return t.ipc(unix.SYS_SHMGET, uintptr(key), uintptr(size), uintptr(flags))
}

// ipcControl is msgctl or shmctl, whose structure has a size.
func (t *thread) ipcControl(number uintptr, id, command int32, at addr, size uint64) result {
	command &^= IPC_64
	b := t.mem().Slice(uint64(at), size, mem.Read|when(command == IPC_STAT, mem.Write))
	switch r := t.mayUseIPC(); {
	case r < 0 || command == IPC_RMID:
		return t.ipc(number, uintptr(id), IPC_RMID, 0)
	case command != IPC_SET && command != IPC_STAT:
		return EINVAL
	case b == nil:
		return EFAULT
	}
	return hostSyscall(number, uintptr(id), uintptr(command), uintptr(unsafe.Pointer(&b[0])))
}

func (t *thread) msgctl(id, command int32, at addr) result {
	const msqidSize = 120
	return t.ipcControl(unix.SYS_MSGCTL, id, command, at, msqidSize)
}

func (t *thread) shmctl(id, command int32, at addr) result {
	const shmidSize = 112
	return t.ipcControl(unix.SYS_SHMCTL, id, command, at, shmidSize)
}

// awaitIPC tries a call again and again while it returns busy, as to wait in the host would stall every thread.
func (t *thread) awaitIPC(waits bool, deadline time.Duration, busy result, call func() result) result {
	if r := t.mayUseIPC(); r < 0 {
		return r
	}
	return t.block(wait{deadline: deadline, expired: busy, interrupted: alwaysEINTR, try: func() result {
		if r := call(); r != busy || !waits {
			return r
		}
		return t.retrySoon()
	}})
}

// messageTypeSize is what comes before the text in a struct msgbuf.
const messageTypeSize = 8

func (t *thread) msgsnd(id int32, at addr, size uint32, flags bits) result {
	return t.awaitIPC(flags&IPC_NOWAIT == 0, 0, EAGAIN, func() result {
		b := t.mem().Slice(uint64(at), messageTypeSize+uint64(size), mem.Read)
		if b == nil {
			return EFAULT
		}
		return t.callAsSelf(unix.SYS_MSGSND, uintptr(id), uintptr(unsafe.Pointer(&b[0])), uintptr(size), IPC_NOWAIT)
	})
}

func (t *thread) msgrcv(id int32, at addr, size uint32, kind int64, flags bits) result {
	return t.awaitIPC(flags&IPC_NOWAIT == 0, 0, -result(unix.ENOMSG), func() result {
		b := t.mem().Slice(uint64(at), messageTypeSize+uint64(size), mem.Write)
		if b == nil {
			return EFAULT
		}
		return t.callAsSelf(unix.SYS_MSGRCV,
			uintptr(id), uintptr(unsafe.Pointer(&b[0])), uintptr(size), uintptr(kind), uintptr(flags|IPC_NOWAIT))
	})
}

// sembuf is struct sembuf.
type sembuf struct{ Number, Op, Flags uint16 }

func (t *thread) semop(id int32, at addr, n uint32) result { return t.semtimedop(id, at, n, 0) }

func (t *thread) semtimedop(id int32, at addr, n uint32, timeout addr) result {
	const SEMOPM = 500
	if n == 0 || n > SEMOPM {
		return when(n > 0, E2BIG).onSuccess(EINVAL)
	}
	ops := make([]sembuf, n)
	deadline, r := t.loadDeadline(CLOCK_MONOTONIC, false, timeout)
	if r := min(r, t.load(at, ops)); r < 0 {
		return r
	}
	waits := false
	for i := range ops {
		waits = waits || ops[i].Flags&IPC_NOWAIT == 0 && int16(ops[i].Op) <= 0
		ops[i].Flags |= IPC_NOWAIT
	}
	return t.awaitIPC(waits, deadline, EAGAIN, func() result { // as the process itself, for the sake of SEM_UNDO
		return t.callAsSelf(unix.SYS_SEMOP, uintptr(id), uintptr(unsafe.Pointer(&ops[0])), uintptr(n))
	})
}

// semid is struct semid64_ds.
type semid struct {
	Permissions            [48]byte
	Operated, Changed, Len uint64
	_                      [2]uint64
}

// hostSemid makes a semctl that takes a semid, which x86 pads in its own way.
func hostSemid(id, command int32, set *semid) result {
	var host struct {
		permissions [48]byte
		words       [7]uint64
	}
	host.permissions = set.Permissions
	r := hostSyscall(unix.SYS_SEMCTL, uintptr(id), 0, uintptr(command), uintptr(unsafe.Pointer(&host)))
	stride := 1 + when(runtime.GOARCH == "amd64", 1)
	*set = semid{
		Permissions: host.permissions,
		Operated:    host.words[0],
		Changed:     host.words[stride],
		Len:         host.words[2*stride],
	}
	return r
}

func (t *thread) semctl(id, number, command int32, arg addr) result {
	if r := t.mayUseIPC(); r < 0 {
		return r
	}
	var set semid
	command &^= IPC_64
	switch {
	case command == IPC_STAT:
		r := hostSemid(id, command, &set)
		return r.onSuccess(t.store(arg, set))
	case command == IPC_SET:
		if r := t.load(arg, &set); r < 0 {
			return r
		}
		return hostSemid(id, command, &set)
	case command == GETALL || command == SETALL:
		if r := hostSemid(id, IPC_STAT, &set); r < 0 {
			return r
		}
		b := t.mem().Slice(uint64(arg), 2*set.Len, mem.Read|when(command == GETALL, mem.Write))
		if b == nil {
			return EFAULT
		}
		return hostSyscall(unix.SYS_SEMCTL, uintptr(id), 0, uintptr(command), uintptr(unsafe.Pointer(&b[0])))
	case command == IPC_RMID, command >= GETPID && command <= SETVAL:
		return hostSyscall(unix.SYS_SEMCTL, uintptr(id), uintptr(number), uintptr(command), uintptr(uint32(arg)))
	}
	return EINVAL
}

// segmentFile attaches a segment of shared memory to rvsim, as a file that regions can show.
func segmentFile(id int32, writable bool) (*mem.File, error) {
	b, err := unix.SysvShmAttach(int(id), 0, when(!writable, unix.SHM_RDONLY))
	if err != nil {
		return nil, err
	}
	return &mem.File{Pages: b, FD: -1, Writable: writable, Close: func() { _ = unix.SysvShmDetach(b) }}, nil
}

func (t *thread) shmat(id int32, hint addr, flags bits) result {
	const SHM_RND, SHM_REMAP, SHM_EXEC = 0x2000, 0x4000, 0x8000
	if r := t.mayUseIPC(); r < 0 || !t.canShare() {
		return ENOSYS
	}
	file, err := segmentFile(id, flags&unix.SHM_RDONLY == 0)
	if err != nil {
		return failure(err)
	}
	file.Retain()
	defer file.Release()
	if flags&SHM_RND != 0 {
		hint = addr(mem.PageDown(uint64(hint)))
	}
	placing := when(hint != 0, bits(MAP_FIXED_NOREPLACE))
	if hint != 0 && flags&SHM_REMAP != 0 {
		placing = MAP_FIXED
	}
	n := mem.PageUp(uint64(len(file.Pages)))
	at, r := t.place(hint, n, placing)
	if r < 0 {
		return EINVAL
	}
	perm := mem.Read | when(file.Writable, mem.Write) | when(flags&SHM_EXEC != 0, mem.Exec)
	source := mappedFile{path: segmentPath, id: fileID{ino: uint64(id)}, onHost: true}
	region := mem.Region{Start: at, End: at + n, Perm: perm, Source: source, File: file, Shared: true}
	t.prepareForRobustFutexes(region)
	return mapFailure(t.mapRegion(region)).onSuccess(result(at))
}

func (t *thread) shmdt(at addr) result {
	first, _ := t.mem().RegionAt(uint64(at))
	if first.File == nil || first.File.Pages == nil || first.Start != uint64(at) || first.Offset != 0 {
		return EINVAL
	}
	for _, r := range t.mem().Regions(first.Start, first.Start+mem.PageUp(uint64(len(first.File.Pages)))) {
		if r.File == first.File {
			_ = t.mem().Unmap(r.Start, r.End-r.Start) // a whole region can always go
		}
	}
	return ok
}
