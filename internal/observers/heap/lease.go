package heap

import (
	"math"
	"slices"

	"github.com/rvsim/rvsim/sim"
)

// Lease is a range of addresses within which no access can be an overrun: a block, or the room between
// two. The heap empties it when that may cease to hold. A loop mostly stays within one.
type Lease struct {
	sim.Bounds
	// Next, if it is not nil, is that of an access soon after. While the two are alike they move together, as
	// the rows of a block of pixels do.
	Next *Lease

	renewed bool // ever
	listed  bool // in blocks.leases
}

// Renew moves a lease of the running process to the range that holds an address.
func (h *Heap) Renew(l *Lease, addr uint64) {
	if l.Low <= addr && addr < l.High {
		return
	}
	const reach = 32
	s, old := h.blocks(), l.Bounds
	low, high := s.around(addr)
	l.renewed = true
	for n := 0; l != nil && n < reach; l, n = l.Next, n+1 {
		if !l.renewed || l.Low != old.Low || l.High != old.High {
			continue
		}
		l.Low, l.High = low, high
		if !l.listed {
			l.listed, s.leases = true, append(s.leases, l)
		}
	}
}

// around returns the block that holds an address, or else the room that no block lays claim to.
func (s *blocks) around(addr uint64) (low, high uint64) {
	switch {
	case addr < s.low:
		return 0, s.low
	case addr >= s.high:
		return s.high, math.MaxUint64
	}
	if b, inside := s.holder(addr, addr+1); inside {
		return b.Start, b.end()
	}
	if b, found := s.before(addr + 1); found {
		low = b.end() + margin
	}
	high = s.high
	s.sorted().AscendGreaterOrEqual(Block{Start: addr + 1}, func(b Block) bool {
		high = b.Start
		return false
	})
	return low, high
}

// revoke empties the leases that cross the edges of a new block. Now and then it empties all, so that
// those of code that no longer runs do not slow every allocation.
func (s *blocks) revoke(b Block) {
	const period = 1 << 10
	s.added++
	s.leases = slices.DeleteFunc(s.leases, func(l *Lease) bool {
		meets := l.Low < b.end()+margin && b.Start <= l.High
		if s.added%period == 0 || meets && !b.holds(l.Low, l.High) {
			l.Low, l.High, l.listed = 0, 0, false
		}
		return !l.listed
	})
}
