package isa

import (
	"errors"
	"fmt"
)

// Inst is one instruction. Each operand is kept in the field that its Slot names, with the value
// that assembly gives it. A compressed instruction is kept as what it expands to.
type Inst struct {
	Op                Op
	Rd, Rs1, Rs2, Rs3 uint8
	RM                uint8 // zero is rne: most code wants Dyn
	Masked            bool  // under v0.t
	Size              uint8 // in bytes, 2 or 4, as decoded
	Imm               int64
}

// Get returns the operand in a slot.
func (in *Inst) Get(s Slot) int64 {
	switch s {
	case SlotRd:
		return int64(in.Rd)
	case SlotRs1:
		return int64(in.Rs1)
	case SlotRs2:
		return int64(in.Rs2)
	case SlotRs3:
		return int64(in.Rs3)
	case SlotImm:
		return in.Imm
	case SlotRM:
		return int64(in.RM)
	case SlotVM:
		if in.Masked {
			return 1
		}
	}
	return 0
}

// Set changes the operand in a slot.
func (in *Inst) Set(s Slot, v int64) {
	switch s {
	case SlotRd:
		in.Rd = uint8(v)
	case SlotRs1:
		in.Rs1 = uint8(v)
	case SlotRs2:
		in.Rs2 = uint8(v)
	case SlotRs3:
		in.Rs3 = uint8(v)
	case SlotImm:
		in.Imm = v
	case SlotRM:
		in.RM = uint8(v)
	case SlotVM:
		in.Masked = v != 0
	}
}

// Size returns the length in bytes of the instruction that starts with the given bits.
func Size(word uint32) int {
	if word&3 != 3 {
		return 2
	}
	return 4
}

// reserved reports whether an operand has a value that fits its field, but encodes nothing.
func (in *Inst) reserved() bool {
	return in.RM > 4 && in.RM != Dyn || in.Op == AES64KS1I && in.Imm > lastRound
}

// Encode returns the instruction's 32-bit encoding, or says which operand does not fit.
func (in Inst) Encode() (uint32, error) {
	if in.Op == Invalid {
		return 0, errors.New("not an instruction")
	}
	r := in.Op.Info()
	word := r.Match
	for i := range r.Operands {
		o := &r.Operands[i]
		v := in.Get(o.Slot)
		if !o.Fits(v) {
			return 0, fmt.Errorf("%s: %w", r.Name, o.explain(v))
		}
		word |= o.encode(v)
	}
	return word, nil
}

// WritesCSR reports whether the instruction writes the CSR in Imm. Setting or clearing no bits does
// not.
func (in *Inst) WritesCSR() bool {
	switch in.Op {
	case CSRRS, CSRRSI, CSRRC, CSRRCI:
		return in.Rs1 != 0
	}
	return in.Op == CSRRW || in.Op == CSRRWI
}
