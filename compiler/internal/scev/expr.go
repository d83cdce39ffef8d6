// Package scev describes integer values as expressions in the iteration count of a loop: scalar
// evolution. It gives strides, trip counts and the distances between addresses.
//
// An [Expr] is interned and knows nothing of overflow. That a sum cannot wrap is a fact about one
// instruction, so it lives in a [Use], and never reaches another use of the same expression.
package scev

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// Kind is the operation at the root of an expression.
type Kind uint8

// The kinds. Arithmetic wraps at the width of the expression's type.
const (
	Const   Kind = iota // Int
	Unknown             // Value
	Sum                 // Int + Args[0] + ...
	Product             // Int * Args[0] * ...
	Rec                 // Args[0] on the first iteration, and Args[1] more on each next one
	Trunc
	SExt
	ZExt
	Extremum // the minimum or maximum that ssa.Op(Int) is
	UDiv     // Args[0] / Int
)

// Expr is an expression in canonical form. Two from one Analysis are equal if and only if they
// are the same pointer.
type Expr struct {
	Kind   Kind
	Type   ssa.Type
	Int    int64
	Value  *ssa.Value
	Args   []*Expr
	Varies bool // from one iteration of the loop to the next

	id int
}

// maxArgs is the most terms in a sum or factors in a product. A value that would need more is
// Unknown, which keeps folding linear.
const maxArgs = 12

type exprKey struct {
	kind  Kind
	typ   ssa.Type
	n     int64
	value *ssa.Value
	args  string
}

func (a *Analysis) intern(e Expr) *Expr {
	var args []byte
	for _, arg := range e.Args {
		args = append(args, byte(arg.id), byte(arg.id>>8), byte(arg.id>>16), byte(arg.id>>24))
		e.Varies = e.Varies || arg.Varies
	}
	key := exprKey{e.Kind, e.Type, e.Int, e.Value, string(args)}
	if a.exprs[key] == nil {
		e.id = len(a.exprs)
		a.exprs[key] = &e
	}
	return a.exprs[key]
}

// IsConst reports whether e is the constant x.
func (e *Expr) IsConst(x int64) bool { return e.Kind == Const && e.Int == x }

// Affine returns e's first value and its step, if it is a recurrence or does not vary.
func (a *Analysis) Affine(e *Expr) (start, step *Expr, ok bool) {
	if e.Kind == Rec {
		return e.Args[0], e.Args[1], true
	}
	return e, a.Const(e.Type, 0), !e.Varies
}

// Offset splits e into a constant and the rest.
func (a *Analysis) Offset(e *Expr) (rest *Expr, offset int64) {
	first := e
	if e.Kind == Rec {
		first = e.Args[0]
	}
	if first.Kind != Const && first.Kind != Sum {
		return e, 0
	}
	return a.Add(e, a.Const(e.Type, -first.Int)), first.Int
}

func (e *Expr) String() string {
	const maxDepth = 8 // shared operands would make the text exponential
	return e.format(maxDepth)
}

func (e *Expr) format(depth int) string {
	if depth == 0 {
		return "..."
	}
	var args []string
	for _, arg := range e.Args {
		args = append(args, arg.format(depth-1))
	}
	switch e.Kind {
	case Const:
		return fmt.Sprint(e.Int)
	case Unknown:
		return e.Value.Ref()
	case Sum:
		if e.Int != 0 {
			args = append(args, fmt.Sprint(e.Int))
		}
		return "(" + strings.Join(args, " + ") + ")"
	case Product:
		if e.Int != 1 {
			args = slices.Insert(args, 0, fmt.Sprint(e.Int))
		}
		return strings.Join(args, "*")
	case Rec:
		return "{" + strings.Join(args, ",+,") + "}"
	case UDiv:
		return fmt.Sprintf("udiv(%s, %d)", args[0], e.Int)
	case Extremum:
		return fmt.Sprintf("%v(%s, %s)", ssa.Op(e.Int), args[0], args[1])
	}
	names := [...]string{Trunc: "trunc", SExt: "sext", ZExt: "zext"}
	return fmt.Sprintf("%s.%v(%s)", names[e.Kind], e.Type, args[0])
}
