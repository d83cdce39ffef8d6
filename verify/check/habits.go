package check

import (
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
)

// habits are the ways in which a program can tell how many instructions its vector code took,
// which every choice changes.
type habits struct {
	readsCounters bool
	threaded      bool // or it starts processes
	setsTimers    bool
}

// The system calls that show a habit.
const (
	sysClone, sysClone3                            = 220, 435
	sysTimerfdCreate, sysSetitimer, sysTimerCreate = 85, 103, 107
)

// findHabits learns those of the program, from a run of a known length.
func (c *checker) findHabits(length uint64) (h habits) {
	c.run(machine{vlen: c.VLENs[0]}, length, observing(func(m *sim.Machine) {
		m.Observe(sim.Observer{Watches: readsCounter, Before: func(uint64, *isa.Inst) { h.readsCounters = true }})
		m.Observe(sim.Observer{Watches: isEcall, Before: func(uint64, *isa.Inst) {
			switch m.X(a7) {
			case sysClone, sysClone3:
				h.threaded = true
			case sysTimerfdCreate, sysSetitimer, sysTimerCreate:
				h.setsTimers = true
			}
		}})
	}))
	return h
}

func isEcall(_ uint64, in isa.Inst) bool { return in.Op == isa.ECALL }

func readsCounter(_ uint64, in isa.Inst) bool { return readsCSR(in, isa.Cycle, isa.Instret, isa.Time) }

func readsCSR(in isa.Inst, csrs ...isa.CSR) bool {
	return in.Op.Info().Ext == isa.Zicsr && slices.Contains(csrs, isa.CSR(in.Imm))
}
