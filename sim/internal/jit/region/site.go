package region

import (
	"iter"

	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/slab"
)

// Tier says how well code is translated.
type Tier uint8

// The tiers.
const (
	Untranslated Tier = iota
	Quick             // cheap to make; it counts how often each block runs
	Optimised         // made from those counts
)

// Site is an address at which the interpreter has started a block.
type Site struct {
	PC    uint64
	next  *Site         // in the table's bucket
	Block *interp.Block // nil once the site has been removed
	Size  uint16        // of the block, in bytes

	// UsesVectors says that a translation may need to know what Observe has seen.
	UsesVectors bool
	// Watched says that an observer has hooks in the block.
	Watched bool
	// Untranslatable says that the first instruction is the interpreter's.
	Untranslatable bool
	// Considered says that an optimised region has been built for the site's sake, or through it.
	Considered bool

	Visits int32 // by the interpreter
	Misses int32 // visits for which the translation had no version
	Translation

	shapes []Shape
	block  *block // the builder's, during a build
}

// Translation is the code generator's record of a site.
type Translation struct {
	Tier Tier
	// RegionSize is the number of instructions in an optimised region that starts here.
	RegionSize int16
	Code       int32    // the offset of the entry, or zero
	Unit       int32    // which has that code
	Links      int32    // the head of a list of jumps to the site
	Uses       int32    // the head of a list of the units that have its instructions
	Profile    *Profile // nil unless there has been quick code
	// InJumpTable says that an indirect jump has led here.
	InJumpTable bool
}

// Profile is what quick code has counted.
type Profile struct {
	Runs uint32
	// If the block ends in an indirect jump, Target is where that last went, and Changes is how often it
	// has gone to somewhere other than the time before.
	Changes uint32
	Target  uint64
}

// Runs returns how often the block has been seen to run. Optimised code does not count.
func (s *Site) Runs() int {
	if s == nil {
		return 0
	}
	if s.Profile == nil {
		return int(s.Visits)
	}
	return int(s.Visits) + int(s.Profile.Runs)
}

// usualTarget returns where the block's indirect jump nearly always goes, or zero.
func (s *Site) usualTarget() uint64 {
	const regularity = 32
	if s == nil || s.Profile == nil || s.Profile.Changes > s.Profile.Runs/regularity {
		return 0
	}
	return s.Profile.Target &^ 1
}

// Sites is a hash table of sites. Neighbours in the code are neighbours in it, which is kind to the
// host's caches and lets a range be searched.
type Sites struct {
	buckets []*Site
	count   int
	sites   slab.Slab[Site]
}

// bucketSpan is how many bytes of code share a bucket, which is about half a block.
const bucketSpan = 8

func (t *Sites) bucket(pc uint64) **Site { return &t.buckets[(pc/bucketSpan)&uint64(len(t.buckets)-1)] }

// Find returns the site at pc, or nil.
func (t *Sites) Find(pc uint64) *Site {
	if t.count == 0 {
		return nil
	}
	s := *t.bucket(pc)
	for s != nil && s.PC != pc {
		s = s.next
	}
	return s
}

// Add makes a site for the block at pc, which has none.
func (t *Sites) Add(pc uint64, b *interp.Block) *Site {
	if 2*t.count >= len(t.buckets) {
		t.grow()
	}
	s := t.sites.New()
	s.PC, s.Block = pc, b
	s.Size, s.UsesVectors, s.Watched = b.Size(), b.UsesVectors(), b.HasHooks()
	t.insert(s)
	t.count++
	return s
}

func (t *Sites) insert(s *Site) {
	bucket := t.bucket(s.PC)
	s.next, *bucket = *bucket, s
}

func (t *Sites) grow() {
	const least, factor = 4096, 4
	old := t.buckets
	t.buckets = slab.Make[*Site](max(least, factor*len(old)))
	for _, s := range old {
		for s != nil {
			next := s.next
			t.insert(s)
			s = next
		}
	}
}

// Remove takes a site out of the table.
func (t *Sites) Remove(s *Site) {
	at := t.bucket(s.PC)
	for *at != s {
		at = &(*at).next
	}
	*at, s.Block = s.next, nil
	t.count--
}

// Between yields the sites from start up to end. The caller may remove the one that it is given.
func (t *Sites) Between(start, end uint64) iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		for i := range min(end/bucketSpan-start/bucketSpan+1, uint64(len(t.buckets))) {
			for s := *t.bucket(start + bucketSpan*i); s != nil; s = s.next {
				if start <= s.PC && s.PC < end && !yield(s) {
					return
				}
			}
		}
	}
}
