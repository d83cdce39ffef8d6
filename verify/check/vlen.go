package check

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// compareVLENs explains how the references differ from each other. It also drops the findings of
// the surveys at which VLEN alone makes the program go wrong, as they only follow from that.
func (c *checker) compareVLENs(surveys []*survey) (found []Finding) {
	var seen []degree
	for i := 1; i < len(surveys); i++ {
		a, b := surveys[i-1], surveys[i]
		apart := c.compare(a.reference, b.reference)
		if apart == same || slices.Contains(seen, apart) || a.unsettled() && b.unsettled() {
			continue
		}
		d := c.diagnose(a.reference, b.reference, apart)
		kind := c.judge(d, apart, surveys)
		if (d.strength < traps || apart == lastDigits) && (a.unsettled() || b.unsettled()) {
			continue
		}
		right, wrong := a.reference, b.reference
		if !wrong.failed() && (right.failed() || d.atSmaller) {
			right, wrong = wrong, right
		}
		found = append(found, c.describeVLEN(right, wrong, kind, d.symptom))
		switch kind {
		case VLENAssumption:
			for _, s := range surveys {
				if c.compare(right, s.reference) >= apart {
					s.findings, s.possible = nil, nil
				}
			}
			return found
		case PrintsVLEN:
			c.dropPrintedLengths(surveys, d)
		}
		// A number that only grows may hide nothing, but other text may hide a wrong result.
		if apart != different {
			seen = append(seen, apart)
		}
	}
	return found
}

// judge says what a difference between two VLENs is.
func (c *checker) judge(d diagnosis, apart degree, surveys []*survey) Kind {
	switch {
	case apart == lastDigits:
		return Rounding
	case d.lengthsOnly:
		return PrintsVLEN
	case apart == scaled && (!d.computes || c.alwaysGrows(surveys)):
		return PrintsVLEN
	}
	return VLENAssumption
}

// alwaysGrows reports whether the output changes at every step of VLEN, as no result could that is
// bounded by the data.
func (c *checker) alwaysGrows(surveys []*survey) bool {
	for i := 1; i < len(surveys); i++ {
		if c.compare(surveys[i-1].reference, surveys[i].reference) == same {
			return false
		}
	}
	return true
}

// dropPrintedLengths removes the findings that only say that a printed vl is another.
func (c *checker) dropPrintedLengths(surveys []*survey, d diagnosis) {
	for _, s := range surveys {
		s.findings = slices.DeleteFunc(s.findings, func(f proven) bool {
			if f.Kind != VLAssumption || f.run.failed() {
				return false
			}
			if printsShorterVL(s.reference, f.run) {
				return true
			}
			usual := c.profile(s.reference)
			origin := usual.sites[f.Origin.PC]
			return origin != nil && slices.Contains(d.functions, origin.function) && sameWork(usual, c.profile(f.run), d.functions)
		})
	}
}

// unsettled reports whether the reference is only one of several endings at its VLEN, in a way
// that makes it vary with VLEN too.
func (s *survey) unsettled() bool {
	return slices.ContainsFunc(s.findings, func(f proven) bool { return kinds[f.Kind].lanes || f.Kind == UnorderedReduction })
}

func (r *run) failed() bool { return r.Outcome != sim.Exited || r.Status != 0 }

func (c *checker) describeVLEN(right, wrong *run, kind Kind, cause symptom) Finding {
	f, ok := c.blameLeftover(right, wrong)
	if !ok {
		f = c.describe(right, wrong, kind, cause.pc, cause.note)
	}
	f.VLEN, f.Rerun = wrong.vlen, c.command(wrong.machine)
	f.Effect = fmt.Sprintf("at VLEN=%d but not at %d, %s", wrong.vlen, right.vlen, effect(right, wrong))
	return f
}

// limit lets a run be repeated.
func (r *run) limit() uint64 {
	if r.Outcome == sim.LimitReached {
		return r.retired
	}
	return r.retired + headroom
}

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
