// Package x86 encodes the x86-64 instructions that the translator emits. Operands are in Intel
// order, destination first.
package x86

// Operand is a Reg, a Vec or a Mem.
type Operand interface{ operand() }

// Reg is a general register.
type Reg uint8

// The general registers.
const (
	RAX Reg = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Vec is a vector register. The instruction decides among xmm, ymm and zmm. AVX2 has the first
// sixteen, and AVX-512 twice as many.
type Vec uint8

// Mem is a memory operand.
type Mem struct {
	disp        int32
	base, index Reg
	scale       uint8 // logarithm
	indexed     bool
	fixed       bool
	baseless    bool
	longDisp    bool // EVEX would scale a short one
}

func (Reg) operand() {}
func (Vec) operand() {}
func (Mem) operand() {}

// At is [base+disp].
func At(base Reg, disp int) Mem { return Mem{base: base, disp: int32(disp)} }

// Fixed is the place at an offset in the same space as the code, reached relative to rip.
func Fixed(offset int) Mem { return Mem{fixed: true, disp: int32(offset)} }

// Scaled is [r<<shift].
func Scaled(r Reg, shift int) Mem { return Mem{base: RBP, baseless: true}.Index(r, shift) }

// Plus returns m moved by n bytes.
func (m Mem) Plus(n int) Mem {
	m.disp += int32(n)
	return m
}

// Index returns m with r<<shift added. A Fixed operand cannot be indexed.
func (m Mem) Index(r Reg, shift int) Mem {
	m.index, m.scale, m.indexed = r, uint8(shift), true
	return m
}

// Size is the width of an integer operation in bytes.
type Size int

// The sizes.
const (
	Byte  Size = 1
	Word  Size = 2
	Dword Size = 4
	Qword Size = 8
)

// Cond is a condition on the flags.
type Cond uint8

// The conditions.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterEqual
	LessEqual
	Greater
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Swapped returns what holds of y and x when c, which is an order or an equality, holds of x and y.
func (c Cond) Swapped() Cond {
	switch c {
	case Below, AboveEqual, BelowEqual, Above:
		return Below + Above - c
	case Less, GreaterEqual, LessEqual, Greater:
		return Less + Greater - c
	}
	return c
}
