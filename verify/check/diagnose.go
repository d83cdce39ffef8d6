package check

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// diagnosis is why a program ends differently at two VLENs.
type diagnosis struct {
	symptom
	code      code
	functions []uint64 // they change the ending when they alone have the greater VLEN
	computes  bool     // they work on vectors, rather than only ask for their length
	// lengthsOnly says that both runs succeed and that their vector code makes the same data.
	lengthsOnly bool
}

// diagnose first tries the functions that are known to rely on unspecified lanes.
func (c *checker) diagnose(small, large *run, apart degree, known []proven) (d diagnosis) {
	a, b := c.profile(small), c.profile(large)
	d.code = codeOf(a, b)
	suffice := func(some []uint64) bool { return c.compare(small, c.runMixed(small, large, d.code.in(some))) >= apart }
	candidates := slices.DeleteFunc(slices.Clone(d.code.functions), func(function uint64) bool {
		in := d.code.in([]uint64{function})
		return !slices.ContainsFunc(known, func(f proven) bool { return f.unsettles() && in(f.Origin.PC) })
	})
	if len(candidates) == 0 || !suffice(candidates) {
		candidates = d.code.functions
	}
	d.functions = culprits(candidates, suffice)
	d.symptom = firstSymptom(a, b, d.functions)
	d.computes = slices.ContainsFunc(a.order, func(s *site) bool {
		return s.info.Unit > isa.VectorConfig && slices.Contains(d.functions, s.function)
	})
	d.lengthsOnly = !small.failed() && !large.failed() && d.strength < differs && sameWork(a, b, d.functions)
	return d
}

// code is the instructions that have seen VLEN in some runs.
type code struct {
	functions  []uint64 // their addresses, in the order that they first did
	functionOf map[uint64]uint64
}

func codeOf(profiles ...*profile) code {
	c := code{functionOf: map[uint64]uint64{}}
	for _, p := range profiles {
		for _, site := range p.order {
			c.functionOf[site.pc] = site.function
			if !slices.Contains(c.functions, site.function) {
				c.functions = append(c.functions, site.function)
			}
		}
	}
	return c
}

// in returns a test of whether an instruction lies in one of some functions.
func (c code) in(functions []uint64) func(pc uint64) bool {
	return func(pc uint64) bool {
		function, known := c.functionOf[pc]
		return known && slices.Contains(functions, function)
	}
}

// runMixed repeats a run, but that the chosen instructions have the VLEN of another.
func (c *checker) runMixed(base, other *run, chosen func(pc uint64) bool) *run {
	on := machine{vlen: other.vlen, mix: &mix{others: base.vlen, chosen: chosen}}
	return c.run(on, max(base.limit(), other.limit()), nil)
}

// lookBack improves on a weak symptom if the fault began at a lesser VLEN, where the input hid it.
func (c *checker) lookBack(d *diagnosis, least, small, large *run) {
	if d.strength == suspect || c.compare(least, small) != same {
		return
	}
	s := firstSymptom(c.profile(least), c.profile(large), d.functions)
	if s.strength == suspect && s.marked && !s.atSmaller {
		d.symptom = s
	}
}

// mix gives some instructions a vector unit of their own, with another VLEN. No machine does that,
// but functions seldom share vector state, so it shows which of them matter.
type mix struct {
	chosen func(pc uint64) bool
	others int // the VLEN of the rest
}

func (x *mix) attach(m *sim.Machine, vlen int) {
	spares := map[int]*vstate.State{} // by thread, the unit that is not in use
	m.Observe(sim.Observer{Watches: seesVLEN, Before: func(pc uint64, _ *isa.Inst) {
		v, spare := m.Vector(), spares[m.ThreadID()]
		if spare == nil {
			config := v.Config
			config.VLEN = vlen
			spare = new(vstate.New(config))
			spares[m.ThreadID()] = spare
		}
		if x.chosen(pc) != (v.Config.VLEN == vlen) {
			spare.VXRM, spare.VXSat = v.VXRM, v.VXSat
			*v, *spare = *spare, *v
		}
	}})
}
