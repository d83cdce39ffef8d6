// Package sim runs RISC-V programs, on Linux or bare metal: load one, run or step it, read and write its state, and
// observe the instructions that it executes.
package sim

import (
	"context"
	"io/fs"
	"math"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/event"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/jit"
	"github.com/rvsim/rvsim/sim/internal/linux"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// Machine is a running program. It is not safe for concurrent use, but machines are independent.
type Machine struct {
	opts    Options
	process system.System
	overlay *linux.Overlay
	watch   watch
	trial   trial
	events  event.Log
	threads int        // how many have had an ID
	current *hart.Hart // process.Hart(), which observers ask for too often to pay for a call

	policies *vstate.Config // nil unless they have been set since the start

	engines         map[*engine]bool // one for each address space
	closedCounts    counts           // from those that have gone
	closedFallbacks counts           // the part of them that was interpreted
	exact           bool             // a limit is near, so no engine may overshoot it
}

// New loads a program and leaves it before its first instruction. The caller must Close it.
func New(p *Program, opts Options) (*Machine, error) {
	if opts.Engine == Translator && !jit.Available() {
		return nil, jit.ErrUnavailable
	}
	opts.Vector = opts.vectorFor(p)
	m := &Machine{opts: opts, engines: map[*engine]bool{}, closedCounts: counts{}, closedFallbacks: counts{}}
	m.watch.Hooks = m.watch.hooks
	if err := m.start(p.image); err != nil {
		return nil, err
	}
	m.setCurrent(m.process.Hart())
	return m, nil
}

// Close ends the guest and releases its memory.
func (m *Machine) Close() {
	m.process.Close()
	if m.overlay != nil {
		m.overlay.Close()
	}
}

// WrittenFiles returns the files that the guest has written under Host.Overlay, by their absolute
// paths less the first slash, or nil if there are none. They last until Close.
func (m *Machine) WrittenFiles() fs.FS { return m.overlay.Changes() }

// NoLimit lets Run go on until the program ends.
const NoLimit = math.MaxUint64

// Run executes until the program ends or pauses, or has retired exactly n more instructions.
// The only error is the context's, after which Run can be called again.
func (m *Machine) Run(ctx context.Context, n uint64) (Result, error) {
	if n > hart.Overshoot {
		start := m.Retired()
		m.exact = false
		if o, err := m.run(ctx, n-hart.Overshoot); err != nil || o.Kind != system.LimitReached {
			return m.result(o), err
		}
		n -= m.Retired() - start
	}
	m.exact = true
	o, err := m.run(ctx, n)
	return m.result(o), err
}

func (m *Machine) run(ctx context.Context, n uint64) (system.Outcome, error) {
	o, err := m.process.Run(ctx, n)
	m.setCurrent(m.process.Hart())
	return o, err
}

func (m *Machine) setCurrent(h *hart.Hart) {
	if h.ID == 0 {
		m.threads++
		h.ID, h.Lacks = m.threads, isa.All&^m.opts.extensions()
	}
	m.current = h
}

// Step executes one instruction.
func (m *Machine) Step(ctx context.Context) (Result, error) { return m.Run(ctx, 1) }

// Retired returns how many instructions all the guest's threads have retired. Inside an observer
// it may lag.
func (m *Machine) Retired() uint64 { return m.process.Retired() }
