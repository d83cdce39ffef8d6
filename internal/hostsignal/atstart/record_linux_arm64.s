//go:build !cgo && !go1.28

#include "go_asm.h"
#include "textflag.h"

DATA _cgo_init(SB)/8, $record<>(SB)
GLOBL _cgo_init(SB), NOPTR, $8

TEXT record<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ZR, R0
	MOVD ZR, R1
	MOVD $·mask(SB), R2
	MOVD $const_sigsetSize, R3
	MOVD $135, R8 // rt_sigprocmask
	SVC
	MOVD ZR, R9
	MOVD $·actions(SB), R2

next:
	ADD  $1, R9
	ADD  $const_actionSize, R2
	MOVD R9, R0
	MOVD $134, R8 // rt_sigaction
	SVC
	CMP  $const_lastSignal, R9
	BLT  next
	RET
