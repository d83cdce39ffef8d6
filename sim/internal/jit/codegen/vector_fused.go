package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

func addingToVd(op x86.Op) kernel {
	return func(s step) vec { return s.fused(op, s.src(), s.vs2(), s.addend(isa.SlotRd)) }
}

func multiplyingVd(op x86.Op) kernel {
	return func(s step) vec { return s.fused(op, s.src(), s.vd(), s.addend(isa.SlotRs2)) }
}

// addend leaves an operand in the context if it can, since a fused operation starts with a copy of it.
func (s step) addend(slot isa.Slot) x86.Operand {
	o := s.info.Operand(slot)
	g := s.group(o)
	at := s.homeOfV(g.Reg) + s.offset()
	if g.EEW == s.e && s.active() == nil && !slices.ContainsFunc(s.facts.copies, overlapping(at, s.size())) {
		return field(at)
	}
	return s.operand(o)
}

// fusedResult is a value that may yet have NaNs to see to, and the factors that it came from.
type fusedResult struct{ v, x, y vec }

// fused leaves NaNs to cold code. One test for them serves two steps, if both write their results whole.
func (s step) fused(op x86.Op, x, y vec, addend x86.Operand) vec {
	var v vec
	if sum, ok := addend.(vec); ok && sum != x && sum != y && s.isOverwritten(sum) {
		s.drop(func(k vectorCopy) bool { return k.reg == sum.Vec })
		v = s.renew(sum.Vec)
		s.V3(s.packed(op), s.length(), v.Vec, s.use(x), s.use(y))
	} else {
		v = s.fuse(s.length(), s.packed(op), x, y, addend)
	}
	result := fusedResult{v, x, y}
	switch {
	case s.unchecked != nil:
		s.seeToNaNs(*s.unchecked, result)
		s.unchecked, s.pool.kept = nil, 0
	case s.writesWhole(2):
		s.unchecked, s.pool.kept = &result, 1<<v.Vec|1<<x.Vec|1<<y.Vec
	default:
		s.seeToNaNs(result)
	}
	return v
}

// writesWhole reports whether so many steps, from this one on, write their results just as they are.
func (s step) writesWhole(steps int) bool {
	return !s.masked && s.e == s.dest().EEW && s.size() == min(s.stepSize, s.groupSize(s.dest())) &&
		s.first+steps*s.n <= s.body.min
}

// isOverwritten reports whether a value is a copy only of what this step is about to write.
func (s step) isOverwritten(v vec) bool {
	written := recipe{at: s.homeOfV(s.in.Rd) + s.offset(), size: s.size()}
	return s.writesWhole(1) && !s.pool.kept.has(uint8(v.Vec)) &&
		!slices.ContainsFunc(s.facts.copies, func(k vectorCopy) bool { return k.reg == v.Vec && k.recipe != written })
}

// seeToNaNs takes one result or two. It changes rax.
func (s step) seeToNaNs(results ...fusedResult) {
	l, first, last := s.length(), results[0].v.Vec, results[len(results)-1].v.Vec
	if s.AVX512 {
		s.VTestUnordered(s.e == e64, l, first, last)
	} else {
		s.V3Imm(s.packed(x86.VCMPPS), l, scratch0, first, last, x86.UnorderedQuiet)
		s.VToReg(x86.VMOVMSKPS, l, x86.RAX, scratch0)
		s.Binary(x86.TEST, dword, x86.RAX, x86.RAX)
	}
	s.detour(x86.NotEqual, func() {
		for _, r := range results {
			s.emitCanonical(l, s.e, r.v.Vec, r.v.Vec)
			s.raiseForZeroTimesInfinity(l, s.packed, r.x.Vec, r.y.Vec)
		}
	})
}

// raiseForZeroTimesInfinity is for cold code. That product is invalid even beside a quiet NaN, which
// x86 lets pass. So it multiplies the lanes that have a zero, which raises nothing else.
func (c *compiler) raiseForZeroTimesInfinity(l x86.Length, form func(x86.Op) x86.Op, x, y x86.Vec) {
	zero := c.repeated(e64, 0).Mem
	c.V3Imm(form(x86.VCMPPS), l, scratch0, x, zero, x86.EqualQuiet)
	c.V3Imm(form(x86.VCMPPS), l, scratch1, y, zero, x86.EqualQuiet)
	c.V3(x86.VPOR, l, scratch0, scratch0, scratch1)
	c.V3(x86.VPAND, l, scratch1, scratch0, x)
	c.V3(x86.VPAND, l, scratch0, scratch0, y)
	c.V3(form(x86.VMULPS), l, scratch0, scratch0, scratch1)
}
