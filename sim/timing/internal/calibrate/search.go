package main

import (
	"cmp"
	"slices"
)

// search turns knobs from their guesses for as long as that lowers a loss.
type search struct {
	knobs  []knob
	values []float64
	loss   func() float64
	best   float64
}

// leastGain keeps a knob that the data says next to nothing about at its guess.
const leastGain = 0.0003

// turn moves one knob by some of its steps, and a move is turns that are made together.
type (
	turn struct {
		knob  int
		steps float64
	}
	move []turn
)

func newSearch(knobs []knob) *search {
	s := &search{knobs: knobs}
	for _, k := range knobs {
		s.values = append(s.values, k.guess)
		k.turn(k.guess)
	}
	return s
}

// run tries long moves first. Then it turns two knobs at once, since latencies that lie on one
// path can only be traded against each other.
func (s *search) run(loss func() float64) {
	s.loss, s.best = loss, loss()
	for s.sweep(s.singles(16)) {
	}
	for s.sweep(s.singles(4, 2)) || s.sweep(s.singles(1)) || s.sweep(s.pairs()) {
	}
}

func (s *search) singles(strides ...float64) (moves []move) {
	for i, k := range s.knobs {
		for _, stride := range strides {
			if stride == 1 || stride*k.step <= (k.most-k.least)/2 {
				moves = append(moves, move{{i, stride}}, move{{i, -stride}})
			}
		}
	}
	return moves
}

func (s *search) pairs() (moves []move) {
	singles := s.singles(2)
	for i, a := range singles {
		for _, b := range singles[:i] {
			if a[0].knob != b[0].knob {
				moves = append(moves, slices.Concat(a, b))
			}
		}
	}
	return moves
}

// sweep makes the moves in order of their gain, so that no knob takes up another's error just for
// coming first. It reports whether any helped.
func (s *search) sweep(moves []move) bool {
	type gain struct {
		move
		loss float64
	}
	var gains []gain
	for _, m := range moves {
		if _, loss := s.try(m); loss < s.best-leastGain {
			gains = append(gains, gain{m, loss})
		}
	}
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Compare(a.loss, b.loss) })
	for _, g := range gains {
		if values, loss := s.try(g.move); loss < s.best-leastGain {
			s.values, s.best = values, loss
			s.apply(g.move, values)
		}
	}
	return len(gains) > 0
}

// try returns the values after a move, and the loss there.
func (s *search) try(m move) (values []float64, loss float64) {
	values = slices.Clone(s.values)
	for _, t := range m {
		k := &s.knobs[t.knob]
		if values[t.knob] = min(max(values[t.knob]+t.steps*k.step, k.least), k.most); values[t.knob] == s.values[t.knob] {
			return nil, s.best
		}
	}
	s.apply(m, values)
	defer s.apply(m, s.values)
	return values, s.loss()
}

func (s *search) apply(m move, values []float64) {
	for _, t := range m {
		s.knobs[t.knob].turn(values[t.knob])
	}
}
