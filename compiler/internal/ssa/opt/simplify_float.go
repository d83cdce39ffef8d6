package opt

import (
	"math"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// float folds floating-point operations in the default rounding mode. It leaves half precision
// and NaNs to the machine, whose results the host's need not match.
func (s simplifier) float(v *ssa.Value) *ssa.Value {
	x := v.Args[0]
	switch {
	case v.Op == ssa.OpBitcast && x.Op == ssa.OpConst:
		return s.Const(v.Type, x.Int)
	case (v.Op == ssa.OpBitcast || v.Op == ssa.OpFNeg) && x.Op == v.Op:
		return x.Args[0]
	case v.Op == ssa.OpFNeg && x.Op == ssa.OpConst:
		return s.Const(v.Type, x.Int^1<<(v.Type.Bits()-1))
	case v.Type == ssa.F16:
		return nil
	case x.Op == ssa.OpConst && v.Op == ssa.OpIntToFloat:
		return floatConst(s.Func, v.Type, x.Int)
	case x.Op == ssa.OpConst && v.Op == ssa.OpUintToFloat:
		return floatConst(s.Func, v.Type, x.Type.Unsigned(x.Int))
	}
	a, b := floatOf(x), floatOf(v.Args[len(v.Args)-1])
	if fraction, exponent := math.Frexp(b); v.Op == ssa.OpFDiv && fraction == 0.5 && -100 < exponent && exponent < 100 {
		return s.binary(ssa.OpFMul, x, floatConst(s.Func, v.Type, 1/b))
	}
	if math.IsNaN(a) || math.IsNaN(b) {
		return nil
	}
	return s.foldFloat(v, a, b)
}

// foldFloat computes in double precision, which has enough bits that rounding a single-precision
// sum, product or quotient twice does no harm.
func (s simplifier) foldFloat(v *ssa.Value, a, b float64) *ssa.Value {
	result := math.NaN()
	switch v.Op {
	case ssa.OpFEq:
		return s.Bool(a == b)
	case ssa.OpFLt:
		return s.Bool(a < b)
	case ssa.OpFLe:
		return s.Bool(a <= b)
	case ssa.OpFloatToInt, ssa.OpFloatToUint:
		if 0 <= a && a < math.MaxInt32 {
			return s.Const(v.Type, int64(a))
		}
	case ssa.OpFAdd:
		result = a + b
	case ssa.OpFSub:
		result = a - b
	case ssa.OpFMul:
		result = a * b
	case ssa.OpFDiv:
		result = a / b
	case ssa.OpFConvert:
		result = a
	}
	if math.IsNaN(result) {
		return nil
	}
	return floatConst(s.Func, v.Type, result)
}

// floatOf returns a single- or double-precision constant, and NaN for any other value.
func floatOf(v *ssa.Value) float64 {
	switch {
	case v.Op == ssa.OpConst && v.Type == ssa.F32:
		return float64(math.Float32frombits(uint32(v.Int)))
	case v.Op == ssa.OpConst && v.Type == ssa.F64:
		return math.Float64frombits(uint64(v.Int))
	}
	return math.NaN()
}

func floatConst[T int64 | uint64 | float64](f *ssa.Func, t ssa.Type, x T) *ssa.Value {
	if t == ssa.F32 {
		return f.Const(t, int64(math.Float32bits(float32(x))))
	}
	return f.Const(t, int64(math.Float64bits(float64(x))))
}
