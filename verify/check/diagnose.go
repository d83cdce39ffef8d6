package check

import (
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// diagnosis is why a program ends differently at two VLENs.
type diagnosis struct {
	symptom
	functions []uint64 // they change the ending when they alone have the greater VLEN
	computes  bool     // they work on vectors, rather than only ask for their length
	// lengthsOnly says that both runs succeed and that their vector code makes the same data.
	lengthsOnly bool
}

func (c *checker) diagnose(small, large *run, apart degree) (d diagnosis) {
	a, b := c.profile(small), c.profile(large)
	var functions []uint64
	functionOf := map[uint64]uint64{}
	for _, site := range slices.Concat(a.order, b.order) {
		if functionOf[site.pc] = site.function; !slices.Contains(functions, site.function) {
			functions = append(functions, site.function)
		}
	}
	d.functions = culprits(functions, func(some []uint64) bool {
		mixed := c.run(small.machine, max(small.limit(), large.limit()), observing(func(m *sim.Machine) {
			mixVLENs(m, large.vlen, func(pc uint64) bool { return slices.Contains(some, functionOf[pc]) })
		}))
		mixed.vlen = large.vlen // so that a printed VLEN counts for no more than it did
		return c.compare(small, mixed) >= apart
	})
	d.symptom = firstSymptom(a, b, d.functions)
	d.computes = slices.ContainsFunc(a.order, func(s *site) bool {
		return s.info.Unit > isa.VectorConfig && slices.Contains(d.functions, s.function)
	})
	d.lengthsOnly = !small.failed() && !large.failed() && d.strength < differs && sameWork(a, b, d.functions)
	return d
}

// lookBack improves on a weak symptom if the fault began at a lesser VLEN, where the input hid it.
func (c *checker) lookBack(d *diagnosis, least, small, large *run) {
	if d.strength == suspect || c.compare(least, small) != same {
		return
	}
	if s := firstSymptom(c.profile(least), c.profile(large), d.functions); s.strength == suspect && s.marked && !s.atSmaller {
		d.symptom = s
	}
}

// mixVLENs gives the chosen instructions a vector unit of their own, with another VLEN. No machine
// does that, but functions seldom share vector state, so it shows which of them matter.
func mixVLENs(m *sim.Machine, vlen int, chosen func(pc uint64) bool) {
	spare := map[*vstate.State]*vstate.State{}
	m.Observe(sim.Observer{Watches: seesVLEN, Before: func(pc uint64, _ *isa.Inst) {
		v := m.Vector()
		if spare[v] == nil {
			unit := vstate.New(vstate.Config{VLEN: vlen, Agnostic: vstate.FillUndisturbed})
			spare[v] = &unit
		}
		if chosen(pc) != (v.Config.VLEN == vlen) {
			spare[v].VXRM, spare[v].VXSat = v.VXRM, v.VXSat
			*v, *spare[v] = *spare[v], *v
		}
	}})
}
