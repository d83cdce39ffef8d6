package check

import (
	"slices"

	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/sim"
)

// screen runs the next round, and only if that ends differently does it pay for finding out why.
func (s *survey) screen() {
	round := s.screened
	s.screened++
	if s.short() {
		s.track()
	}
	if screened := s.tryScreen(round); screened.apart != same {
		s.expect(tracingChoice, s.reference.vlen)
		s.trace(round, screened)
		s.did(tracingChoice, s.reference.vlen)
	}
}

func (s *survey) tryScreen(round int) trial {
	on := s.screening(round, s.sampled())
	if s.tracked && s.blamesLanes() {
		// What other sites leave in a register may pass through the one that is blamed.
		on = s.sparingBlamed(s.round(round, true))
	}
	if !s.short() {
		return s.try(on, s.screenLimit(), nil)
	}
	on.screen = false // it can afford to know which choices come up
	t := s.try(on, s.limit(), nil)
	hasManyWays := func(site vary.Site) bool { return site.Point.IsLengthOrOrder() }
	s.drawsLots = s.drawsLots || (s.isBase || len(s.VLENs) <= 4) && slices.ContainsFunc(t.taken, hasManyWays)
	return t
}

// trace blames the sites that make a round end differently. Unless there are suspects already, it
// pays for shadow state only once no other choice is to blame.
func (s *survey) trace(round int, screened trial) {
	for s.blameNext(round, screened) {
		screened = s.tryScreen(round)
		if screened.apart == same {
			return
		}
	}
	// A screen's limit is tight, and it spares a site only roughly.
	doubtful := screened.screen && (screened.Outcome == sim.LimitReached || s.blamed != nil && s.long())
	if doubtful && !s.blamesLanes() && s.try(s.sparingBlamed(s.round(round, false)), s.limit(), nil).apart == same {
		return
	}
	if !s.tracked || s.blamesLanes() {
		s.track()
		s.blameAll(round)
	}
	// Shadow state follows one path, and keeps one origin where two meet.
	for !s.blamesLanes() && s.tryRound(s.round(round, false)) {
	}
}

// blameNext reports whether it has learnt why a screen differs, without shadow state for the whole run.
func (s *survey) blameNext(round int, screened trial) bool {
	if s.long() && !s.tracked {
		return s.traceInWindow(round, screened) || s.sampled() && s.spareFunctions()
	}
	return !s.blamesLanes() && s.tryRound(s.round(round, true))
}

// spareFunctions reports whether screens have filled lanes in a function that relies on them until now.
func (s *survey) spareFunctions() bool {
	before := s.sparesFunctions
	s.sparesFunctions = s.blamesLanes()
	return s.sparesFunctions != before
}

func (s *survey) blamesLanes() bool {
	return slices.ContainsFunc(s.findings, func(f proven) bool { return kinds[f.Kind].lanes })
}

// screening returns the quickest machine that takes a round's choices, but at the sites that are blamed.
func (s *survey) screening(round int, sampled bool) machine {
	on := s.sparingBlamed(s.round(round, false))
	on.screen, on.sampled = true, sampled
	var spared []uint64
	for _, f := range s.findings {
		spared = append(spared, f.feeders...)
		if s.sparesFunctions {
			spared, on = append(spared, f.all...), on.without(vary.Registers, vary.Clobber)
		}
	}
	for i, choice := range on.choices {
		if choice.Point >= vary.Tail {
			on.choices[i].Except = append(choice.Except, spared...)
		}
	}
	return on
}

// screenLimit may take a slow run for one that hangs, which tracing then puts right.
func (s *survey) screenLimit() uint64 { return headroom + 8*s.reference.retired }

// blameAll repeats a round until it shows no more.
func (s *survey) blameAll(round int) {
	for s.tryRound(s.round(round, true)) {
	}
}
