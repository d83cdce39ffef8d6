package linux

import "github.com/rvsim/rvsim/sim/internal/mem"

// This file has the calls that concern where the pages of a mapping are kept.

// The advice of madvise, from asm-generic/mman-common.h.
const (
	MADV_WILLNEED        = 3
	MADV_DONTNEED        = 4
	MADV_FREE            = 8
	MADV_REMOVE          = 9
	MADV_DONTFORK        = 10
	MADV_DOFORK          = 11
	MADV_HUGEPAGE        = 14
	MADV_NOHUGEPAGE      = 15
	MADV_WIPEONFORK      = 18
	MADV_KEEPONFORK      = 19
	MADV_POPULATE_READ   = 22
	MADV_POPULATE_WRITE  = 23
	MADV_DONTNEED_LOCKED = 24
	MADV_COLLAPSE        = 25
)

func (t *thread) madvise(a addr, length uint64, advice int32) result {
	n, r := pages(a, length, EINVAL)
	if r < 0 || advice < 0 || advice > MADV_COLLAPSE || advice > MADV_DONTNEED && advice < MADV_FREE {
		return EINVAL
	}
	for _, region := range t.mem().Regions(uint64(a), uint64(a)+n) {
		if r := t.advise(region, advice); r < 0 {
			return r
		}
	}
	return when(!t.mem().Mapped(uint64(a), n), ENOMEM)
}

// advise takes what it does not list as a hint, which Linux too may pass over.
func (t *thread) advise(r mem.Region, advice int32) result {
	m, n := t.mem(), r.End-r.Start
	switch advice {
	case MADV_DONTNEED, MADV_DONTNEED_LOCKED:
		return t.discard(r)
	case MADV_FREE:
		return when(r.File != nil, EINVAL)
	case MADV_REMOVE:
		if !r.Shared {
			return EINVAL
		}
		return t.onHostPages(r, func(b []byte) result { return hostAdvise(b, advice) })
	case MADV_DONTFORK:
		return mapFailure(m.SetInheritance(r.Start, n, mem.Omitted))
	case MADV_WIPEONFORK:
		if r.File != nil {
			return EINVAL
		}
		return mapFailure(m.SetInheritance(r.Start, n, mem.Wiped))
	case MADV_DOFORK, MADV_KEEPONFORK:
		undone := map[int32]mem.Inheritance{MADV_DOFORK: mem.Omitted, MADV_KEEPONFORK: mem.Wiped}[advice]
		if r.Inheritance == undone {
			return mapFailure(m.SetInheritance(r.Start, n, mem.Inherited))
		}
	case MADV_POPULATE_READ, MADV_POPULATE_WRITE:
		if r.Perm&mem.Read == 0 || advice == MADV_POPULATE_WRITE && r.Perm&mem.Write == 0 {
			return EINVAL
		}
		return t.onHostPages(r, func(b []byte) result { return hostAdvise(b, advice) })
	case MADV_WILLNEED, MADV_HUGEPAGE, MADV_NOHUGEPAGE:
		if t.p.files.whole {
			_ = t.onHostPages(r, func(b []byte) result { return hostAdvise(b, advice) })
		}
	}
	return ok
}

// discard drops what has been written to a private region.
func (t *thread) discard(r mem.Region) result {
	s := t.group.space
	if err := s.mem.Discard(r.Start, r.End-r.Start); err != nil {
		return mapFailure(err)
	}
	img, loaded := s.images.At(r.Start)
	if !loaded || r.Source != img.Image || r.Perm&mem.Backed == 0 {
		return ok
	}
	for _, segment := range img.Segments {
		at := segment.Addr + img.Bias
		start, end := max(at, r.Start), min(at+uint64(len(segment.Data)), r.End)
		if start < end {
			copy(s.mem.Slice(start, end-start, mem.Backed), segment.Data[start-at:])
		}
	}
	return ok
}

// onHostPages passes a region's pages to a call of the host's, if they are pages of the host too.
func (t *thread) onHostPages(r mem.Region, call func([]byte) result) result {
	if !t.canShare() || r.Perm&mem.Backed == 0 {
		return ok
	}
	return call(t.mem().Slice(r.Start, r.End-r.Start, mem.Backed))
}

// forRegions calls do for each region in a range, which must be mapped.
func (t *thread) forRegions(a addr, length uint64, do func(mem.Region) result) result {
	n, r := t.mappedPages(a, length)
	if r < 0 {
		return r
	}
	for _, region := range t.mem().Regions(uint64(a), uint64(a)+n) {
		if r := do(region); r < 0 {
			return r
		}
	}
	return ok
}

