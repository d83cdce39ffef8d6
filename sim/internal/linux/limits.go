package linux

import (
	"cmp"
	"io"
	"math"
)

// rlimit is struct rlimit64.
type rlimit struct{ Soft, Hard uint64 }

// The resources that matter here, from asm-generic/resource.h.
const (
	RLIMIT_CPU     = 0
	RLIMIT_FSIZE   = 1
	RLIMIT_DATA    = 2
	RLIMIT_STACK   = 3
	RLIMIT_CORE    = 4
	RLIMIT_NPROC   = 6
	RLIMIT_NOFILE  = 7
	RLIMIT_MEMLOCK = 8
	RLIMIT_AS      = 9
	RLIMIT_NICE    = 13
	rlimitCount    = 16

	RLIM_INFINITY = 1<<64 - 1
	maxOpenFiles  = 1 << 20 // Linux's default fs.nr_open
)

// firstLimits are the host's for a guest that is its user, and otherwise usual ones.
func (p *Process) firstLimits() (limits [rlimitCount]rlimit) {
	for i := range limits {
		limits[i] = rlimit{Soft: RLIM_INFINITY, Hard: RLIM_INFINITY}
	}
	limits[RLIMIT_STACK].Soft, limits[RLIMIT_CORE].Soft = 8<<20, 0
	limits[RLIMIT_NOFILE], limits[RLIMIT_NICE] = rlimit{Soft: 1024, Hard: 16384}, rlimit{}
	if p.ids.real {
		limits = hostLimits()
	}
	files, stack := &limits[RLIMIT_NOFILE], &limits[RLIMIT_STACK]
	files.Soft, files.Hard = min(files.Soft, maxOpenFiles), min(files.Hard, maxOpenFiles)
	if p.opts.MaxMemory != 0 {
		stack.Soft = min(stack.Soft, 8<<20, p.opts.MaxMemory/4)
	}
	stack.Soft = cmp.Or(p.opts.StackSize, stack.Soft)
	stack.Hard = max(stack.Hard, stack.Soft)
	return limits
}

// stackSize is how much is mapped for the stack. All of it counts against RLIMIT_AS, used or not.
func (g *group) stackSize() uint64 {
	return min(g.limits[RLIMIT_STACK].Soft, g.limits[RLIMIT_AS].Soft/4)
}

func (t *thread) getrlimit(resource uint32, out addr) result { return t.prlimit(0, resource, 0, out) }
func (t *thread) setrlimit(resource uint32, in addr) result  { return t.prlimit(0, resource, in, 0) }

func (t *thread) prlimit(pid int32, resource uint32, in, old addr) result {
	if resource >= rlimitCount {
		return EINVAL
	}
	return t.withGroup(pid, func(g *group) result {
		previous := g.limits[resource]
		if in != 0 {
			var limit rlimit
			if r := t.load(in, &limit); r < 0 {
				return r
			}
			if r := t.setLimit(g, resource, limit); r < 0 {
				return r
			}
		}
		return t.storeOptional(old, previous)
	})
}

func (t *thread) setLimit(g *group, resource uint32, limit rlimit) result {
	switch {
	case limit.Soft > limit.Hard:
		return EINVAL
	case limit.Hard > g.limits[resource].Hard && !t.group.user.can(CAP_SYS_RESOURCE),
		resource == RLIMIT_NOFILE && limit.Hard > maxOpenFiles:
		return EPERM
	}
	g.limits[resource] = limit
	switch {
	case resource == RLIMIT_STACK && g.space != nil:
		_ = g.space.growStack(g.stackSize()) // a limit is no promise of memory
	case resource == RLIMIT_CPU:
		t.p.limitProcessorTime(g)
	}
	return ok
}

// ownPosition, as an offset, stands for the position of an open file.
const ownPosition = -1

// roomInFile returns how many bytes RLIMIT_FSIZE lets the thread write at an offset.
func (t *thread) roomInFile(open *openFile, offset int64) uint64 {
	limit := t.group.limits[RLIMIT_FSIZE].Soft
	f, onHost := open.file.(*hostFile)
	if limit == RLIM_INFINITY || !onHost || !f.regular() {
		return math.MaxUint64
	}
	if open.flags&O_APPEND != 0 {
		st, _ := f.stat()
		offset = st.Size
	} else if offset == ownPosition {
		offset = int64(f.seek(0, io.SeekCurrent))
	}
	return limit - min(limit, uint64(offset))
}

// fitInFile shortens a write to what RLIMIT_FSIZE allows, and fails if that is nothing.
func (t *thread) fitInFile(open *openFile, offset int64, vecs []iovec) result {
	room := t.roomInFile(open, offset)
	full := room == 0
	for i := range vecs {
		if full && vecs[i].Len > 0 {
			return t.fileTooBig()
		}
		vecs[i].Len = min(vecs[i].Len, room)
		room -= vecs[i].Len
	}
	return ok
}

// mayResize fails if RLIMIT_FSIZE does not let a file grow to a size.
func (t *thread) mayResize(f *hostFile, size int64) result {
	if size <= 0 || uint64(size) <= t.group.limits[RLIMIT_FSIZE].Soft {
		return ok
	}
	if st, _ := f.stat(); size <= st.Size {
		return ok
	}
	return t.fileTooBig()
}

func (t *thread) fileTooBig() result {
	_ = t.p.send(t.group, t, t.sender(SIGXFSZ, SI_USER))
	return EFBIG
}
