package vectorize

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// prefersMirror reports whether lane 0 should hold the last iteration of a strip. That makes unit-stride
// accesses of those that go down through memory, and strided ones of those that go up.
func (p *plan) prefersMirror() bool {
	needsOrder := func(r *reduction) bool { return r.ordered != nil || r.op == ssa.OpSelect }
	if len(p.delayedPhis) > 0 || slices.ContainsFunc(p.reductions, needsOrder) {
		return false
	}
	gain := 0
	for _, a := range p.accesses {
		stride, _ := a.stride()
		switch size := int64(len(a.fields)) * a.elem.Size(); {
		case a.addr == nil && a.isStore(): // the last lane with one index wins
			return false
		case stride == -size:
			gain++
		case stride == size:
			gain--
		}
	}
	return gain > 0
}

// acrossLanes returns an affine expression's value in lane 0, as an I64, and what each next lane adds.
func (g *generator) acrossLanes(e *scev.Expr) (first *ssa.Value, step *scev.Expr) {
	first = g.counterFor(e)
	_, step, _ = g.scev.Affine(e)
	if !g.mirrored {
		return first, step
	}
	each := g.scev.Expand(g.scev.Resize(step, ssa.I64, scev.SExt))
	span := g.body.Binary(ssa.OpMul, g.body.BinaryConst(ssa.OpAdd, g.vl, -1), each)
	return g.body.Binary(ssa.OpPtrAdd, first, span), g.scev.Scale(step, -1)
}
