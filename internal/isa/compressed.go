package isa

import (
	"fmt"
	"slices"
	"sync"
)

// short returns a compressed form, which expands to op.
func short(name string, ext Ext, match uint16, operands []Operand, op Op, args ...arg) Form {
	return Form{
		Name: name, Op: op, Ext: ext, Operands: operands,
		args: args, match: match, mask: ^uint16(operandBits(operands)),
	}
}

var (
	compressed     = compressedForms()
	compressedByOp = sync.OnceValue(func() map[Op][]*Form { return byOp(compressed) })

	compressedBuckets = func() (b [32][]*Form) {
		for i := range compressed {
			n := compressedBucket(compressed[i].match)
			b[n] = append(b[n], &compressed[i])
		}
		return b
	}()
)

// compressedBucket picks a word's funct3 and quadrant, which every form fixes.
func compressedBucket(word uint16) uint16 { return word>>13<<2 | word&3 }

// compressedForms lists the forms; where two match a word, the first wins.
func compressedForms() []Form {
	reg := func(kind Kind, top int, list string, bias int8) Operand {
		return Operand{Name: "the register", Kind: kind, bias: bias}.at(top, list)
	}
	var (
		x11, x6, f11, f6 = reg(XReg, 11, "4:0", 0), reg(XReg, 6, "4:0", 0), reg(FReg, 11, "4:0", 0), reg(FReg, 6, "4:0", 0)
		x9, x4, f4       = reg(XReg, 9, "2:0", 8), reg(XReg, 4, "2:0", 8), reg(FReg, 4, "2:0", 8)
		dst, stack       = x11.hintIfZero(), Operand{Name: "the stack pointer", Kind: XReg, bias: 2}
		at9, atStack     = x9, stack

		imm6, shamt  = simm.at(12, "5").at(6, "4:0"), uimm.at(12, "5").at(6, "4:0").hintIfZero()
		upper        = Operand{Name: "the immediate", Kind: Upper, signed: true}.at(12, "5").at(6, "4:0").notZero()
		byteOff      = uoff.at(6, "0|1")
		halfOff      = uoff.at(5, "1")
		wordOff      = uoff.at(12, "5:3").at(6, "2|6")
		doubleOff    = uoff.at(12, "5:3").at(6, "7:6")
		loadDouble   = uoff.at(12, "5").at(6, "4:3|8:6")
		storeDouble  = uoff.at(12, "5:3|8:6")
		branchTarget = dest.at(12, "8|4:3").at(6, "7:6|2:1|5")
	)
	at9.Base, atStack.Base = true, true

	var mayBe []Form
	for n := 1; n < 16; n += 2 {
		mayBe = append(mayBe, short(fmt.Sprint("c.mop.", n), Zcmop, 0x6001|uint16(n)<<7, nil, ADDI, zero, zero, zero))
	}
	return slices.Concat([]Form{
		short("c.addi4spn", C, 0x0000, ops(x4, stack, uimm.at(12, "5:4|9:6|2|3").notZero()), ADDI, a1, a2, a3),
		short("c.fld", C|D, 0x2000, ops(f4, doubleOff, at9), FLD, a1, a2, a3),
		short("c.lw", C, 0x4000, ops(x4, wordOff, at9), LW, a1, a2, a3),
		short("c.ld", C, 0x6000, ops(x4, doubleOff, at9), LD, a1, a2, a3),
		short("c.lbu", Zcb, 0x8000, ops(x4, byteOff, at9), LBU, a1, a2, a3),
		short("c.lhu", Zcb, 0x8400, ops(x4, halfOff, at9), LHU, a1, a2, a3),
		short("c.lh", Zcb, 0x8440, ops(x4, halfOff, at9), LH, a1, a2, a3),
		short("c.sb", Zcb, 0x8800, ops(x4, byteOff, at9), SB, a1, a2, a3),
		short("c.sh", Zcb, 0x8c00, ops(x4, halfOff, at9), SH, a1, a2, a3),
		short("c.fsd", C|D, 0xa000, ops(f4, doubleOff, at9), FSD, a1, a2, a3),
		short("c.sw", C, 0xc000, ops(x4, wordOff, at9), SW, a1, a2, a3),
		short("c.sd", C, 0xe000, ops(x4, doubleOff, at9), SD, a1, a2, a3),

		short("c.nop", C, 0x0001, nil, ADDI, zero, zero, zero),
		short("c.addi", C, 0x0001, ops(dst, imm6.hintIfZero()), ADDI, a1, a1, a2),
		short("c.addiw", C, 0x2001, ops(x11.notZero(), imm6), ADDIW, a1, a1, a2),
		short("c.li", C, 0x4001, ops(dst, imm6), ADDI, a1, zero, a2),
		short("c.addi16sp", C, 0x6101, ops(stack, simm.at(12, "9").at(6, "4|6|8:7|5").notZero()), ADDI, a1, a1, a2),
		short("c.lui", C, 0x6001, ops(dst, upper), LUI, a1, a2),
		short("c.srli", C, 0x8001, ops(x9, shamt), SRLI, a1, a1, a2),
		short("c.srai", C, 0x8401, ops(x9, shamt), SRAI, a1, a1, a2),
		short("c.andi", C, 0x8801, ops(x9, imm6), ANDI, a1, a1, a2),
		short("c.sub", C, 0x8c01, ops(x9, x4), SUB, a1, a1, a2),
		short("c.xor", C, 0x8c21, ops(x9, x4), XOR, a1, a1, a2),
		short("c.or", C, 0x8c41, ops(x9, x4), OR, a1, a1, a2),
		short("c.and", C, 0x8c61, ops(x9, x4), AND, a1, a1, a2),
		short("c.subw", C, 0x9c01, ops(x9, x4), SUBW, a1, a1, a2),
		short("c.addw", C, 0x9c21, ops(x9, x4), ADDW, a1, a1, a2),
		short("c.mul", Zcb|M, 0x9c41, ops(x9, x4), MUL, a1, a1, a2),
		short("c.zext.b", Zcb, 0x9c61, ops(x9), ANDI, a1, a1, is(255)),
		short("c.sext.b", Zcb|Zbb, 0x9c65, ops(x9), SEXT_B, a1, a1),
		short("c.zext.h", Zcb|Zbb, 0x9c69, ops(x9), ZEXT_H, a1, a1),
		short("c.sext.h", Zcb|Zbb, 0x9c6d, ops(x9), SEXT_H, a1, a1),
		short("c.zext.w", Zcb|Zba, 0x9c71, ops(x9), ADD_UW, a1, a1, zero),
		short("c.not", Zcb, 0x9c75, ops(x9), XORI, a1, a1, is(-1)),
		short("c.j", C, 0xa001, ops(dest.at(12, "11|4|9:8|10|6|7|3:1|5")), JAL, zero, a1),
		short("c.beqz", C, 0xc001, ops(x9, branchTarget), BEQ, a1, zero, a2),
		short("c.bnez", C, 0xe001, ops(x9, branchTarget), BNE, a1, zero, a2),

		short("c.slli", C, 0x0002, ops(dst, shamt), SLLI, a1, a1, a2),
		short("c.fldsp", C|D, 0x2002, ops(f11, loadDouble, atStack), FLD, a1, a2, a3),
		short("c.lwsp", C, 0x4002, ops(x11.notZero(), uoff.at(12, "5").at(6, "4:2|7:6"), atStack), LW, a1, a2, a3),
		short("c.ldsp", C, 0x6002, ops(x11.notZero(), loadDouble, atStack), LD, a1, a2, a3),
		short("c.jr", C, 0x8002, ops(x11.notZero()), JALR, zero, zero, a1),
		short("c.mv", C, 0x8002, ops(dst, x6.notZero()), ADD, a1, zero, a2),
		short("c.ebreak", C, 0x9002, nil, EBREAK),
		short("c.jalr", C, 0x9002, ops(x11.notZero()), JALR, ra, zero, a1),
		short("c.add", C, 0x9002, ops(dst, x6.notZero()), ADD, a1, a1, a2),
		short("c.fsdsp", C|D, 0xa002, ops(f6, storeDouble, atStack), FSD, a1, a2, a3),
		short("c.swsp", C, 0xc002, ops(x6, uoff.at(12, "5:2|7:6"), atStack), SW, a1, a2, a3),
		short("c.sdsp", C, 0xe002, ops(x6, storeDouble, atStack), SD, a1, a2, a3),
	}, mayBe)
}

