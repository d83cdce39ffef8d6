package check

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/sanitize"
	"github.com/rvsim/rvsim/sim/vary"
	"github.com/rvsim/rvsim/vstate"
)

// survey is the part of a check that stays at one VLEN.
type survey struct {
	*checker
	reference *run
	suspects  []sanitize.Suspect
	blamed    []vary.Site
	findings  []proven // with notes
	possible  []Finding
}

// proven is a finding with the run that shows it.
type proven struct {
	Finding
	run *run
}

// Shadow state suggests where to vary the points that leave bits unspecified. The others are
// varied everywhere.
var (
	behaviours = []vary.Point{vary.VL, vary.FirstFault, vary.SumOrder, vary.StoreOrder, vary.KeepVL, vary.Vill}
	fills      = []vary.Point{vary.Registers, vary.Clobber, vary.Tail, vary.Inactive, vary.MaskTail}
)

// effort says how many machines a survey tries. A round takes the next style of each point, and the
// later ones draw lots. Blind rounds fill all lanes, not only those of suspects.
type effort struct {
	rounds, blindRounds int
	needsSuspect        bool // or else it tries none
}

// effort spares a long program most of the choices, as they are interpreted. i is the survey's place.
func (s *survey) effort(i int) effort {
	const short, long, widestSilicon = 1 << 20, 1 << 26, 1024
	vlen, length := uint64(s.reference.vlen), s.reference.retired
	switch weighted := length * max(vlen/widestSilicon, 1); {
	case s.reference.Unfinished():
		return effort{}
	case length*(vlen/vstate.MinVLEN) <= short:
		return effort{rounds: 8, blindRounds: 3}
	case i == 0 || len(s.VLENs) <= 4:
		return effort{rounds: 3, blindRounds: 3}
	case i == 1 || vlen == widestSilicon || length <= short && weighted <= 8*short:
		return effort{rounds: 3, blindRounds: 1}
	case length <= long:
		return effort{rounds: 1, needsSuspect: true}
	}
	return effort{}
}

// maxBlamed bounds the bisections of a survey.
const maxBlamed = 64

// vary runs the program under the other choices. i is the survey's place.
func (s *survey) vary(i int) {
	e := s.effort(i)
	if e.rounds == 0 {
		return
	}
	if s.track(); e.needsSuspect && len(s.suspects) == 0 {
		return
	}
	for round := range e.rounds {
		taken, blamed := s.tryRound(s.round(round, true))
		for blamed {
			taken, blamed = s.tryRound(s.round(round, true))
		}
		if !slices.ContainsFunc(taken, func(site vary.Site) bool { return len(site.Point.Styles()) > 1 }) {
			break // the next round would be the same
		}
	}
	// Shadow state follows one path, and keeps one origin where two meet.
	for round := 0; round < e.blindRounds && len(s.findings) == 0; round++ {
		s.tryRound(s.round(round, false))
	}
	// Alignment is the same at every VLEN.
	if i == 0 && !bytes.Contains(s.attributes, []byte("zicclsm")) {
		s.tryAlignment()
	}
	s.dropEchoes()
}

// inherit takes over what another survey has found, if the two start from the same ending.
func (s *survey) inherit(from *survey) {
	if s.compare(from.reference, s.reference) == same {
		s.blamed, s.findings = slices.Clone(from.blamed), slices.Clone(from.findings)
	}
}

// track runs the reference again with shadow state.
func (s *survey) track() {
	s.run(s.reference.machine, s.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := s.watch(m, r, s.reference)
		return w.Run, func() {
			s.suspects = w.Suspects()
			for _, suspect := range s.suspects {
				s.possible = append(s.possible, w.suspected(suspect))
			}
			if w.diedOfVill() {
				f := w.villFinding()
				f.Effect = "it " + firstLine(r.String())
				s.add(f, r)
			}
		}
	})
}

func (s *survey) limit() uint64 { return headroom + slowdown*max(s.reference.retired, s.length) }

// shortLimit is enough for a run that hangs to be told from the reference.
func (s *survey) shortLimit() uint64 { return headroom/16 + 2*s.reference.retired }

