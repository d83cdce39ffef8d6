package codegen

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// bitManipulation translates Zba, Zbb, Zbc, Zbs and Zicond.
func (c *compiler) bitManipulation() bool {
	return c.addressGeneration() || c.unaryBits() || c.binaryBits() || c.singleBit()
}

func (c *compiler) addressGeneration() bool {
	switch c.in.Op {
	case isa.ADD_UW:
		c.shiftAdd(0, dword)
	case isa.SH1ADD:
		c.shiftAdd(1, qword)
	case isa.SH2ADD:
		c.shiftAdd(2, qword)
	case isa.SH3ADD:
		c.shiftAdd(3, qword)
	case isa.SH1ADD_UW:
		c.shiftAdd(1, dword)
	case isa.SH2ADD_UW:
		c.shiftAdd(2, dword)
	case isa.SH3ADD_UW:
		c.shiftAdd(3, dword)
	case isa.SLLI_UW:
		d := c.result()
		c.Mov(dword, d, c.x(c.in.Rs1))
		c.Shift(x86.SHL, qword, d, int(c.in.Imm))
		c.setRd(d)
	default:
		return false
	}
	return true
}

func (c *compiler) shiftAdd(n int, indexSize x86.Size) {
	index, d := x86.RCX, c.result()
	if indexSize == dword {
		c.Mov(dword, index, c.x(c.in.Rs1))
	} else {
		index = c.inReg(c.in.Rs1, index)
	}
	c.Lea(qword, d, x86.At(c.inReg(c.in.Rs2, x86.RAX), 0).Index(index, n))
	c.setRd(d)
}

func (c *compiler) unaryBits() bool {
	d, src := c.result(), c.x(c.in.Rs1)
	switch c.in.Op {
	case isa.CLZ:
		c.Binary(x86.LZCNT, qword, d, src)
	case isa.CLZW:
		c.Binary(x86.LZCNT, dword, d, src)
	case isa.CTZ:
		c.Binary(x86.TZCNT, qword, d, src)
	case isa.CTZW:
		c.Binary(x86.TZCNT, dword, d, src)
	case isa.CPOP:
		c.Binary(x86.POPCNT, qword, d, src)
	case isa.CPOPW:
		c.Binary(x86.POPCNT, dword, d, src)
	case isa.SEXT_B:
		c.Extend(true, x86.Byte, d, src)
	case isa.SEXT_H:
		c.Extend(true, x86.Word, d, src)
	case isa.ZEXT_H:
		c.Extend(false, x86.Word, d, src)
	case isa.REV8:
		c.copyX(d, c.in.Rs1)
		c.Bswap(d)
	case isa.ORC_B:
		c.VLoad(8, scratch0, src)
		c.V3(x86.VPCMPEQB, x86.X, scratch0, scratch0, c.repeated(e8, 0).Mem)
		c.VStore(8, d, scratch0)
		c.Unary(x86.NOT, qword, d)
	default:
		return false
	}
	c.setRd(d)
	return true
}

func (c *compiler) binaryBits() bool {
	switch in := c.in; in.Op {
	case isa.ANDN:
		c.BMI(x86.ANDN, qword, c.result(), c.inReg(in.Rs2, x86.RCX), c.x(in.Rs1))
		c.setRd(c.result())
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
		c.rotate(x86.ROL, x86.ROLCL, qword)
	case isa.ROLW:
		c.rotate(x86.ROL, x86.ROLCL, dword)
	case isa.ROR, isa.RORI:
		c.rotate(x86.ROR, x86.RORCL, qword)
	case isa.RORW, isa.RORIW:
		c.rotate(x86.ROR, x86.RORCL, dword)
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
	c.copyX(x86.RAX, c.in.Rs2)
	c.Unary(x86.NOT, qword, x86.RAX)
	c.Arith(op, qword, x86.RAX, c.x(c.in.Rs1))
	c.setRd(x86.RAX)
}

// replaceIf gives one source, or the other if the first compares with it as cond says.
func (c *compiler) replaceIf(cond x86.Cond) {
	d, other := c.twoAddress(true)
	c.Arith(x86.CMP, qword, d, other)
	c.Cmov(cond, d, other)
	c.setRd(d)
}

func (c *compiler) rotate(byConstant, byCL x86.Op, size x86.Size) {
	d := c.result()
	if imm, ok := c.second(); ok {
		c.copyX(d, c.in.Rs1)
		c.Shift(byConstant, size, d, int(imm))
	} else {
		c.copyX(x86.RCX, c.in.Rs2)
		c.copyX(d, c.in.Rs1)
		c.Unary(byCL, size, d)
	}
	c.finish(size, d)
}

func (c *compiler) multiplyCarryless() {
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
	d := c.result()
	c.compare(c.in.Rs2, 0)
	c.copyX(d, c.in.Rs1)
	c.Cmov(cond, d, c.x(0))
	c.setRd(d)
}

func (c *compiler) singleBit() bool {
	switch c.in.Op {
	case isa.BCLR, isa.BCLRI:
		c.changeBit(x86.BTR, x86.BTRReg)
	case isa.BSET, isa.BSETI:
		c.changeBit(x86.BTS, x86.BTSReg)
	case isa.BINV, isa.BINVI:
		c.changeBit(x86.BTC, x86.BTCReg)
	case isa.BEXT, isa.BEXTI:
		c.shift(x86.SHR, x86.SHRX, qword)
		c.ArithImm(x86.AND, qword, c.x(c.in.Rd), 1)
	default:
		return false
	}
	return true
}

func (c *compiler) changeBit(byConstant, byRegister x86.Op) {
	c.copyX(x86.RAX, c.in.Rs1)
	if imm, ok := c.second(); ok {
		c.Shift(byConstant, qword, x86.RAX, int(imm))
	} else {
		c.Binary(byRegister, qword, c.inReg(c.in.Rs2, x86.RCX), x86.RAX)
	}
	c.setRd(x86.RAX)
}