// narrow turns c.lui's immediate, which is written like lui's, into the signed value it encodes.
func (o *Operand) narrow(v int64) int64 {
	if o.Kind == Upper && o.signed && v>>20 == 0 {
		return v << 44 >> 44
	}
	return v
}

// findCompressed returns the form of a 16-bit word and its operands' values, or nil.
func findCompressed(word uint16) (*Form, [maxOperands]int64) {
	var values [maxOperands]int64
next:
	for _, f := range compressedBuckets[compressedBucket(word)] {
		if word&f.mask != f.match {
			continue
		}
		for n := range f.Operands {
			o := &f.Operands[n]
			if values[n] = o.decode(uint32(word)); values[n] == 0 && o.nonzero {
				continue next
			}
			if o.Kind == Upper {
				values[n] &= 0xfffff
			}
		}
		return f, values
	}
	return nil, values
}

// encode16 also returns the form that the word decodes as: c.addi16sp claims some of c.lui's.
func (f *Form) encode16(values []int64) (word uint16, owner *Form) {
	word = f.match
	for i := range f.Operands {
		word |= uint16(f.Operands[i].encode(values[i]))
	}
	owner, _ = findCompressed(word)
	return word, owner
}

// Compress returns a 16-bit encoding with the same effect, if the given extensions have one.
func (in Inst) Compress(have Ext) (uint16, bool) {
	if word, ok := in.compress(have); ok {
		return word, true
	}
	switch {
	case in.Op == ADDI && in.Imm == 0:
		in = Inst{Op: ADD, Rd: in.Rd, Rs2: in.Rs1}
	case in.Op == ADDIW && in.Rs1 == 0:
		in.Op = ADDI
	case slices.Contains([]Op{ADD, ADDW, AND, OR, XOR, MUL, BEQ, BNE}, in.Op):
		in.Rs1, in.Rs2 = in.Rs2, in.Rs1
	default:
		return 0, false
	}
	return in.compress(have)
}

func (in *Inst) compress(have Ext) (uint16, bool) {
next:
	for _, f := range compressedByOp()[in.Op] {
		values, ok := f.spell(in)
		if !ok || !have.Has(f.Ext) {
			continue
		}
		for i := range f.Operands {
			if f.Operands[i].hint && values[i] == 0 {
				continue next
			}
		}
		if word, owner := f.encode16(values[:]); owner == f {
			return word, true
		}
	}
	return 0, false
}
