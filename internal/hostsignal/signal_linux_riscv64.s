#include "go_asm.h"
#include "textflag.h"

// The kernel calls it with the signal in A0, its siginfo_t in A1 and the context in A2.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOV  A0, A4
	MOV  $172, A7 // getpid
	ECALL
	MOV  A0, A5
	MOV  A4, A0
	MOVW const_codeOffset(A1), A3
	BGTZ A3, own
	MOV  $const_fromTimer, A4
	BEQ  A3, A4, own
	MOVW const_pidOffset(A1), A3
	BNE  A3, A5, report

own:
	SLLI $3, A0, A4
	MOV  $·earlier(SB), A3
	ADD  A4, A3
	MOV  (A3), A3
	BEQZ A3, report
	JMP  (A3)

report:
	MOV ·self(SB), A4
	BNE A4, A5, done
	MOV ·sink(SB), A0
	MOV $const_infoSize, A2
	MOV $64, A7 // write
	ECALL

done:
	RET

// func handler() uintptr
TEXT ·handler(SB), NOSPLIT, $0-8
	MOV $onSignal<>(SB), A0
	MOV A0, ret+0(FP)
	RET
