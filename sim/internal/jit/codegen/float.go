package codegen

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// x86 rounds and raises flags as RISC-V does, except around NaNs and conversions that saturate.
// The rarer of those are left to the interpreter. Half precision is computed in single, whose 24 bits make the
// second rounding harmless for all but fused operations.

// byMXCSR asks a conversion to round by the current mode.
const byMXCSR = 4

var (
	floatOps = map[stem.Stem]x86.Op{
		stem.FADD: x86.VADDPS,
		stem.FSUB: x86.VSUBPS,
		stem.FMUL: x86.VMULPS,
		stem.FDIV: x86.VDIVPS,
	}
	fusedOps = map[stem.Stem]x86.Op{
		stem.FMADD:  x86.VFMADD231PS,
		stem.FMSUB:  x86.VFMSUB231PS,
		stem.FNMSUB: x86.VFNMADD231PS,
		stem.FNMADD: x86.VFNMSUB231PS,
	}
	floatPredicates = map[stem.Stem]int{
		stem.FEQ: x86.EqualQuiet, stem.FLT: x86.LessSignalling, stem.FLE: x86.LessEqualSignalling,
		stem.FLTQ: x86.LessQuiet, stem.FLEQ: x86.LessEqualQuiet,
	}
)

func homeOfF(r uint8) int { return atF + 8*int(r) }

// scalarOp returns the form of an operation for one value of width e.
func scalarOp(op x86.Op, e vstate.SEW) x86.Op { return op.Float(e == e64, true) }

func (c *compiler) float() bool {
	in, e := c.in, c.info.Width
	if c.shape.TiesAway || in.RM == uint8(softfloat.RMM) && c.info.Stem != stem.FCVT {
		return false
	}
	if op, ok := floatOps[c.info.Stem]; ok {
		c.needRounding()
		x, y := c.readF(in.Rs1, e), c.readF(in.Rs2, e)
		c.setFloat(e, c.opAt(x86.X, scalarOp(op, e), x, y), x, y)
		return true
	}
	if op, ok := fusedOps[c.info.Stem]; ok {
		c.needRounding()
		c.fusedScalar(op)
		return true
	}
	if predicate, ok := floatPredicates[c.info.Stem]; ok {
		holds := c.opImmAt(x86.X, scalarOp(x86.VCMPPS, e), c.readF(in.Rs1, e), c.readF(in.Rs2, e), predicate)
		c.VStore(4, c.result(), holds.Vec)
		c.ArithImm(x86.AND, dword, c.result(), 1)
		c.setRd(c.result())
		return true
	}
	return c.otherFloat()
}

// fusedScalar computes a half in double precision, as vectorFloat does.
func (c *compiler) fusedScalar(op x86.Op) {
	e := c.info.Width
	read := func(r uint8) vec {
		v := c.readF(r, e)
		if e == e16 {
			v = c.opAt(x86.X, x86.VCVTSS2SD, v, v)
		}
		return c.hold(v)
	}
	form := func(op x86.Op) x86.Op { return scalarOp(op, pick(e == e16, e64, e)) }
	x, y := read(c.in.Rs1), read(c.in.Rs2)
	addend := read(c.in.Rs3)
	v := c.fuse(x86.X, form(op), x, y, addend)
	if e == e16 {
		c.setHalf(c.narrowDouble(e16, v), func() { c.raiseForZeroTimesInfinity(x86.X, form, x.Vec, y.Vec) })
		return
	}
	c.doubtProduct(x, y)
	c.setFloat(e, v, x, y, addend)
}

// narrowDouble returns a boxed single. One that is to become a half is exact, so it is rounded just once.
func (c *compiler) narrowDouble(to vstate.SEW, v vec) vec {
	if to == e16 {
		v = step{compiler: c, e: e64}.roundToOdd(v, 52-23)
	}
	return c.opAt(x86.X, x86.VCVTSD2SS, c.allOnes(), v)
}

