package mir

import (
	"iter"
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// IsBranch reports whether in is a conditional branch.
func (in *Inst) IsBranch() bool { return in.Kind == Machine && in.Op.Info().Unit == isa.Branch }

// IsTerminator reports whether in ends its block.
func (in *Inst) IsTerminator() bool { return in.Kind >= Jump || in.IsBranch() }

// IsRecomputable reports whether in reads no register, and gives the same value wherever it runs.
func (in *Inst) IsRecomputable() bool {
	switch in.Kind {
	case Undef, Const, Address, VLenB, VAStart:
		return true
	}
	return in.Op == isa.LUI
}

// IsIdleCopy reports whether in copies a register to itself.
func (in *Inst) IsIdleCopy() bool { return in.Kind == Copy && in.Def().Unit() == in.Args[0].Reg.Unit() }

// Overwrites reports whether in writes or destroys any part of r.
func (in *Inst) Overwrites(r Reg) bool {
	return slices.ContainsFunc(in.Defs, r.Overlaps) || r != NoReg && !r.IsVirtual() && in.Clobbers[r.Bank()]&r.Set() != 0
}

// Clobbered yields each register of Clobbers.
func (in *Inst) Clobbered() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for bank, set := range in.Clobbers {
			for n := range set.All() {
				if !yield(Physical(Class(bank), n)) {
					return
				}
			}
		}
	}
}

// FitsImm12 reports whether x can be the immediate of addi, or the offset of a load or store.
func FitsImm12(x int64) bool { return -2048 <= x && x < 2048 }

// Load returns the instruction that loads all of a scalar register or a register group.
func Load(to Reg, address Operand) *Inst {
	return New(wholeOp(to, isa.LD, isa.FLD, [...]isa.Op{isa.VL1RE8_V, isa.VL2RE8_V, isa.VL4RE8_V, isa.VL8RE8_V}), to, address)
}

// Store returns the instruction that stores all of a scalar register or a register group.
func Store(from Reg, address Operand) *Inst {
	return New(wholeOp(from, isa.SD, isa.FSD, [...]isa.Op{isa.VS1R_V, isa.VS2R_V, isa.VS4R_V, isa.VS8R_V}), NoReg, R(from), address)
}

// Move returns the machine instruction that copies all of a scalar register or a register group.
func Move(to, from Reg) *Inst {
	in := New(wholeOp(to, isa.ADDI, isa.FSGNJ_D, [...]isa.Op{isa.VMV1R_V, isa.VMV2R_V, isa.VMV4R_V, isa.VMV8R_V}), to, R(from))
	switch to.Bank() {
	case BankX:
		in.Args = append(in.Args, Imm(0))
	case BankF:
		in.Args = append(in.Args, R(from))
	}
	return in
}

func wholeOp(r Reg, integer, float isa.Op, groups [4]isa.Op) isa.Op {
	switch r.Bank() {
	case BankX:
		return integer
	case BankF:
		return float
	}
	return groups[r.Class()>>sizeShift&3]
}

// isArg reports whether an operand of a table row has its own entry in Inst.Args.
func isArg(o *isa.Operand) bool {
	return !o.Write && o.Kind != isa.Offset && o.Kind != isa.Target && o.Kind != isa.VM && o.Kind != isa.V0
}

// rowArgs yields each argument of a machine instruction with its description in the table.
func (in *Inst) rowArgs() iter.Seq2[*isa.Operand, *Operand] {
	return func(yield func(*isa.Operand, *Operand) bool) {
		operands, n := in.Op.Info().Operands, 0
		for i := range operands {
			if o := &operands[i]; isArg(o) {
				if n == len(in.Args) || !yield(o, &in.Args[n]) {
					return
				}
				n++
			}
		}
	}
}

// rowDef returns the description of a machine instruction's destination, or nil.
func (in *Inst) rowDef() *isa.Operand {
	if operands := in.Op.Info().Operands; len(operands) > 0 && operands[0].Write {
		return &operands[0]
	}
	return nil
}

func (in *Inst) vtype() vstate.VType {
	if in.Vec == nil {
		return 0
	}
	return in.Vec.Type
}

// classOf returns the class of a register operand under in's request.
func (in *Inst) classOf(o *isa.Operand) Class {
	g := o.Group(0, in.vtype())
	switch {
	case o.Kind == isa.XReg:
		return Int
	case o.Kind == isa.FReg && in.Vec == nil:
		return floatClass(o.EEW)
	case o.Kind == isa.FReg:
		return floatClass(g.EEW)
	case g.Mask:
		return Mask
	}
	return Tuple(g.EMUL, o.Fields)
}

func floatClass(width vstate.SEW) Class {
	switch width {
	case vstate.E16:
		return Half
	case vstate.E32:
		return Single
	}
	return Double
}

