package check

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/sim"
)

// vlenCause is why references differ.
type vlenCause struct {
	Finding
	diagnosis
	right *run
	apart degree
}

// compareVLENs explains how the references differ from each other.
func (c *checker) compareVLENs(surveys []*survey) (found []vlenCause) {
	var seen []degree
	obscured := false // a fault of lanes has kept a difference from being explained
	for i := 1; i < len(surveys); i++ {
		a, b := surveys[i-1], surveys[i]
		apart := c.compare(a.reference, b.reference)
		if apart == same || slices.Contains(seen, apart) {
			continue
		}
		if apart > scaled {
			c.finish(surveys, a, b)
		}
		if a.unsettled() && b.unsettled() {
			obscured = obscured || apart == different
			continue
		}
		if c.Quick && (apart == lastDigits || c.onlyTellsVLEN(a.reference, b.reference)) && len(a.findings) == 0 {
			continue // it would take many runs to make a note
		}
		if note := surveys[0].noteOfVLENB(); note != nil && c.onlyTellsVLEN(a.reference, b.reference) {
			c.setVLENEffect(note, a.reference, b.reference)
			found, seen = append(found, vlenCause{Finding: *note}), append(seen, apart)
			continue
		}
		if apart == different {
			c.expect(tracingVLEN, b.reference.vlen)
		}
		cause, ok := c.explainStep(surveys, i, apart)
		c.did(tracingVLEN, b.reference.vlen)
		if !ok || c.stopped() {
			obscured = obscured || apart == different
			continue
		}
		found = append(found, cause)
		if cause.Kind == VLENAssumption {
			return append(found, c.otherVLENFaults(surveys, cause)...)
		}
		// A number that only grows may hide nothing, but other text may hide a wrong result.
		if apart != different {
			seen = append(seen, apart)
		}
	}
	if obscured && !c.stopped() {
		found = append(found, c.otherVLENFaults(surveys, c.unsettling(surveys))...)
	}
	return found
}

// noteOfVLENB spares a long program the runs that would trace a printed VLEN. It returns a note on
// the first read of vlenb, or nil if there is none or the program is short.
func (s *survey) noteOfVLENB() *Finding {
	if s.short() || s.inspection == nil {
		return nil
	}
	return s.inspection.readsVLENB
}

// unsettling returns, as if it were a cause, the functions whose faults make the references vary.
func (c *checker) unsettling(surveys []*survey) vlenCause {
	cause := vlenCause{right: surveys[0].reference}
	if i := slices.IndexFunc(surveys, func(s *survey) bool { return !s.reference.failed() }); i >= 0 {
		cause.right = surveys[i].reference
	}
	cause.code = codeOf(c.profile(cause.right))
	for _, s := range surveys {
		for _, f := range s.findings {
			if !f.unsettles() {
				continue
			}
			cause.functions = append(cause.functions, cause.code.functionOf[f.Origin.PC])
			if f.Read != nil {
				cause.functions = append(cause.functions, cause.code.functionOf[f.Read.PC])
			}
		}
	}
	return cause
}

// explainStep says why the reference of survey i differs from the one before, unless a fault of lanes may.
func (c *checker) explainStep(surveys []*survey, i int, apart degree) (_ vlenCause, ok bool) {
	a, b := surveys[i-1], surveys[i]
	d := c.diagnose(a.reference, b.reference, apart, slices.Concat(a.findings, b.findings))
	kind := c.judge(d, apart, surveys)
	if (d.strength < traps || apart.isRounding()) && (a.unsettled() || b.unsettled()) {
		return vlenCause{}, false
	}
	if !d.marked && (a.losesMaskedLanesIn(d) || b.losesMaskedLanesIn(d)) {
		return vlenCause{}, false
	}
	if kind == VLENAssumption && i > 1 {
		c.lookBack(&d, surveys[0].reference, a.reference, b.reference)
	}
	right, wrong := a.reference, b.reference
	if !wrong.failed() && (right.failed() || d.atSmaller) {
		right, wrong = wrong, right
	}
	return vlenCause{c.describeVLEN(right, wrong, kind, d.symptom), d, right, apart}, true
}

