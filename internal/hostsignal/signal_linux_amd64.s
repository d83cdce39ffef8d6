#include "go_asm.h"
#include "textflag.h"

// The kernel calls it with the signal in DI, its siginfo_t in SI and the context in DX.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $39, AX // getpid
	SYSCALL
	MOVQ AX, R8
	MOVL const_codeOffset(SI), AX
	CMPL AX, $0
	JGT  own
	CMPL AX, $const_fromTimer
	JEQ  own
	MOVL const_pidOffset(SI), AX
	CMPQ AX, R8
	JNE  report

own:
	MOVL  DI, CX
	LEAQ  ·earlier(SB), AX
	MOVQ  (AX)(CX*8), AX
	TESTQ AX, AX
	JZ    report
	JMP   AX

report:
	CMPQ R8, ·self(SB)
	JNE  done
	MOVQ ·sink(SB), DI
	MOVL $const_infoSize, DX
	MOVL $1, AX // write
	SYSCALL

done:
	RET

// func handler() uintptr
TEXT ·handler(SB), NOSPLIT, $0-8
	LEAQ onSignal<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
