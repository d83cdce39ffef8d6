// Package interp is the interpreter, and the readable definition of every instruction.
package interp

import (
	"cmp"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/mmu"
)

// Options configure an Engine.
type Options struct {
	Count    bool      // keep the figures for Counts
	Observer *Observer // may be nil
	// NoShortcuts makes each vector instruction go by its general driver, which is its definition.
	NoShortcuts bool
}

// Engine is a hart.Engine that interprets decoded blocks.
type Engine struct {
	core
	opts Options

	room       blockRoom
	blocks     map[uint64]*block
	recent     [recentBlocks]*block
	translated *translated     // nil until a hart needs it
	version    uint64          // of the code that blocks was decoded from
	counted    map[site]uint64 // counts that no longer sit in a block
}

// core is what instructions work on.
type core struct {
	*hart.Hart
	ram *mem.Memory
	// mem is ram while the hart is Direct, and else empty. The short cuts ask it.
	mem         *mem.Memory
	mmu         *mmu.MMU // nil until a hart with Priv needs it
	scratch     scratch
	noShortcuts bool
	observer    *Observer

	next     uint64            // where to go on after jumping or changing
	deferred func() *hart.Stop // what to do after deferring
}

const recentBlocks = 4096

// New returns an interpreter for the code in m.
func New(m *mem.Memory, opts Options) *Engine {
	return &Engine{
		core: core{ram: m, mem: m, noShortcuts: opts.NoShortcuts, observer: cmp.Or(opts.Observer, new(Observer))},
		opts: opts, blocks: map[uint64]*block{}, counted: map[site]uint64{},
	}
}

// Run implements hart.Engine.
func (e *Engine) Run(h *hart.Hart, limit uint64) *hart.Stop {
	direct := e.attach(h)
	if e.observer.Pause {
		return e.pause(nil)
	}
	if !direct {
		return e.runTranslating(limit)
	}
	for h.Instret < limit {
		b := e.recent[h.PC>>1%recentBlocks]
		if b == nil || b.pc != h.PC || e.version != e.mem.CodeVersion() {
			var stop *hart.Stop
			if b, stop = e.find(limit - h.Instret); stop != nil {
				return stop
			}
		}
		if stop := e.runBlock(b, limit); stop != nil {
			return stop
		}
	}
	return nil
}

// runBlock executes the block at the PC, but nothing past limit.
func (e *Engine) runBlock(b *block, limit uint64) (stop *hart.Stop) {
	start := e.Instret
	n := min(uint64(len(b.insts)), limit-start)
	if b.observed {
		stop = e.executeObserved(b, int(n))
	} else {
		stop = e.execute(b.insts[:n])
	}
	if e.opts.Count {
		e.count(b, int(e.Instret-start))
	}
	if e.observer.Pause {
		return e.pause(stop)
	}
	return stop
}

// Exec executes in as the instruction at h.PC. It is neither counted nor observed.
func (e *Engine) Exec(h *hart.Hart, in *Inst) *hart.Stop {
	e.attach(h)
	if h.Withheld() != 0 || h.XLEN == isa.RV32 {
		in = new(e.adapt(*in))
	}
	return e.execute(in.alone())
}

// Close implements hart.Engine.
func (e *Engine) Close() {}

func illegal(reason string) *hart.Stop {
	return &hart.Stop{Cause: hart.IllegalInstruction, Reason: reason}
}
