package codegen

import (
	"math"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/sim/internal/softfloat"
	"github.com/rvsim/rvsim/vstate"
)

// x86 rounds and raises flags as RISC-V does, except around NaNs and conversions that saturate.
// Those are left to the interpreter. Half precision is computed in single, whose 24 bits make the
// second rounding harmless for all but fused operations.

// byMXCSR asks a conversion to round by the current mode.
const byMXCSR = 4

var (
	floatOps = map[string]x86.Op{"fadd": x86.VADDPS, "fsub": x86.VSUBPS, "fmul": x86.VMULPS, "fdiv": x86.VDIVPS}
	fusedOps = map[string]x86.Op{
		"fmadd": x86.VFMADD231PS, "fmsub": x86.VFMSUB231PS, "fnmsub": x86.VFNMADD231PS, "fnmadd": x86.VFNMSUB231PS,
	}
	floatPredicates = map[string]int{
		"feq": x86.EqualQuiet, "flt": x86.LessSignalling, "fle": x86.LessEqualSignalling,
		"fltq": x86.LessQuiet, "fleq": x86.LessEqualQuiet,
	}
)

func homeOfF(r uint8) int { return atF + 8*int(r) }

// scalarOp returns the form of an operation for one value of width e.
func scalarOp(op x86.Op, e vstate.SEW) x86.Op { return op.Float(e == e64, true) }

func (c *compiler) float() bool {
	in, e, stem := c.in, c.info.Width, c.info.Stem
	if in.RM == uint8(softfloat.RMM) && stem != "fcvt" {
		return false
	}
	if op, ok := floatOps[stem]; ok {
		c.needRounding()
		c.setFloat(e, c.opAt(x86.X, scalarOp(op, e), c.readF(in.Rs1, e), c.readF(in.Rs2, e)))
		return true
	}
	if op, ok := fusedOps[stem]; ok && e != e16 {
		c.needRounding()
		c.setFloat(e, c.fuse(x86.X, scalarOp(op, e), c.readF(in.Rs1, e), c.readF(in.Rs2, e), c.readF(in.Rs3, e)))
		return true
	}
	if predicate, ok := floatPredicates[stem]; ok {
		holds := c.opImmAt(x86.X, scalarOp(x86.VCMPPS, e), c.readF(in.Rs1, e), c.readF(in.Rs2, e), predicate)
		c.VStore(4, c.result(), holds.Vec)
		c.ArithImm(x86.AND, dword, c.result(), 1)
		c.setRd(c.result())
		return true
	}
	return c.otherFloat()
}

func (c *compiler) otherFloat() bool {
	switch in, e := c.in, c.info.Width; c.info.Stem {
	case "fsqrt":
		c.needRounding()
		x := c.readF(in.Rs1, e)
		c.setFloat(e, c.opAt(x86.X, scalarOp(x86.VSQRTPS, e), x, x))
	case "fsgnj", "fsgnjn", "fsgnjx":
		c.needBox(in.Rs1, e)
		c.needBox(in.Rs2, e)
		sign := c.repeated(e64, signBit(e))
		c.setFd(e, c.injectSign(c.info.Stem, sign, c.rawF(in.Rs1), c.rawF(in.Rs2)))
	case "fmin", "fminm":
		c.minMax(x86.VMINPS, x86.VPOR)
	case "fmax", "fmaxm":
		c.minMax(x86.VMAXPS, x86.VPAND)
	case "fmv":
		c.moveFloat()
	case "fcvt":
		return c.convert()
	default:
		return false
	}
	return true
}

// rawF returns all 64 bits of an f register.
func (c *compiler) rawF(r uint8) vec { return c.bytes(homeOfF(r), 8) }

// readF returns the value in an f register; a half is widened.
func (c *compiler) readF(r uint8, e vstate.SEW) vec {
	c.needBox(r, e)
	if e == e16 {
		return c.op1At(x86.X, x86.VCVTPH2PS, c.rawF(r))
	}
	return c.rawF(r)
}

// needBox bails out unless an f register holds a value of width e.
func (c *compiler) needBox(r uint8, e vstate.SEW) {
	if e < e64 && !c.facts.boxed.has(r) {
		c.ArithImm(x86.CMP, dword, field(homeOfF(r)+4), -1)
		c.JumpIf(x86.NotEqual, c.bail())
		c.facts.boxed |= 1 << r
	}
	if e == e16 {
		c.ArithImm(x86.CMP, dword, field(homeOfF(r)+2), -1)
		c.JumpIf(x86.NotEqual, c.bail())
	}
}

// needRounding bails out unless the instruction rounds as frm, and so MXCSR, does.
func (c *compiler) needRounding() {
	if c.in.RM != isa.Dyn {
		c.ArithImm(x86.CMP, x86.Byte, field(atFRM), int64(c.in.RM))
		c.JumpIf(x86.NotEqual, c.bail())
	}
}

func (c *compiler) box(e vstate.SEW, v vec) vec {
	if e == e64 {
		return v
	}
	return c.opAt(x86.X, x86.VPOR, v, c.repeated(e64, ^ones(e)))
}

