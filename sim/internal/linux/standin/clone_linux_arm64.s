#include "go_asm.h"
#include "textflag.h"

// func clone(flags uintptr, alive *atomic.Uint32, first *step) int
TEXT ·clone(SB), NOSPLIT|NOFRAME, $0-32
	MOVD flags+0(FP), R0
	MOVD ZR, R1
	MOVD ZR, R2
	MOVD ZR, R3
	MOVD alive+8(FP), R4
	MOVD first+16(FP), R9
	MOVD $220, R8 // clone
	SVC
	CBZ  R0, child
	MOVD R0, ret+24(FP)
	RET

child:
	B follow<>(SB)

// It takes the step in R9, and all that follow.
TEXT follow<>(SB), NOSPLIT|NOFRAME, $0
take:
	MOVD step_number(R9), R8
	MOVD (step_args+0)(R9), R0
	MOVD (step_args+8)(R9), R1
	MOVD (step_args+16)(R9), R2
	MOVD (step_args+24)(R9), R3
	MOVD (step_args+32)(R9), R4
	MOVD (step_args+40)(R9), R5
	SVC
	MOVD step_positive(R9), R10
	MOVD step_zero(R9), R11
	MOVD step_failed(R9), R12
	CMP  $0, R0
	CSEL EQ, R11, R10, R10
	CSEL LT, R12, R10, R10
	DMB  $0xb // ish
	MOVD R0, step_result(R9)
	MOVD R10, R9
	B    take

// The kernel calls it with the siginfo_t in R1, which is where rt_sigreturn expects the stack to be.
TEXT onCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $178, R8 // gettid
	SVC
	MOVD $·passenger(SB), R10
	MOVD boarding_tid(R10), R11
	CMP  R0, R11
	BEQ  board
	RET

board:
	MOVD boarding_clone(R10), R9
	MOVD R1, (step_args+8)(R9)
	MRS  TPIDR_EL0, R11
	MOVD R11, (step_args+24)(R9)
	MOVD boarding_then(R10), R9
	B    follow<>(SB)

// func callHandler() uintptr
TEXT ·callHandler(SB), NOSPLIT, $0-8
	MOVD $onCall<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
