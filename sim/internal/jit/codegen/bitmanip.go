package codegen

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// bitManipulation translates Zba, Zbb, Zbc, Zbs and Zicond.
func (c *compiler) bitManipulation() bool {
	return c.addressGeneration() || c.unaryBits() || c.binaryBits() || c.singleBit()
}

func (c *compiler) addressGeneration() bool {
	switch base := c.in.Rs2; c.in.Op {
	case isa.ADD_UW:
		c.shiftAdd(0, dword, base)
	case isa.SH1ADD:
		c.shiftAdd(1, qword, base)
	case isa.SH2ADD:
		c.shiftAdd(2, qword, base)
	case isa.SH3ADD:
		c.shiftAdd(3, qword, base)
	case isa.SH1ADD_UW:
		c.shiftAdd(1, dword, base)
	case isa.SH2ADD_UW:
		c.shiftAdd(2, dword, base)
	case isa.SH3ADD_UW:
		c.shiftAdd(3, dword, base)
	case isa.SLLI_UW:
		src := c.low(c.in.Rs1)
		d := c.result()
		c.Mov(dword, d, src)
		c.Shift(x86.SHL, qword, d, int(c.in.Imm))
		c.setRd(d)
	default:
		return false
	}
	return true
}

// shiftAdd adds rs1, or its low half, shifted left by n, to another register.
func (c *compiler) shiftAdd(n int, indexSize x86.Size, base uint8) {
	if base == 0 && n == 0 {
		src := c.sized(indexSize, c.in.Rs1)
		d := c.result()
		c.Mov(indexSize, d, src)
		c.setRd(d)
		return
	}
	from := c.reg(qword, base)
	var index, d x86.Reg
	if indexSize == dword {
		index = c.freeScratch()
		c.Mov(dword, index, c.low(c.in.Rs1))
		d = index
		if host, ok := c.layout.host(c.in.Rd); ok {
			d = host
		}
	} else {
		index = c.reg(qword, c.in.Rs1)
		d = c.result()
	}
	c.Lea(qword, d, x86.At(from, 0).Index(index, n))
	c.setRd(d)
}

func (c *compiler) unaryBits() bool {
	switch c.in.Op {
	case isa.CLZ:
		c.countBits(x86.LZCNT, qword)
	case isa.CLZW:
		c.countBits(x86.LZCNT, dword)
	case isa.CTZ:
		c.countBits(x86.TZCNT, qword)
	case isa.CTZW:
		c.countBits(x86.TZCNT, dword)
	case isa.CPOP:
		c.countBits(x86.POPCNT, qword)
	case isa.CPOPW:
		c.countBits(x86.POPCNT, dword)
	case isa.SEXT_B:
		c.extendLow(true, x86.Byte)
	case isa.SEXT_H:
		c.extendLow(true, x86.Word)
	case isa.ZEXT_H:
		c.extendLow(false, x86.Word)
	case isa.REV8:
		d := c.result()
		c.copyX(d, c.in.Rs1)
		c.Bswap(d)
		c.setRd(d)
	case isa.ORC_B:
		c.VLoad(8, scratch0, c.x(c.in.Rs1))
		c.V3(x86.VPCMPEQB, x86.X, scratch0, scratch0, c.repeated(e8, 0).Mem)
		d := c.result()
		c.VStore(8, d, scratch0)
		c.Unary(x86.NOT, qword, d)
		c.setRd(d)
	default:
		return false
	}
	return true
}

func (c *compiler) countBits(op x86.Op, size x86.Size) {
	src := c.sized(size, c.in.Rs1)
	d := c.result()
	c.Binary(op, size, d, src)
	c.setRdToWord(d)
}

func (c *compiler) extendLow(signed bool, size x86.Size) {
	d := c.result()
	c.Extend(signed, size, d, c.low(c.in.Rs1))
	c.setRdToWord(d)
}

func (c *compiler) binaryBits() bool {
	switch in := c.in; in.Op {
	case isa.ANDN:
		inverted, other := c.reg(qword, in.Rs2), c.x(in.Rs1)
		d := c.result()
		c.BMI(x86.ANDN, qword, d, inverted, other)
		c.setRd(d)
	case isa.ORN:
		c.withInverted(x86.OR)
	case isa.XNOR:
		c.withInverted(x86.XOR)
	case isa.MIN:
		c.replaceIf(x86.Greater)
	case isa.MINU:
		c.replaceIf(x86.Above)
	case isa.MAX:
		c.replaceIf(x86.Less)
	case isa.MAXU:
		c.replaceIf(x86.Below)
	case isa.ROL:
		c.rotate(x86.ROLCL, qword)
	case isa.ROLW:
		c.rotate(x86.ROLCL, dword)
	case isa.ROR:
		c.rotate(x86.RORCL, qword)
	case isa.RORW:
		c.rotate(x86.RORCL, dword)
	case isa.RORI:
		c.rotateByImmediate(qword)
	case isa.RORIW:
		c.rotateByImmediate(dword)
	case isa.CLMUL, isa.CLMULH, isa.CLMULR:
		c.multiplyCarryless()
	case isa.CZERO_EQZ:
		c.zeroIf(x86.Equal)
	case isa.CZERO_NEZ:
		c.zeroIf(x86.NotEqual)
	default:
		return false
	}
	return true
}

