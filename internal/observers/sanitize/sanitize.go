// Package sanitize follows unspecified bits, from the agnostic or unwritten lanes that they start
// in, through registers and memory, to where they would decide what a program does.
//
// Shadow state cannot see that bits cancel, as they do in x^y^x, so what it finds is a suspect.
// Package vary can put each to the test. docs/sanitizer.md has a map of this one, and its words.
package sanitize

import (
	"context"
	"math"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/libc"
	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// Step is one execution of an instruction.
type Step struct {
	PC      uint64
	VL      uint64
	VType   vstate.VType
	Vsetvli uint64 // the address of the vsetvli in force, or zero
}

// Suspect is a source of unspecified bits that have reached a use.
type Suspect struct {
	Site vary.Site
	// Origin left the bits unspecified. For a call, it is the one that was made while they were live.
	// For a register that was never written, it is the instruction that read it.
	Origin Step
	// Read is the first instruction that took them as an operand, rather than copy whole registers,
	// and Lane is where it found them. Its PC is zero if there was none.
	Read Step
	Lane int
	// Use says what they decide, such as "a branch". Stack is where, innermost first.
	Use   string
	Stack []uint64
}

// Tracker keeps the shadow state of a machine.
type Tracker struct {
	m       *sim.Machine
	library *libc.Library
	memory  memory
	threads map[int]*thread
	*thread // the one that is running

	sources  []Suspect // by label
	labels   map[source]label
	suspects []label
	plans    map[planKey]*plan
	recent   [1024]*plan // by address

	work

	// Instructions are not watched until unspecified bits have spread to where they could meet them.
	spread, watched reach
}

// reach is how far unspecified bits have come.
type reach uint8

const (
	inVectors reach = iota
	inMemory
	inScalars
)

// source tells apart the calls that lead to one site.
type source struct {
	vary.Site
	pc uint64
}

// label names a source. Zero is none.
type label uint16

// taint says which bits of a value are unspecified, and names one source of them.
type taint struct {
	bits uint64
	from label
}

// thread is the shadow of one thread's registers.
type thread struct {
	id      int
	v       *vstate.State
	vectors registers
	x, f    [32]taint
	dirty   uint32 // bit n is set if x[n] or f[n] has unspecified bits
	calls   []call
	made    uint32 // a bit for each vector register that the running function or its callees have written
	vsetvli uint64
	written bool // a vector instruction has run since the registers were last discarded
}

// Attach starts tracking a machine, and takes it that no vector register has been written. Run it with Tracker.Run.
// callers are the addresses of the calls that it is inside, innermost first.
func Attach(m *sim.Machine, callers ...uint64) *Tracker {
	t := &Tracker{
		m: m, library: libc.New(m), memory: memory{pages: map[uint64]*page{}},
		threads: map[int]*thread{}, sources: make([]Suspect, 1),
		labels: map[source]label{}, plans: map[planKey]*plan{},
		work: work{scratch: newScratch(m.Vector().Config.VLEN)},
	}
	t.switchThread()
	for _, pc := range slices.Backward(callers) {
		t.calls = append(t.calls, call{pc: pc, returnTo: pc + uint64(m.InstAt(pc).Size), sp: unknownSP})
	}
	m.Observe(sim.Observer{Watches: t.library.Enters, Before: t.enterLibrary})
	t.watch(t.configure, func(r *isa.Info) bool { return r.Unit == isa.VectorConfig })
	t.watch(t.vector, func(r *isa.Info) bool { return r.Unit > isa.VectorConfig })
	t.watch(t.syscall, func(r *isa.Info) bool { return r == isa.ECALL.Info() })
	m.Observe(sim.Observer{Before: t.jump, Watches: func(_ uint64, in isa.Inst) bool {
		return in.Op == isa.JALR || in.Op == isa.JAL && in.Rd != 0
	}})
	return t
}

// watch gives a class of instructions a hook of its own, which spares each execution the choice.
func (t *Tracker) watch(hook func(pc uint64, in *isa.Inst), class func(*isa.Info) bool) {
	t.m.Observe(sim.Observer{Watches: func(_ uint64, in isa.Inst) bool { return class(in.Op.Info()) }, Before: hook})
}

// Run executes at most n instructions, as sim.Machine.Run does.
func (t *Tracker) Run(ctx context.Context, n uint64) (sim.Result, error) {
	start := t.m.Retired()
	for {
		result, err := t.m.Run(ctx, n-(t.m.Retired()-start))
		if err != nil || result.Outcome != sim.Paused || t.watched == t.spread {
			return result, err
		}
		if t.watched == inVectors {
			t.watch(t.access, accessesMemory)
		}
		t.watched = t.spread
		if t.watched == inScalars {
			t.watch(t.scalar, func(r *isa.Info) bool {
				return !r.IsVector() && !accessesMemory(r) && r.Unit != isa.Jump
			})
		}
	}
}

// Suspects returns one suspect for each source that has reached a use, in the order that they did.
func (t *Tracker) Suspects() []Suspect {
	all := make([]Suspect, len(t.suspects))
	for i, l := range t.suspects {
		all[i] = t.sources[l]
	}
	return all
}

// Pending returns the sources that an instruction has read, and that have reached no use yet.
func (t *Tracker) Pending() (all []Suspect) {
	for _, s := range t.sources[1:] {
		if s.Read.PC != 0 && s.Use == "" {
			all = append(all, s)
		}
	}
	return all
}

// Step describes the instruction at pc, which is about to be executed or has trapped.
func (t *Tracker) Step(pc uint64) Step {
	t.syncThread()
	return Step{PC: pc, VL: t.v.VL, VType: t.v.VType, Vsetvli: t.vsetvli}
}

// syncThread makes the running thread's shadow the current one. Every hook starts with it.
func (t *Tracker) syncThread() {
	if t.id != t.m.ThreadID() {
		t.switchThread()
	}
}

func (t *Tracker) switchThread() {
	v := t.m.Vector()
	t.thread = t.threads[t.m.ThreadID()]
	if t.thread != nil {
		return
	}
	t.thread = &thread{id: t.m.ThreadID(), v: v, vectors: registers{vlen: v.Config.VLEN}}
	t.threads[t.m.ThreadID()] = t.thread
	for reg := range uint8(32) {
		t.vectors.summaries[reg].tail = t.label(vary.Registers, uint64(reg), 0)
	}
}

// label returns the label of a source, or zero once there are too many.
func (t *Tracker) label(p vary.Point, at, pc uint64) label {
	key := source{vary.Site{Point: p, At: at}, pc}
	l, ok := t.labels[key]
	if !ok && len(t.sources) <= math.MaxUint16 {
		l = label(len(t.sources))
		t.labels[key], t.sources = l, append(t.sources, Suspect{Site: key.Site, Origin: t.Step(pc)})
	}
	return l
}

// spreadTo notes where the instruction at hand puts unspecified bits.
func (t *Tracker) spreadTo(r reach) {
	if t.spread < r {
		t.spread = r
		t.m.Pause()
	}
}

// read notes that a vector instruction takes a lane as an operand, and returns the label that its
// unspecified bits then have.
func (t *Tracker) read(p *plan, lane int, l label) label {
	if t.unread(l) {
		l = t.takenBy(p, l)
		if t.unread(l) {
			t.sources[l].Read, t.sources[l].Lane = t.Step(p.pc), lane
		}
	}
	return l
}

func (t *Tracker) unread(l label) bool { return t.sources[l].Read.PC == 0 }

// takenBy returns the label that bits have once an instruction has taken them. A register that was
// never written has no origin but its readers, and not every one of them need matter.
func (t *Tracker) takenBy(p *plan, l label) label {
	s := &t.sources[l]
	if s.Site.Point != vary.Registers || s.Origin.PC != 0 {
		return l
	}
	if p.unwritten == nil {
		p.unwritten = new([32]label)
	}
	reg := s.Site.At
	if p.unwritten[reg] == 0 {
		p.unwritten[reg] = t.label(vary.Registers, reg, p.pc)
	}
	return p.unwritten[reg]
}

// use notes that a value decides something.
func (t *Tracker) use(pc uint64, x taint, what string) {
	if x.bits == 0 || x.from == 0 {
		return
	}
	if s := &t.sources[x.from]; s.Use == "" {
		s.Use, s.Stack = what, t.Stack(pc)
		t.suspects = append(t.suspects, x.from)
	}
}
