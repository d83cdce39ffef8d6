package check

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
)

// habits are the ways in which a program can tell how many instructions its vector code took,
// which every choice changes.
type habits struct {
	readsCounters bool
	threaded      bool // or it starts processes
}

// findHabits learns those of the program, from a run of a known length.
func (c *checker) findHabits(length uint64) (h habits) {
	const a7, sysClone, sysClone3 = 17, 220, 435
	c.run(machine{vlen: c.VLENs[0]}, length, func(m *sim.Machine, _ *run) (runner, func()) {
		m.Observe(sim.Observer{Watches: readsCounter, Before: func(uint64, *isa.Inst) { h.readsCounters = true }})
		m.Observe(sim.Observer{Watches: isEcall, Before: func(uint64, *isa.Inst) {
			h.threaded = h.threaded || m.X(a7) == sysClone || m.X(a7) == sysClone3
		}})
		return m.Run, func() {}
	})
	return h
}

func isEcall(_ uint64, in isa.Inst) bool { return in.Op == isa.ECALL }

func readsCounter(_ uint64, in isa.Inst) bool {
	csr := isa.CSR(in.Imm)
	return in.Op.Info().Ext == isa.Zicsr && (csr == isa.Cycle || csr == isa.Instret)
}

// steadyCounters makes the counters advance as they are read, like the clock, so that a program
// that times itself prints the same in every run.
func steadyCounters(m *sim.Machine) {
	const step = 100_000
	var now uint64
	m.Observe(sim.Observer{Watches: readsCounter, After: func(_ uint64, in *isa.Inst) {
		now += step
		m.SetX(in.Rd, now)
	}})
}
