package codegen

import (
	"math"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

func (c *compiler) convert() bool {
	to, from := &c.info.Operands[0], &c.info.Operands[1]
	if to.Type == isa.BFloat || from.Type == isa.BFloat {
		return false
	}
	if to.Kind == isa.XReg {
		c.floatToInteger(to, from.EEW)
		return true
	}
	if from.Kind == isa.XReg {
		c.integerToFloat(to.EEW, from)
		return true
	}
	if to.EEW <= from.EEW {
		c.needRounding()
	}
	v := c.readF(c.in.Rs1, from.EEW)
	switch {
	case to.EEW == e64:
		v = c.opAt(x86.X, x86.VCVTSS2SD, v, v)
	case from.EEW == e64:
		v = c.narrowDouble(to.EEW, v)
	case from.EEW == e16:
		v = c.box(e32, v)
	}
	c.setFloat(to.EEW, v)
	return true
}

func (c *compiler) integerToFloat(e vstate.SEW, from *isa.Operand) {
	convert := byWidth{e32: x86.VCVTSI2SS, e64: x86.VCVTSI2SD}[max(e, e32)].Wide(true)
	c.Extend(from.Type == isa.Signed, sizeOf(from.EEW), x86.RAX, c.x(c.in.Rs1))
	if e <= from.EEW && c.in.RM != isa.Dyn {
		c.needRoundingUnlessExact(e, from.Type == isa.Signed)
	}
	box := c.use(c.value(c.allOnes()))
	v, done := c.newVec(), c.NewLabel()
	if from.Type == isa.Unsigned && from.EEW == e64 {
		c.Binary(x86.TEST, qword, x86.RAX, x86.RAX)
		c.JumpIf(x86.Sign, c.later(func() {
			// Half the value, rounded to odd, rounds the same way.
			c.Mov(dword, x86.RCX, x86.RAX)
			c.ArithImm(x86.AND, dword, x86.RCX, 1)
			c.Shift(x86.SHR, qword, x86.RAX, 1)
			c.Arith(x86.OR, qword, x86.RAX, x86.RCX)
			c.V3(convert, x86.X, v.Vec, box, x86.RAX)
			c.V3(scalarOp(x86.VADDPS, e), x86.X, v.Vec, v.Vec, v.Vec)
			c.Jump(done)
		}))
	}
	c.V3(convert, x86.X, v.Vec, box, x86.RAX)
	c.Bind(done)
	if e == e16 {
		c.setFloat(e, v)
	} else {
		c.setFd(e, v)
	}
}

// needRoundingUnlessExact is needRounding for the integer in rax. Compilers make floor and its kin of
// two conversions under a static mode, which the second never needs. It changes rcx.
func (c *compiler) needRoundingUnlessExact(e vstate.SEW, signed bool) {
	greatest := uint64(1) << [...]int{e16: 11, e32: 24, e64: 53}[e]
	bias := pick(signed, greatest, 0)
	c.MovImm(x86.RCX, bias)
	c.Arith(x86.ADD, qword, x86.RCX, x86.RAX)
	c.Arith(x86.CMP, qword, x86.RCX, c.repeated(e64, bias+greatest).Mem)
	c.bail() // whose code is cold too
	c.detour(x86.Above, c.needRounding)
}

// floatBits encodes a number as a single or a double.
func floatBits(e vstate.SEW, x float64) uint64 {
	if e == e64 {
		return math.Float64bits(x)
	}
	return uint64(math.Float32bits(float32(x)))
}

func (c *compiler) floatToInteger(to *isa.Operand, from vstate.SEW) {
	v, e := c.readF(c.in.Rs1, from), max(from, e32)
	// Magnitudes compare as integers, and a negative number or a NaN then counts as huge.
	limit := float64(ones(to.EEW))
	c.VStore(e.Bytes(), x86.RAX, c.use(v))
	if to.Type == isa.Signed {
		limit = float64(ones(to.EEW) >> 1)
		c.Shift(x86.BTR, qword, x86.RAX, e.Bits()-1)
	}
	c.Arith(x86.CMP, qword, x86.RAX, c.repeated(e64, floatBits(e, min(limit, 1<<63))).Mem)
	c.JumpIf(x86.AboveEqual, c.bail())

	truncate := byWidth{e32: x86.VCVTTSS2SI, e64: x86.VCVTTSD2SI}[e].Wide(true)
	switch mode := softfloat.Rounding(c.in.RM); mode {
	case isa.Dyn:
		c.VToReg(byWidth{e32: x86.VCVTSS2SI, e64: x86.VCVTSD2SI}[e].Wide(true), x86.X, x86.RAX, v.Vec)
	case softfloat.RTZ:
		c.VToReg(truncate, x86.X, x86.RAX, v.Vec)
	case softfloat.RMM:
		// Twice the fraction, truncated, is what rounding away adds.
		c.VToReg(truncate, x86.X, x86.RAX, v.Vec)
		fraction := c.opAt(x86.X, scalarOp(x86.VSUBPS, e), v, c.roundScalar(e, v, hostRounding(softfloat.RTZ)))
		c.VToReg(truncate, x86.X, x86.RCX, c.opAt(x86.X, scalarOp(x86.VADDPS, e), fraction, fraction).Vec)
		c.Arith(x86.ADD, qword, x86.RAX, x86.RCX)
	default:
		c.VToReg(truncate, x86.X, x86.RAX, c.roundScalar(e, v, hostRounding(mode)).Vec)
	}
	c.finish(sizeOf(to.EEW), x86.RAX)
}

func (c *compiler) roundScalar(e vstate.SEW, v vec, mode int) vec {
	return c.opImmAt(x86.X, byWidth{e32: x86.VROUNDSS, e64: x86.VROUNDSD}[e], v, v, mode)
}
