package interp

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Observer chooses the instructions to watch.
type Observer struct {
	// Hooks is asked once, when an instruction is decoded.
	Hooks func(pc uint64, in isa.Inst) Hooks
	// Pause, once a hook sets it, stops the engine after the instruction at hand, or after
	// the system call that it makes.
	Pause bool
}

// Hooks are called around one instruction. Any may be nil.
type Hooks struct {
	// Breaks stops the engine before the instruction, if it returns true.
	Breaks func(h *hart.Hart, in *isa.Inst) bool
	Before func(pc uint64, in *isa.Inst)
	// After is not called for an instruction that traps.
	After func(pc uint64, in *isa.Inst)
}

// bracket holds the rarer hooks, which execute does not call.
type bracket struct {
	breaks func(h *hart.Hart, in *isa.Inst) bool
	after  func(pc uint64, in *isa.Inst)
}

// executeBracketed is execute for a block with brackets.
func (e *Engine) executeBracketed(insts []Inst, brackets []bracket) *hart.Stop {
	for i := 0; i < len(insts) && !e.observer.Pause; {
		in, pc, b := &insts[i], e.PC, &brackets[i]
		if b.breaks != nil && b.breaks(e.Hart, &in.Inst) {
			return &hart.Stop{Cause: hart.Paused}
		}
		end := i + 1
		for b.after == nil && end < len(insts) && brackets[end].breaks == nil && brackets[end].after == nil {
			end++
		}
		stop := e.execute(insts[i:end])
		if b.after != nil && (stop == nil || stop.Cause == hart.Ecall) {
			b.after(pc, &in.Inst)
		}
		if stop != nil {
			return stop
		}
		i = end
	}
	return nil
}

// pause answers a hook's request, given what else stopped the instruction.
func (e *Engine) pause(stop *hart.Stop) *hart.Stop {
	e.observer.Pause = stop != nil && stop.Cause == hart.Ecall // the next Run answers
	if stop == nil {
		return &hart.Stop{Cause: hart.Paused}
	}
	return stop
}
