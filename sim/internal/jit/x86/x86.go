// Package x86 encodes the x86-64 instructions that the translator emits. Operands are in Intel
// order, destination first.
package x86

import (
	"encoding/binary"
	"math"
)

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

// Vec is one of the sixteen vector registers. The instruction decides between xmm and ymm.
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

// Fixed is the place at an offset in the same space as Assembler.Origin, reached relative to rip.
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

// Label names a place in the code. The zero value names none.
type Label int32

// Assembler collects machine code.
type Assembler struct {
	// Origin is the offset at which the code will run.
	Origin int

	code   []byte
	labels []int // position of each label in code, or unbound
	jumps  []jump
}

const unbound = math.MinInt32

// jump is a 32-bit displacement that waits for its label.
type jump struct {
	end    int
	target Label
}

// Reset starts new code at origin, keeping the buffers.
func (a *Assembler) Reset(origin int) {
	*a = Assembler{Origin: origin, code: a.code[:0], labels: a.labels[:0], jumps: a.jumps[:0]}
}

// Here returns the offset of the next instruction.
func (a *Assembler) Here() int { return a.Origin + len(a.code) }

// Patch replaces the byte at an offset.
func (a *Assembler) Patch(offset int, b byte) { a.code[offset-a.Origin] = b }

// Finish resolves the jumps and returns the code, which is valid until Reset.
func (a *Assembler) Finish() []byte {
	for _, j := range a.jumps {
		at := a.labels[j.target-1]
		if at == unbound {
			panic("x86: jump to a label that was never bound")
		}
		binary.LittleEndian.PutUint32(a.code[j.end-4:], uint32(at-j.end))
	}
	return a.code
}

// NewLabel returns a label to be bound later.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, unbound)
	return Label(len(a.labels))
}

// LabelAt returns a label for code outside this piece.
func (a *Assembler) LabelAt(offset int) Label {
	l := a.NewLabel()
	a.labels[l-1] = offset - a.Origin
	return l
}

// Bind puts l at the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l-1] = len(a.code) }

// Mark returns a new label at the next instruction.
func (a *Assembler) Mark() Label { return a.LabelAt(a.Here()) }
