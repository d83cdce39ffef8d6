package interp

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/event"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Observer chooses the instructions to watch.
type Observer struct {
	// Hooks is asked once, when an instruction is decoded.
	Hooks func(pc uint64, in isa.Inst) Hooks
	// Pause, once a hook sets it, stops the engine after the instruction at hand, or after
	// the system call that it makes.
	Pause bool
	// Events, unless it is nil, gets a record of each instruction that retires.
	Events *event.Log
}

// Hooks are called around one instruction. Any may be nil.
type Hooks struct {
	// Breaks stops the engine before the instruction, if it returns true.
	Breaks func(h *hart.Hart, in *isa.Inst) bool
	Before func(pc uint64, in *isa.Inst)
	// After is not called for an instruction that traps.
	After func(pc uint64, in *isa.Inst)
	// Within lets the translator leave the others out while a vector load or store keeps to it.
	Within *Bounds
}

// Bounds is where a vector access is of no interest: all its elements below vl, active or not, lie from
// Low up to High, and their addresses have none of the bits of Misaligned. Of a fault-only-first load
// only the first counts, and of an indexed access the base must lie there too.
type Bounds struct{ Low, High, Misaligned uint64 }

// Both joins two hooks, of which either may be nil.
func Both(first, second func(uint64, *isa.Inst)) func(uint64, *isa.Inst) {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(pc uint64, in *isa.Inst) {
		first(pc, in)
		second(pc, in)
	}
}

// bracket holds the rarer hooks, which execute does not call.
type bracket struct {
	breaks func(h *hart.Hart, in *isa.Inst) bool
	after  func(pc uint64, in *isa.Inst)
}

// executeObserved is execute for the first n instructions of a block with brackets or events.
func (e *Engine) executeObserved(b *block, n int) *hart.Stop {
	if b.brackets == nil {
		return e.executeRecorded(b, 0, n)
	}
	for i := 0; i < n && !e.observer.Pause; {
		in, pc, around := b.inst(i), e.PC, &b.brackets[i]
		if around.breaks != nil && around.breaks(e.Hart, in) {
			return &hart.Stop{Cause: hart.Paused}
		}
		end := i + 1
		for around.after == nil && end < n && b.brackets[end].breaks == nil && b.brackets[end].after == nil {
			end++
		}
		stop := e.executeRecorded(b, i, end)
		if around.after != nil && stop.Retired() {
			around.after(pc, in)
		}
		if stop != nil {
			return stop
		}
		i = end
	}
	return nil
}

func (e *Engine) executeRecorded(b *block, lo, hi int) *hart.Stop {
	start := e.Instret
	stop := e.execute(b.insts[lo:hi])
	e.record(b, lo, lo+int(e.Instret-start))
	return stop
}

// pause answers a hook's request, given what else stopped the instruction.
func (e *Engine) pause(stop *hart.Stop) *hart.Stop {
	e.observer.Pause = stop != nil && stop.Cause == hart.Ecall // the next Run answers
	if stop == nil || stop.Cause == hart.Changed {
		return &hart.Stop{Cause: hart.Paused}
	}
	return stop
}
