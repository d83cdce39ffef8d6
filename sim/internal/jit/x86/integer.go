package x86

import "math"

// Arith is an operation of the form dst = dst op src.
type Arith uint8

// The arithmetic operations.
const (
	ADD Arith = iota
	OR
	ADC
	SBB
	AND
	SUB
	XOR
	CMP
)

// Operations for Shift.
const (
	ROL Op = 0*digit | 0xc1
	ROR Op = 1*digit | 0xc1
	SHL Op = 4*digit | 0xc1
	SHR Op = 5*digit | 0xc1
	SAR Op = 7*digit | 0xc1
	BTS Op = 5*digit | map0F | 0xba
	BTR Op = 6*digit | map0F | 0xba
	BTC Op = 7*digit | map0F | 0xba
)

// Operations for Unary.
const (
	INC   Op = 0*digit | 0xff
	NOT   Op = 2*digit | 0xf7
	NEG   Op = 3*digit | 0xf7
	MUL   Op = 4*digit | 0xf7
	IMUL1 Op = 5*digit | 0xf7
	DIV   Op = 6*digit | 0xf7
	IDIV  Op = 7*digit | 0xf7
	ROLCL Op = 0*digit | 0xd3
	RORCL Op = 1*digit | 0xd3
)

// Operations for Binary. The bit operations take the bit number first.
const (
	IMUL   Op = map0F | 0xaf
	TEST   Op = 0x85
	POPCNT Op = preF3 | map0F | 0xb8
	TZCNT  Op = preF3 | map0F | 0xbc
	LZCNT  Op = preF3 | map0F | 0xbd
	BTReg  Op = map0F | 0xa3
	BTSReg Op = map0F | 0xab
	BTRReg Op = map0F | 0xb3
	BTCReg Op = map0F | 0xbb
)

// Operations for BMI.
const (
	ANDN Op = map0F38 | 0xf2         // rm &^ v
	BZHI Op = map0F38 | 0xf5         // the low v bits of rm
	MULX Op = preF2 | map0F38 | 0xf6 // rdx * rm, with the low half in v
	SHLX Op = pre66 | map0F38 | 0xf7 // rm shifted by v
	SHRX Op = preF2 | map0F38 | 0xf7
	SARX Op = preF3 | map0F38 | 0xf7
)

// sized picks between an operation's byte opcode and the one after it.
func (a *Assembler) sized(op Op, size Size, reg byte, rm Operand, immSize Size) {
	if size != Byte {
		op++
	}
	a.legacy(op, size, size == Byte, reg, rm, immSize)
}

// either picks between an operation's two directions. One operand must be a Reg.
func (a *Assembler) either(op Op, size Size, dst, src Operand) {
	if r, ok := dst.(Reg); ok {
		a.sized(op+2, size, byte(r), src, 0)
	} else {
		a.sized(op, size, byte(src.(Reg)), dst, 0)
	}
}

// Mov copies src to dst.
func (a *Assembler) Mov(size Size, dst, src Operand) { a.either(0x88, size, dst, src) }

// Arith computes dst = dst op src.
func (a *Assembler) Arith(op Arith, size Size, dst, src Operand) {
	a.either(Op(op)<<3, size, dst, src)
	a.noteComputed(op, size, dst)
}

// ArithImm computes dst = dst op v, where v fits 32 bits.
func (a *Assembler) ArithImm(op Arith, size Size, dst Operand, v int64) {
	if size != Byte && fitsImm8(v) {
		a.legacy(0x83, size, false, byte(op), dst, Byte)
		a.imm(Byte, v)
	} else {
		a.withImm(0x80, size, byte(op), dst, v)
	}
	a.noteComputed(op, size, dst)
}

// computation is arithmetic on a register, and the offset at which it ends.
type computation struct {
	end  int
	size Size
	reg  Reg
}

func (a *Assembler) noteComputed(op Arith, size Size, dst Operand) {
	if r, ok := dst.(Reg); ok && op != CMP {
		a.computed = computation{a.Here(), size, r}
	}
}

// HasJustComputed reports whether the last instruction has set the zero flag from a register.
func (a *Assembler) HasJustComputed(size Size, r Reg) bool {
	return a.computed == computation{a.Here(), size, r}
}

func (a *Assembler) withImm(op Op, size Size, digit byte, dst Operand, v int64) {
	a.sized(op, size, digit, dst, min(size, Dword))
	a.imm(min(size, Dword), v)
}

// TestImm sets the flags from x & v.
func (a *Assembler) TestImm(size Size, x Operand, v int64) { a.withImm(0xf6, size, 0, x, v) }

// StoreImm stores v, which fits 32 bits.
func (a *Assembler) StoreImm(size Size, dst Mem, v int64) { a.withImm(0xc6, size, 0, dst, v) }

