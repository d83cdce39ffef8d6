//go:build !cgo && !go1.28

#include "go_asm.h"
#include "textflag.h"

DATA _cgo_init(SB)/8, $record<>(SB)
GLOBL _cgo_init(SB), NOPTR, $8

TEXT record<>(SB), NOSPLIT|NOFRAME, $0
	MOV ZERO, A0
	MOV ZERO, A1
	MOV $·mask(SB), A2
	MOV $const_sigsetSize, A3
	MOV $135, A7 // rt_sigprocmask
	ECALL
	MOV ZERO, T1
	MOV $const_lastSignal, T2
	MOV $·actions(SB), A2

next:
	ADD $1, T1
	ADD $const_actionSize, A2
	MOV T1, A0
	MOV $134, A7 // rt_sigaction
	ECALL
	BLT T1, T2, next
	RET
