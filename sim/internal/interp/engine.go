// Package interp is the interpreter, and the readable definition of every instruction.
package interp

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// Options configure an Engine.
type Options struct {
	Count    bool     // keep the figures for Counts
	Observer Observer // may be nil
}

// Observer watches chosen instructions. Either hook pauses the engine by returning true.
type Observer interface {
	// Watches is asked once, when an instruction is decoded.
	Watches(pc uint64, in isa.Inst) bool
	Before(h *hart.Hart, in *isa.Inst) (pause bool)
	// After is not called for an instruction that traps.
	After(h *hart.Hart, pc uint64, in *isa.Inst) (pause bool)
}

// Engine is a hart.Engine that interprets decoded blocks.
type Engine struct {
	core
	opts Options

	blocks  map[uint64]*block
	recent  [recentBlocks]*block
	version uint64          // of the code that blocks was decoded from
	counted map[site]uint64 // counts that no longer sit in a block
}

// core is what instructions work on.
type core struct {
	*hart.Hart
	mem     *mem.Memory
	scratch scratch
}

const recentBlocks = 1024

// New returns an interpreter for the code in m.
func New(m *mem.Memory, opts Options) *Engine {
	return &Engine{core: core{mem: m}, opts: opts, blocks: map[uint64]*block{}, counted: map[site]uint64{}}
}

// Run implements hart.Engine.
func (e *Engine) Run(h *hart.Hart, limit uint64) *hart.Stop { return e.run(h, limit, false) }

// RunBlock is Run, but also returns after the next jump or branch.
func (e *Engine) RunBlock(h *hart.Hart, limit uint64) *hart.Stop { return e.run(h, limit, true) }

func (e *Engine) run(h *hart.Hart, limit uint64, once bool) *hart.Stop {
	e.Hart = h
	for h.Instret < limit {
		b := e.recent[h.PC>>1%recentBlocks]
		if b == nil || b.pc != h.PC || e.version != e.mem.CodeVersion() {
			var stop *hart.Stop
			if b, stop = e.find(h.PC); stop != nil {
				return stop
			}
		}
		if b.watched && e.opts.Observer.Before(h, &b.insts[0].Inst) {
			return &hart.Stop{Cause: hart.Paused}
		}
		n, stop := e.execute(b.insts[:min(uint64(len(b.insts)), limit-h.Instret)])
		if stop != nil && stop.Cause == hart.Ecall {
			n++
		}
		h.Instret += uint64(n)
		if e.opts.Count {
			e.count(b, n)
		}
		if b.watched && n > 0 && e.opts.Observer.After(h, b.pc, &b.insts[0].Inst) && stop == nil {
			return &hart.Stop{Cause: hart.Paused}
		}
		if stop != nil || once {
			return stop
		}
	}
	return nil
}

// Exec executes in as the instruction at h.PC. It advances PC but not Instret.
func (e *Engine) Exec(h *hart.Hart, in *Inst) *hart.Stop {
	e.Hart = h
	_, stop := e.execute(in.alone())
	return stop
}

// Close implements hart.Engine.
func (e *Engine) Close() {}

func illegal(reason string) *hart.Stop {
	return &hart.Stop{Cause: hart.IllegalInstruction, Reason: reason}
}
