package check

import (
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/sanitize"
	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/sim"
)

// maxBlamed bounds the bisections of a survey.
const maxBlamed = 64

// tryRound blames or clears one more site if the machine ends differently, and reports whether it has.
func (s *survey) tryRound(on machine) bool {
	if len(s.blamed) >= maxBlamed {
		return false
	}
	on = s.sparingBlamed(on)
	all := s.try(on, s.limit(), nil)
	if all.apart == same || len(all.taken) == 0 {
		return false
	}
	s.expect(tracingChoice, on.vlen)
	defer s.did(tracingChoice, on.vlen)
	// Where a lane matters only under another vl, the lane is at fault, so fills come last.
	sites := slices.Clone(all.taken)
	slices.SortStableFunc(sites, func(a, b vary.Site) int { return cmp.Compare(a.Point, b.Point) })
	limit := s.limit()
	if all.Outcome == sim.LimitReached && addresses(sites, vary.FirstFault) == nil {
		limit = s.shortLimit()
	}
	differs := func(on machine) bool { return s.try(on, limit, all.strayed).apart >= all.apart }
	needed := culprits(sites, func(some []vary.Site) bool { return differs(on.only(some)) })
	site, narrowest := needed[0], on.only(needed)
	// The first to make a request answers for all that repeat it, so see whether it matters by itself.
	if site.Point == vary.VL && slices.Contains(all.shared, site.At) && !differs(narrowest.keepingPrivate(site.At)) {
		s.private = append(slices.Clip(s.private), site.At)
		return true
	}
	s.blamed = append(s.blamed, site)
	s.confirm(narrowest, site, limit)
	return true
}

// keepingPrivate returns a machine on which the answer of a vsetvli binds no other.
func (on machine) keepingPrivate(at uint64) machine {
	on.choices = slices.Clone(on.choices)
	for i, choice := range on.choices {
		on.choices[i].Private = append(slices.Clip(choice.Private), at)
	}
	return on
}

func (s *survey) sparingBlamed(on machine) machine {
	for i, choice := range on.choices {
		on.choices[i].Except = addresses(s.blamed, choice.Point)
	}
	return on
}

// confirm makes a finding of a machine that differs from the reference by its choice at a site.
func (s *survey) confirm(narrowest machine, site vary.Site, limit uint64) {
	on := narrowest
	on.choices = slices.Clone(on.choices)
	// No machine grants different lengths for the same request, so that choice must hold everywhere.
	if i := slices.IndexFunc(on.choices, func(c vary.Choice) bool { return c.Point == vary.VL }); i >= 0 {
		// Only those that are blamed already are spared, or their effect would be taken for this one's.
		isSite := func(at uint64) bool { return at == site.At }
		on.choices[i].Only, on.choices[i].Except = nil, slices.DeleteFunc(addresses(s.blamed, vary.VL), isSite)
		on.window = window{}
		on.screen = len(on.choices) == 1
	}
	narrowest.window = window{} // each VLEN has its own
	if limit < s.limit() && s.run(on, s.limit(), nil).Outcome != sim.LimitReached {
		limit = s.limit() // it is only slow
	}
	aboutVill := site.Point == vary.Vill || site.Point == vary.SmallLMUL
	deep := aboutVill || slices.Contains(fills, site.Point) && !s.suspected(site)
	s.run(on, limit, func(m *sim.Machine, r *run) (runner, func()) {
		w := s.watch(m, r, s.reference, deep)
		w.follow(site.At)
		return w.Run, func() {
			degree := s.compare(s.reference, r)
			if degree == same || site.Point == vary.SmallLMUL && !w.usedSmallLMUL {
				return
			}
			f := w.placed(w.blame(site, s.suspects))
			splitsWork := site.Point == vary.VL || site.Point == vary.FirstFault
			if degree.isRounding() && splitsWork || degree == margins && site.Point == vary.SumOrder {
				f.Kind = Rounding
			}
			sites := []vary.Site{site}
			switch f.Kind {
			case UninitializedRegister:
				sites = append(sites, w.groupOf(site, s.suspects)...)
				s.blamed = append(s.blamed, sites[1:]...)
			case ClobberedState:
				f = s.unlessNeverGiven(s.reference, r, f)
			default:
				if leftover, ok := s.blameLeftover(s.reference, r); ok {
					f = leftover
				}
			}
			f.Effect = effect(s.reference, r)
			if f.Kind == TailAgnostic || f.Kind == MaskAgnostic {
				f.updatesInPlace = updatesInPlace(m.InstAt(f.Origin.PC))
			}
			s.add(proven{f, r, narrowest, degree, sites, neighboursOf(m, f)})
		}
	})
}