// round returns a machine that takes one style at every point, except where that has been blamed.
func (s *survey) round(n int, suspectsOnly bool) machine {
	// Short vectors are alike at most VLENs, so each draws other lots.
	on := machine{vlen: s.reference.vlen, seed: s.Seed + uint64(s.reference.vlen-vstate.MinVLEN+n)}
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

// tryRound blames one more site if the machine ends differently. It returns the sites that came up.
func (s *survey) tryRound(on machine) (taken []vary.Site, blamed bool) {
	if len(s.blamed) >= maxBlamed {
		return nil, false
	}
	for i, choice := range on.choices {
		on.choices[i].Except = addresses(s.blamed, choice.Point)
	}
	r := s.run(on, s.limit(), nil)
	degree := s.compare(s.reference, r)
	if degree == same || len(r.taken) == 0 {
		return r.taken, false
	}
	// Where a lane matters only under another vl, the lane is at fault, so fills come last.
	sites := slices.SortedStableFunc(slices.Values(r.taken), func(a, b vary.Site) int { return cmp.Compare(a.Point, b.Point) })
	limit := s.limit()
	if r.Outcome == sim.LimitReached && !slices.ContainsFunc(sites, func(s vary.Site) bool { return s.Point == vary.FirstFault }) {
		limit = s.shortLimit()
	}
	needed := culprits(sites, func(some []vary.Site) bool {
		return s.compare(s.reference, s.run(on.only(some), limit, nil)) >= degree
	})
	s.blamed = append(s.blamed, needed[0])
	s.confirm(on.only(needed), needed[0], limit)
	return r.taken, true
}

// confirm makes a finding of a machine that differs from the reference by its choice at a site.
func (s *survey) confirm(on machine, site vary.Site, limit uint64) {
	// No machine grants different lengths for the same request, so that choice must hold everywhere.
	if i := slices.IndexFunc(on.choices, func(c vary.Choice) bool { return c.Point == vary.VL }); i >= 0 {
		on.choices[i].Only = nil
	}
	if limit < s.limit() && s.run(on, s.limit(), nil).Outcome != sim.LimitReached {
		limit = s.limit() // it is only slow
	}
	s.run(on, limit, func(m *sim.Machine, r *run) (runner, func()) {
		w := s.watch(m, r, s.reference)
		w.follow(site.At)
		return w.Run, func() {
			degree := s.compare(s.reference, r)
			if degree == same {
				return
			}
			f := w.blame(site, s.suspects)
			if degree == lastDigits && (site.Point == vary.VL || site.Point == vary.FirstFault) {
				f.Kind = Rounding
			}
			if f.Kind != UninitializedRegister && f.Kind != ClobberedState {
				if leftover, ok := s.blameLeftover(s.reference, r); ok {
					f = leftover
				}
			}
			f.Effect = effect(s.reference, r)
			s.add(f, r)
		}
	})
}

func (s *survey) tryAlignment() {
	r := s.run(machine{vlen: s.reference.vlen, trapMisaligned: true}, s.limit(), nil)
	if r.Trap != nil && s.compare(s.reference, r) != same {
		f := s.describe(s.reference, r, Misaligned, r.Trap.PC, r.Trap.Reason)
		f.Effect = effect(s.reference, r)
		s.add(f, r)
	}
}

func (s *survey) add(f Finding, r *run) {
	f.VLEN, f.Rerun = r.vlen, s.command(r.machine)
	s.findings = append(s.findings, proven{f, r})
}

// dropEchoes removes the findings that follow from another. Once a function uses unspecified
// lanes, any change of length or order changes what is left in them.
func (s *survey) dropEchoes() {
	all := slices.Clone(s.findings)
	s.findings = slices.DeleteFunc(s.findings, func(f proven) bool {
		return kinds[f.Kind].echoes && slices.ContainsFunc(all, func(cause proven) bool {
			return kinds[cause.Kind].lanes && cause.Origin.Function == f.Origin.Function
		})
	})
}