// setFd writes a boxed value of width e.
func (c *compiler) setFd(e vstate.SEW, v vec) {
	c.setBytes(homeOfF(c.in.Rd), 8, v)
	if c.facts.boxed &^= 1 << c.in.Rd; e < e64 {
		c.facts.boxed |= 1 << c.in.Rd
	}
}

// setFloat writes a computed value. A single keeps the box of the source that it came from.
func (c *compiler) setFloat(e vstate.SEW, v vec) {
	c.bailIfNaN(e, v, v)
	if e == e16 {
		v = c.box(e, c.extract(x86.X, x86.VCVTPS2PH, v, byMXCSR))
	}
	c.setFd(e, v)
}

func (c *compiler) bailIfNaN(e vstate.SEW, x, y vec) {
	c.V2(x86.VUCOMISS.Float(e == e64, false), x86.X, c.use(x), c.use(y))
	c.JumpIf(x86.Parity, c.bail())
}

// injectSign does what a stem that ends in "sgnj", "sgnjn" or "sgnjx" says.
func (c *compiler) injectSign(stem string, sign constant, x, y vec) vec {
	switch stem[len(stem)-1] {
	case 'j':
		if x == y {
			return x
		}
		y = c.xor(x, y)
	case 'n':
		if x == y {
			return c.xor(x, sign)
		}
		y = c.xor(c.xor(x, y), sign)
	}
	return c.xor(x, c.and(y, sign))
}

// minMax merges the results for both orders of the operands, which differ only for zeros.
func (c *compiler) minMax(op, merge x86.Op) {
	e := c.info.Width
	x, y := c.readF(c.in.Rs1, e), c.readF(c.in.Rs2, e)
	c.bailIfNaN(e, x, y)
	op = scalarOp(op, e)
	c.setFloat(e, c.opAt(x86.X, merge, c.opAt(x86.X, op, x, y), c.opAt(x86.X, op, y, x)))
}

func (c *compiler) moveFloat() {
	if e := c.info.Width; c.info.Operands[0].Kind == isa.FReg {
		c.setFd(e, c.box(e, c.loadLow(8, c.x(c.in.Rs1))))
	} else {
		c.moveToRd(homeOfF(c.in.Rs1), e)
	}
}

// moveToRd sign-extends an element in the context.
func (c *compiler) moveToRd(at int, e vstate.SEW) {
	d, src := c.result(), c.useAny(c.bytesOrField(at, e.Bytes()))
	if v, ok := src.(x86.Vec); ok {
		c.VStore(8, d, v)
		src = d
	}
	c.Extend(true, x86.Size(e.Bytes()), d, src)
	c.setRd(d)
}

func (c *compiler) convert() bool {
	to, from := &c.info.Operands[0], &c.info.Operands[1]
	if to.Type == isa.BFloat || from.Type == isa.BFloat || to.EEW == e16 && from.Kind == isa.FReg && from.EEW == e64 {
		return false
	}
	if to.Kind == isa.XReg {
		c.floatToInteger(to, from.EEW)
		return true
	}
	if to.EEW <= from.EEW {
		c.needRounding()
	}
	if from.Kind == isa.XReg {
		c.integerToFloat(to.EEW, from)
		return true
	}
	v := c.readF(c.in.Rs1, from.EEW)
	switch {
	case to.EEW == e64:
		v = c.opAt(x86.X, x86.VCVTSS2SD, v, v)
	case from.EEW == e64:
		v = c.opAt(x86.X, x86.VCVTSD2SS, c.allOnes(), v)
	case from.EEW == e16:
		v = c.box(e32, v)
	}
	c.setFloat(to.EEW, v)
	return true
}

func (c *compiler) integerToFloat(e vstate.SEW, from *isa.Operand) {
	convert := byWidth{e32: x86.VCVTSI2SS, e64: x86.VCVTSI2SD}[max(e, e32)].Wide(true)
	c.Extend(from.Type == isa.Signed, x86.Size(from.EEW.Bytes()), x86.RAX, c.x(c.in.Rs1))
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
		fraction := c.opAt(x86.X, scalarOp(x86.VSUBPS, e), v, c.roundScalar(e, v, softfloat.RTZ))
		c.VToReg(truncate, x86.X, x86.RCX, c.opAt(x86.X, scalarOp(x86.VADDPS, e), fraction, fraction).Vec)
		c.Arith(x86.ADD, qword, x86.RAX, x86.RCX)
	default:
		c.VToReg(truncate, x86.X, x86.RAX, c.roundScalar(e, v, mode).Vec)
	}
	c.finish(x86.Size(to.EEW.Bytes()), x86.RAX)
}

func (c *compiler) roundScalar(e vstate.SEW, v vec, mode softfloat.Rounding) vec {
	return c.opImmAt(x86.X, byWidth{e32: x86.VROUNDSS, e64: x86.VROUNDSD}[e], v, v, hostRounding(mode))
}
