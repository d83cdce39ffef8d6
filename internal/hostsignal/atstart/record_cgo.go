//go:build linux && (amd64 || arm64 || riscv64) && cgo

package atstart

/*
#include <sys/syscall.h>
#include <unistd.h>

unsigned long rvsim_ignored, rvsim_blocked;

// The C library's own functions would hide the signals that it reserves.
__attribute__((constructor)) static void record(void) {
	syscall(SYS_rt_sigprocmask, 0L, 0L, &rvsim_blocked, sizeof rvsim_blocked);
	for (long sig = 1; sig <= 64; sig++) {
		unsigned long action[4] = {0}; // room for any struct sigaction, which begins with the handler
		syscall(SYS_rt_sigaction, sig, 0L, action, sizeof rvsim_blocked);
		rvsim_ignored |= (unsigned long)(action[0] == 1) << (sig - 1); // SIG_IGN
	}
}
*/
import "C"

import "github.com/rvsim/rvsim/internal/hostsignal"

func init() {
	hostsignal.AtStart = &struct{ Ignored, Blocked hostsignal.Set }{
		hostsignal.Set(C.rvsim_ignored), hostsignal.Set(C.rvsim_blocked),
	}
}
