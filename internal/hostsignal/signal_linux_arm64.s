#include "go_asm.h"
#include "textflag.h"

// The kernel calls it with the signal in R0, its siginfo_t in R1 and the context in R2.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R0, R4
	MOVD $172, R8 // getpid
	SVC
	MOVD R0, R5
	MOVD R4, R0
	MOVW const_codeOffset(R1), R3
	CMP  $0, R3
	BGT  own
	CMP  $const_fromTimer, R3
	BEQ  own
	MOVW const_pidOffset(R1), R3
	CMP  R3, R5
	BNE  report

own:
	MOVWU R0, R4
	MOVD  $·earlier(SB), R3
	MOVD  (R3)(R4<<3), R3
	CBZ   R3, report
	B     (R3)

report:
	MOVD ·self(SB), R4
	CMP  R4, R5
	BNE  done
	MOVD ·sink(SB), R0
	MOVD $const_infoSize, R2
	MOVD $64, R8 // write
	SVC

done:
	RET

// func handler() uintptr
TEXT ·handler(SB), NOSPLIT, $0-8
	MOVD $onSignal<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
