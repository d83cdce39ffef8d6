package check

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/vary"
	"github.com/rvsim/rvsim/vstate"
)

// compareVLENs explains how the references differ from each other. It also drops the findings of
// the surveys at which VLEN alone makes the program go wrong, as they only follow from that.
func (c *checker) compareVLENs(surveys []*survey) (found []Finding) {
	var seen []degree
	for i := 1; i < len(surveys); i++ {
		a, b := surveys[i-1], surveys[i]
		degree := compare(a.reference, b.reference)
		if degree == same || slices.Contains(seen, degree) || a.unsettled() && b.unsettled() {
			continue
		}
		cause, computes := c.diagnose(a.reference, b.reference, degree)
		if degree == scaled && computes && !alwaysScaled(surveys) {
			degree = different // a count that is wrong, as likely as not
		}
		if (!cause.certain || degree == lastDigits) && (a.unsettled() || b.unsettled()) {
			continue
		}
		right, wrong := a, b
		if a.reference.failed() && !b.reference.failed() || cause.atSmaller && !b.reference.failed() {
			right, wrong = b, a
		}
		seen = append(seen, compare(a.reference, b.reference))
		found = append(found, c.describeVLEN(right.reference, wrong.reference, degree, cause))
		for _, s := range surveys {
			switch apart := compare(right.reference, s.reference); {
			case degree == different && apart >= seen[len(seen)-1]:
				s.findings, s.possible = nil, nil
			case degree == scaled && !computes: // what is printed is a vl
				s.findings = slices.DeleteFunc(s.findings, func(f Finding) bool { return f.Origin.PC == cause.pc })
			}
		}
		if degree == different {
			break
		}
	}
	return found
}

// alwaysScaled reports whether the output grows at every step of VLEN, as no result could that is
// bounded by the data.
func alwaysScaled(surveys []*survey) bool {
	for i := 1; i < len(surveys); i++ {
		if compare(surveys[i-1].reference, surveys[i].reference) == same {
			return false
		}
	}
	return true
}

// unsettled reports whether the reference is only one of several endings at its VLEN, in a way
// that makes it vary with VLEN too.
func (s *survey) unsettled() bool {
	return slices.ContainsFunc(s.findings, func(f Finding) bool { return kinds[f.Kind].lanes || f.Kind == UnorderedReduction })
}

func (r *run) failed() bool { return r.Outcome != sim.Exited || r.Status != 0 }

func (c *checker) describeVLEN(right, wrong *run, d degree, cause symptom) (f Finding) {
	kind := map[degree]Kind{scaled: PrintsVLEN, lastDigits: Rounding, different: VLENAssumption}[d]
	c.run(wrong.machine, wrong.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := watch(m, r, right)
		w.follow(vary.Site{At: cause.pc})
		return w.Run, func() { f = w.finding(kind, w.origin, cause.note) }
	})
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

// diagnose finds the first instruction that behaves differently at two VLENs, within the functions
// that change the ending when they alone have the greater one. It also reports whether they
// work on vectors, rather than only ask for their length.
func (c *checker) diagnose(small, large *run, d degree) (_ symptom, computes bool) {
	a, b := c.profile(small), c.profile(large)
	var functions []uint64
	for _, site := range slices.Concat(a.order, b.order) {
		if !slices.Contains(functions, site.function) {
			functions = append(functions, site.function)
		}
	}
	guilty := culprits(functions, func(some []uint64) bool {
		mixed := c.run(small.machine, max(small.limit(), large.limit()), func(m *sim.Machine, _ *run) (runner, func()) {
			mixVLENs(m, some, large.vlen)
			return m.Run, func() {}
		})
		mixed.vlen = large.vlen // so that a printed VLEN counts for no more than it did
		return compare(small, mixed) >= d
	})
	computes = slices.ContainsFunc(a.order, func(s *site) bool {
		return s.info.Unit > isa.VectorConfig && slices.Contains(guilty, s.function)
	})
	return firstSymptom(a, b, guilty), computes
}

// seesVLEN reports whether an instruction can tell what VLEN is.
func seesVLEN(_ uint64, in isa.Inst) bool {
	r := in.Op.Info()
	return r.IsVector() || r.Ext == isa.Zicsr && (isa.CSR(in.Imm) == isa.VLENB || isa.CSR(in.Imm) == isa.VL)
}

// functionAt returns the address of the function that holds pc, or zero.
func functionAt(m *sim.Machine, pc uint64) uint64 {
	s, _ := m.SymbolAt(pc)
	return s.Addr
}

// mixVLENs gives some functions a vector unit of their own, with another VLEN. No machine does
// that, but functions seldom share vector state, so it shows which of them matter.
func mixVLENs(m *sim.Machine, functions []uint64, vlen int) {
	spare, chosen := map[*vstate.State]*vstate.State{}, map[uint64]bool{}
	m.Observe(sim.Observer{Watches: seesVLEN, Before: func(pc uint64, _ *isa.Inst) {
		other, known := chosen[pc]
		if !known {
			other = slices.Contains(functions, functionAt(m, pc))
			chosen[pc] = other
		}
		v := m.Vector()
		if spare[v] == nil {
			unit := vstate.New(vstate.Config{VLEN: vlen, Agnostic: vstate.FillUndisturbed})
			spare[v] = &unit
		}
		if other != (v.Config.VLEN == vlen) {
			spare[v].VXRM, spare[v].VXSat = v.VXRM, v.VXSat
			*v, *spare[v] = *spare[v], *v
		}
	}})
}
