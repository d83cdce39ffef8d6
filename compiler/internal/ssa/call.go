package ssa

// Signature is how values cross a call, once the front end has split aggregates into scalars.
//
// Each parameter in turn takes the next free place: a named float takes fa0-fa7, and then goes
// as an integer; an integer takes a0-a7, and then 8 bytes of stack; a vector follows the vector
// calling convention. To align a register pair or a stack argument, pass an undefined I64.
// Integers are I32 or I64: the front end widens narrower ones, by their own sign, to I32.
type Signature struct {
	Params   []Type // at a call, those of the variadic arguments too
	Results  []Type // in a0-a1 and fa0-fa1, or one vector
	Variadic bool
	Named    int // if Variadic, the number of Params before the ellipsis
}

// Asm is an extended asm statement. It is taken to read and write all memory, and is never
// removed or moved.
type Asm struct {
	Template string // with %0, %z1 and the like numbering Operands, and %% for a percent sign
	Operands []AsmOperand
	Clobbers []string // register names as written, without "memory" and "cc"
}

// AsmOperand is one operand of an asm statement. Each that is In takes the next argument of the
// OpAsm, and each that is Out gives its next result. "+r" and matching constraints are both.
type AsmOperand struct {
	Class        AsmClass
	Type         Type
	In, Out      bool
	EarlyClobber bool
	Register     string // the register of a `register T x asm("a0")` variable, or ""
}

// AsmClass is where an asm operand lives.
type AsmClass uint8

// The classes of asm operand.
const (
	AsmInt       AsmClass = iota // r
	AsmFloat                     // f
	AsmVector                    // vr
	AsmNotV0                     // vd
	AsmMask                      // vm: v0
	AsmImmediate                 // i, n, I, J, K: In only, an OpConst or an OpGlobal
	AsmMemory                    // m, A: In only even when written; the argument is the address
)