// MovImm loads any constant, and leaves the flags alone.
func (a *Assembler) MovImm(dst Reg, v uint64) {
	switch {
	case v <= math.MaxUint32:
		if dst >= R8 {
			a.emit(0x41)
		}
		a.emit(0xb8 | byte(dst)&7)
		a.imm(Dword, int64(v))
	case FitsImm32(int64(v)):
		a.withImm(0xc6, Qword, 0, dst, int64(v))
	default:
		a.emit(0x48|byte(dst)>>3, 0xb8|byte(dst)&7)
		a.imm(Qword, int64(v))
	}
}

// Extend widens src, of the given size, to all of dst.
func (a *Assembler) Extend(signed bool, size Size, dst Reg, src Operand) {
	switch {
	case size == Qword || size == Dword && !signed:
		a.Mov(size, dst, src)
	case size == Dword:
		a.legacy(0x63, Qword, false, byte(dst), src, 0)
	case signed:
		a.legacy(map0F|0xbe|Op(size>>1), Qword, false, byte(dst), src, 0)
	default:
		a.legacy(map0F|0xb6|Op(size>>1), Dword, size == Byte, byte(dst), src, 0)
	}
}

// Lea computes an address.
func (a *Assembler) Lea(size Size, dst Reg, m Mem) { a.legacy(0x8d, size, false, byte(dst), m, 0) }

// Shift shifts, rotates or picks a bit by a constant.
func (a *Assembler) Shift(op Op, size Size, dst Operand, n int) {
	a.legacy(op, size, false, op.digit(), dst, Byte)
	a.emit(byte(n))
}

// Unary emits an operation with one explicit operand.
func (a *Assembler) Unary(op Op, size Size, x Operand) { a.legacy(op, size, false, op.digit(), x, 0) }

// RotateRight rotates src by a constant into dst.
func (a *Assembler) RotateRight(size Size, dst Reg, src Operand, n int) {
	a.vex((preF2 | map0F3A | 0xf0).Wide(size == Qword), X, byte(dst), 0, src, Byte)
	a.emit(byte(n))
}

// Binary emits an operation on a register and another operand.
func (a *Assembler) Binary(op Op, size Size, r Reg, rm Operand) {
	a.legacy(op, size, false, byte(r), rm, 0)
}

// MultiplyImm computes dst = src * n.
func (a *Assembler) MultiplyImm(dst Reg, src Operand, n int8) {
	a.legacy(0x6b, Qword, false, byte(dst), src, Byte)
	a.emit(byte(n))
}

// BMI emits a three-operand bit manipulation.
func (a *Assembler) BMI(op Op, size Size, dst, v Reg, rm Operand) {
	a.vex(op.Wide(size == Qword), X, byte(dst), byte(v), rm, 0)
}

// Set writes 1 to the low byte of dst if c holds, or else 0.
func (a *Assembler) Set(c Cond, dst Operand) { a.legacy(map0F|0x90|Op(c), Byte, true, 0, dst, 0) }

// Cmov copies src to dst if c holds.
func (a *Assembler) Cmov(c Cond, dst Reg, src Operand) { a.Binary(map0F|0x40|Op(c), Qword, dst, src) }

// Bswap reverses the bytes of r.
func (a *Assembler) Bswap(r Reg) { a.emit(0x48|byte(r)>>3, 0x0f, 0xc8|byte(r)&7) }

// SignToRDX fills rdx or edx with the sign of rax or eax.
func (a *Assembler) SignToRDX(size Size) {
	if size == Qword {
		a.emit(0x48)
	}
	a.emit(0x99)
}

// Exchange swaps r with a place in memory, atomically.
func (a *Assembler) Exchange(size Size, m Mem, r Reg) { a.sized(0x86, size, byte(r), m, 0) }

// Lock makes the next instruction atomic.
func (a *Assembler) Lock() { a.emit(0xf0) }

// ExchangeAdd adds r to a place in memory, and leaves the old value in r.
func (a *Assembler) ExchangeAdd(size Size, m Mem, r Reg) {
	a.sized(map0F|0xc0, size, byte(r), m, 0)
}

// CompareExchange stores r if a place in memory equals rax, or else loads rax. The flags say Equal if
// it stored.
func (a *Assembler) CompareExchange(size Size, m Mem, r Reg) {
	a.sized(map0F|0xb0, size, byte(r), m, 0)
}

// Fence keeps later loads from passing earlier stores. A locked no-op is quicker than mfence.
func (a *Assembler) Fence() {
	a.Lock()
	a.ArithImm(OR, Dword, At(RSP, -8), 0)
}

// Push saves r on the stack.
func (a *Assembler) Push(r Reg) { a.Unary(6*digit|0xff, Dword, r) }

// Pop restores r from the stack.
func (a *Assembler) Pop(r Reg) { a.Unary(0x8f, Dword, r) }
