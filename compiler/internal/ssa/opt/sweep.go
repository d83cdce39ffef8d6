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
		row, stride := v.Vector().Op.Info(), laneStride(v)
		s.size, s.strided = laneBytes(v), row.Lanes == isa.Strided
		// Lanes that are not accessed could hide a stride that reaches round the address space.
		skipsLanes := s.strided && v.Args[ssa.ArgMask].Op != ssa.OpNone || row.Has(isa.FirstFault)
		if stride == nil || skipsLanes || l.Defines(stride) || l.Defines(v.Args[ssa.ArgAVL]) {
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
		s.start == load.start && s.size == load.size && laneStride(s.Value) == laneStride(load.Value)
}

// mayClobber reports whether v may write what an access reaches, in any iteration.
func mayClobber(aliases *alias.Analysis, v, access *ssa.Value) bool {
	reachesAnywhere := access.Op == ssa.OpVector && access.Vector().IsIndexed()
	return v.WritesMemory() && reachesAnywhere || aliases.Clobbers(v, alias.Location{Addr: alias.Of(access).Addr})
}

// extent computes in the preheader what s covers. That means nothing if vl is zero, when no answer can be wrong.
func (s *sweep) extent(b *ssa.Builder, a *scev.Analysis) extent {
	x := extent{a.Expand(s.start), b.Const(ssa.I64, s.size)}
	if s.Op == ssa.OpVector {
		vl := b.SetVL(s.Args[ssa.ArgAVL], s.Vector().SEW, s.Vector().LMUL)
		x = x.repeated(b, vl, laneStride(s.Value))
	}
	return x.repeated(b, a.Expand(a.Count()), a.Expand(s.step))
}

// laneBytes returns the size of all the fields of one lane of a vector access.
func laneBytes(access *ssa.Value) int64 {
	form := access.Vector().MemoryForm()
	return int64(form.Fields * form.Bits / 8)
}

// laneStride returns the bytes from one lane of a vector access to the next, or nil if it has no such distance.
func laneStride(access *ssa.Value) *ssa.Value {
	switch inst := access.Vector(); inst.Op.Info().Lanes {
	case isa.Strided:
		return access.Args[inst.AddressArg()+1]
	case isa.UnitStride:
		return access.Block.Func.Const(ssa.I64, laneBytes(access))
	}
	return nil
}

// An extent is a range of addresses that is known at run time.
type extent struct{ low, size *ssa.Value }

// repeated computes the bounds of count copies of x, each a step from the last.
func (x extent) repeated(b *ssa.Builder, count, step *ssa.Value) extent {
	distance := b.Binary(ssa.OpMul, b.BinaryConst(ssa.OpAdd, count, -1), step)
	if step.Op != ssa.OpConst || step.Int < 0 { // without the branch that a minimum would need
		sign := b.BinaryConst(ssa.OpShr, distance, 63)
		x.low = b.Binary(ssa.OpAdd, x.low, b.Binary(ssa.OpAnd, distance, sign))
		distance = b.Binary(ssa.OpSub, b.Binary(ssa.OpXor, distance, sign), sign)
	}
	return extent{x.low, b.Binary(ssa.OpAdd, x.size, distance)}
}

// meets computes whether two extents overlap: whether either starts within the other.
func (x extent) meets(b *ssa.Builder, y extent) *ssa.Value {
	return b.Binary(ssa.OpOr,
		b.Binary(ssa.OpLtU, b.Binary(ssa.OpSub, y.low, x.low), x.size),
		b.Binary(ssa.OpLtU, b.Binary(ssa.OpSub, x.low, y.low), y.size))
}

// isShorter computes whether a stride goes less than so many bytes, up or down.
func isShorter(b *ssa.Builder, stride *ssa.Value, bytes int64) *ssa.Value {
	return b.BinaryConst(ssa.OpLtU, b.BinaryConst(ssa.OpAdd, stride, bytes-1), 2*bytes-1)
}
