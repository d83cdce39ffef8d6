package sim

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/interp"
)

// Observer is told of the instructions that it watches, and the others cost it nothing. Its hooks
// may read the machine, change registers and memory, and call Pause. They may keep the instruction
// that they are given, which never changes. Any field may be nil.
type Observer struct {
	// Watches is asked as code is decoded, not as it runs, and again after each call of Observe.
	// Nil watches everything.
	Watches func(pc uint64, in isa.Inst) bool
	// Breaks makes Run return Paused before the instruction, as a breakpoint does.
	Breaks func(pc uint64, in *isa.Inst) bool
	// Before costs less than the other hooks.
	Before func(pc uint64, in *isa.Inst)
	// Bind is asked when Watches is, and returns a Before for that instruction alone. That spares
	// looking up what is kept for it each time that it runs.
	Bind func(pc uint64, in isa.Inst) func(pc uint64, in *isa.Inst)
	// Within is asked when Watches is, about vector loads and stores. The hooks may then be left out
	// while the instruction keeps to the Bounds, which they may change, and it runs at nearly full speed.
	Within func(pc uint64, in isa.Inst) *Bounds
	// After is not called for an instruction that traps. For an ecall it precedes the system call.
	After func(pc uint64, in *isa.Inst)
	// Traps is called before a bare machine enters a handler, whatever Watches says. The cause and
	// the value are those of mcause, without its top bit, and of mtval.
	Traps func(cause, value uint64, interrupt bool)
}

// Bounds is a range of addresses, from Low up to High, less those with a bit of Misaligned. An access keeps
// to it if every element below vl does, active or not. Of a fault-only-first load only the first counts,
// and an indexed access must have its base in the range too.
type Bounds = interp.Bounds

// Observe adds an observer. It must not be called from one.
func (m *Machine) Observe(o Observer) {
	m.watch.observers = append(m.watch.observers, o)
	m.watch.epoch++
}

// WatchAgain has the observers asked anew about the running process's code in the page that holds pc.
// The rest keeps its translation. An observer may call it, and is then asked before the next jump's target runs.
func (m *Machine) WatchAgain(pc uint64) { m.process.Memory().InvalidateCodePage(pc) }

// WatchAllAgain has them asked anew about all code, as Observe does. It must not be called from an observer.
func (m *Machine) WatchAllAgain() { m.watch.epoch++ }

// Pause makes Run return Paused after the instruction at hand, unless that traps.
// It is for observers to call.
func (m *Machine) Pause() { m.watch.Pause = true }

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
	interp.Observer
	observers   []Observer
	breakpoints map[uint64]bool
	epoch       int    // changes when more is watched than before
	stoppedAt   moment // the breakpoint that is to be passed
	brokeAt     moment // the same, for an observer's Breaks
}

type moment struct {
	hart        *hart.Hart
	pc, instret uint64
}

func (w *watch) active() bool { return len(w.observers) > 0 || len(w.breakpoints) > 0 }

// hooks joins the hooks of all who watch an instruction. A lone observer's are called directly.
func (w *watch) hooks(pc uint64, in isa.Inst) (hooks interp.Hooks) {
	var breaks []func(uint64, *isa.Inst) bool
	watchers := 0
	for _, o := range w.observers {
		if o.Watches != nil && !o.Watches(pc, in) {
			continue
		}
		hooks.Before = interp.Both(hooks.Before, o.Before)
		hooks.After = interp.Both(hooks.After, o.After)
		if o.Bind != nil {
			hooks.Before = interp.Both(hooks.Before, o.Bind(pc, in))
		}
		if o.Breaks != nil {
			breaks = append(breaks, o.Breaks)
		}
		if unit := in.Op.Info().Unit; o.Within != nil && (unit == isa.VectorLoad || unit == isa.VectorStore) {
			hooks.Within = o.Within(pc, in)
		}
		watchers++
	}
	if watchers > 1 || w.breakpoints[pc] {
		hooks.Within = nil
	}
	if w.breakpoints[pc] || breaks != nil {
		hooks.Breaks = w.breaker(breaks)
	}
	return hooks
}

// breaker stops once for a breakpoint and once for the observers, so that the next Run goes on.
func (w *watch) breaker(breaks []func(uint64, *isa.Inst) bool) func(*hart.Hart, *isa.Inst) bool {
	return func(h *hart.Hart, in *isa.Inst) bool {
		now := moment{h, h.PC, h.Instret}
		if w.breakpoints[h.PC] && now != w.stoppedAt {
			w.stoppedAt = now
			return true
		}
		for _, asks := range breaks {
			if now != w.brokeAt && asks(h.PC, in) {
				w.brokeAt = now
				return true
			}
		}
		return false
	}
}

// retired shows the observers an instruction that the interpreter did not execute.
func (w *watch) retired(pc uint64, in isa.Inst) (pause bool) {
	if hooks := w.hooks(pc, in); hooks.After != nil {
		hooks.After(pc, &in)
	}
	pause, w.Pause = w.Pause, false
	return pause
}

func (w *watch) trapping(t hart.Trap) {
	for _, o := range w.observers {
		if o.Traps != nil {
			o.Traps(t.Code, t.Value, t.IsInterrupt)
		}
	}
}
