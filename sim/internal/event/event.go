// Package event records what retired, for observers that need not stop at each instruction.
//
// An Event holds no pointer, and most of it is known when the instruction is decoded. So the
// interpreter keeps a block's events ready, fills in the addresses and vl as the block runs, and copies
// them to the Log at its end. Generated code copies them first, and fills them in where they lie.
package event

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Event is one instruction that retired.
type Event struct {
	PC uint64
	// Addr is where an access starts, or where a branch or jump went on.
	Addr uint64
	// Site numbers the instruction at its address, from zero up. An observer can keep what it knows
	// of each in a slice.
	Site uint32
	// VL is the vl that a vector instruction found.
	VL uint32
	// Taken says that a branch or jump went somewhere other than the next instruction.
	Taken bool

	vtype     uint16
	scattered uint32 // the index in Batch.addresses of a count, which so many addresses follow
}

// IllegalType stands for vill, and lies above the bits of any legal vtype.
const IllegalType = 1 << 8

// VType returns the vtype that a vector instruction found.
func (e *Event) VType() vstate.VType {
	if e.vtype == IllegalType {
		return vstate.Vill
	}
	return vstate.VType(e.vtype)
}

// Batch is instructions that one thread retired one after another. It is good until the observer
// returns.
type Batch struct {
	Thread int // as Machine.ThreadID gives it
	Events []Event

	insts     []isa.Inst // by site
	addresses []uint64   // starts with a zero count, for events that have none
	rewritten bool
}

// Rewritten reports whether any address has held two instructions so far, in any process. Until
// one has, code without a branch always leads from a site through the same others.
func (b *Batch) Rewritten() bool { return b.rewritten }

// Inst returns an event's instruction.
func (b *Batch) Inst(e *Event) isa.Inst { return b.insts[e.Site] }

// Scattered returns, in order, the address of each element of a strided or indexed access.
func (b *Batch) Scattered(e *Event) []uint64 {
	return b.addresses[e.scattered+1:][:b.addresses[e.scattered]]
}
