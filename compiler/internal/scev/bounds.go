package scev

import (
	"math/bits"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// maxBoundsDepth keeps shared operands from making the search exponential.
const maxBoundsDepth = 4

// NonZero reports whether e is sure not to be zero, wherever it is computed.
func (e *Expr) NonZero() bool { return e.bounds(maxBoundsDepth).low > 0 }

// bounds are the least and greatest that an expression can be, as unsigned numbers.
type bounds struct{ low, high uint64 }

func (e *Expr) bounds(depth int) bounds {
	all, n := bounds{0, e.Type.Unsigned(-1)}, e.Type.Unsigned(e.Int)
	if depth == 0 {
		return all
	}
	args := make([]bounds, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.bounds(depth - 1)
	}
	switch e.Kind {
	case Const:
		return bounds{n, n}
	case Unknown:
		return all.narrowedBy(e.Value)
	case Sum, Product:
		return all.fold(e.Kind, n, args)
	case ZExt:
		return args[0]
	case SExt:
		if args[0].high > e.Args[0].Type.Unsigned(-1)/2 {
			args[0].high = all.high
		}
		return args[0]
	case UDiv:
		return bounds{args[0].low / n, args[0].high / n}
	case Extremum:
		return all.extremum(ssa.Op(e.Int), args[0], args[1])
	}
	return all
}

// narrowedBy knows the bitwise operations with a constant, which expressions do not look into.
func (all bounds) narrowedBy(v *ssa.Value) bounds {
	if len(v.Args) != 2 || v.Args[1].Op != ssa.OpConst {
		return all
	}
	switch n := v.Type.Unsigned(v.Args[1].Int); v.Op {
	case ssa.OpAnd:
		all.high = n
	case ssa.OpOr:
		all.low = n
	case ssa.OpRemU:
		all.high = min(n-1, all.high)
	}
	return all
}

// fold bounds the sum or product of n and args, unless that may wrap.
func (all bounds) fold(kind Kind, n uint64, args []bounds) bounds {
	b := bounds{n, n}
	for _, arg := range args {
		var carry uint64
		if kind == Sum {
			b.low += arg.low
			b.high, carry = bits.Add64(b.high, arg.high, 0)
		} else {
			b.low *= arg.low
			carry, b.high = bits.Mul64(b.high, arg.high)
		}
		if carry != 0 || b.high > all.high {
			return all
		}
	}
	return b
}

func (all bounds) extremum(op ssa.Op, x, y bounds) bounds {
	b := bounds{min(x.low, y.low), max(x.high, y.high)} // it is one of the two
	for _, arg := range []bounds{x, y} {
		switch {
		case op == ssa.OpMinU:
			b.high = min(b.high, arg.high)
		case op == ssa.OpMaxU, op == ssa.OpMax && arg.high <= all.high/2:
			b.low = max(b.low, arg.low)
		}
	}
	return b
}
