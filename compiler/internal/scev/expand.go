package scev

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// Expand computes e, which does not vary, at the end of the loop's preheader. The instructions
// are new and have no flags: those of a use promised nothing about this place.
func (a *Analysis) Expand(e *Expr) *ssa.Value {
	if a.expanded[e] == nil {
		a.expanded[e] = a.expand(ssa.At(a.loop.Preheader, a.loop.Preheader.Term.Pos), e)
	}
	return a.expanded[e]
}

func (a *Analysis) expand(b *ssa.Builder, e *Expr) *ssa.Value {
	switch e.Kind {
	case Const:
		return b.Const(e.Type, e.Int)
	case Unknown:
		return e.Value
	case Sum:
		return a.expandSum(b, e)
	case Product:
		v := a.Expand(e.Args[0])
		for _, factor := range e.Args[1:] {
			v = b.Binary(ssa.OpMul, v, a.Expand(factor))
		}
		return b.BinaryConst(ssa.OpMul, v, e.Int)
	case Trunc, SExt, ZExt:
		return b.Resize(a.Expand(e.Args[0]), e.Type, e.Kind == SExt)
	case UDiv:
		return b.BinaryConst(ssa.OpDivU, a.Expand(e.Args[0]), e.Int)
	case Extremum:
		return b.Binary(ssa.Op(e.Int), a.Expand(e.Args[0]), a.Expand(e.Args[1]))
	}
	panic("scev: cannot expand " + e.String())
}

// expandSum adds up the terms with one factor before it multiplies, as source code would.
func (a *Analysis) expandSum(b *ssa.Builder, e *Expr) *ssa.Value {
	var s summands
	a.collect(&s, e)
	size := func(t term) int64 { return max(t.factor, -t.factor) }
	sum := b.Const(e.Type, 0)
	for len(s.terms) > 0 {
		// Adding first saves a negation.
		lead := s.terms[max(slices.IndexFunc(s.terms, func(t term) bool { return t.factor > 0 }), 0)]
		group := a.Expand(lead.expr)
		s.terms = slices.DeleteFunc(s.terms, func(t term) bool {
			if t != lead && size(t) == size(lead) {
				group = b.Binary(addOrSub(t.factor == lead.factor), group, a.Expand(t.expr))
			}
			return size(t) == size(lead)
		})
		sum = b.Binary(addOrSub(lead.factor == size(lead)), sum, b.BinaryConst(ssa.OpMul, group, size(lead)))
	}
	return b.BinaryConst(ssa.OpAdd, sum, e.Int)
}

func addOrSub(add bool) ssa.Op {
	if add {
		return ssa.OpAdd
	}
	return ssa.OpSub
}
