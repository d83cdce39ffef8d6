package opt

import (
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
)

// strips is a vector access of a strip-mined loop, in which each strip goes on from where the last one ended.
// No strip is granted more than is left, so all together cover at most the first AVL's worth of lanes.
type strips struct {
	*ssa.Value
	start, avl *scev.Expr // as they are in the first strip
}

// stripsOf recognises such an access in a loop of one block.
func stripsOf(l *ssa.Loop, a *scev.Analysis, access *ssa.Value) (s strips, ok bool) {
	if access.Op != ssa.OpVector {
		return s, false
	}
	vl, stride := access.Args[ssa.ArgAVL], laneStride(access)
	if vl.Op != ssa.OpSetVL || vl.Args[ssa.ArgAVL].Op == ssa.OpNone || stride == nil || l.Defines(stride) {
		return s, false
	}
	zero := a.Const(ssa.I64, 0)
	inVL := func(v *ssa.Value) (line, bool) { return line{zero, a.Const(ssa.I64, 1)}, v == vl }
	inLanesDone := func(v *ssa.Value) (line, bool) {
		if v.Op != ssa.OpPhi {
			return line{}, false
		}
		first, next := l.Incoming(v)
		step, ok := lineOf(a, a.Sub(a.Expr(next), a.Expr(v)), inVL)
		return line{a.Expr(first), step.slope}, ok && step.start == zero
	}
	left, counts := lineOf(a, a.Expr(vl.Args[ssa.ArgAVL]), inLanesDone)
	address, moves := lineOf(a, a.Expr(alias.Of(access).Addr), inLanesDone)
	ok = counts && moves && left.slope.IsConst(-1) && address.slope == a.Expr(stride)
	return strips{access, address.start, left.start}, ok
}

// A line is start + slope*x, for some x that varies in a loop.
type line struct{ start, slope *scev.Expr }

// lineOf writes the I64 e as a line, given those of the varying values that it is made of.
func lineOf(a *scev.Analysis, e *scev.Expr, of func(*ssa.Value) (line, bool)) (line, bool) {
	zero := a.Const(ssa.I64, 0)
	switch {
	case !e.Varies:
		return line{e, zero}, true
	case e.Kind == scev.Unknown:
		return of(e.Value)
	case e.Kind != scev.Sum && e.Kind != scev.Product:
		return line{}, false
	}
	all := line{a.Const(ssa.I64, e.Int), zero}
	for _, arg := range e.Args {
		part, ok := lineOf(a, arg, of)
		switch {
		case !ok, e.Kind == scev.Product && all.slope != zero && part.slope != zero:
			return line{}, false
		case e.Kind == scev.Sum:
			all = line{a.Add(all.start, part.start), a.Add(all.slope, part.slope)}
		default:
			all = line{a.Mul(all.start, part.start), a.Add(a.Mul(all.start, part.slope), a.Mul(all.slope, part.start))}
		}
	}
	return all, true
}

// mayCover computes in the preheader whether the strips may reach any byte of x.
func (s strips) mayCover(b *ssa.Builder, a *scev.Analysis, x extent) *ssa.Value {
	const large = 1 << 31 // two factors below this cannot overflow
	avl, stride := a.Expand(s.avl), laneStride(s.Value)
	small := b.Binary(ssa.OpAnd, b.BinaryConst(ssa.OpLtU, avl, large), isShorter(b, stride, large))
	all := extent{a.Expand(s.start), b.Const(ssa.I64, laneBytes(s.Value))}.repeated(b, avl, stride)
	return b.Binary(ssa.OpOr, b.Not(small), all.meets(b, x))
}
