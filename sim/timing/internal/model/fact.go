package model

// Fact is what one execution met that its instruction does not say: some flags, and a number.
//
//	a branch or jump    taken, mispredicted; a plain j has none
//	a scalar access     the flags of its line, misaligned, and for a load those of an earlier store,
//	                    with how many stores ago that was
//	a vector operation  vl, and the variant of its Site
//
// A vector access has a second fact, with its alignment and how many lines it touches. Then comes
// one for each line that is no plain hit, with that line's place among them.
type Fact uint64

// The flags.
const (
	taken Fact = 1 << iota
	mispredicted

	misaligned // to the size of a scalar, or to the width of the first cache
	spills     // so that it takes one more beat there
	partWord   // it starts or ends within a word
	more       // the fact of a line follows

	missed
	prefetched
	around    // a store that left the first cache alone
	merged    // into the line that the store before it sent that way
	skewed    // a later line that a vector store sent that way, having started within its first
	overPage  // a line that a vector access reached past the first of another page
	revisited // a scattered access was there a few lines ago

	expected // a load that has met stores before, and so waits for their addresses
	overlaps // it needs more bytes than the store has
)

// The other fields. A level is an index into Caches.Levels, and zero is none.
const (
	fetchShift   = 16 // the level that a line is read from
	writeShift   = 18 // the level that it is written to
	variantShift = 20
	numberShift  = 32

	levelMask   = 3
	variantMask = 1<<(numberShift-variantShift) - 1
	transfers   = levelMask<<fetchShift | levelMask<<writeShift
)

func numbered(n int) Fact { return Fact(n) << numberShift }

func flagIf(holds bool, flag Fact) Fact {
	if holds {
		return flag
	}
	return 0
}

func (f Fact) has(flags Fact) bool { return f&flags != 0 }
func (f Fact) number() int         { return int(f >> numberShift) }
func (f Fact) variant() int        { return int(f >> variantShift & variantMask) }
func (f Fact) fetchedFrom() int    { return int(f >> fetchShift & levelMask) }
func (f Fact) writtenTo() int      { return int(f >> writeShift & levelMask) }

// mix adds a value to a hash.
func mix(hash, value uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash = (hash ^ value) * odd
	return hash ^ hash>>32
}
