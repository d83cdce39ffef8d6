package codegen

import (
	"unsafe"

	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
)

// Outcome says why generated code returned.
type Outcome uint8

// The outcomes.
const (
	Left          Outcome = iota // there may be no code for the PC
	Spent                        // the budget ran out, at a place where a region could well start
	SpentAtReturn                // it ran out at a return
	Interpret                    // the instruction at the PC is the interpreter's
	Faulting                     // so is this one, which has faulted so often that it should be translated again
	Missed                       // the region at the PC has no version for the vector unit's state
)

// MaxBudget bounds a run, since Go cannot preempt it. The sizes of the stack and of the margins
// round the guest's memory depend on it.
const MaxBudget = 1 << 18

// Load copies a hart to where generated code finds it, and returns the copy.
func (c *Cache) Load(h *hart.Hart) *hart.Hart {
	inner := &c.context.hart
	*inner = *h
	if c.Config.VLEN <= maxVLEN {
		inner.V.Regs = append(c.context.vectors[c.context.regsIndex():][:0], h.V.Regs...)
	}
	if h.Time != nil {
		inner.Time = func() uint64 {
			h.Instret = inner.Instret // a clock may follow it
			return h.Time()
		}
	}
	return inner
}

// Store copies the loaded hart back.
func (c *Cache) Store(h *hart.Hart) {
	regs, time := h.V.Regs, h.Time
	*h = c.context.hart
	copy(regs, h.V.Regs)
	h.V.Regs, h.Time = regs, time
}

// CanRun reports whether a hart is in a state that generated code assumes. x86 cannot round ties
// away from zero.
func CanRun(h *hart.Hart) bool { return h.V.VStart == 0 && h.FP.Rounding <= softfloat.RUP }

// TranslatesVectors reports whether most vector instructions are translated under a configuration.
func TranslatesVectors(c vstate.Config) bool {
	return c.VLEN <= maxVLEN && c.Agnostic != vstate.FillRandom
}

// Overshoot bounds how far past its budget a run of the present code goes, with one instruction for the
// interpreter. Quick code may hand over to newer quick code, and that to optimised code.
func (c *Cache) Overshoot() uint64 {
	return uint64(min(2*c.longestUnchecked[region.Quick]+c.longestUnchecked[region.Optimised]+1, hart.Overshoot))
}

// Run runs the code of the site at the loaded hart's PC, and what that leads to, for about budget
// instructions at most.
func (c *Cache) Run(s *region.Site, budget uint64) Outcome {
	ctx := c.context
	c.completeJump(s)
	given := int64(min(budget, MaxBudget))
	ctx.target, ctx.budget = c.arena.Address(int(s.Code)), given
	ctx.prepareMXCSR()
	events := c.opts.Events
	if events != nil {
		ctx.window = events.Open(int(given), hart.Overshoot+1, maxGroupSize+1)
	}
	c.arena.Call(c.runtime.enter, unsafe.Pointer(ctx))
	outcome := c.finishExit()
	ctx.hart.Instret += uint64(given - ctx.budget)
	ctx.hart.FP.Flags |= guestFlags(ctx.guestMXCSR)
	if events != nil {
		events.Close(ctx.window, int(given-ctx.budget))
	}
	return outcome
}

// finishExit does what generated code leaves to Go. The hart's PC has what was in rax.
func (c *Cache) finishExit() Outcome {
	ctx := c.context
	pc := &ctx.hart.PC
	switch ctx.exit {
	case exitInterpret:
		return Interpret
	case exitMissed:
		return Missed
	case exitFaulted:
		return c.recoverFromFault()
	case exitLink:
		c.lastLink = int32(*pc)
		*pc = c.links[c.lastLink].pc
	case exitNotFound:
		c.notFound = *pc
	}
	*pc &^= 1
	switch {
	case ctx.budget > 0:
		return Left
	case ctx.exit == exitReturn:
		return SpentAtReturn
	}
	return Spent
}
