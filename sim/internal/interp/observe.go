package interp

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Observer chooses the instructions to watch.
type Observer struct {
	// Hooks is asked once, when an instruction is decoded. Nil leaves it unwatched.
	Hooks func(pc uint64, in isa.Inst) *Hooks
	// Pause, once a hook sets it, stops the engine after the instruction at hand.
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

// observe is execute for a block with hooks. It keeps Instret up to date for them.
func (e *Engine) observe(insts []Inst) *hart.Stop {
	h, o := e.Hart, e.opts.Observer
	for i := 0; i < len(insts); {
		in, pc := &insts[i], h.PC
		hooks := in.hooks
		if hooks == nil {
			end := i + 1
			for end < len(insts) && insts[end].hooks == nil {
				end++
			}
			if stop := e.execute(insts[i:end]); stop != nil {
				return stop
			}
			i = end
			continue
		}
		if hooks.Breaks != nil && hooks.Breaks(h, &in.Inst) {
			return &hart.Stop{Cause: hart.Paused}
		}
		if hooks.Before != nil {
			hooks.Before(pc, &in.Inst)
		}
		stop := e.execute(in.alone())
		if stop != nil && stop.Cause != hart.Ecall {
			return stop
		}
		if hooks.After != nil {
			hooks.After(pc, &in.Inst)
		}
		if o.Pause && stop == nil {
			stop = &hart.Stop{Cause: hart.Paused}
		}
		o.Pause = false
		if stop != nil || e.version != e.mem.CodeVersion() { // a hook may have patched the code
			return stop
		}
		i++
	}
	return nil
}
