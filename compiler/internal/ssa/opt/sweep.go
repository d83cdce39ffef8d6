package opt

import (
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

// A sweep is a load or store, and the memory that it covers in all the iterations of its loop.
type sweep struct {
	*ssa.Value
	start, step *scev.Expr // of its address; nil if what it covers is not known
	size        int64      // of a scalar, or of all the fields of a lane
	strided     bool
}

func newSweep(l *ssa.Loop, a *scev.Analysis, v *ssa.Value) *sweep {
	s := &sweep{Value: v}
	if v.Op == ssa.OpVector {
		form := v.Vector().MemoryForm()
		s.size, s.strided = int64(form.Fields*form.Bits/8), form.Lanes == isa.Strided
		// A mask could hide a stride that reaches round the address space.
		steady := s.strided && !l.Defines(strideOf(v)) && v.Args[ssa.ArgMask].Op == ssa.OpNone
		contiguous := form.Lanes == isa.UnitStride && !v.Vector().Op.Info().Has(isa.FirstFault)
		if !steady && !contiguous || l.Defines(v.Args[ssa.ArgAVL]) {
			return s
		}
	} else {
		s.size = alias.Of(v).Size
	}
	if start, step, ok := a.Affine(a.Expr(alias.Of(v).Addr)); ok && s.size > 0 {
		s.start, s.step = start, step
	}
	return s
}

// walksColumns reports whether s is a plain strided access that moves on by one element each iteration.
func (s *sweep) walksColumns() bool {
	return s.strided && s.start != nil && s.step.IsConst(s.size) && s.Vector().MemoryForm().Fields == 1 &&
		(s.WritesMemory() || s.Args[ssa.ArgPassthru].Op == ssa.OpUndef)
}

// putsBack reports whether s stores to just the columns that load reads.
func (s *sweep) putsBack(load *sweep) bool {
	return s.walksColumns() && load.walksColumns() && s.WritesMemory() && load.ReadsMemory() &&
		s.start == load.start && s.size == load.size && strideOf(s.Value) == strideOf(load.Value)
}

// mayClobber reports whether s may write what other accesses, in any iteration.
func (s *sweep) mayClobber(other *sweep, aliases *alias.Analysis) bool {
	reachesAnywhere := other.Op == ssa.OpVector && other.Vector().IsIndexed()
	return s.WritesMemory() && reachesAnywhere || aliases.Clobbers(s.Value, alias.Location{Addr: alias.Of(other.Value).Addr})
}

// meets computes in the preheader whether the bounds of two sweeps overlap.
func (s *sweep) meets(b *ssa.Builder, a *scev.Analysis, other *sweep) *ssa.Value {
	low, size := s.bounds(b, a)
	otherLow, otherSize := other.bounds(b, a)
	return b.Binary(ssa.OpOr,
		b.Binary(ssa.OpLtU, b.Binary(ssa.OpSub, otherLow, low), size),
		b.Binary(ssa.OpLtU, b.Binary(ssa.OpSub, low, otherLow), otherSize))
}

// bounds computes the lowest address of s, and the bytes from there to its end. They mean nothing if vl is zero,
// when no answer can be wrong.
func (s *sweep) bounds(b *ssa.Builder, a *scev.Analysis) (low, size *ssa.Value) {
	low, size = a.Expand(s.start), b.Const(ssa.I64, s.size)
	extend := func(distance *ssa.Value, rises bool) {
		if !rises { // without a branch, which a minimum would need
			sign := b.BinaryConst(ssa.OpShr, distance, 63)
			low = b.Binary(ssa.OpAdd, low, b.Binary(ssa.OpAnd, distance, sign))
			distance = b.Binary(ssa.OpSub, b.Binary(ssa.OpXor, distance, sign), sign)
		}
		size = b.Binary(ssa.OpAdd, size, distance)
	}
	if s.Op == ssa.OpVector {
		vl, stride := b.SetVL(s.Args[ssa.ArgAVL], s.Vector().SEW, s.Vector().LMUL), size
		if s.strided {
			stride = strideOf(s.Value)
		}
		extend(b.Binary(ssa.OpMul, b.BinaryConst(ssa.OpAdd, vl, -1), stride), !s.strided)
	}
	extend(a.Expand(a.Mul(a.Plus(a.Count(), -1), s.step)), s.step.Kind == scev.Const && s.step.Int >= 0)
	return low, size
}
