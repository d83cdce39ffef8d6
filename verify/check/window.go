package check

import (
	"slices"

	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/sim"
)

// Tracing watches many instructions, which slows a run from 3 to 50 times. In a long program, screens
// first find a small part of the run in which the fault shows, and only that part is watched.

// window is the part of a run in which it takes its choices, in instructions. The zero value is all of it.
type window struct{ from, to uint64 }

const (
	// A window is that share of the run, but no shorter than leastWindow.
	windowsPerRun = 32
	leastWindow   = 1 << 20
)

func (s *survey) long() bool { return s.reference.retired > 8*leastWindow }

// within returns a machine that takes its choices only in a window.
func (on machine) within(w window) machine {
	on.window = w
	if w.from > 0 {
		return on.without(vary.Registers, vary.VXRM)
	}
	return on
}

func (on machine) without(points ...vary.Point) machine {
	isOne := func(c vary.Choice) bool { return slices.Contains(points, c.Point) }
	on.choices = slices.DeleteFunc(slices.Clone(on.choices), isOne)
	return on
}

// traceInWindow blames some site for a screen that ends differently, and reports whether it could.
func (s *survey) traceInWindow(round int, screened trial) bool {
	cheap := !s.hasHotVsetvlis()
	if cheap && s.tryRound(s.round(round, true)) {
		return true
	}
	w := s.locate(screened)
	if !cheap && s.tryRound(s.round(round, true).within(w)) {
		return true
	}
	s.trackIn(w)
	blamed := false
	for s.tryRound(s.round(round, true).within(w)) {
		blamed = true
	}
	return blamed
}

// locate returns a window in which a screen's choices are likely to suffice.
func (s *survey) locate(screened trial) window {
	on := screened.without(vary.Registers, vary.VXRM) // which are taken at the start, wherever they come to matter
	suffices := func(w window) bool {
		return s.try(on.within(w), s.screenLimit(), screened.strayed).apart >= screened.apart
	}
	size := max(s.reference.retired/windowsPerRun, leastWindow)
	all := window{to: min(screened.retired+1, s.reference.retired)}
	// A test that has told of its failure has just had it. Otherwise any case is as likely as the first.
	guess := window{to: size}
	if screened.strayed != nil || screened.Trap != nil {
		guess = window{all.to - min(size, all.to), all.to}
	}
	if all.to <= size || suffices(guess) {
		return guess
	}
	for all.to-all.from > size {
		half := window{all.from, all.from + (all.to-all.from+1)/2}
		if suffices(half) {
			all = half
		} else {
			all.from = half.to
		}
	}
	return all
}

// trackIn adds the suspects that arise in a window. The use of their bits may come long after it.
func (s *survey) trackIn(w window) {
	look := func(m *sim.Machine, r *run) (runner, func()) {
		tracker := attachTracker(m, r)
		return tracker.Run, func() {
			for _, suspect := range slices.Concat(tracker.Suspects(), tracker.Pending()) {
				writtenBefore := w.from > 0 && suspect.Site.Point == vary.Registers
				if !writtenBefore && !s.suspected(suspect.Site) {
					s.suspects = append(slices.Clip(s.suspects), suspect) // another survey may share them
				}
			}
		}
	}
	s.run(machine{vlen: s.reference.vlen}.within(window{from: w.from}), w.to+(w.to-w.from)/4, look)
}

// advanceToEdge runs to an edge of a window, and then out of the vector function that it may be in, as
// that counts on one machine throughout. It reports whether the run goes on.
func (c *checker) advanceToEdge(r *run, m *sim.Machine, advance runner, edge uint64) bool {
	const step, most = 1 << 6, 1 << 16
	functions := newVectorFunctions(m)
	for at := edge; at < edge+most; at += step {
		if !c.advance(r, m, advance, at) {
			return false
		}
		if _, inside := functions.at(m.PC(), m.InstAt(m.PC())); !inside {
			break
		}
	}
	return true
}
