//go:build linux && (amd64 || arm64 || riscv64) && !cgo && !go1.28

package atstart

import "github.com/rvsim/rvsim/internal/hostsignal"

const (
	lastSignal = 64
	actionSize = 32 // room for any struct sigaction, which begins with the handler
	sigsetSize = 8
)

// What the assembly code fills in.
var (
	actions [lastSignal + 1][actionSize / 8]uintptr
	mask    hostsignal.Set
)

func init() {
	const SIG_IGN = 1
	var ignored hostsignal.Set
	for i, action := range actions[1:] {
		if action[0] == SIG_IGN {
			ignored |= 1 << i
		}
	}
	hostsignal.AtStart = &struct{ Ignored, Blocked hostsignal.Set }{ignored, mask}
}
