package check

import (
	"slices"

	"github.com/rvsim/rvsim/internal/observers/sanitize"
	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// survey is the part of a check that stays at one VLEN.
type survey struct {
	*checker
	reference  *run
	inspection *inspection // nil if it has had none
	suspects   []sanitize.Suspect
	blamed     []vary.Site
	private    []uint64 // the vsetvlis that are innocent, though another that repeats their answer is not
	findings   []proven // with notes
	assumed    []proven // another survey's, whose sites are spared although they may not matter here
	possible   []Finding

	// followsFault says that what differs here has been explained, and would hide much of what else does.
	followsFault bool
	isBase       bool // it is at the least VLEN, and the others inherit from it
	screened     int  // how many rounds have been
	// sparesFunctions says that screens fill no lanes in the functions that rely on them.
	sparesFunctions bool
	// drawsLots says that a short program has met a choice that may matter, and can be taken in many ways.
	drawsLots bool

	tracked, glanced, finished bool
}

// proven is a finding with the run that shows it.
type proven struct {
	Finding
	run *run
	// If a choice is to blame, narrowest takes it at as few sites as make the run differ by so much.
	narrowest machine
	apart     degree
	sites     []vary.Site // that are blamed for it
	neighbours
}

// fewVectors instructions take a few milliseconds to watch.
const fewVectors = 1 << 13

// Shadow state suggests where to vary the points that leave bits unspecified. The others are
// varied everywhere.
var (
	behaviours = []vary.Point{
		vary.VL, vary.FirstFault, vary.SumOrder, vary.StoreOrder, vary.KeepVL, vary.SmallLMUL, vary.Vill, vary.VXRM,
	}
	fills = []vary.Point{vary.Registers, vary.Clobber, vary.Tail, vary.Inactive, vary.MaskTail}
)

// short reports whether the program is so short that shadow state and many rounds cost nothing.
func (s *survey) short() bool {
	const perVector = 8 // scalar instructions that take as long to watch
	r := s.reference
	return !s.Quick && (r.retired+perVector*r.counts.Vector)*uint64(r.vlen) <= vstate.MinVLEN<<20
}

// rounds says on how many machines a survey tries the program. Each takes the next style of each
// point, and the later ones draw lots.
func (s *survey) rounds() int {
	r := s.reference
	switch {
	case r.Unfinished() || r.scalarOnly(): // no choice would come up
		return 0
	case s.short() && s.drawsLots:
		return 8
	case s.Quick && s.isBase && len(s.VLENs) > 2: // another VLEN has the second
		return 1
	case s.Quick:
		return 2
	case s.isBase || len(s.VLENs) <= 4:
		return 3 - s.roundsSaved()
	case !s.isMinor(r.vlen):
		return 2 - s.roundsSaved()
	case affordable(r, r.vlen) && !s.followsFault:
		return 1
	}
	return 0
}

// roundsSaved is one if the verdict is settled, since the program will be checked again once it is mended.
func (s *survey) roundsSaved() int {
	fails := func(f proven) bool {
		return !kinds[f.Kind].note && !slices.ContainsFunc(s.Suppressions, f.suppressedBy)
	}
	if s.short() || !slices.ContainsFunc(slices.Concat(s.findings, s.assumed), fails) {
		return 0
	}
	return 1
}

// sampled reports whether hot instructions go unwatched for some of the time.
func (s *survey) sampled() bool { return s.Quick || !s.isBase }

// glance does the part of a survey that finds the most.
func (s *survey) glance() {
	s.glanced = true
	if s.rounds() > 0 {
		s.screen()
	}
	// Without vector code there is only the scope, and a note on counters, to be had.
	if s.inspection == nil && (s.rounds() > 1 || s.isBase) {
		s.inspection = s.inspect(machine{vlen: s.reference.vlen}, s.reference.limit()+s.reference.retired, s.sampled())
	}
	if s.inspection != nil {
		s.addInspected(s.confirmAlignment(s.inspection.findings, s.reference))
	}
	s.did(inspecting, s.reference.vlen)
}

// finish runs the program under the other choices.
func (s *survey) finish() {
	if !s.glanced {
		s.glance()
	}
	for s.screened < s.rounds() {
		s.screen()
	}
	if !s.short() && s.inspection != nil && s.inspection.setsVill {
		s.blameAll(0) // a screen sets vill as the reference does
	}
	if s.rounds() > 0 && (s.isBase && s.Possible || s.reference.Signal == "SIGILL") {
		s.track()
	}
	s.dropConsequences()
	s.finished = true
	s.did(otherChoices, s.reference.vlen)
}

// inherit takes over what another survey has found. Unless the two start from the same ending, it spends
// a run on each finding that may make its reference vary, to see that it holds here too.
func (s *survey) inherit(from *survey) {
	alike := s.onlyTellsVLEN(from.reference, s.reference)
	if alike {
		s.blamed = slices.Clone(from.blamed)
	}
	s.private = slices.Clone(from.private)
	for _, f := range from.findings {
		switch {
		case alike:
		case f.sites == nil || s.rounds() == 0:
			continue
		case !f.unsettles():
			s.blamed, s.assumed = append(s.blamed, f.sites...), append(s.assumed, f)
			continue
		case s.shows(f):
			s.blamed = append(s.blamed, f.sites...)
		default:
			continue
		}
		s.findings = append(s.findings, f)
	}
	if alike || s.blamesLanes() {
		s.suspects = from.suspects
	}
	s.followsFault = s.followsFault || alike && len(s.findings) > 0 && !from.short()
}

// shows reports whether the choices that prove another survey's finding change the ending here too.
func (s *survey) shows(f proven) bool {
	on := f.narrowest
	on.vlen = s.reference.vlen
	return s.try(on, s.screenLimit(), nil).apart >= f.apart
}

// track runs the reference again with shadow state, unless it has.
func (s *survey) track() {
	if s.tracked {
		return
	}
	s.tracked = true
	s.run(s.reference.machine, s.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := s.watch(m, r, s.reference, true)
		return w.Run, func() {
			isNew := func(suspect sanitize.Suspect) bool { return !s.suspected(suspect.Site) }
			s.drawsLots = s.drawsLots || slices.ContainsFunc(w.Suspects(), isNew)
			s.suspects = w.Suspects()
			for _, suspect := range s.suspects {
				s.possible = append(s.possible, w.suspected(suspect))
			}
			if w.diedOfVill() {
				f := w.villFinding()
				f.Effect = "it " + firstLine(r.String())
				s.add(proven{Finding: f, run: s.reference})
			}
		}
	})
}

