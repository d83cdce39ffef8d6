package codegen

import (
	"github.com/rvsim/rvsim/isa"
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
	return c.baseInteger() || c.multiplyOrDivide() || c.bitManipulation()
}

func (c *compiler) baseInteger() bool {
	switch in := c.in; in.Op {
	case isa.LUI:
		c.setRdTo(uint64(int32(in.Imm << 12)))
	case isa.AUIPC:
		c.setRdTo(in.PC + uint64(int32(in.Imm<<12)))
	case isa.ADDI, isa.ADD:
		c.add(qword)
	case isa.ADDIW, isa.ADDW:
		c.add(dword)
	case isa.SUB:
		c.arith(x86.SUB, qword)
	case isa.SUBW:
		c.arith(x86.SUB, dword)
	case isa.AND, isa.ANDI:
		c.arith(x86.AND, qword)
	case isa.OR, isa.ORI:
		c.arith(x86.OR, qword)
	case isa.XOR, isa.XORI:
		c.arith(x86.XOR, qword)
	case isa.SLT, isa.SLTI:
		c.setIf(x86.Less)
	case isa.SLTU, isa.SLTIU:
		c.setIf(x86.Below)
	case isa.SLL, isa.SLLI:
		c.shift(x86.SHL, x86.SHLX, qword)
	case isa.SLLW, isa.SLLIW:
		c.shift(x86.SHL, x86.SHLX, dword)
	case isa.SRL, isa.SRLI:
		c.shift(x86.SHR, x86.SHRX, qword)
	case isa.SRLW, isa.SRLIW:
		c.shift(x86.SHR, x86.SHRX, dword)
	case isa.SRA, isa.SRAI:
		c.shift(x86.SAR, x86.SARX, qword)
	case isa.SRAW, isa.SRAIW:
		c.shift(x86.SAR, x86.SARX, dword)
	default:
		return false
	}
	return true
}

// second returns the second source as an immediate, if it is one or can be.
func (c *compiler) second() (int64, bool) {
	if c.info.Operand(isa.SlotRs2) == nil {
		return c.in.Imm, true
	}
	return c.immediateOf(c.in.Rs2)
}

// finish completes a write of rd from src, sign-extending a 32-bit result.
func (c *compiler) finish(size x86.Size, src x86.Reg) {
	if size == dword {
		c.Extend(true, dword, c.result(), src)
		src = c.result()
	}
	c.setRd(src)
}

func (c *compiler) add(size x86.Size) {
	x, y := c.in.Rs1, c.in.Rs2
	if imm, ok := c.second(); ok {
		c.addImmediate(size, x, imm)
		return
	}
	if imm, ok := c.immediateOf(x); ok {
		c.addImmediate(size, y, imm)
		return
	}
	a, aInReg := c.x(x).(x86.Reg)
	b, bInReg := c.x(y).(x86.Reg)
	if d := c.result(); aInReg && bInReg && d != a && d != b {
		c.Lea(size, d, x86.At(a, 0).Index(b, 0))
		c.finish(size, d)
		return
	}
	c.arith(x86.ADD, size)
}

// addImmediate computes rd from x, and carries over what is known about x.
func (c *compiler) addImmediate(size x86.Size, x uint8, imm int64) {
	if v, known := c.valueOf(x); known {
		if v += uint64(imm); size == dword {
			v = uint64(int32(v))
		}
		c.setRdTo(v)
		return
	}
	f, d := c.facts.x[x], c.result()
	switch {
	case imm == 0 && size == dword:
		c.Extend(true, dword, d, c.x(x))
		c.setRd(d)
	case x == c.in.Rd && size == qword:
		c.ArithImm(x86.ADD, qword, c.x(x), imm)
		c.learn(fact{})
	case imm == 0:
		c.setRd(c.inReg(x, d))
	default:
		c.Lea(size, d, x86.At(c.inReg(x, d), int(imm)))
		c.finish(size, d)
	}
	if size == qword && f.check != nil {
		c.learn(fact{check: f.check, offset: f.offset + int(imm)})
	}
}

// twoAddress loads one source into the register where the result is then computed, and returns
// that register and the other source.
func (c *compiler) twoAddress(commutes bool) (x86.Reg, x86.Operand) {
	d, x, y := c.result(), c.in.Rs1, c.in.Rs2
	switch {
	case y != c.in.Rd || x == y:
	case commutes:
		x, y = y, x
	default:
		d = x86.RAX
	}
	c.copyX(d, x)
	return d, c.x(y)
}

