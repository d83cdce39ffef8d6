package ssa

import (
	"cmp"
	"sync"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/internal/vstate"
)

// VectorInst is a vector instruction and the constant part of its request.
type VectorInst struct {
	Op isa.Op
	// SEW and LMUL are the vtype to run under. For a mask instruction, or a load or store
	// that encodes its own width, any pair with the right ratio will do.
	SEW  vstate.SEW
	LMUL vstate.LMUL
	// The policies are agnostic unless set.
	TailUndisturbed, MaskUndisturbed bool
	// If Rounds, RoundingMode is the vxrm of a fixed-point instruction or the frm of a
	// floating-point one. Otherwise a floating-point instruction uses the dynamic frm.
	Rounds       bool
	RoundingMode uint8
}

// VectorArgs are the operands of a vector instruction.
type VectorArgs struct {
	AVL *Value // an I64, or nil for VLMAX
	// Passthru is the destination's old value, or nil if that is undefined. It is also the
	// operand of an instruction that reads vd, such as vmacc and vslideup.
	Passthru *Value
	Mask     *Value // v0, whether it masks, merges or carries; or nil
	// Operands are the other sources, in assembler order: a store's data comes first.
	// An immediate is a constant. An integer scalar has any integer type and is taken as
	// sign-extended; instruction selection turns a small constant one into the .vi form.
	Operands []*Value
}

// The positions of the arguments of an OpVector. An absent AVL or mask is OpNone, and so is the
// pass-through unless the result is a vector, when it is OpUndef.
const (
	ArgAVL = iota
	ArgPassthru
	ArgMask
	ArgOperands
)

// Vector returns the instruction of an OpVector, or the SEW and LMUL of an OpSetVL.
func (v *Value) Vector() VectorInst { return v.Aux.(VectorInst) }

// Vector appends a vector instruction. The type t of its result is Void for a store, and a
// scalar type for vmv.x.s (of SEW bits), vfmv.f.s, vcpop.m and vfirst.m (I64).
func (b *Builder) Vector(inst VectorInst, t Type, a VectorArgs) *Value {
	if a.Passthru == nil && t.IsVector() {
		a.Passthru = b.Undef(t)
	}
	args := append([]*Value{b.orNone(a.AVL), b.orNone(a.Passthru), b.orNone(a.Mask)}, a.Operands...)
	v := b.Emit(OpVector, t, args...)
	v.Aux = inst
	return v
}

func (b *Builder) orNone(v *Value) *Value {
	if v == nil {
		return b.None()
	}
	return v
}

// LoadedVL returns the vl left by the fault-only-first load that has just been appended.
func (b *Builder) LoadedVL(load *Value) *Value { return b.Emit(OpLoadedVL, I64, load) }

// SetVL appends the vl that is granted for avl, or VLMAX if avl is nil.
func (b *Builder) SetVL(avl *Value, sew vstate.SEW, lmul vstate.LMUL) *Value {
	v := b.Emit(OpSetVL, I64, b.orNone(avl))
	v.Aux = VectorInst{SEW: sew, LMUL: lmul}
	return v
}

// VLenB appends the number of bytes in a vector register.
func (b *Builder) VLenB() *Value { return b.Emit(OpVLenB, I64) }

// Extract appends part number i of x, a tuple's field or a sub-group of type t (vget).
// Part 0 of any smaller type, fractional too, is vlmul_trunc.
func (b *Builder) Extract(t Type, x *Value, i int) *Value {
	return b.emitInt(OpExtract, t, int64(i), x)
}

// Insert appends x with its part number i replaced (vset). Inserting into Undef is vlmul_ext
// and, repeated, vcreate.
func (b *Builder) Insert(x *Value, i int, part *Value) *Value {
	return b.emitInt(OpInsert, x.Type, int64(i), x, part)
}

// Reinterpret appends x as another vector or mask type of as many registers.
func (b *Builder) Reinterpret(t Type, x *Value) *Value { return b.Emit(OpReinterpret, t, x) }

func (i VectorInst) loads() bool  { return i.Op.Info().Unit == isa.VectorLoad }
func (i VectorInst) stores() bool { return i.Op.Info().Unit == isa.VectorStore }

// IsIndexed reports whether i is a load or store that takes a vector of offsets.
func (i VectorInst) IsIndexed() bool { return i.Op.Info().Lanes == isa.Indexed }

// AddressArg returns the position of a load's or a store's base address among its arguments.
func (i VectorInst) AddressArg() int {
	if i.stores() {
		return ArgOperands + 1
	}
	return ArgOperands
}

// VType returns the vtype that i asks for.
func (i VectorInst) VType() vstate.VType {
	return vstate.NewVType(i.SEW, i.LMUL, !i.TailUndisturbed, !i.MaskUndisturbed)
}

// Source returns the table's description of operand number n, counted from ArgOperands.
func (i VectorInst) Source(n int) *isa.Operand {
	operands := i.Op.Info().Operands
	if operands[0].Write {
		n++
	}
	return &operands[n]
}

// Form returns the instruction that differs from op only in taking, for vs1, an operand of another
// kind: a vector, an integer or floating-point register, or an immediate. It may be isa.Invalid.
func Form(op isa.Op, kind isa.Kind) isa.Op { return forms()[formOf(op.Info(), kind)] }

type form struct {
	stem  stem.Stem
	match uint32 // less funct3, which encodes the kind
	kind  isa.Kind
}

func formOf(row *isa.Info, kind isa.Kind) form {
	const funct3 = 0b111 << 12
	return form{row.Stem, row.Match &^ funct3, kind}
}

var forms = sync.OnceValue(func() map[form]isa.Op {
	all := map[form]isa.Op{}
	for op := range isa.Ops() {
		row := op.Info()
		source := cmp.Or(row.Operand(isa.SlotRs1), row.Operand(isa.SlotImm))
		if row.NeedsVType() && source != nil && !source.Base {
			all[formOf(row, source.Kind)] = op
		}
	}
	return all
})

// MemoryForm describes a vector load or store. Its width is that of the indices, if it has any.
type MemoryForm struct {
	Stores       bool
	Lanes        isa.Lanes
	Fields, Bits int
}

// Op returns the instruction of this form. An indexed load is unordered, and an indexed store is ordered, so that
// the last lane with one index wins.
func (f MemoryForm) Op() isa.Op { return memoryOps()[f] }

// MemoryForm returns the form of a load or store.
func (i VectorInst) MemoryForm() MemoryForm {
	row := i.Op.Info()
	sized := &row.Operands[0]
	if i.IsIndexed() {
		sized = row.Operand(isa.SlotRs2)
	}
	return MemoryForm{i.stores(), row.Lanes, max(row.Operands[0].Fields, 1), sized.EEW.Bits()}
}

var memoryOps = sync.OnceValue(func() map[MemoryForm]isa.Op {
	all := map[MemoryForm]isa.Op{}
	for op := range isa.Ops() {
		i, row := VectorInst{Op: op}, op.Info()
		otherOrder := i.IsIndexed() && row.Has(isa.Unordered) == i.stores()
		if (i.loads() || i.stores()) && !row.Has(isa.FirstFault) && !otherOrder {
			all[i.MemoryForm()] = op
		}
	}
	return all
})
