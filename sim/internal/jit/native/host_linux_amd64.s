#include "textflag.h"

// func call(code uintptr, arg unsafe.Pointer)
//
// Having a frame saves BP, and brings the stack check at which Go preempts a goroutine and which
// leaves more than 256 bytes free below the frame.
TEXT ·call(SB), 0, $16-16
	MOVQ code+0(FP), CX
	MOVQ arg+8(FP), AX
	CALL CX
	RET

// func cpuidECX(leaf uint32) uint32
TEXT ·cpuidECX(SB), NOSPLIT, $0-12
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL CX, ret+8(FP)
	RET