// neighbours are the instructions whose agnostic lanes may pass through one that is blamed for its own.
type neighbours struct {
	feeders []uint64 // they write its destination just before
	all     []uint64 // the vector instructions of its function
}

func neighboursOf(m *sim.Machine, f Finding) (n neighbours) {
	const near = 64 // bytes
	function, named := m.SymbolAt(f.Origin.PC)
	if !named || !kinds[f.Kind].lanes {
		return n
	}
	origin := m.InstAt(f.Origin.PC)
	for pc, in := range vectorInstructions(m, function.Addr, function.Addr+function.Size) {
		n.all = append(n.all, pc)
		if in.Rd == origin.Rd && f.Origin.PC-pc <= near {
			n.feeders = append(n.feeders, pc)
		}
	}
	return n
}

// updatesInPlace reports whether an instruction's destination is also one of its sources.
func updatesInPlace(in isa.Inst) bool {
	r := in.Op.Info()
	return r.Lanes == isa.Elementwise && slices.ContainsFunc(r.Operands, func(o isa.Operand) bool {
		return o.Kind == isa.VReg && o.Read && in.Get(o.Slot) == int64(in.Rd)
	})
}

func (s *survey) suspected(site vary.Site) bool {
	return slices.ContainsFunc(s.suspects, func(suspect sanitize.Suspect) bool { return suspect.Site == site })
}

// dropConsequences removes the findings that only follow from another.
func (s *survey) dropConsequences() {
	all := slices.Clone(s.findings)
	s.findings = slices.DeleteFunc(s.findings, func(f proven) bool {
		unrelated := func(cause proven) bool { return !f.mayFollowFrom(cause.Finding) }
		causes := slices.DeleteFunc(slices.Clone(all), unrelated)
		return len(causes) > 0 && (f.Kind == UnorderedScatter || !s.standsAlone(f, causes))
	})
}

// mayFollowFrom reports whether a fault of lanes could explain f. Once a function uses unspecified
// lanes, any change of length or order changes what is left in them.
func (f *Finding) mayFollowFrom(cause Finding) bool {
	switch f.Kind {
	case VLAssumption, FaultOnlyFirst, UnorderedReduction:
		return kinds[cause.Kind].lanes && cause.Origin.Function == f.Origin.Function
	case UnorderedScatter: // its elements collide only because its indices or its mask are unspecified
		return kinds[cause.Kind].lanes && len(cause.Use.Backtrace) > 0 && cause.Use.Backtrace[0].PC == f.Origin.PC
	}
	return false
}

// standsAlone reports whether f would remain once its possible causes are mended. It would if they
// leave only what they are meant to keep, or if f shows even when they leave constants. A tail of
// constants proves nothing, as its length changes with vl.
func (s *survey) standsAlone(f proven, causes []proven) bool {
	if f.run.vlen != s.reference.vlen {
		return true // the survey that it is inherited from has kept it
	}
	var sites []vary.Site
	for _, cause := range causes {
		switch {
		case cause.updatesInPlace:
		case cause.Kind != MaskAgnostic:
			return false
		default:
			sites = append(sites, vary.Site{Point: vary.Inactive, At: cause.Origin.PC})
		}
	}
	if sites == nil {
		return true
	}
	constant := vary.Choice{Point: vary.Inactive, Style: vary.Ones, Only: addresses(sites, vary.Inactive)}
	usual := machine{vlen: f.run.vlen, choices: []vary.Choice{constant}}
	varied := f.run.machine
	varied.choices = append(slices.Clone(varied.choices), constant)
	return s.compare(s.run(usual, s.limit(), nil), s.run(varied, s.limit(), nil)) != same
}

// culprits returns a few of the candidates that together make fails true, as all of them do.
// It prefers early ones, and the first of the result is the latest.
func culprits[T any](candidates []T, fails func([]T) bool) (needed []T) {
	for len(candidates) > 0 && (needed == nil || !fails(needed)) {
		lo, hi := 0, len(candidates) // too few, and enough
		for hi-lo > 1 {
			if mid := (lo + hi) / 2; fails(slices.Concat(needed, candidates[:mid])) {
				hi = mid
			} else {
				lo = mid
			}
		}
		needed = append(needed, candidates[hi-1])
		candidates = candidates[:hi-1]
	}
	return needed
}

// only returns the machine with its choices limited to some sites.
func (on machine) only(sites []vary.Site) machine {
	all := on.choices
	on.choices = nil
	for _, choice := range all {
		choice.Only, choice.Except = addresses(sites, choice.Point), nil
		if choice.Only != nil {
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