func (c *compiler) arith(op x86.Arith, size x86.Size) {
	d := c.result()
	if imm, ok := c.second(); ok {
		c.copyX(d, c.in.Rs1)
		c.ArithImm(op, size, d, imm)
	} else {
		var other x86.Operand
		d, other = c.twoAddress(op != x86.SUB)
		c.Arith(op, size, d, other)
	}
	c.finish(size, d)
}

func (c *compiler) setIf(cond x86.Cond) {
	c.Arith(x86.XOR, dword, x86.RCX, x86.RCX)
	if imm, ok := c.second(); ok {
		c.ArithImm(x86.CMP, qword, c.x(c.in.Rs1), imm)
	} else {
		c.compare(c.in.Rs1, c.in.Rs2)
	}
	c.Set(cond, x86.RCX)
	c.setRd(x86.RCX)
}

func (c *compiler) shift(byConstant, byRegister x86.Op, size x86.Size) {
	d := c.result()
	imm, ok := c.second()
	if !ok {
		c.BMI(byRegister, size, d, c.inReg(c.in.Rs2, x86.RCX), c.x(c.in.Rs1))
		c.finish(size, d)
		return
	}
	n := int(imm) & (8*int(size) - 1)
	if src, inReg := c.x(c.in.Rs1).(x86.Reg); byConstant == x86.SHL && n <= 3 && inReg && src != d {
		c.Lea(size, d, x86.Scaled(src, n))
	} else {
		c.copyX(d, c.in.Rs1)
		c.Shift(byConstant, size, d, n)
	}
	if byConstant == x86.SHR && n > 0 {
		size = qword // the sign is clear
	}
	c.finish(size, d)
}

func (c *compiler) multiplyOrDivide() bool {
	switch op := c.in.Op; op {
	case isa.MUL:
		c.multiply(qword)
	case isa.MULW:
		c.multiply(dword)
	case isa.MULH, isa.MULHU, isa.MULHSU:
		c.multiplyHigh()
	case isa.DIV, isa.DIVU, isa.REM, isa.REMU:
		c.divide(qword, op == isa.DIV || op == isa.REM, op == isa.REM || op == isa.REMU)
	case isa.DIVW, isa.DIVUW, isa.REMW, isa.REMUW:
		c.divide(dword, op == isa.DIVW || op == isa.REMW, op == isa.REMW || op == isa.REMUW)
	default:
		return false
	}
	return true
}

func (c *compiler) multiply(size x86.Size) {
	d, other := c.twoAddress(true)
	c.Binary(x86.IMUL, size, d, other)
	c.finish(size, d)
}

func (c *compiler) multiplyHigh() {
	op := x86.MUL
	if c.in.Op == isa.MULH {
		op = x86.IMUL1
	}
	c.copyX(x86.RAX, c.in.Rs1)
	c.Unary(op, qword, c.x(c.in.Rs2))
	if c.in.Op == isa.MULHSU {
		c.copyX(x86.RAX, c.in.Rs1)
		c.Shift(x86.SAR, qword, x86.RAX, 63)
		c.Arith(x86.AND, qword, x86.RAX, c.x(c.in.Rs2))
		c.Arith(x86.SUB, qword, x86.RDX, x86.RAX)
	}
	c.setRd(x86.RDX)
}

func (c *compiler) divide(size x86.Size, signed, remainder bool) {
	c.copyX(x86.RAX, c.in.Rs1)
	c.divideRAX(size, signed, c.x(c.in.Rs2))
	c.finish(size, pick(remainder, x86.RDX, x86.RAX))
}

// divideRAX leaves the quotient in rax and the remainder in rdx. It steers clear of the divisors on
// which x86 may trap: 0, and a signed -1.
func (c *compiler) divideRAX(size x86.Size, signed bool, divisor x86.Operand) {
	done := c.NewLabel()
	c.ArithImm(x86.CMP, size, divisor, 0)
	c.JumpIf(x86.Equal, c.later(func() {
		c.Mov(qword, x86.RDX, x86.RAX)
		c.MovImm(x86.RAX, ones(e64))
		c.Jump(done)
	}))
	if signed {
		c.ArithImm(x86.CMP, size, divisor, -1)
		c.JumpIf(x86.Equal, c.later(func() {
			c.Unary(x86.NEG, size, x86.RAX)
			c.MovImm(x86.RDX, 0)
			c.Jump(done)
		}))
		c.SignToRDX(size)
		c.Unary(x86.IDIV, size, divisor)
	} else {
		c.Arith(x86.XOR, dword, x86.RDX, x86.RDX)
		c.Unary(x86.DIV, size, divisor)
	}
	c.Bind(done)
}
