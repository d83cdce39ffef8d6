package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/rvsim/rvsim/sim/timing/internal/profile"
)

// knob is a parameter that the instruction rows do not settle.
type knob struct {
	name string
	// start is a guess that is the same for every core, so a fit owes nothing to an earlier one.
	start, least, most float64
	step               float64 // the finest
	set                func(*profile.Profile, float64)
	beyondL1           bool
}

func knobs(p *profile.Profile, rowsCoverMemory bool) []knob {
	type P = *profile.Profile
	list := []knob{
		{"scalar.taken_branch", 0.5, 0, 3, 0.5, func(p P, v float64) { p.Scalar.TakenBranch = v }, false},
		{"scalar.mispredict", 6, 3, 12, 1, func(p P, v float64) { p.Scalar.Mispredict = v }, false},
		{"vector.queue", 4, 2, 16, 1, func(p P, v float64) { p.Vector.Queue = int(v) }, false},
		{"vector.overlap", 8, 1, 16, 1, func(p P, v float64) { p.Vector.Overlap = v }, false},
		{"vector.store_lead", 0, 0, 6, 0.5, func(p P, v float64) { p.Vector.StoreLead = v }, false},
		{"vector.turnaround", 0, 0, 6, 0.25, func(p P, v float64) { p.Vector.Turnaround = v }, false},
		{"vector.vtype_latency", 1, 0, 10, 0.5, func(p P, v float64) { p.Vector.VTypeLatency = v }, false},
		{"l1.store_line", 0, 0, 8, 0.25, func(p P, v float64) { p.L1.StoreLine = v }, false},
		{"vsetvli.cycles", 1, 0.5, 6, 0.5, func(p P, v float64) { p.Class("vsetvli").Cycles = v }, false},
		{"vsetvli.latency", 2, 1, 8, 0.5, func(p P, v float64) { p.Class("vsetvli").Latency = v }, false},
		{"mask count.latency", 6, 1, 12, 0.5, func(p P, v float64) { p.Class("mask count").Latency = v }, false},
		{"vector load.latency", 4, 1, 12, 0.5, func(p P, v float64) { p.Class("vector load").Latency = v }, false},
		{"indexed.per_field", 1, 0.5, 4, 0.05, func(p P, v float64) { p.Class("indexed").PerField = v }, false},
		{"indexed.cycles", 0, 0, 16, 1, func(p P, v float64) { p.Class("indexed").Cycles = v }, false},
	}
	if !rowsCoverMemory {
		list = append(list,
			knob{"vector load.misaligned", 0.5, 0, 6, 0.25, func(p P, v float64) { p.Class("vector load").Misaligned = v }, false},
			knob{"vector store.misaligned", 0.75, 0, 6, 0.25, func(p P, v float64) { p.Class("vector store").Misaligned = v }, false},
			knob{"segment store.per_beat", 1.5, 1, 4, 0.25, func(p P, v float64) { p.Class("segment store").PerBeat = v }, false})
	}
	link := func(name string, of func(P) *profile.Link, line float64) {
		list = append(list,
			knob{name + ".prefetched_latency", 2, 0, 100, 0.5, func(p P, v float64) { of(p).PrefetchedLatency = v }, true},
			knob{name + ".read_line", line, line / 2, 200, 0.5, func(p P, v float64) { of(p).ReadLine = v }, true},
			knob{name + ".write_line", line, 0, 200, 0.5, func(p P, v float64) { of(p).WriteLine = v }, true})
	}
	link("l2", func(p P) *profile.Link { return &p.L2.Link }, 4)
	if p.L3.Size > 0 {
		link("l3", func(p P) *profile.Link { return &p.L3.Link }, 8)
	}
	link("memory", func(p P) *profile.Link { return &p.Memory }, 16)
	return list
}

func reportFit(w io.Writer, p *profile.Profile, curves []*curve, knobs []knob, verbose bool) {
	without := map[*kernel]*profile.Profile{}
	reportCurves(w, "each left out of its fit", curves, func(c *curve) *profile.Profile {
		if without[c.kernel] == nil {
			others := slices.DeleteFunc(slices.Clone(curves), func(o *curve) bool { return o.kernel == c.kernel })
			without[c.kernel], _ = fit(p, others, knobs)
		}
		return without[c.kernel]
	}, verbose)
	fmt.Fprintln(w, "  fitted to all kernels")
	_, values := fit(p, curves, knobs)
	for i, k := range knobs {
		fmt.Fprintf(w, "    %s = %.4g\n", k.name, values[i])
	}
}