func (c *compiler) withInverted(op x86.Arith) {
	d := c.freeScratch()
	c.copyX(d, c.in.Rs2)
	c.Unary(x86.NOT, qword, d)
	c.Arith(op, qword, d, c.x(c.in.Rs1))
	c.setRd(d)
}

// replaceIf gives one source, or the other if the first compares with it as cond says.
func (c *compiler) replaceIf(cond x86.Cond) {
	d, other := c.twoAddress(qword, true)
	c.Arith(x86.CMP, qword, d, other)
	c.Cmov(cond, d, other)
	c.setRd(d)
}

func (c *compiler) rotate(byCL x86.Op, size x86.Size) {
	c.takeScratch()
	d := c.result()
	c.copyX(x86.RCX, c.in.Rs2)
	c.copyX(d, c.in.Rs1)
	c.Unary(byCL, size, d)
	c.finish(size, d)
}

func (c *compiler) rotateByImmediate(size x86.Size) {
	src := c.sized(size, c.in.Rs1)
	d := c.result()
	c.RotateRight(size, d, src, int(c.in.Imm))
	c.finish(size, d)
}

func (c *compiler) multiplyCarryless() {
	c.takeScratch()
	c.VLoad(8, scratch0, c.x(c.in.Rs1))
	c.VLoad(8, scratch1, c.x(c.in.Rs2))
	c.V3Imm(x86.VPCLMULQDQ, x86.X, scratch0, scratch0, scratch1, 0)
	c.VStore(8, x86.RAX, scratch0)
	if c.in.Op == isa.CLMUL {
		c.setRd(x86.RAX)
		return
	}
	c.VShift(x86.VPSRLDQ, x86.X, scratch0, scratch0, 8)
	c.VStore(8, x86.RDX, scratch0)
	if c.in.Op == isa.CLMULR { // the high half of twice the product
		c.Arith(x86.ADD, qword, x86.RAX, x86.RAX)
		c.Arith(x86.ADC, qword, x86.RDX, x86.RDX)
	}
	c.setRd(x86.RDX)
}

func (c *compiler) zeroIf(cond x86.Cond) {
	c.compare(c.in.Rs2, x86.Equal, 0)
	d := c.result()
	c.copyX(d, c.in.Rs1)
	c.Cmov(cond, d, c.x(0))
	c.setRd(d)
}

func (c *compiler) singleBit() bool {
	switch in := c.in; in.Op {
	case isa.BCLR:
		c.changeBit(x86.BTRReg)
	case isa.BSET:
		c.changeBit(x86.BTSReg)
	case isa.BINV:
		c.changeBit(x86.BTCReg)
	case isa.BCLRI:
		c.changeBitAt(x86.BTR)
	case isa.BSETI:
		c.changeBitAt(x86.BTS)
	case isa.BINVI:
		c.changeBitAt(x86.BTC)
	case isa.BEXT:
		n, src := c.reg(dword, in.Rs2), c.x(in.Rs1)
		d := c.result()
		c.BMI(x86.SHRX, qword, d, n, src)
		c.keepLowestBit(d)
	case isa.BEXTI:
		src := c.x(in.Rs1)
		d := c.result()
		c.RotateRight(qword, d, src, int(in.Imm))
		c.keepLowestBit(d)
	default:
		return false
	}
	return true
}

func (c *compiler) keepLowestBit(d x86.Reg) {
	c.ArithImm(x86.AND, dword, d, 1)
	c.setRdToWord(d)
}

func (c *compiler) changeBit(op x86.Op) {
	n := c.reg(dword, c.in.Rs2)
	d := c.freeScratch()
	c.copyX(d, c.in.Rs1)
	c.Binary(op, qword, n, d)
	c.setRd(d)
}

func (c *compiler) changeBitAt(op x86.Op) {
	d := c.result()
	c.copyX(d, c.in.Rs1)
	c.Shift(op, qword, d, int(c.in.Imm))
	c.setRd(d)
}
