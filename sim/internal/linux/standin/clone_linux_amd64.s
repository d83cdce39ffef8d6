#include "go_asm.h"
#include "textflag.h"

// func clone(flags uintptr, alive *atomic.Uint32, first *step) int
TEXT ·clone(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ flags+0(FP), DI
	XORL SI, SI
	XORL DX, DX
	MOVQ alive+8(FP), R10
	XORL R8, R8
	MOVQ first+16(FP), BX
	MOVL $56, AX // clone
	SYSCALL
	TESTQ AX, AX
	JZ   child
	MOVQ AX, ret+24(FP)
	RET

child:
	JMP follow<>(SB)

// It takes the step in BX, and all that follow.
TEXT follow<>(SB), NOSPLIT|NOFRAME, $0
take:
	MOVQ step_number(BX), AX
	MOVQ (step_args+0)(BX), DI
	MOVQ (step_args+8)(BX), SI
	MOVQ (step_args+16)(BX), DX
	MOVQ (step_args+24)(BX), R10
	MOVQ (step_args+32)(BX), R8
	MOVQ (step_args+40)(BX), R9
	SYSCALL
	MOVQ  step_positive(BX), CX
	TESTQ AX, AX
	CMOVQEQ step_zero(BX), CX
	CMOVQLT step_failed(BX), CX
	MOVQ AX, step_result(BX)
	MOVQ CX, BX
	JMP  take

// The kernel calls it with the context in DX, which is where rt_sigreturn expects the stack to be.
TEXT onCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $186, AX // gettid
	SYSCALL
	CMPQ AX, ·passenger+boarding_tid(SB)
	JEQ  board
	RET

board:
	MOVQ ·passenger+boarding_clone(SB), BX
	MOVQ DX, (step_args+8)(BX)
	MOVL $0x1003, DI // ARCH_GET_FS
	LEAQ (step_args+32)(BX), SI
	MOVL $158, AX    // arch_prctl
	SYSCALL
	MOVQ ·passenger+boarding_then(SB), BX
	JMP  follow<>(SB)

// func callHandler() uintptr
TEXT ·callHandler(SB), NOSPLIT, $0-8
	LEAQ onCall<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