// otherVLENFaults looks for more functions at fault, while those that have been blamed keep the VLEN
// at which they are right. Since mixing VLENs can itself break a program, it asks for a sure symptom.
func (c *checker) otherVLENFaults(surveys []*survey, first vlenCause) (found []vlenCause) {
	right, blamed := first.right, slices.Clone(first.functions)
	// A fault that needs a least VLEN shows at the least, and one that needs a greatest, at the greatest.
	for _, s := range []*survey{surveys[0], surveys[len(surveys)-1]} {
		wrong := s.reference
		for len(found) < maxBlamed && c.compare(right, wrong) == different {
			isBlamed := func(function uint64) bool { return slices.Contains(blamed, function) }
			rest := slices.DeleteFunc(slices.Clone(first.code.functions), isBlamed)
			differs := func(some []uint64) bool {
				return c.compare(right, c.runMixed(right, wrong, first.code.in(some))) == different
			}
			if len(rest) == 0 || !differs(rest) {
				break
			}
			d := diagnosis{code: first.code, functions: culprits(rest, differs)}
			blamed = append(blamed, d.functions...)
			mixed := c.runMixed(right, wrong, d.code.in(d.functions))
			small, large := c.profile(right), c.profile(mixed)
			if small.vlen > large.vlen {
				small, large = large, small
			}
			d.symptom = firstSymptom(small, large, d.functions)
			if d.strength < traps {
				continue
			}
			f := c.describe(right, mixed, VLENAssumption, d.pc, d.note)
			c.setVLENEffect(&f, right, mixed)
			if !c.stopped() {
				found = append(found, vlenCause{f, d, right, different})
			}
		}
	}
	return found
}

// settleVLENs drops the findings of the surveys that only follow from the causes, and returns theirs.
func (c *checker) settleVLENs(surveys []*survey, causes []vlenCause) (found []Finding) {
	for _, cause := range causes {
		found = append(found, cause.Finding)
		for _, s := range surveys {
			if cause.spoils(s) {
				s.findings = slices.DeleteFunc(s.findings, func(f proven) bool { return cause.explains(f, s) })
				s.possible = nil
			}
		}
	}
	for _, s := range surveys {
		if !slices.ContainsFunc(causes, func(cause vlenCause) bool { return cause.spoils(s) }) {
			s.keepAssumed(surveys)
		}
	}
	for _, cause := range causes {
		if cause.Kind == PrintsVLEN {
			c.dropPrintedLengths(surveys, cause.diagnosis)
		}
	}
	return found
}

// keepAssumed takes over the findings that the other surveys have dropped, if they hold in this one.
func (s *survey) keepAssumed(surveys []*survey) {
	for _, f := range s.assumed {
		isIt := func(other proven) bool { return f.sameOrigin(other.Finding) }
		has := func(other *survey) bool { return slices.ContainsFunc(other.findings, isIt) }
		if !slices.ContainsFunc(surveys, has) && s.shows(f) {
			s.findings = append(s.findings, f)
		}
	}
}

// spoils reports whether the cause makes a survey's reference wrong.
func (cause *vlenCause) spoils(s *survey) bool {
	return cause.Kind == VLENAssumption && s.compare(cause.right, s.reference) >= cause.apart
}

// explains reports whether a finding at a VLEN where the program is wrong anyway may follow from that.
// Any choice can change a wrong result. But if the VLEN is the one that the function was written for,
// and the cause is no vsetvli, a choice of vl is a fault of its own.
func (cause *vlenCause) explains(f proven, s *survey) bool {
	if !cause.code.in(cause.functions)(f.Origin.PC) && f.Origin.Function != cause.Origin.Function {
		return s.reference.Outcome != sim.Exited // what a crash does is chance
	}
	return f.Kind != VLAssumption || !s.isBase || cause.marked
}

// judge says what a difference between two VLENs is.
func (c *checker) judge(d diagnosis, apart degree, surveys []*survey) Kind {
	switch {
	case apart.isRounding():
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
			if d.functions == nil {
				return false
			}
			usual := c.profile(s.reference)
			origin := usual.sites[f.Origin.PC]
			return origin != nil && slices.Contains(d.functions, origin.function) &&
				sameWork(usual, c.profile(f.run), d.functions)
		})
	}
}

// unsettled reports whether the reference is only one of several endings at its VLEN, in a way
// that makes it vary with VLEN too.
func (s *survey) unsettled() bool { return slices.ContainsFunc(s.findings, proven.unsettles) }

// losesMaskedLanesIn reports whether a diagnosis's functions rely on masked-off lanes. Unlike a tail,
// those are not there because VLEN is another than was meant, and they mostly show from the second strip on.
func (s *survey) losesMaskedLanesIn(d diagnosis) bool {
	return slices.ContainsFunc(s.findings, func(f proven) bool {
		return f.Kind == MaskAgnostic && d.code.in(d.functions)(f.Origin.PC)
	})
}

func (f proven) unsettles() bool { return kinds[f.Kind].lanes || f.Kind == UnorderedReduction }

func (c *checker) describeVLEN(right, wrong *run, kind Kind, cause symptom) Finding {
	f, ok := c.blameLeftover(right, wrong)
	if !ok {
		f = c.describe(right, wrong, kind, cause.pc, cause.note)
	}
	c.setVLENEffect(&f, right, wrong)
	return f
}

func (c *checker) setVLENEffect(f *Finding, right, wrong *run) {
	f.VLEN, f.Machine = wrong.vlen, c.described(wrong.machine)
	f.Effect = fmt.Sprintf("at VLEN=%d but not at %d, %s", wrong.vlen, right.vlen, effect(right, wrong))
}
