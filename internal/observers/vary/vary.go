package vary

import (
	"math/rand/v2"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/observers/libc"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// Variation is a set of choices at work on a machine.
type Variation struct {
	m       *sim.Machine
	seed    uint64
	choices [numPoints]Choice
	library *libc.Library
	sites   [numPoints]map[uint64]*site
	taken   []Site

	plans   [512]plan // by address
	threads map[int]*thread
	latest  *thread
	grants  []grant
	shared  []uint64
	stopped bool
	// amends says that the machine's Config takes the choice of vl, and only has to be undone at its Except.
	amends  bool
	pending pending
}

// site is a Site that the program has reached.
type site struct {
	// random is nil if the choice does not apply. Each site draws its own numbers, so that
	// leaving one out changes nothing at the others.
	random *rand.Rand
}

// thread is one that has used the vector unit.
type thread struct {
	id           int
	hasRegisters bool // there is something to spoil since they last were
}

// plan is a lanes.Plan that is kept for an instruction.
type plan struct {
	in    *isa.Inst
	legal bool
	lanes.Plan
}

// pending is what the instruction at hand needs of the state before it.
type pending struct {
	plan     *plan // nil if the instruction leaves the lanes alone
	body     vstate.Body
	mask     vstate.Mask
	vl       uint64
	vtype    vstate.VType
	rs1, rs2 uint64
	trial    vstate.State
	finish   func() // may be nil
}

// Attach applies choices to a machine, which for Registers and VXRM must not have used its vector unit.
// A later choice at a point replaces an earlier one. The seed serves the Random style.
func Attach(m *sim.Machine, seed uint64, choices ...Choice) *Variation {
	v := newVariation(m, seed, choices)
	m.Observe(v.observer())
	if v.varies(VL) {
		v.watchReturns()
	}
	if v.varies(VXRM) {
		v.watchVXRM()
	}
	return v
}

func newVariation(m *sim.Machine, seed uint64, choices []Choice) *Variation {
	v := &Variation{m: m, seed: seed, library: libc.New(m), threads: map[int]*thread{}}
	for _, c := range choices {
		v.choices[c.Point], v.sites[c.Point] = c, map[uint64]*site{}
	}
	return v
}

func (v *Variation) observer() sim.Observer {
	return sim.Observer{Watches: v.watches, Before: v.before, After: v.after}
}

// Stop takes no more choices. An observer must not call it.
func (v *Variation) Stop() {
	v.stopped = true
	v.m.WatchAllAgain()
}

// Taken returns the sites at which a choice has been applied, in the order of their first time.
func (v *Variation) Taken() []Site { return slices.Clone(v.taken) }

func (v *Variation) varies(p Point) bool { return v.sites[p] != nil }

// take returns the random numbers of a site if the choice at p applies there, or else nil.
func (v *Variation) take(p Point, at uint64) *rand.Rand {
	if !v.varies(p) {
		return nil
	}
	s := v.sites[p][at]
	if s == nil {
		s = new(site)
		if v.applies(p, at) {
			s.random = rand.New(rand.NewPCG(v.seed, at))
			v.taken = append(v.taken, Site{p, at})
		}
		v.sites[p][at] = s
	}
	return s.random
}

// applies reports whether the choice at p is for a site.
func (v *Variation) applies(p Point, at uint64) bool {
	c := &v.choices[p]
	return v.varies(p) && (c.Only == nil || slices.Contains(c.Only, at)) && !slices.Contains(c.Except, at)
}

// watches spares the instructions at which no choice comes up.
func (v *Variation) watches(pc uint64, in isa.Inst) bool {
	r := in.Op.Info()
	switch {
	case v.stopped:
		return false
	case !r.IsVector():
		return (v.varies(Clobber) || v.varies(Vill)) && (in.Op == isa.ECALL || v.library.Enters(pc, in))
	case (v.varies(Registers) || v.varies(Clobber)) && !r.NeedsVType():
		return true // any use of the registers starts with one of these
	case r.Unit == isa.VectorConfig:
		return v.watchesSetting(pc, &in)
	case r.Has(isa.FirstFault) && v.applies(FirstFault, pc):
		return true
	case r.Has(isa.Unordered) && (v.applies(SumOrder, pc) || v.applies(StoreOrder, pc)):
		return true
	}
	d, tail := &r.Operands[0], Tail
	if d.Shape == isa.MaskBits {
		tail = MaskTail
	}
	return d.Kind == isa.VReg && d.Write && (v.applies(tail, pc) || in.Masked && v.applies(Inactive, pc))
}

func (v *Variation) before(pc uint64, in *isa.Inst) {
	r := in.Op.Info()
	s, p := v.m.Vector(), &v.pending
	p.plan, p.finish = nil, nil
	if !r.IsVector() {
		v.call(pc, s)
		return
	}
	v.useVectors(s)
	p.vl, p.vtype = s.VL, s.VType
	p.rs1, p.rs2 = v.m.X(in.Rs1), v.m.X(in.Rs2)
	if r.Unit == isa.VectorConfig || s.Body(false).Empty() {
		return
	}
	plan := v.plan(pc, in, s.VType)
	if !plan.legal {
		return
	}
	switch {
	case r.Has(isa.FirstFault):
		v.shorten(pc, s)
	case r.Has(isa.Unordered) && r.Unit == isa.VectorReduce:
		v.reorderSum(pc, in, s)
	case r.Has(isa.Unordered) && r.Unit == isa.VectorStore:
		v.reorderStore(pc, &plan.Plan, s)
	}
	filling := v.varies(Tail) || v.varies(Inactive) || v.varies(MaskTail)
	if plan.Writes != 0 && !plan.Idle(s) && (filling || r.Has(isa.FirstFault)) {
		p.plan, p.body = plan, plan.Written(s, p.rs1)
		if p.body.Mask != nil { // the instruction may overwrite v0
			p.mask = append(p.mask[:0], p.body.Mask...)
			p.body.Mask = p.mask
		}
		v.computeTail(pc, in, s)
	}
}

func (v *Variation) plan(pc uint64, in *isa.Inst, t vstate.VType) *plan {
	p := &v.plans[pc/4%uint64(len(v.plans))]
	if p.in != in || p.VType != t {
		*p = plan{in: in, legal: in.Check(t) == nil, Plan: lanes.Plan{VType: t}}
		if p.legal {
			p.Plan = lanes.PlanOf(in, t)
		}
	}
	return p
}

func (v *Variation) after(pc uint64, in *isa.Inst) {
	s, p := v.m.Vector(), &v.pending
	if in.Op.Info().Unit == isa.VectorConfig {
		v.configure(pc, in, s)
		return
	}
	if p.plan != nil {
		if in.Op.Info().Has(isa.FirstFault) {
			p.body.End = int(s.VL)
		}
		v.fillAgnostic(pc, s)
	}
	if p.finish != nil {
		p.finish()
	}
}
