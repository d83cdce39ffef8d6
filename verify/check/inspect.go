package check

import (
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/observers/heap"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// inspection watches a run for what is a fault whether or not it changes the result here.
type inspection struct {
	program    *sim.Program
	m          *sim.Machine
	sampler    *sampler
	sampled    bool // hot instructions are not watched all the time
	hasZicclsm bool // so misaligned elements are allowed
	heap       *heap.Heap
	blamed     map[blame]bool

	run        *run
	findings   []Finding
	readsVLENB *Finding // the first read of it, as a note
	setsVill   bool     // a vsetvli does, which another machine might not
}

type blame struct {
	kind Kind
	pc   uint64
}

// inspect runs the program on the most forgiving machine.
func (c *checker) inspect(on machine, limit uint64, sampled bool) *inspection {
	i, look := c.newInspection(sampled)
	i.run = c.run(on, limit, look)
	return i
}

func (c *checker) newInspection(sampled bool) (*inspection, probe) {
	i := &inspection{program: c.program, sampled: sampled, blamed: map[blame]bool{}}
	i.hasZicclsm = strings.Contains(c.program.Arch(), "zicclsm")
	return i, func(m *sim.Machine, r *run) (runner, func()) {
		i.m, i.sampler = m, newSampler(m)
		i.heap = heap.Attach(m, r.allocated())
		i.watchAccesses()
		i.observe(sim.Observer{Watches: maySetVill, Before: i.checkSetting})
		i.observe(sim.Observer{Watches: readsVLENB, Before: func(pc uint64, _ *isa.Inst) {
			if i.readsVLENB == nil {
				i.readsVLENB = new(findingAt(i.program, m, PrintsVLEN, pc, "is the first to read VLEN"))
			}
		}})
		i.watchWidths()
		i.watchVStart()
		i.watchCounters()
		if c.NoScope {
			return i.sampler.run, func() {}
		}
		share := inspectionShare
		if c.Quick {
			share = screenShare // as it watches every vector instruction
		}
		coverage := i.watchCoverage(share, c.completeScope())
		return i.sampler.run, func() { c.addScope(coverage) }
	}
}

func (i *inspection) observe(o sim.Observer) { i.observeWithin(inspectionShare, o) }

func (i *inspection) observeWithin(share int, o sim.Observer) {
	if i.sampled {
		i.sampler.observe(o, share)
	} else {
		i.m.Observe(o)
	}
}

// add blames the instruction that is about to be executed, and returns the finding. That is nil
// if it has been blamed before.
func (i *inspection) add(kind Kind, pc uint64, note, effect string) *Finding {
	if i.blamed[blame{kind, pc}] {
		return nil
	}
	i.blamed[blame{kind, pc}] = true
	f := findingAt(i.program, i.m, kind, pc, note)
	f.Effect = effect
	for _, caller := range stackAt(i.m, pc) {
		f.Use.Backtrace = append(f.Use.Backtrace, placeOf(i.program, i.m, caller))
	}
	i.findings = append(i.findings, f)
	return &i.findings[len(i.findings)-1]
}

// findingAt returns a finding that has only an origin: the instruction that is about to be executed.
func findingAt(program *sim.Program, m *sim.Machine, kind Kind, pc uint64, note string) Finding {
	v, at := m.Vector(), placeOf(program, m, pc)
	f := Finding{Kind: kind, Origin: Step{Place: at, Note: note}, VLEN: v.Config.VLEN}
	f.Use.Place, f.Use.Backtrace = at, []Place{}
	if m.InstAt(pc).Op.Info().NeedsVType() {
		f.Origin.VL, f.Origin.VType = new(v.VL), v.VType.String()
	}
	return f
}

func readsVLENB(_ uint64, in isa.Inst) bool { return readsCSR(in, isa.VLENB) }

func maySetVill(_ uint64, in isa.Inst) bool {
	if in.Op.Info().Unit != isa.VectorConfig {
		return false
	}
	return in.Op == isa.VSETVL || lanes.FormOf(&in) == lanes.KeepsVL || !vstate.VType(in.Imm).Supported()
}

// checkSetting passes over a vtype that every machine refuses, with which test drivers set vill on purpose.
func (i *inspection) checkSetting(_ uint64, in *isa.Inst) {
	old, asked := i.m.Vector().VType, lanes.AskedType(in, i.m.X(in.Rs2))
	changesVLMax := lanes.FormOf(in) == lanes.KeepsVL && !old.Ill() && asked.Ratio() != old.Ratio()
	i.setsVill = i.setsVill || !asked.Reserved() && (!asked.Supported() || changesVLMax)
}

func isEcall(_ uint64, in isa.Inst) bool { return in.Op == isa.ECALL }

func readsCSR(in isa.Inst, csrs ...isa.CSR) bool {
	return in.Op.Info().Ext == isa.Zicsr && slices.Contains(csrs, isa.CSR(in.Imm))
}
