//go:build !cgo && !go1.28

#include "go_asm.h"
#include "textflag.h"

DATA _cgo_init(SB)/8, $record<>(SB)
GLOBL _cgo_init(SB), NOPTR, $8

// The first thread's local storage, which the run time leaves to _cgo_init to set up. It keeps g just below FS.
GLOBL local<>(SB), NOPTR, $128

TEXT record<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $0x1002, DI // ARCH_SET_FS
	LEAQ local<>+64(SB), SI
	MOVL $158, AX // arch_prctl
	SYSCALL

	XORL DI, DI
	XORL SI, SI
	LEAQ ·mask(SB), DX
	MOVL $const_sigsetSize, R10
	MOVL $14, AX // rt_sigprocmask
	SYSCALL
	LEAQ ·actions(SB), DX

next:
	INCL DI
	ADDQ $const_actionSize, DX
	MOVL $13, AX // rt_sigaction
	SYSCALL
	CMPL DI, $const_lastSignal
	JLT  next
	RET
