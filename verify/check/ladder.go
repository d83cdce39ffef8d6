package check

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rvsim/rvsim/internal/vstate"
)

// This file decides which VLENs get a survey, and which only one run.

// startSurveys takes a first look at the base, and runs the program at other VLENs. One at which a
// single run shows that there is nothing to see gets no survey.
func (c *checker) startSurveys(base *survey) *ladder {
	l := &ladder{checker: c, surveys: make([]*survey, len(c.VLENs))}
	l.surveys[0] = base
	if c.Quick {
		l.startAll(c.glanceQuickly(base))
		return l
	}
	var major, minor []int
	for i := 1; i < len(c.VLENs); i++ {
		if c.isInspected(c.VLENs[i]) {
			major = append(major, i)
		} else {
			minor = append(minor, i)
		}
	}
	c.beside(base.glance, len(major), func(n int) { l.start(major[n]) })
	if base.inspection != nil && !c.noticesInspection && c.compare(base.reference, base.inspection.run) != same {
		c.noticesInspection = true
		l.startAll(major)
	}
	switch {
	case c.screensAgree(l.surveys, minor):
	case base.short():
		l.startAll(minor)
	default:
		l.climb()
	}
	return l
}

// climb runs the references at the minor VLENs where the ending may change: from each that has been run, up
// to one that ends like the next major one. The others are postponed, as a finding may make them needless.
func (l *ladder) climb() {
	below := l.surveys[0]
	for i, s := range l.surveys {
		if s == nil {
			above := slices.IndexFunc(l.surveys[i:], func(s *survey) bool { return s != nil })
			if above >= 0 && l.onlyTellsVLEN(below.reference, l.surveys[i+above].reference) {
				l.postponed = append(l.postponed, i)
				continue
			}
			l.start(i)
		}
		below = cmp.Or(l.surveys[i], below)
	}
}

// startPostponed reports whether there were any.
func (l *ladder) startPostponed() bool {
	postponed := l.postponed
	l.postponed = nil
	l.startAll(postponed)
	return postponed != nil
}

// ladder is the surveys of a check, as they are started.
type ladder struct {
	*checker
	surveys   []*survey // for each VLEN; nil where there is none
	postponed []int     // numbers of VLENs
	mu        sync.Mutex
}

func (l *ladder) startAll(numbers []int) { l.each(len(numbers), func(n int) { l.start(numbers[n]) }) }

// start runs the reference at VLEN number i.
func (l *ladder) start(i int) {
	vlen := l.VLENs[i]
	if l.isPointless(i) {
		return
	}
	s, on := &survey{checker: l.checker}, machine{vlen: vlen, counted: true}
	if l.isInspected(vlen) && !l.noticesInspection {
		s.inspection = l.inspect(on, l.limitAt(vlen), true)
		s.reference = s.inspection.run
	} else {
		s.reference = l.run(on, l.limitAt(vlen), nil)
	}
	l.did(plainRun, vlen)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.surveys[i] = s
}

// isPointless reports whether the program hangs at a lesser VLEN than number i. A minor one also has
// nothing to add once the program has begun to fail.
func (l *ladder) isPointless(i int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	countsFailure := !l.isInspected(l.VLENs[i]) && !l.surveys[0].reference.failed()
	return slices.ContainsFunc(l.surveys[1:i], func(s *survey) bool {
		return s != nil && (s.reference.Unfinished() || countsFailure && s.reference.failed())
	})
}

// result leaves out the surveys that have turned out pointless, so that it does not depend on which
// worker was first.
func (l *ladder) result() []*survey {
	kept := []*survey{l.surveys[0]}
	l.untried = nil
	for i := 1; i < len(l.surveys); i++ {
		switch {
		case l.isPointless(i) || slices.Contains(l.postponed, i):
			l.skip(l.VLENs[i])
			l.untried = append(l.untried, l.VLENs[i])
		case l.surveys[i] != nil:
			kept = append(kept, l.surveys[i])
		}
	}
	return kept
}

