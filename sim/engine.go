package sim

import (
	"github.com/rvsim/rvsim/internal/enum"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/jit"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// Engine chooses how instructions are executed. The results are the same under each.
type Engine uint8

// The engines. What an observer or a breakpoint watches is always interpreted, and so is RV32, and
// code whose addresses are translated or checked.
const (
	Auto        Engine = iota // the translator where the host can run it, else the interpreter
	Interpreter               // works on any host
	Translator                // compiles hot code to x86-64
)

var engineNames = []string{"auto", "interp", "jit"}

func (e Engine) String() string { return enum.Name(engineNames, e) }

// UnmarshalText reads a name that --engine takes.
func (e *Engine) UnmarshalText(text []byte) error { return enum.Parse(engineNames, text, e) }

// engine runs one address space, with a translator where it can and else with the interpreter.
type engine struct {
	m      *Machine
	memory *mem.Memory
	interp *interp.Engine
	// translators has one for each set of extensions that mstatus has withheld from translation, so
	// that a change to FS or VS costs no code. Under Linux none is ever withheld.
	translators map[isa.Ext]jit.Engine
	watchEpoch  int
}

// warmUp instructions take about as long to interpret as the first translation, so a program that
// ends sooner is better off without one.
const warmUp = 50_000

func (m *Machine) newEngine(memory *mem.Memory) hart.Engine {
	e := &engine{m: m, memory: memory, translators: map[isa.Ext]jit.Engine{}}
	e.interp = interp.New(memory, interp.Options{Count: m.opts.Stats, Observer: &m.watch.Observer})
	m.engines[e] = true
	return e
}

func (e *engine) Run(h *hart.Hart, limit uint64) *hart.Stop {
	m := e.m
	if e.watchEpoch != m.watch.epoch {
		// The engines decide what is watched as they decode.
		e.memory.InvalidateCode()
		e.closeTranslators()
		e.watchEpoch = m.watch.epoch
	}
	m.setCurrent(h)
	m.applyPolicies(h)
	h.Lacks = isa.All &^ m.opts.extensions()
	if h.Priv != nil {
		h.Lacks |= h.Priv.SwitchedOff
	}
	if h.VectorsOff {
		h.Lacks |= isa.Zve32x
	}
	if m.events.Observed() {
		m.events.SetThread(h.ID)
		defer m.events.Deliver()
	}
	if !e.mayTranslate(h) {
		return e.interp.Run(h, limit)
	}
	return e.translator(h.Withheld()).Run(h, limit)
}

func (e *engine) mayTranslate(h *hart.Hart) bool {
	m := e.m
	switch {
	case m.opts.Engine == Interpreter:
		return false
	case m.exact, h.Priv != nil && h.Priv.Exact: // translated code overshoots
		return false
	}
	return h.XLEN == isa.RV64 && h.Direct() && !h.V.Config.TrapMisaligned
}

// translator returns the interpreter if the host cannot translate.
func (e *engine) translator(withheld isa.Ext) hart.Engine {
	if translator := e.translators[withheld]; translator != nil {
		return translator
	}
	opts := jit.Options{Count: e.m.opts.Stats, PerfMap: e.m.opts.PerfMap, Describe: e.m.CodeName}
	if e.m.opts.Engine == Auto {
		opts.WarmUp = warmUp
	}
	if e.m.watch.active() || e.m.events.Observed() {
		opts.Observer = &e.m.watch.Observer
	}
	translator, err := jit.New(e.memory, opts)
	if err != nil {
		return e.interp
	}
	e.translators[withheld] = translator
	return translator
}

func (e *engine) closeTranslators() {
	for _, translator := range e.translators {
		translator.Counts(e.m.closedCounts.add)
		translator.Interpreted(e.m.closedFallbacks.add)
		translator.Close()
	}
	clear(e.translators)
}

func (e *engine) Counts(yield func(pc uint64, word uint32, n uint64)) {
	e.interp.Counts(yield)
	for _, translator := range e.translators {
		translator.Counts(yield)
	}
}

func (e *engine) Close() {
	e.interp.Counts(e.m.closedCounts.add)
	e.interp.Counts(e.m.closedFallbacks.add)
	e.closeTranslators()
	delete(e.m.engines, e)
}