func (s *survey) limit() uint64 { return s.limitFor(s.reference) }

// shortLimit is enough for a run that hangs to be told from the reference.
func (s *survey) shortLimit() uint64 { return headroom/16 + 2*s.reference.retired }

// round returns a machine that takes one style at every point.
func (s *survey) round(n int, suspectsOnly bool) machine {
	// Short vectors are alike at most VLENs, so each draws other lots.
	on := machine{vlen: s.reference.vlen, seed: s.Seed + uint64(s.reference.vlen-vstate.MinVLEN+n)}
	for _, p := range slices.Concat(behaviours, fills) {
		styles := p.Styles()
		choice := vary.Choice{Point: p, Style: styles[min(n, len(styles)-1)]}
		if (p == vary.KeepVL || p == vary.SmallLMUL) && !s.maySetVill() {
			continue
		}
		if p == vary.VL {
			choice.Multiple, choice.Private = s.elementGroup, s.private
		}
		if choice.Style == vary.Less && p == vary.VL && s.sampled() && s.hasHotVsetvlis() {
			choice.Style = vary.Random // which needs no watching
		}
		drawsLanes := choice.Style == vary.Random && (p == vary.Tail || p == vary.Inactive)
		if drawsLanes && s.Quick && !suspectsOnly && s.reference.counts.Vector > fewVectors {
			continue // it means watching every vector instruction, and seldom shows more than ones did
		}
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

// maySetVill reports whether it is worth watching every vsetvli for one that a machine may refuse.
func (s *survey) maySetVill() bool { return s.short() || s.inspection != nil && s.inspection.setsVill }

func (s *survey) hasHotVsetvlis() bool {
	return s.reference.counts.Vsetvli*hookCost > s.reference.retired+leastPeriod/16
}

func (s *survey) add(f proven) {
	f.VLEN, f.Machine = f.run.vlen, s.described(f.run.machine)
	s.findings = append(s.findings, f)
}