func (t *thread) msync(a addr, length uint64, flags bits) result {
	const MS_ASYNC, MS_INVALIDATE, MS_SYNC = 1, 2, 4
	if flags&^(MS_ASYNC|MS_INVALIDATE|MS_SYNC) != 0 || flags&MS_ASYNC != 0 && flags&MS_SYNC != 0 {
		return EINVAL
	}
	return t.forRegions(a, length, func(r mem.Region) result {
		if !r.Shared {
			return ok
		}
		return t.onHostPages(r, func(b []byte) result { return hostSync(b, flags) })
	})
}

// lockPages keeps pages out of the host's swap. A confined guest may not take its memory so.
func (t *thread) lockPages(r mem.Region, lock bool, flags bits) result {
	if !t.p.files.whole {
		return ok
	}
	return t.onHostPages(r, func(b []byte) result { return hostLockPages(b, lock, flags) })
}

func (t *thread) mlock(a addr, length uint64) result { return t.mlock2(a, length, 0) }

// MLOCK_ONFAULT locks each page only once it is touched.
const MLOCK_ONFAULT = 1

func (t *thread) mlock2(a addr, length uint64, flags bits) result {
	offset := a % mem.PageSize
	limit := t.group.limits[RLIMIT_MEMLOCK].Soft
	switch {
	case flags&^MLOCK_ONFAULT != 0:
		return EINVAL
	case limit == 0 && !t.group.user.can(CAP_IPC_LOCK):
		return EPERM
	case length > limit && !t.group.user.can(CAP_IPC_LOCK):
		return ENOMEM
	}
	return t.forRegions(
		a-offset,
		length+uint64(offset),
		func(r mem.Region) result { return t.lockPages(r, true, flags) },
	)
}

func (t *thread) munlock(a addr, length uint64) result {
	offset := a % mem.PageSize
	return t.forRegions(a-offset, length+uint64(offset), func(r mem.Region) result { return t.lockPages(r, false, 0) })
}

func (t *thread) mlockall(flags bits) result {
	const MCL_CURRENT, MCL_FUTURE, MCL_ONFAULT = 1, 2, 4
	if flags&(MCL_CURRENT|MCL_FUTURE) == 0 || flags&^(MCL_CURRENT|MCL_FUTURE|MCL_ONFAULT) != 0 {
		return EINVAL
	}
	if flags&MCL_CURRENT != 0 {
		for _, r := range t.mem().Regions(0, mem.Size) {
			if failed := t.lockPages(r, true, MLOCK_ONFAULT); failed < 0 { // the whole of the stack is mapped
				return failed
			}
		}
	}
	t.group.space.locksFuture = flags&MCL_FUTURE != 0
	return ok
}

func (t *thread) munlockall() result {
	t.group.space.locksFuture = false
	for _, r := range t.mem().Regions(0, mem.Size) {
		_ = t.lockPages(r, false, 0) // Linux never fails here
	}
	return ok
}

func (t *thread) mincore(a addr, length uint64, out addr) result {
	return t.forRegions(a, length, func(r mem.Region) result {
		return t.store(out+addr((r.Start-uint64(a))/mem.PageSize), t.p.resident(t.mem(), r))
	})
}

// resident has a one for each page of a region that is in memory. Where runs must repeat, those are
// the pages of files and those that are not all zero.
func (p *Process) resident(m *mem.Memory, r mem.Region) []byte {
	pages := make([]byte, (r.End-r.Start)/mem.PageSize)
	b := m.Slice(r.Start, r.End-r.Start, mem.Backed)
	if b == nil || p.files.whole && m.CanAttach() && hostResident(b, pages) {
		return pages
	}
	for i := range pages {
		if r.File != nil || !mem.IsZero(b[i*mem.PageSize:][:mem.PageSize]) {
			pages[i] = 1
		}
	}
	return pages
}

// residentBytes returns how much of an address space is in memory or, where runs must repeat, is mapped.
func (p *Process) residentBytes(m *mem.Memory) (n uint64) {
	if !p.files.whole || !nativeHost || !m.CanAttach() {
		return m.Used()
	}
	// The host knows only the sum for all the guest's processes, with rvsim's own.
	return min(m.Used(), hostResidentBytes())
}
