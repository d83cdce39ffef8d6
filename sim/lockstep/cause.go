package lockstep

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// latestTrap is what is still unknown of the latest trap into a mode. Several may lead to one handler,
// and the core says which it took only when the program reads the mode's cause or trap value.
type latestTrap struct {
	candidates []hart.Trap
	// A CSR is open until the program has read or written it.
	causeIsOpen, valueIsOpen bool
}

// settle follows an access to a CSR of the mode.
func (l *latestTrap) settle(csr isa.CSR) {
	switch csr {
	case hart.MCause, hart.SCause:
		l.causeIsOpen = false
	case hart.MTVal, hart.STVal:
		l.valueIsOpen = false
	}
}

// narrow keeps the candidates that fit, and reports whether there are any.
func (l *latestTrap) narrow(fits func(hart.Trap) bool) bool {
	l.candidates = slices.DeleteFunc(l.candidates, func(t hart.Trap) bool { return !fits(t) })
	return len(l.candidates) > 0
}

func (l *latestTrap) adoptCause(h *hart.Hart, csr isa.CSR, seen uint64) {
	if !l.causeIsOpen || !l.narrow(func(t hart.Trap) bool { return h.CauseOf(t) == seen }) {
		return
	}
	l.settle(csr)
	h.SetCSR(csr, seen)
	if l.valueIsOpen {
		h.SetCSR(csr+(hart.MTVal-hart.MCause), l.candidates[0].Value)
	}
}

func (l *latestTrap) adoptValue(h *hart.Hart, csr isa.CSR, seen uint64) {
	saysNothing := seen == 0 // as any core may
	if !l.valueIsOpen || !l.narrow(func(t hart.Trap) bool { return saysNothing || t.Value == seen }) {
		return
	}
	l.settle(csr)
	h.SetCSR(csr, seen)
	if l.causeIsOpen {
		h.SetCSR(csr-(hart.MTVal-hart.MCause), h.CauseOf(l.candidates[0]))
	}
}
