package check

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/sanitize"
	"github.com/rvsim/rvsim/sim/vary"
)

// survey is the part of a check that stays at one VLEN.
type survey struct {
	*checker
	reference *run
	suspects  []sanitize.Suspect
	blamed    []vary.Site
	findings  []Finding // with notes
	possible  []Finding
}

// Shadow state suggests where to vary the points that leave bits unspecified. The others are
// varied everywhere.
var (
	behaviours = []vary.Point{vary.VL, vary.FirstFault, vary.SumOrder, vary.StoreOrder, vary.Vill}
	fills      = []vary.Point{vary.Registers, vary.Clobber, vary.Tail, vary.Inactive, vary.MaskTail}
)

const (
	// A round takes the next style of each point, and the later ones draw lots.
	shortRounds, longRounds, blindRounds = 8, 3, 3
	// shortRun is the length, times VLEN/128, up to which a program gets the more rounds.
	shortRun = 1 << 20
	// maxBlamed bounds the bisections of a survey.
	maxBlamed = 64
)

// vary runs the program under the other choices. Alignment is the same at every VLEN, so only the
// first survey tries that.
func (s *survey) vary(first bool) {
	s.track()
	rounds := longRounds
	if s.reference.retired*uint64(s.reference.vlen/128) <= shortRun {
		rounds = shortRounds
	}
	for round := range rounds {
		for s.tryRound(s.round(round, true)) {
		}
	}
	// Shadow state follows one path, and keeps one origin where two meet.
	for round := 0; round < blindRounds && len(s.findings) == 0; round++ {
		s.tryRound(s.round(round, false))
	}
	if first && !bytes.Contains(s.attributes, []byte("zicclsm")) {
		s.tryAlignment()
	}
	s.dropEchoes()
}

// track runs the reference again with shadow state.
func (s *survey) track() {
	s.run(s.reference.machine, s.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := watch(m, r, s.reference)
		return w.Run, func() {
			s.suspects = w.Suspects()
			for _, suspect := range s.suspects {
				s.possible = append(s.possible, w.suspected(suspect))
			}
			if f, ok := w.villTrap(); ok {
				f.Effect = "it " + firstLine(r.String())
				s.add(f, r)
			}
		}
	})
}

func (s *survey) limit() uint64 { return headroom + slowdown*s.reference.retired }

// round returns a machine that takes one style at every point, except where that has been blamed.
func (s *survey) round(n int, suspectsOnly bool) machine {
	on := machine{vlen: s.reference.vlen, seed: s.Seed + uint64(n)}
	for _, p := range slices.Concat(behaviours, fills) {
		styles := p.Styles()
		choice := vary.Choice{Point: p, Style: styles[min(n, len(styles)-1)]}
		if suspectsOnly && slices.Contains(fills, p) {
			for _, suspect := range s.suspects {
				if suspect.Site.Point == p {
					choice.Only = append(choice.Only, suspect.Site.At)
				}
			}
			if choice.Only == nil {
				continue
			}
		}
		on.choices = append(on.choices, choice)
	}
	return on
}

// only returns the machine with its choices limited to some sites.
func (on machine) only(sites []vary.Site) machine {
	all := on.choices
	on.choices = nil
	for _, choice := range all {
		if choice.Only, choice.Except = addresses(sites, choice.Point), nil; choice.Only != nil {
			on.choices = append(on.choices, choice)
		}
	}
	return on
}

func addresses(sites []vary.Site, p vary.Point) (at []uint64) {
	for _, site := range sites {
		if site.Point == p {
			at = append(at, site.At)
		}
	}
	return at
}

// tryRound blames one more site if the machine ends differently, and reports whether it did.
func (s *survey) tryRound(on machine) bool {
	if len(s.blamed) >= maxBlamed {
		return false
	}
	for i, choice := range on.choices {
		on.choices[i].Except = addresses(s.blamed, choice.Point)
	}
	r := s.run(on, s.limit(), nil)
	degree := compare(s.reference, r)
	if degree == same || len(r.taken) == 0 {
		return false
	}
	// Where a lane matters only under another vl, the lane is at fault, so fills come last.
	sites := slices.SortedStableFunc(slices.Values(r.taken), func(a, b vary.Site) int { return cmp.Compare(a.Point, b.Point) })
	needed := culprits(sites, func(some []vary.Site) bool {
		return compare(s.reference, s.run(on.only(some), s.limit(), nil)) >= degree
	})
	s.blamed = append(s.blamed, needed[0])
	s.confirm(on.only(needed), needed[0])
	return true
}

// confirm makes a finding of a machine that differs from the reference by its choice at a site.
func (s *survey) confirm(on machine, site vary.Site) {
	// No machine grants different lengths for the same request, so that choice must hold everywhere.
	if i := slices.IndexFunc(on.choices, func(c vary.Choice) bool { return c.Point == vary.VL }); i >= 0 {
		on.choices[i].Only = nil
	}
	s.run(on, s.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := watch(m, r, s.reference)
		w.follow(site)
		return w.Run, func() {
			degree := compare(s.reference, r)
			if degree == same {
				return
			}
			f := w.blame(site, s.suspects)
			if degree == lastDigits && (site.Point == vary.VL || site.Point == vary.FirstFault) {
				f.Kind = Rounding
			}
			f.Effect = effect(s.reference, r)
			s.add(f, r)
		}
	})
}

func (s *survey) tryAlignment() {
	on := machine{vlen: s.reference.vlen, trapMisaligned: true}
	if compare(s.reference, s.run(on, s.limit(), nil)) == same {
		return
	}
	s.run(on, s.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := watch(m, r, s.reference)
		return w.Run, func() {
			if r.Trap != nil {
				f := w.finding(Misaligned, w.Step(r.Trap.PC), r.Trap.Reason)
				f.Effect = effect(s.reference, r)
				s.add(f, r)
			}
		}
	})
}

func (s *survey) add(f Finding, r *run) {
	f.VLEN, f.Rerun = r.vlen, s.command(r.machine)
	s.findings = append(s.findings, f)
}

// dropEchoes removes the findings that follow from another. Once a function uses unspecified
// lanes, any change of length or order changes what is left in them.
func (s *survey) dropEchoes() {
	all := slices.Clone(s.findings)
	s.findings = slices.DeleteFunc(s.findings, func(f Finding) bool {
		return kinds[f.Kind].echoes && slices.ContainsFunc(all, func(cause Finding) bool {
			return kinds[cause.Kind].lanes && cause.Origin.Function == f.Origin.Function
		})
	})
}
