#include "go_asm.h"
#include "textflag.h"

// func clone(flags uintptr, alive *atomic.Uint32, first *step) int
TEXT ·clone(SB), NOSPLIT|NOFRAME, $0-32
	MOV flags+0(FP), A0
	MOV ZERO, A1
	MOV ZERO, A2
	MOV ZERO, A3
	MOV alive+8(FP), A4
	MOV first+16(FP), S2
	MOV $220, A7 // clone
	ECALL
	BEQZ A0, child
	MOV  A0, ret+24(FP)
	RET

child:
	JMP follow<>(SB)

// It takes the step in S2, and all that follow.
TEXT follow<>(SB), NOSPLIT|NOFRAME, $0
take:
	MOV step_number(S2), A7
	MOV (step_args+0)(S2), A0
	MOV (step_args+8)(S2), A1
	MOV (step_args+16)(S2), A2
	MOV (step_args+24)(S2), A3
	MOV (step_args+32)(S2), A4
	MOV (step_args+40)(S2), A5
	ECALL
	MOV  step_positive(S2), S3
	BGTZ A0, chosen
	MOV  step_zero(S2), S3
	BEQZ A0, chosen
	MOV  step_failed(S2), S3

chosen:
	FENCE
	MOV A0, step_result(S2)
	MOV S3, S2
	JMP take

// The kernel calls it with the siginfo_t in A1, which is where rt_sigreturn expects the stack to be.
// That call also restores the thread pointer.
TEXT onCall<>(SB), NOSPLIT|NOFRAME, $0
	MOV $178, A7 // gettid
	ECALL
	MOV $·passenger(SB), S3
	MOV boarding_tid(S3), S4
	BEQ A0, S4, board
	RET

board:
	MOV boarding_clone(S3), S2
	MOV A1, (step_args+8)(S2)
	MOV boarding_then(S3), S2
	JMP follow<>(SB)

// func callHandler() uintptr
TEXT ·callHandler(SB), NOSPLIT, $0-8
	MOV $onCall<>(SB), A0
	MOV A0, ret+0(FP)
	RET
