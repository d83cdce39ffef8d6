package main

import (
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
)

// warmStack is added to every program. Each C library's start-up leaves other lines in the caches, and glibc's
// leaves much of the stack there. After this, the first cache holds the top of the stack and nothing else.
const warmStack = `
__attribute__((constructor)) static void warm_stack(void) {
  volatile char stack[64 << 10];
  for (unsigned i = 0; i < sizeof stack; i += 32) {
    stack[i] = 0;
    (void)stack[i];
  }
}
`

// A meter counts from each call of a kernel to its return, so it takes in what the kernel calls.
type meter struct {
	machine          *sim.Machine
	timer            *timing.Timer
	cycles, vsetvlis uint64

	inside   bool
	began    uint64
	returnTo uint64
	sp       uint64 // tells the outermost call of a recursive kernel from the others
}

const ra, sp = 1, 2

func attachMeter(machine *sim.Machine, timer *timing.Timer, program *sim.Program) *meter {
	m := &meter{machine: machine, timer: timer}
	entries := map[uint64]bool{}
	for _, s := range program.Symbols() {
		if strings.HasPrefix(s.Name, "kernel") {
			entries[s.Addr] = true
		}
	}
	machine.Observe(sim.Observer{
		Watches: func(pc uint64, _ isa.Inst) bool { return entries[pc] },
		Before:  m.enter,
	})
	machine.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return in.Op == isa.JALR },
		After:   m.leave,
	})
	machine.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return in.Op.Info().Unit == isa.VectorConfig },
		After:   m.countVsetvli,
	})
	return m
}

func (m *meter) enter(uint64, *isa.Inst) {
	if !m.inside {
		m.inside, m.began = true, m.timer.Cycles()
		m.returnTo, m.sp = m.machine.X(ra), m.machine.X(sp)
	}
}

func (m *meter) leave(uint64, *isa.Inst) {
	if m.inside && m.machine.PC() == m.returnTo && m.machine.X(sp) == m.sp {
		m.inside = false
		m.cycles += m.timer.Cycles() - m.began
	}
}

func (m *meter) countVsetvli(uint64, *isa.Inst) {
	if m.inside {
		m.vsetvlis++
	}
}