func (c *compiler) otherFloat() bool {
	switch in, e := c.in, c.info.Width; c.info.Stem {
	case stem.FSQRT:
		c.needRounding()
		x := c.readF(in.Rs1, e)
		c.setFloat(e, c.opAt(x86.X, scalarOp(x86.VSQRTPS, e), x, x), x)
	case stem.FSGNJ, stem.FSGNJN, stem.FSGNJX:
		c.needBox(in.Rs1, e)
		c.needBox(in.Rs2, e)
		sign := c.repeated(e64, signBit(e))
		c.setFd(e, c.injectSign(sign, c.rawF(in.Rs1), c.rawF(in.Rs2)))
	case stem.FMIN, stem.FMINM:
		c.minMax(x86.VMINPS, x86.VPOR)
	case stem.FMAX, stem.FMAXM:
		c.minMax(x86.VMAXPS, x86.VPAND)
	case stem.FROUND, stem.FROUNDNX:
		c.roundToIntegral()
	case stem.FLI:
		i := uint8(in.Imm)
		bits := [...]uint64{
			e16: softfloat.Box(softfloat.Constant[uint16](i)), e32: softfloat.Box(softfloat.Constant[uint32](i)),
			e64: softfloat.Constant[uint64](i),
		}[e]
		c.setFd(e, c.value(c.repeated(e64, bits)))
	case stem.FCLASS:
		c.classify()
	case stem.FMV:
		c.moveFloat()
	case stem.FCVT:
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
		c.ArithImm(x86.CMP, dword, c.saved(homeOfF(r)+4, 4), -1)
		c.JumpIf(x86.NotEqual, c.bail())
		c.facts.boxed |= 1 << r
	}
	if e == e16 {
		c.ArithImm(x86.CMP, dword, c.saved(homeOfF(r)+2, 4), -1)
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
	c.facts.boxed &^= 1 << c.in.Rd
	if e < e64 {
		c.facts.boxed |= 1 << c.in.Rd
	}
}

// setFloat writes a computed value, which nothing else may hold unless it is to become a half. A single
// keeps the box of the source that it came from. The sources, if any are given, pass NaNs on to the value.
func (c *compiler) setFloat(e vstate.SEW, v vec, sources ...vec) {
	if e == e16 {
		c.setHalf(v, func() {})
		return
	}
	c.setFd(e, v)
	c.doubt(e, v, sources...)
}

// setHalf writes a single as a half, and emits cold code for when it is a NaN.
func (c *compiler) setHalf(v vec, ifNaN func()) {
	half := c.box(e16, c.extract(x86.X, x86.VCVTPS2PH, v, byMXCSR))
	c.compareUnordered(e16, c.use(v), v.Vec)
	c.detour(x86.Parity, func() {
		c.VLoad(8, half.Vec, c.repeated(e64, boxedNaN(e16)).Mem)
		ifNaN()
	})
	c.setFd(e16, half)
}

// compareUnordered sets the parity flag if either is a NaN.
func (c *compiler) compareUnordered(e vstate.SEW, x, y x86.Vec) {
	c.V2(x86.VUCOMISS.Float(e == e64, false), x86.X, x, y)
}

// injectSign does what a stem that ends in "sgnj", "sgnjn" or "sgnjx" says.
func (c *compiler) injectSign(sign constant, x, y vec) vec {
	switch c.info.Stem {
	case stem.FSGNJ, stem.VFSGNJ:
		if x == y {
			return x
		}
		y = c.xor(x, y)
	case stem.FSGNJN, stem.VFSGNJN:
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
	c.compareUnordered(e, c.use(x), c.use(y))
	c.JumpIf(x86.Parity, c.bail())
	op = scalarOp(op, e)
	c.setFloat(e, c.opAt(x86.X, merge, c.opAt(x86.X, op, x, y), c.opAt(x86.X, op, y, x)))
}

func (c *compiler) roundToIntegral() {
	e, mode := c.info.Width, byMXCSR
	if c.in.RM != isa.Dyn {
		mode = hostRounding(softfloat.Rounding(c.in.RM))
	}
	if c.info.Stem == stem.FROUND {
		mode |= suppressInexact
	}
	c.setFloat(e, c.roundScalar(max(e, e32), c.readF(c.in.Rs1, e), mode))
}

// classify counts the boundaries between classes that the magnitude is under.
func (c *compiler) classify() {
	e := c.info.Width
	c.needBox(c.in.Rs1, e)
	c.loadElement(x86.RCX, homeOfF(c.in.Rs1), e)
	c.Shift(x86.SHL, qword, x86.RCX, 64-e.Bits())
	c.MovImm(x86.RAX, 0)
	c.Arith(x86.ADD, qword, x86.RCX, x86.RCX)
	normal := uint64(1) << [...]int{e16: 64 - 5, e32: 64 - 8, e64: 64 - 11}[e]
	c.ArithImm(x86.ADC, dword, x86.RAX, 0)
	c.Shift(x86.SHL, dword, x86.RAX, 3)
	for _, boundary := range []uint64{1, normal, -normal, -normal + 1, -normal + normal/2} {
		c.Arith(x86.CMP, qword, x86.RCX, c.repeated(e64, boundary).Mem)
		c.ArithImm(x86.ADC, dword, x86.RAX, 0)
	}
	// The result's bit for a quiet NaN, a signalling one, infinity, normal, subnormal and zero.
	c.lookUpByte(x86.RAX, []byte{9, 8, 7, 6, 5, 4, 8: 9, 8, 0, 1, 2, 3, 15: 0})
	c.MovImm(x86.RCX, 1)
	c.BMI(x86.SHLX, dword, x86.RAX, x86.RAX, x86.RCX)
	c.setRd(x86.RAX)
}

func (c *compiler) moveFloat() {
	if e := c.info.Width; c.info.Operands[0].Kind == isa.FReg {
		c.setFd(e, c.box(e, c.loadLow(8, c.x(c.in.Rs1))))
	} else {
		c.moveToRd(homeOfF(c.in.Rs1), e)
	}
}

func (c *compiler) moveToRd(at int, e vstate.SEW) {
	c.loadElement(c.result(), at, e)
	c.setRd(c.result())
}

// loadElement sign-extends an element in the context.
func (c *compiler) loadElement(dst x86.Reg, at int, e vstate.SEW) {
	src := c.useAny(c.bytesOrField(at, e.Bytes()))
	if v, ok := src.(x86.Vec); ok {
		c.VStore(8, dst, v)
		if e == e64 {
			return
		}
		src = dst
	}
	c.Extend(true, sizeOf(e), dst, src)
}
