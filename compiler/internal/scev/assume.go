package scev

import "github.com/rvsim/rvsim/compiler/internal/ssa"

// Range is the claim that Value, an I64, is what extending some value of Type with Ext gives.
type Range struct {
	Value *Expr
	Type  ssa.Type
	Ext   Kind
}

// maxAssumedStep keeps step*count, for any loop that can finish, from overflowing 64 bits.
const maxAssumedStep = 1 << 12

// AssumeNoWrap returns e with each extension of a recurrence moved inside it, and the ranges that
// must be checked before the loop for that to be right. The loop's Count must be known.
func (a *Analysis) AssumeNoWrap(e *Expr) (*Expr, []Range) {
	s := assumption{Analysis: a, rewritten: map[*Expr]*Expr{}}
	e = s.rewrite(e)
	return e, s.ranges
}

type assumption struct {
	*Analysis
	rewritten map[*Expr]*Expr
	ranges    []Range
}

func (s *assumption) rewrite(e *Expr) *Expr {
	if s.rewritten[e] != nil {
		return s.rewritten[e]
	}
	result := e
	switch {
	case !e.Varies:
	case e.Kind == Sum:
		result = s.Const(e.Type, e.Int)
		for _, arg := range e.Args {
			result = s.Add(result, s.rewrite(arg))
		}
	case e.Kind == Product:
		result = s.Const(e.Type, e.Int)
		for _, arg := range e.Args {
			result = s.Mul(result, s.rewrite(arg))
		}
	case (e.Kind == SExt || e.Kind == ZExt) && e.Args[0].Kind == Rec:
		narrow := e.Args[0]
		if step := narrow.Args[1]; step.Kind == Const && -maxAssumedStep <= step.Int && step.Int <= maxAssumedStep {
			s.ranges = append(s.ranges, Range{s.Last(s.widen(narrow, ssa.I64, e.Kind)), narrow.Type, e.Kind})
			result = s.widen(narrow, e.Type, e.Kind)
		}
	}
	s.rewritten[e] = result
	return result
}

// Last returns the value of an affine expression on the last of the loop's Count iterations.
func (a *Analysis) Last(e *Expr) *Expr {
	start, step, _ := a.Affine(e)
	return a.Add(start, a.Mul(step, a.Resize(a.Plus(a.count, -1), e.Type, Trunc)))
}