// isInspected reports whether the reference at a VLEN is an inspection too. The greatest is the
// likeliest to overrun a block.
func (c *checker) isInspected(vlen int) bool { return !c.isMinor(vlen) || vlen == slices.Max(c.VLENs) }

// isMinor reports whether a VLEN is one of many, and unlike any that is built.
func (c *checker) isMinor(vlen int) bool {
	const widestSilicon = 1024
	return len(c.VLENs) > 4 && vlen > c.VLENs[1] && vlen != widestSilicon
}

// affordable reports whether filling the tails of a run's vector instructions, at a VLEN, takes no longer
// than the rest of it or than a moment.
func affordable(r *run, vlen int) bool {
	return r.counts.Vector*uint64(vlen/vstate.MinVLEN) <= max(r.retired/4, 1<<22)
}

// screensAgree reports whether all ends alike so far, and in one screen at each of some more VLENs.
func (c *checker) screensAgree(surveys []*survey, more []int) bool {
	base := surveys[0]
	differs := func(s *survey) bool { return s != nil && !c.onlyTellsVLEN(base.reference, s.reference) }
	if len(base.findings) > 0 || base.reference.Unfinished() || slices.ContainsFunc(surveys, differs) {
		return false
	}
	var disagrees atomic.Bool
	c.each(len(more), func(n int) {
		on := machine{vlen: c.VLENs[more[n]]}
		if affordable(base.reference, on.vlen) {
			on = base.screening(0, true)
			on.vlen = c.VLENs[more[n]]
		}
		if !disagrees.Load() && !c.onlyTellsVLEN(base.reference, c.run(on, c.limitAt(on.vlen), nil)) {
			disagrees.Store(true)
		} else if !disagrees.Load() {
			c.skip(on.vlen)
		}
	})
	return !disagrees.Load()
}

// limitAt is limitFor at another VLEN, where scalar code may loop over all the lanes of a register.
func (c *checker) limitAt(vlen int) uint64 {
	return c.limitFor(c.usual) + c.usual.retired*uint64(vlen/vstate.MinVLEN)
}

// glanceQuickly takes a first look at the base, and spends a run on each other VLEN: an inspection at the
// greatest, and else a screen. It returns the numbers of those at which that ends differently.
func (c *checker) glanceQuickly(base *survey) (differing []int) {
	reference, others := base.reference, c.VLENs[1:]
	if reference.cut {
		base.glance()
		return nil
	}
	screenAgrees := func(on machine, vlen int) bool {
		on.vlen = vlen
		return c.onlyTellsVLEN(reference, c.run(on, base.screenLimit(), nil))
	}
	blind := reference.scalarOnly() && base.inspection.readsVLENB == nil && !reference.Unfinished()
	agrees, screen := make([]bool, len(others)), base.screening(1, true)
	c.beside(base.glance, len(others), func(n int) {
		switch {
		case blind: // it cannot tell one VLEN from another
			agrees[n] = true
		case n == len(others)-1:
			agrees[n] = c.inspectionAgrees(reference, others[n])
		default:
			agrees[n] = screenAgrees(screen, others[n])
		}
	})
	for n, vlen := range others {
		mayBeKnown := base.blamed != nil && !base.sparesFunctions && n < len(others)-1
		if agrees[n] || mayBeKnown && screenAgrees(base.screening(1, true), vlen) {
			c.skip(vlen)
		} else {
			differing = append(differing, n+1)
		}
	}
	return differing
}

// inspectionAgrees keeps what an inspection at a VLEN finds, if that is all there is to see there.
func (c *checker) inspectionAgrees(reference *run, vlen int) bool {
	inspected := c.inspect(machine{vlen: vlen}, c.limitAt(vlen), true)
	if !c.onlyTellsVLEN(reference, inspected.run) || inspected.setsVill {
		return false
	}
	c.addInspected(c.confirmAlignment(inspected.findings, inspected.run))
	return true
}

// skip marks all the steps at a VLEN as done.
func (c *checker) skip(vlen int) {
	for _, w := range []work{plainRun, inspecting, otherChoices} {
		c.did(w, vlen)
	}
}
