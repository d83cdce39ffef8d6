package check

import (
	"fmt"
	"math/rand/v2"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// notArguments holds a bit for each register that no calling convention passes a value in.
const notArguments = 0xff0000fe

// leftovers says of a thread's registers, a bit for each, what earlier code has left in them.
type leftovers struct {
	fresh uint32 // written since the latest call or return
	spent uint32 // read while they were fresh, so not made ready for another function
	stale uint32 // spent when the running function was called
}

// watchLeftovers calls f before a function reads a register that it was not given and has not written.
// Only those among some registers count.
func watchLeftovers(m *sim.Machine, among uint32, f func(pc uint64, reg uint8)) {
	threads := map[int]leftovers{}
	watches := func(_ uint64, in isa.Inst) bool {
		return in.Op.Info().Unit > isa.VectorConfig || in.Op.Info().Unit == isa.Jump && (in.Rd == ra || in.Rs1 == ra)
	}
	m.Observe(sim.Observer{Watches: watches, Before: func(pc uint64, in *isa.Inst) {
		v := m.Vector()
		l := threads[m.ThreadID()]
		switch r := in.Op.Info(); {
		case r.Unit == isa.Jump && in.Rd == ra:
			l.fresh, l.stale = 0, l.spent&among
		case r.Unit == isa.Jump:
			l.fresh, l.stale = 0, 0
		case in.Check(v.VType) == nil:
			p := lanes.PlanOf(in, v.VType)
			read, written := p.Reads, p.Writes
			for reg := range uint8(32) {
				if ((read&l.stale)>>reg)&1 != 0 && r.Lanes != isa.WholeMemory { // which may save it for the caller
					f(pc, reg)
				}
			}
			l.spent = (l.spent | (read & l.fresh)) &^ written
			l.fresh |= written
			l.stale &^= written
		}
		threads[m.ThreadID()] = l
	}})
}

// mayTakeLeftovers spares a long run the watching of every call and vector instruction, if it ends the
// same when each function finds junk in the registers that it was not given.
func (c *checker) mayTakeLeftovers(right *run) bool {
	if right.retired <= brief {
		return true
	}
	right.triedJunk.Do(func() { right.takesJunk = c.takesJunk(right) })
	return right.takesJunk
}

func (c *checker) takesJunk(right *run) bool {
	unnamed := false // some vector code is in no function
	junk := c.run(right.machine, right.limit(), observing(func(m *sim.Machine) {
		functions, random := newVectorFunctions(m), rand.NewChaCha8([32]byte{})
		bytes := make([]byte, len(m.Vector().Regs))
		_, _ = random.Read(bytes) // it never fails
		watches := func(pc uint64, in isa.Inst) bool {
			function, named := functions.at(pc, in)
			unnamed = unnamed || !named && in.Op.Info().IsVector()
			return named && function.Addr == pc
		}
		m.Observe(sim.Observer{Watches: watches, Before: func(uint64, *isa.Inst) {
			v := m.Vector()
			for reg := range uint8(32) {
				if notArguments&(uint32(1)<<reg) != 0 {
					copy(v.Bytes(vstate.Group{Reg: reg}), bytes[int(reg)*v.VLENB():])
				}
			}
		}})
	}))
	return unnamed || c.compare(right, junk) != same
}

// blameLeftover reports whether two runs differ only because a function takes what other code left
// in a register. The fault is then that function's, however the value came to vary.
func (c *checker) blameLeftover(right, wrong *run) (f Finding, ok bool) {
	if !c.mayTakeLeftovers(right) {
		return f, false
	}
	var reader uint64
	var register uint8
	cleared := func(of *run) *run {
		return c.run(of.machine, of.limit(), observing(func(m *sim.Machine) {
			watchLeftovers(m, notArguments, func(pc uint64, reg uint8) {
				clear(m.Vector().Bytes(vstate.Group{Reg: reg}))
				if reader == 0 {
					reader, register = pc, reg
				}
			})
		}))
	}
	if r := cleared(right); reader == 0 || c.compare(r, cleared(wrong)) != same {
		return f, false
	}
	return c.describeLeftover(right, wrong, reader, register), true
}

// unlessNeverGiven corrects f, a finding that a call has clobbered a register. If the reader finds
// only what another function left there even on its first execution, the register never held a
// value of its own for the call to destroy, and the finding becomes one of an uninitialized register.
func (c *checker) unlessNeverGiven(right, wrong *run, f Finding) Finding {
	if f.Read == nil {
		return f
	}
	register, ran := -1, false
	c.run(right.machine, right.limit(), observing(func(m *sim.Machine) {
		watchLeftovers(m, ^uint32(0), func(pc uint64, reg uint8) {
			if pc == f.Read.PC && !ran {
				register = int(reg)
			}
		})
		m.Observe(sim.Observer{Watches: isAt(f.Read.PC), Before: func(uint64, *isa.Inst) { ran = true }})
	}))
	if register < 0 {
		return f
	}
	return c.describeLeftover(right, wrong, f.Read.PC, uint8(register))
}

func (c *checker) describeLeftover(right, wrong *run, reader uint64, register uint8) Finding {
	note := fmt.Sprintf("v%d holds what earlier code left in it", register)
	return c.describe(right, wrong, UninitializedRegister, reader, note)
}
