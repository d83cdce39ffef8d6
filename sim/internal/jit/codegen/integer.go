package codegen

import (
	"math"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

const (
	dword = x86.Dword
	qword = x86.Qword
)

// integer translates the instructions that compute rd and do nothing else.
func (c *compiler) integer() bool {
	if c.in.Rd == 0 {
		return true
	}
	return c.idiom() || c.registerImmediate() || c.registerRegister() || c.multiplyOrDivide() || c.bitManipulation()
}

func (c *compiler) registerImmediate() bool {
	in := c.in
	switch x, imm := in.Rs1, in.Imm; in.Op {
	case isa.LUI, isa.AUIPC:
		c.setRdTo(c.upperValue())
	case isa.ADDI:
		c.addImmediate(qword, x, imm)
	case isa.ADDIW:
		c.addImmediate(dword, x, imm)
	case isa.ANDI:
		c.logicImmediate(x86.AND, x, imm)
	case isa.ORI:
		c.logicImmediate(x86.OR, x, imm)
	case isa.XORI:
		c.logicImmediate(x86.XOR, x, imm)
	case isa.SLTI:
		c.ArithImm(x86.CMP, qword, c.x(x), imm)
		c.setIf(x86.Less)
	case isa.SLTIU:
		c.ArithImm(x86.CMP, qword, c.x(x), imm)
		c.setIf(x86.Below)
	case isa.SLLI:
		c.shiftBy(x86.SHL, qword, imm)
	case isa.SLLIW:
		c.shiftBy(x86.SHL, dword, imm)
	case isa.SRLI:
		c.shiftBy(x86.SHR, qword, imm)
	case isa.SRLIW:
		c.shiftBy(x86.SHR, dword, imm)
	case isa.SRAI:
		c.shiftBy(x86.SAR, qword, imm)
	case isa.SRAIW:
		c.shiftBy(x86.SAR, dword, imm)
	default:
		return false
	}
	return true
}

func (c *compiler) registerRegister() bool {
	switch in := c.in; in.Op {
	case isa.ADD:
		c.add(qword)
	case isa.ADDW:
		c.add(dword)
	case isa.SUB:
		c.subtract(qword)
	case isa.SUBW:
		c.subtract(dword)
	case isa.AND:
		c.logic(x86.AND)
	case isa.OR:
		c.logic(x86.OR)
	case isa.XOR:
		c.logic(x86.XOR)
	case isa.SLT:
		c.setIf(c.compare(in.Rs1, x86.Less, in.Rs2))
	case isa.SLTU:
		c.setIf(c.compare(in.Rs1, x86.Below, in.Rs2))
	case isa.SLL:
		c.shift(x86.SHL, x86.SHLX, qword)
	case isa.SLLW:
		c.shift(x86.SHL, x86.SHLX, dword)
	case isa.SRL:
		c.shift(x86.SHR, x86.SHRX, qword)
	case isa.SRLW:
		c.shift(x86.SHR, x86.SHRX, dword)
	case isa.SRA:
		c.shift(x86.SAR, x86.SARX, qword)
	case isa.SRAW:
		c.shift(x86.SAR, x86.SARX, dword)
	default:
		return false
	}
	return true
}

// upperValue returns the result of lui or auipc.
func (c *compiler) upperValue() uint64 {
	v := uint64(int32(c.in.Imm << 12))
	if c.in.Op == isa.AUIPC {
		v += c.in.PC
	}
	return v
}

// setRdToSized writes the constant result of an operation of some size.
func (c *compiler) setRdToSized(size x86.Size, v uint64) {
	if size == dword {
		v = uint64(int32(v))
	}
	c.setRdTo(v)
}

// withImmediate returns one source and the other's value, if either is known and fits an immediate.
func (c *compiler) withImmediate() (x uint8, imm int64, ok bool) {
	if imm, ok := c.immediateOf(c.in.Rs2); ok {
		return c.in.Rs1, imm, true
	}
	imm, ok = c.immediateOf(c.in.Rs1)
	return c.in.Rs2, imm, ok
}

func (c *compiler) add(size x86.Size) {
	if x, imm, ok := c.withImmediate(); ok {
		c.addImmediate(size, x, imm)
		return
	}
	in := c.in
	a, aInHost := c.sized(size, in.Rs1).(x86.Reg)
	b, bInHost := c.sized(size, in.Rs2).(x86.Reg)
	if aInHost && bInHost && in.Rd != in.Rs1 && in.Rd != in.Rs2 {
		d := c.result()
		c.Lea(size, d, x86.At(a, 0).Index(b, 0))
		c.finish(size, d)
		return
	}
	c.arith(x86.ADD, size)
}

func (c *compiler) subtract(size x86.Size) {
	if imm, ok := c.immediateOf(c.in.Rs2); ok && imm != math.MinInt32 {
		c.addImmediate(size, c.in.Rs1, -imm)
		return
	}
	if c.in.Rs1 != 0 {
		c.arith(x86.SUB, size)
		return
	}
	d := c.result()
	c.copySized(size, d, c.in.Rs2)
	c.Unary(x86.NEG, size, d)
	c.finish(size, d)
}

// addImmediate computes rd from x, and carries over what is known about x.
func (c *compiler) addImmediate(size x86.Size, x uint8, imm int64) {
	if v, known := c.valueOf(x); known {
		c.setRdToSized(size, v+uint64(imm))
		return
	}
	rd := c.in.Rd
	staysNear := size == qword && c.facts.near.has(x) && -maxStep <= imm && imm <= maxStep
	host, inHost := c.hostOf(x)
	switch {
	case imm == 0 && (size == qword || c.isWord(x)):
		c.move(x)
	case imm == 0:
		d := c.result()
		c.Extend(true, dword, d, c.low(x))
		c.setRdToWord(d)
	case x == rd && size == qword && !inHost && !c.isUsedSoon(rd):
		c.ArithImm(x86.ADD, qword, homes[rd], imm)
		c.forgetRd()
	case inHost && x != rd:
		c.sized(size, x)
		d := c.result()
		c.Lea(size, d, x86.At(host, int(imm)))
		c.finish(size, d)
	default:
		c.arithImmediate(x86.ADD, size, x, imm)
	}
	if staysNear {
		c.facts.near.add(rd)
	}
}

// move copies x to rd.
func (c *compiler) move(x uint8) {
	rd := c.in.Rd
	if x == rd {
		return
	}
	isWord := c.isWord(x)
	src, inHost := c.x(x).(x86.Reg)
	if !inHost || c.isUsedSoon(rd) {
		src = c.result()
		c.copyX(src, x)
	}
	c.setRd(src)
	if isWord {
		c.facts.words.add(rd)
	}
}

// twoAddress loads one source into the register where the result is then computed, and returns
// that register and the other source.
func (c *compiler) twoAddress(size x86.Size, commutes bool) (d x86.Reg, other x86.Operand) {
	x, y := c.in.Rs1, c.in.Rs2
	if y == c.in.Rd && commutes {
		x, y = y, x
	}
	if y == c.in.Rd && x != y {
		d = c.freeScratch()
	} else {
		d = c.result()
	}
	c.copySized(size, d, x)
	return d, c.sized(size, y)
}

func (c *compiler) arith(op x86.Arith, size x86.Size) {
	if size == qword && c.arithInPlace(op) {
		return
	}
	d, other := c.twoAddress(size, op != x86.SUB)
	c.Arith(op, size, d, other)
	c.finish(size, d)
}

// arithInPlace changes rd in the context, if it is there, is a source, and is not wanted soon.
func (c *compiler) arithInPlace(op x86.Arith) bool {
	in := c.in
	other := in.Rs2
	if in.Rs2 == in.Rd && op != x86.SUB {
		other = in.Rs1
	} else if in.Rs1 != in.Rd {
		return false
	}
	_, rdInHost := c.hostOf(in.Rd)
	_, otherInHost := c.hostOf(other)
	if rdInHost || !otherInHost || c.isUsedSoon(in.Rd) {
		return false
	}
	c.Arith(op, qword, homes[in.Rd], c.x(other))
	c.forgetRd()
	return true
}

func (c *compiler) arithImmediate(op x86.Arith, size x86.Size, x uint8, imm int64) {
	d := c.result()
	c.copySized(size, d, x)
	c.ArithImm(op, size, d, imm)
	c.finish(size, d)
}

// logic works on the low halves alone if that spares a sign extension.
func (c *compiler) logic(op x86.Arith) {
	if x, imm, ok := c.withImmediate(); ok {
		c.logicImmediate(op, x, imm)
		return
	}
	x, y := c.in.Rs1, c.in.Rs2
	switch {
	case !c.isWord(x) || !c.isWord(y):
		c.arith(op, qword)
	case c.facts.narrow.has(x) || c.facts.narrow.has(y):
		c.arith(op, dword)
	default:
		c.arith(op, qword)
		c.facts.words.add(c.in.Rd)
	}
}

func (c *compiler) logicImmediate(op x86.Arith, x uint8, imm int64) {
	switch {
	case op == x86.AND && imm >= 0:
		d := c.result()
		switch imm {
		case math.MaxUint8:
			c.Extend(false, x86.Byte, d, c.low(x))
		case math.MaxUint16:
			c.Extend(false, x86.Word, d, c.low(x))
		default:
			c.copySized(dword, d, x)
			c.ArithImm(op, dword, d, imm)
		}
		c.setRdToWord(d)
	case c.facts.narrow.has(x):
		c.arithImmediate(op, dword, x, imm)
	case c.isWord(x):
		c.arithImmediate(op, qword, x, imm)
		c.facts.words.add(c.in.Rd)
	default:
		c.arithImmediate(op, qword, x, imm)
	}
}

// setIf writes whether cond holds. Clearing the register first is off the critical path, where
// extending the byte would not be.
func (c *compiler) setIf(cond x86.Cond) {
	d := c.result()
	c.MovImm(d, 0)
	c.Set(cond, d)
	c.setRdToWord(d)
}

func (c *compiler) shift(byConstant, byRegister x86.Op, size x86.Size) {
	if n, known := c.valueOf(c.in.Rs2); known {
		c.shiftBy(byConstant, size, int64(n))
		return
	}
	n, src := c.reg(dword, c.in.Rs2), c.sized(size, c.in.Rs1)
	d := c.result()
	c.BMI(byRegister, size, d, n, src)
	c.finish(size, d)
}

func (c *compiler) shiftBy(op x86.Op, size x86.Size, amount int64) {
	x, n := c.in.Rs1, int(amount)&(8*int(size)-1)
	if v, known := c.valueOf(x); known && op == x86.SHL {
		c.setRdToSized(size, v<<n)
		return
	}
	if op == x86.SAR && c.facts.narrow.has(x) && n < 32 {
		size = dword
	}
	read := size
	if op == x86.SHL && n >= 32 {
		read = dword
	}
	src, inHost := c.sized(read, x).(x86.Reg)
	d := c.result()
	switch {
	case op == x86.SHL && n == 1 && inHost:
		c.Lea(size, d, x86.At(src, 0).Index(src, 0))
	case op == x86.SHL && n <= 3 && inHost && src != d:
		c.Lea(size, d, x86.Scaled(src, n))
	default:
		c.copySized(read, d, x)
		c.Shift(op, size, d, n)
	}
	if op == x86.SHR && n > 8*int(size)-32 {
		c.setRdToWord(d) // the sign and all above it are clear
	} else {
		c.finish(size, d)
	}
}
