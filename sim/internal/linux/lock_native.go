//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/linux/standin"
)

// This file leaves a process's record locks to the host, whose own they then are in every way. To the host their
// owner is the Table of the process's stand-in. That has those of the process's descriptors that have been used
// for locks, under the same numbers.

// lockOwner returns the stand-in that owns the record locks of a request's process, or nil if rvsim does.
// That stays so for the locks that the first process took before it had one.
func (p *Process) lockOwner(request lock) *standIn {
	fds, record := request.owner.(*fdTable)
	if !record {
		return nil
	}
	if fds.lockOwner == nil && fds.sharers == 0 {
		g := p.findGroup(request.pid)
		if s := g.standIn(); s != nil && s.lent == nil && !p.holdsLocks(g) {
			fds.lockOwner, s.lent = s, map[int]fileID{}
		}
	}
	return fds.lockOwner
}

// table returns the stand-in's Table, whose thread has rvsim's own rights.
func (s *standIn) table() (*standin.Table, error) {
	s.assume(&s.p.ids.user)
	return s.Table()
}

func (s *standIn) hasLent(fd int) bool {
	_, has := s.lent[fd]
	return has
}

// lend returns a Table that has the descriptor of a request.
func (s *standIn) lend(f *hostFile, request lock) (*standin.Table, result) {
	if open := request.owner.(*fdTable).get(request.fd); open == nil || open.file != f {
		return nil, EBADF // another thread has closed it meanwhile
	}
	table, err := s.table()
	if err != nil || table.Keep() != nil {
		return nil, ENOLCK
	}
	if !s.hasLent(request.fd) {
		if table.Lend(map[int]int{request.fd: f.fd}) != nil {
			return nil, ENOLCK
		}
		s.lent[request.fd] = f.id
	}
	return table, ok
}

func (s *standIn) lockCommand(f *hostFile, command uintptr, request lock) (flock, result) {
	given := request.describe()
	table, r := s.lend(f, request)
	if r < 0 {
		return given, r
	}
	r = toResult(table.Call(unix.SYS_FCNTL, uintptr(request.fd), command, uintptr(unsafe.Pointer(&given))))
	return given, r
}

// unlockFile follows the closing of any descriptor of a file. s may be nil.
func (s *standIn) unlockFile(id fileID) {
	if s == nil {
		return
	}
	var fds []int
	for fd, lent := range s.lent {
		if lent == id {
			fds = append(fds, fd)
			delete(s.lent, fd)
		}
	}
	s.TakeBack(fds)
}

// noteInheritedLocks finds the record locks that rvsim has had since before it was started, as the first process's.
func (p *Process) noteInheritedLocks() {
	g := p.first
	for _, d := range g.fds.slots {
		if d.file == nil {
			continue
		}
		f, onHost := d.file.file.(*hostFile)
		if !onHost || !f.regular() || !f.lent && !f.borrowed {
			continue
		}
		info, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(f.fd)) // without it, none are known
		for line := range strings.Lines(string(info)) {
			var number, kind, pid, inode, last string
			held := lock{owner: g.fds, pid: g.pid, last: toEnd}
			_, err := fmt.Sscanf(line, "lock: %s POSIX ADVISORY %s %s %s %d %s", &number, &kind, &pid, &inode, &held.start, &last)
			if err != nil {
				continue
			}
			_, _ = fmt.Sscan(last, &held.last) // or it is "EOF"
			if kind == "WRITE" {
				held.kind = F_WRLCK
			}
			p.locked[f.id] = cmp.Or(p.locked[f.id], new(lockedFile))
			p.locked[f.id].apply(held)
		}
	}
}

// passesOwnLocks reports whether execve would keep record locks that are rvsim's. No call can give those to another.
func (table *fdTable) passesOwnLocks() bool {
	dropped := map[fileID]bool{}
	for _, d := range table.slots {
		if d.file != nil && d.file.lockedBy(table) {
			id := d.file.file.(*hostFile).id
			dropped[id] = dropped[id] || d.closeOnExec
		}
	}
	return slices.Contains(slices.Collect(maps.Values(dropped)), false)
}

// lockInStandIn has the stand-in of a process take one of rvsim's record locks, so that it bears the right id.
func (p *Process) lockInStandIn(fd int, request lock) (r result, tried bool) {
	g := p.findGroup(request.pid)
	if g == nil || g.standIn() == nil || request.kind == F_UNLCK {
		return ok, false
	}
	given := request.describe()
	return g.hostCall(unix.SYS_FCNTL, uintptr(fd), F_SETLK, uintptr(unsafe.Pointer(&given))), true
}

// hostLockWait is a wait for a record lock that the host knows of, and so can find a deadlock in.
type hostLockWait struct{ *standin.Pending }

// waitOnHost returns nil if it cannot. The thread is woken when the wait is over.
func (t *thread) waitOnHost(asked lockWait) *hostLockWait {
	p, request := t.p, asked.request
	if _, own := p.locked[asked.file.id].blocker(request); own || !request.record() || !p.leaveOriginal() {
		return nil
	}
	begin, fd := t.group.standIn().Begin, asked.file.fd
	if s := p.lockOwner(request); s != nil {
		table, r := s.lend(asked.file, request)
		if r < 0 {
			return nil
		}
		begin, fd = table.Begin, request.fd
	}
	script := new(standin.Script)
	call, errno := begin(script, unix.SYS_FCNTL, uintptr(fd), F_SETLKW, standin.Pointer(script, new(request.describe())))
	if errno != 0 {
		return nil
	}
	p.outside.errand(func() func() {
		call.Wait()
		return t.wake
	})
	return &hostLockWait{call}
}

// end returns EINTR unless the wait was over.
func (w *hostLockWait) end() result { return toResult(0, w.Interrupt()) }
