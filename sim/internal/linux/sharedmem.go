package linux

import (
	"os"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// anonymousPath is what Linux calls anonymous shared memory.
const anonymousPath = "/dev/zero (deleted)"

// copiedOnFork is the Source of anonymous shared memory that the host cannot share.
const copiedOnFork label = anonymousPath

// sharedPool is a file in memory that is handed out as anonymous shared memory, each byte at most once.
// That costs far less than a file for each mapping.
type sharedPool struct {
	*os.File
	id    fileID
	left  uint64 // parts come from the end, as addresses do, so that the host can join neighbours
	users int
}

const sharedPoolSize = 1 << 30

// newSharedPool returns a pool of at least n bytes, or nil.
func newSharedPool(n uint64) *sharedPool {
	f, err := hostMemoryFile("shared", 0)
	if err != nil {
		return nil
	}
	st, r := toStat(f.Stat())
	for _, size := range []uint64{max(n, sharedPoolSize), n} { // ulimit -f may allow no more
		if r == ok && f.Truncate(int64(size)) == nil {
			return &sharedPool{File: f, id: st.id(), left: size}
		}
	}
	f.Close()
	return nil
}

// giveBack frees a part that nothing here maps any longer.
func (pool *sharedPool) giveBack(offset, n uint64) {
	const FALLOC_FL_KEEP_SIZE, FALLOC_FL_PUNCH_HOLE = 1, 2
	pool.users--
	if pool.users == 0 {
		pool.Close()
		pool.left = 0
		return
	}
	host := hostFile{fd: int(pool.Fd())}
	_ = host.allocate(FALLOC_FL_PUNCH_HOLE|FALLOC_FL_KEEP_SIZE, int64(offset), int64(n)) // or it goes with the pool
}

func (t *thread) mapAnonymous(region mem.Region, shared bool) result {
	switch {
	case shared && t.canShare():
		return t.mapFromPool(region)
	case shared:
		region.Source, region.Offset = copiedOnFork, region.Start
	}
	return mapFailure(t.mapRegion(region))
}

func (t *thread) mapFromPool(region mem.Region) result {
	p, n := t.p, region.End-region.Start
	if p.sharedPool == nil || p.sharedPool.left < n {
		p.sharedPool = newSharedPool(n)
	}
	pool := p.sharedPool
	if pool == nil {
		return ENOMEM
	}
	pool.users++
	pool.left -= n
	offset := pool.left
	region.File = &mem.File{
		Contents: pool.File, FD: int(pool.Fd()), Writable: true, Close: func() { pool.giveBack(offset, n) },
	}
	region.File.Retain()
	defer region.File.Release()
	region.Source = mappedFile{path: anonymousPath, id: pool.id, start: offset, end: offset + n}
	region.Offset, region.Shared = offset, true
	return mapFailure(t.mapRegion(region))
}

// mayShow reports whether a region could go on for n bytes. Linux would let one from a pool run past
// its end, but only to raise SIGBUS there.
func mayShow(r mem.Region, n uint64) bool {
	source, _ := r.Source.(mappedFile)
	return source.end == 0 || r.Offset+n <= source.end
}

// canFork reports whether a copy of the space would share all that it should.
func (s *space) canFork() bool {
	if nativeHost && s.mem.CanAttach() {
		return true
	}
	for _, r := range s.mem.Regions(0, mem.Size) {
		if r.Source == copiedOnFork && r.Inheritance == mem.Inherited {
			return false
		}
	}
	return true
}
