package heap

import (
	"math"
	"slices"

	"github.com/google/btree"
)

// Block is memory that the program has allocated and not freed.
type Block struct {
	Start, Size uint64
	ReturnTo    uint64 // the address after the call that allocated it
}

func (b Block) end() uint64 { return b.Start + b.Size }

func (b Block) holds(start, end uint64) bool {
	return b.Start <= start && start < end && end <= b.end()
}

// blocks is a set of blocks that do not overlap.
type blocks struct {
	byStart *btree.BTreeG[Block]
	// young holds the latest, which are not yet in byStart. Most are freed before anything asks for them.
	young []Block
	// All that there have been lie between these, which spares a search for the stack and static data.
	low, high uint64
	// recent holds some of them, since a loop goes back and forth among a few.
	recent [4]Block
	next   int // the place in recent to take

	leases []*Lease
	added  int // how many blocks there have been
}

func newBlocks() *blocks {
	const degree = 16
	return &blocks{low: math.MaxUint64, byStart: btree.NewG(degree, func(a, b Block) bool { return a.Start < b.Start })}
}

func (s *blocks) clone() *blocks {
	return &blocks{byStart: s.sorted().Clone(), low: s.low, high: s.high}
}

func (s *blocks) add(b Block) {
	const maxYoung = 16
	if len(s.young) == maxYoung {
		s.sorted()
	}
	s.young = append(s.young, b)
	s.low, s.high = min(s.low, b.Start), max(s.high, b.end()+margin)
	clear(s.recent[:])
	s.revoke(b)
}

// sorted returns byStart, with the young blocks in it.
func (s *blocks) sorted() *btree.BTreeG[Block] {
	young := s.young
	s.young = young[:0]
	for _, b := range young {
		s.insert(b)
	}
	return s.byStart
}

// insert also forgets the blocks that b overlaps, which must have been freed in some unknown way.
func (s *blocks) insert(b Block) {
	for {
		old, found := s.before(max(b.end(), b.Start+1))
		if !found || old.Start < b.Start && old.end() <= b.Start {
			break
		}
		s.byStart.Delete(old)
	}
	s.byStart.ReplaceOrInsert(b)
}

func (s *blocks) remove(start uint64) {
	if i := slices.IndexFunc(s.young, func(b Block) bool { return b.Start == start }); i >= 0 {
		s.young = slices.Delete(s.young, i, i+1)
	} else {
		s.byStart.Delete(Block{Start: start})
	}
	clear(s.recent[:])
}

// before returns the last block that starts below an address.
func (s *blocks) before(addr uint64) (last Block, found bool) {
	s.sorted().DescendLessOrEqual(Block{Start: addr - 1}, func(b Block) bool {
		last, found = b, true
		return false
	})
	return last, found
}

// holder returns the block that holds all of a range, if one does.
func (s *blocks) holder(start, end uint64) (Block, bool) {
	for _, b := range s.recent {
		if b.holds(start, end) {
			return b, true
		}
	}
	for _, b := range slices.Backward(s.young) {
		if b.holds(start, end) {
			return b, true
		}
	}
	b, _ := s.before(start + 1)
	if !b.holds(start, end) {
		return Block{}, false
	}
	s.recent[s.next] = b
	s.next = (s.next + 1) % len(s.recent)
	return b, true
}

// margin is how far past a block's end an access may start and still be taken for that block's.
// The usual allocators keep at least as much between two blocks.
const margin = 8

// owner returns the block that a range starts in or just after, or else one that it runs into.
func (s *blocks) owner(start, end uint64) (Block, bool) {
	if b, found := s.before(start + 1); found && start < b.end()+margin {
		next, _ := s.before(end)
		if start < b.end() || next == b {
			return b, true
		}
	}
	b, found := s.before(end)
	return b, found && b.Start > start
}
