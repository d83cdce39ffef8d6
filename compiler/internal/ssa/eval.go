package ssa

import "math/bits"

// Eval returns the result of an integer operation or comparison on constants of type t, as the
// machine computes it. The caller wraps it to the result's type.
func (o Op) Eval(t Type, x, y int64) int64 {
	ux, uy := t.Unsigned(x), t.Unsigned(y)
	count := y & int64(max(t.Bits(), 32)-1)
	switch o {
	case OpAdd, OpPtrAdd:
		return x + y
	case OpSub:
		return x - y
	case OpMul:
		return x * y
	case OpMulH, OpMulHU:
		high, _ := bits.Mul64(ux, uy)
		if o == OpMulH {
			return int64(high) - x>>63&y - y>>63&x
		}
		return int64(high)
	case OpDiv, OpDivU, OpRem, OpRemU:
		return o.divide(t, x, y)
	case OpMin, OpMax, OpMinU, OpMaxU:
		if less, greater := o.Order(); less.Holds(t, x, y) == greater {
			return y
		}
		return x
	case OpAnd:
		return x & y
	case OpOr:
		return x | y
	case OpXor:
		return x ^ y
	case OpShl:
		return x << count
	case OpShr:
		return x >> count
	case OpShrU:
		return int64(ux >> count)
	}
	if o.Holds(t, x, y) {
		return 1
	}
	return 0
}

func (o Op) divide(t Type, x, y int64) int64 {
	switch {
	case y == 0 && (o == OpDiv || o == OpDivU):
		return -1
	case y == 0:
		return x
	case o == OpDiv:
		return x / y
	case o == OpRem:
		return x % y
	case o == OpDivU:
		return int64(t.Unsigned(x) / t.Unsigned(y))
	}
	return int64(t.Unsigned(x) % t.Unsigned(y))
}

// Holds returns the result of an integer comparison of constants of type t.
func (o Op) Holds(t Type, x, y int64) bool {
	switch o {
	case OpEq:
		return x == y
	case OpNe:
		return x != y
	case OpLt:
		return x < y
	case OpLe:
		return x <= y
	case OpLtU:
		return t.Unsigned(x) < t.Unsigned(y)
	case OpLeU:
		return t.Unsigned(x) <= t.Unsigned(y)
	}
	panic("ssa: " + o.String() + " is no integer operation")
}

// Log2 returns k if v is the integer constant whose only set bit is bit k.
func (v *Value) Log2() (k int64, ok bool) {
	if v.Op != OpConst {
		return 0, false
	}
	x := v.Type.Unsigned(v.Int)
	return int64(bits.TrailingZeros64(x)), bits.OnesCount64(x) == 1
}