// elementBits returns the width of a vector operand's elements under in's request.
func (in *Inst) elementBits(o *isa.Operand) int {
	if g := o.Group(0, in.vtype()); !g.Mask {
		return g.EEW.Bits()
	}
	return 1
}

// Encodable returns a machine instruction as the assembler would see it. Virtual registers, symbols
// and slots come out as zero.
func (in *Inst) Encodable() isa.Inst {
	out := isa.Inst{Op: in.Op, Masked: in.Vec != nil && in.Vec.Mask != NoReg && in.Op.Info().Maskable()}
	if rm := in.Op.Info().Operand(isa.SlotRM); rm != nil {
		out.RM = uint8(rm.Default)
	}
	if o := in.rowDef(); o != nil && !in.Def().IsVirtual() {
		out.Set(o.Slot, int64(in.Def().Number()))
	}
	for o, arg := range in.rowArgs() {
		if o.Kind <= isa.VReg && !arg.Reg.IsVirtual() {
			out.Set(o.Slot, int64(arg.Reg.Number()))
		}
		switch {
		case arg.Sym != "" || arg.Slot != nil:
		case o.Kind > isa.VReg:
			out.Set(o.Slot, arg.Imm)
		case o.Base && in.offset() != nil:
			out.Imm = arg.Imm
		}
	}
	return out
}

// offset returns the description of the offset that a machine instruction adds to its base, or nil.
func (in *Inst) offset() *isa.Operand {
	if o := in.Op.Info().Operand(isa.SlotImm); o != nil && o.Kind == isa.Offset {
		return o
	}
	return nil
}

// Shareable returns how many leading registers of a source, as Uses yields it, may also hold in's
// results. It is a little stricter than the specification, which lets a wider destination overlap
// a source at its own end.
func (in *Inst) Shareable(use *Reg) int {
	all, d := use.Size(), in.Def()
	switch {
	case in.Kind == InlineAsm && !slices.ContainsFunc(in.Defs, use.Overlaps):
		return 0
	case in.Vec == nil || use.Bank() != BankV || d.Bank() != BankV || use == &in.Vec.Passthru:
		return all
	}
	dest := in.rowDef()
	switch {
	case dest.Shape == isa.Element0:
		return all
	case in.Op.Info().Has(isa.NoOverlap), use == &in.Vec.Mask && dest.Shape != isa.MaskBits:
		return 0
	}
	for o, arg := range in.rowArgs() {
		if &arg.Reg != use || in.elementBits(o) == in.elementBits(dest) {
			continue
		}
		// Overlap across widths would make the pass-through's lanes agnostic.
		if in.elementBits(o) < in.elementBits(dest) || in.Vec.Passthru != NoReg {
			return 0
		}
		return d.Size()
	}
	return all
}

// MixedWidths yields the pairs of vector sources that in reads at different element widths, and
// that therefore must not share a register. The first of a pair is never the mask.
func (in *Inst) MixedWidths() iter.Seq2[*Reg, *Reg] {
	return func(yield func(*Reg, *Reg) bool) {
		if in.Kind != Machine || in.Vec == nil {
			return
		}
		var first *Reg
		firstBits := 0
		for o, arg := range in.rowArgs() {
			if o.Kind != isa.VReg {
				continue
			}
			bits := in.elementBits(o)
			if in.Vec.Mask != NoReg && bits != 1 && !yield(&arg.Reg, &in.Vec.Mask) ||
				first != nil && bits != firstBits && !yield(&arg.Reg, first) {
				return
			}
			first, firstBits = &arg.Reg, bits
		}
	}
}

// BoundAsmOperand is an operand of an asm statement with its places in the instruction.
type BoundAsmOperand struct {
	AsmOperand
	Def *Reg     // nil unless Out
	Arg *Operand // nil unless In
}

// AsmOperands yields the operands of an InlineAsm.
func (in *Inst) AsmOperands() iter.Seq[BoundAsmOperand] {
	return func(yield func(BoundAsmOperand) bool) {
		defs, args := in.Defs, in.Args
		for _, o := range in.Asm.Operands {
			bound := BoundAsmOperand{AsmOperand: o}
			if o.Out {
				bound.Def, defs = &defs[0], defs[1:]
			}
			if o.In {
				bound.Arg, args = &args[0], args[1:]
			}
			if !yield(bound) {
				return
			}
		}
	}
}

// Reg returns the register that holds the operand, or NoReg for a constant.
func (o BoundAsmOperand) Reg() Reg {
	if o.Def != nil {
		return *o.Def
	}
	return o.Arg.Reg
}

// FixedReg returns the register that the operand must be in, or NoReg.
func (o BoundAsmOperand) FixedReg() Reg {
	if r := ParseReg(o.Fixed); r != NoReg {
		return UnitReg(o.Reg().Class(), r.Unit())
	}
	return NoReg
}
