package sim

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Observer is told of the instructions that it watches, and the others cost it nothing. Its hooks
// may read the machine, change registers and memory, and call Pause. Any field may be nil.
type Observer struct {
	// Watches must always give the same answer for the same arguments. Nil watches everything.
	Watches func(pc uint64, in isa.Inst) bool
	// Breaks makes Run return Paused before the instruction, as a breakpoint does.
	Breaks func(pc uint64, in *isa.Inst) bool
	Before func(pc uint64, in *isa.Inst)
	// After is not called for an instruction that traps. For an ecall it precedes the system call.
	After func(pc uint64, in *isa.Inst)
}

// Observe adds an observer. It must not be called from one.
func (m *Machine) Observe(o Observer) {
	m.watch.observers = append(m.watch.observers, o)
	m.watch.epoch++
}

// Pause makes Run return Paused after the instruction at hand. It is for observers to call.
func (m *Machine) Pause() { m.watch.pause = true }

// SetBreakpoint makes Run return Paused before the instruction at pc. The next Run executes it.
func (m *Machine) SetBreakpoint(pc uint64) {
	if m.watch.breakpoints == nil {
		m.watch.breakpoints = map[uint64]bool{}
	}
	m.watch.breakpoints[pc] = true
	m.watch.epoch++
}

// ClearBreakpoint removes the breakpoint at pc, if there is one.
func (m *Machine) ClearBreakpoint(pc uint64) { delete(m.watch.breakpoints, pc) }

// watch is the interpreter's one observer, on behalf of the machine's observers and breakpoints.
type watch struct {
	observers   []Observer
	breakpoints map[uint64]bool
	epoch       int // changes when more is watched than before
	pause       bool
	stoppedAt   moment // the breakpoint that is to be passed
	brokeAt     moment // the same, for an observer's Breaks
}

type moment struct {
	hart        *hart.Hart
	pc, instret uint64
}

func (w *watch) active() bool { return len(w.observers) > 0 || len(w.breakpoints) > 0 }

func (o *Observer) watches(pc uint64, in *isa.Inst) bool {
	return o.Watches == nil || o.Watches(pc, *in)
}

func (w *watch) Watches(pc uint64, in isa.Inst) bool {
	for i := range w.observers {
		if w.observers[i].watches(pc, &in) {
			return true
		}
	}
	return w.breakpoints[pc]
}

func (w *watch) Before(h *hart.Hart, in *isa.Inst) (pause bool) {
	if len(w.breakpoints) > 0 && w.breakpoints[h.PC] {
		if now := (moment{h, h.PC, h.Instret}); now != w.stoppedAt {
			w.stoppedAt = now
			return true
		}
	}
	for i := range w.observers {
		if o := &w.observers[i]; o.Breaks != nil && o.watches(h.PC, in) {
			if now := (moment{h, h.PC, h.Instret}); now != w.brokeAt && o.Breaks(h.PC, in) {
				w.brokeAt = now
				return true
			}
		}
	}
	for i := range w.observers {
		if o := &w.observers[i]; o.Before != nil && o.watches(h.PC, in) {
			o.Before(h.PC, in)
		}
	}
	return false
}

func (w *watch) After(_ *hart.Hart, pc uint64, in *isa.Inst) (pause bool) {
	for i := range w.observers {
		if o := &w.observers[i]; o.After != nil && o.watches(pc, in) {
			o.After(pc, in)
		}
	}
	pause, w.pause = w.pause, false
	return pause
}
