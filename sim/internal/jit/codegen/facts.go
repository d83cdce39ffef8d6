package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// facts is what holds at a point in the code, however it was reached.
type facts struct {
	known  regSet // x registers whose value is in values
	values [32]uint64
	// deferred holds the known ones that are not in their places yet; see deferred.go.
	deferred regSet
	// near holds the x registers that point into the guest's address space or its margins; see memory.go.
	near regSet
	// words holds those whose value is its own low half, sign-extended. The host registers of the
	// ones in narrow have yet to be extended, and have anything in their upper halves.
	words, narrow regSet
	scratch       scratch

	boxed regSet // f registers that hold a NaN-boxed single
	// copies lists the values that host vector registers hold.
	copies []vectorCopy
}

// unsaved returns the copies that have yet to be saved.
func (f *facts) unsaved() (copies []vectorCopy) {
	for _, k := range f.copies {
		if k.unsaved {
			copies = append(copies, k)
		}
	}
	return copies
}

// meet keeps what holds in g too. Both must be settled.
func (f *facts) meet(g *facts) {
	f.known &= g.known
	for r := range f.known.all() {
		if f.values[r] != g.values[r] {
			f.known.remove(r)
		}
	}
	for i, r := range g.scratch.guests {
		if f.scratch.guests[i] != r {
			f.scratch.guests[i] = 0
		}
	}
	f.near &= g.near
	f.words &= g.words
	f.boxed &= g.boxed
	f.copies = slices.DeleteFunc(f.copies, func(k vectorCopy) bool { return !slices.Contains(g.copies, k) })
}

// valueOf returns the value of an x register, if it is known.
func (c *compiler) valueOf(r uint8) (uint64, bool) {
	return c.facts.values[r&31], r == 0 || c.facts.known.has(r)
}

// immediateOf returns the value of a register, if it is known and fits an immediate.
func (c *compiler) immediateOf(r uint8) (int64, bool) {
	v, known := c.valueOf(r)
	return int64(v), known && x86.FitsImm32(int64(v))
}

// isWord reports whether a register's value is its own low half, sign-extended.
func (c *compiler) isWord(r uint8) bool { return r == 0 || c.facts.words.has(r) }

// forgetRd follows a write of rd.
func (c *compiler) forgetRd() {
	f, rd := &c.facts, c.in.Rd
	f.known.remove(rd)
	f.deferred.remove(rd)
	f.near.remove(rd)
	f.words.remove(rd)
	f.narrow.remove(rd)
	c.forget(atX+8*int(rd), 8)
}

// learnRd follows a write of a constant to rd, which is not x0.
func (c *compiler) learnRd(v uint64) {
	c.forgetRd()
	f, rd := &c.facts, c.in.Rd
	f.known.add(rd)
	f.values[rd] = v
	if v < mem.Size {
		f.near.add(rd)
	}
	if x86.FitsImm32(int64(v)) {
		f.words.add(rd)
	}
}