// fit settles the core at sizes within L1, and then the memory at sizes beyond.
func fit(base *profile.Profile, curves []*curve, knobs []knob) (*profile.Profile, []float64) {
	p, values := base.Clone(), make([]float64, len(knobs))
	for i, k := range knobs {
		values[i] = k.start
		k.set(p, k.start)
	}
	for _, beyondL1 := range []bool{false, true} {
		samples := choose(p, curves, beyondL1)
		s := search{profile: p, knobs: knobs, values: values, loss: func() float64 { return loss(p, samples) }}
		s.run(beyondL1)
	}
	return p, values
}

// sample is the points of a curve that the fit looks at.
type sample struct {
	*curve
	chosen []*point
	weight float64
}

// choose thins out the data, and weighs the kernels alike.
func choose(p *profile.Profile, curves []*curve, beyondL1 bool) (samples []sample) {
	const curvesInL1, curvesBeyond = 13, 5 // for each kernel; odd, so as not to fall in step with LMUL
	for _, k := range kernels() {
		own := slices.DeleteFunc(slices.Clone(curves), func(c *curve) bool {
			return c.kernel.name != k.name || len(c.fitPoints(p, beyondL1)) == 0
		})
		n := min(len(own), curvesInL1)
		if beyondL1 {
			n = min(len(own), curvesBeyond)
		}
		for i := range n {
			c := own[i*len(own)/n]
			samples = append(samples, sample{c, c.fitPoints(p, beyondL1), 1 / float64(n)})
		}
	}
	return samples
}

// fitPoints returns one point within L1, or else one well past each cache, with a single call each.
func (c *curve) fitPoints(p *profile.Profile, beyondL1 bool) (points []*point) {
	sizes := []int{2 * smallest}
	if beyondL1 {
		sizes = nil
		for _, cache := range []int{p.L1.Size, p.L2.Size, p.L3.Size} {
			if cache > 0 {
				sizes = append(sizes, 3*cache/c.kernel.touches)
			}
		}
	} else if c.kernel.fitSize != 0 {
		sizes[0] = c.kernel.fitSize
	}
	for _, size := range sizes {
		if from := c.from(size); len(from) > 0 {
			points = append(points, &point{from[0].size, from[0].cycles, from[0].calls[:1]})
		}
	}
	return points
}

func loss(p *profile.Profile, samples []sample) float64 {
	var sum, weights float64
	for _, s := range samples {
		for _, o := range s.outcomes(p, s.chosen) {
			sum, weights = sum+s.weight*math.Abs(o.error()), weights+s.weight
		}
	}
	return sum / weights
}

// search is a descent along one knob at a time.
type search struct {
	profile *profile.Profile
	knobs   []knob
	values  []float64
	loss    func() float64
	best    float64
}

// leastGain keeps a knob that the data says next to nothing about at its guess.
const leastGain = 0.0003

// run tries long moves first.
func (s *search) run(beyondL1 bool) {
	const mostSweeps = 3
	s.best = s.loss()
	for _, stride := range []float64{16, 4, 1} {
		for n := 0; n < mostSweeps && s.sweep(beyondL1, stride); n++ {
		}
	}
}

type move struct {
	knob        int
	delta, loss float64
}

// sweep makes the moves in order of their gain, so that no knob takes up another's error just for
// coming first. It reports whether any helped.
func (s *search) sweep(beyondL1 bool, stride float64) bool {
	var moves []move
	for i, k := range s.knobs {
		if k.beyondL1 != beyondL1 || stride*k.step > (k.most-k.least)/3 {
			continue
		}
		for _, delta := range []float64{stride * k.step, -stride * k.step} {
			if _, l := s.try(i, delta); l < s.best-leastGain {
				moves = append(moves, move{i, delta, l})
				break
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.loss, b.loss) })
	for _, m := range moves {
		for v, l := s.try(m.knob, m.delta); l < s.best-leastGain; v, l = s.try(m.knob, m.delta) {
			s.values[m.knob], s.best = v, l
			s.knobs[m.knob].set(s.profile, v)
			if !beyondL1 { // only the memory's knobs can lie many strides from their guesses
				break
			}
		}
	}
	return len(moves) > 0
}

// try returns a knob's value after a move, and the loss there.
func (s *search) try(i int, delta float64) (value, loss float64) {
	k := s.knobs[i]
	if value = min(max(s.values[i]+delta, k.least), k.most); value == s.values[i] {
		return value, s.best
	}
	k.set(s.profile, value)
	defer k.set(s.profile, s.values[i])
	return value, s.loss()
}
