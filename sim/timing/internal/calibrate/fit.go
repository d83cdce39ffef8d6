package main

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
)

// sample is a point that the fit looks at.
type sample struct {
	kernel      *kernel
	call, atOne *call
	measured    float64 // beyond size 1
	weight      float64
}

func (s *sample) error(p *model.Pipeline) float64 {
	return (s.call.cycles(p)-s.atOne.cycles(p))/s.measured - 1
}

// fitter fits the cores of a family, any number of times.
type fitter struct {
	family []*core
	inL1   []*trial     // by core, and shared among the fits
	beyond [][][]sample // by core and level
}

func newFitter(family []*core, o options) (*fitter, error) {
	f := &fitter{family: family, beyond: make([][][]sample, len(family))}
	for i, c := range family {
		const curvesInL1, curvesBeyond = 23, 11 // for each kernel; odd, so as not to fall in step with LMUL
		samples, err := c.samples(curvesInL1, c.sampleInL1)
		if err != nil {
			return nil, err
		}
		f.inL1 = append(f.inL1, newTrial(c.profile, samples))
		if o.onlyL1 {
			continue
		}
		for _, l := range levels(c.profile) {
			samples, err := c.samples(curvesBeyond, func(curve *curve, draw int) ([]sample, error) { return c.sampleBeyond(curve, draw, l) })
			if err != nil {
				return nil, err
			}
			f.beyond[i] = append(f.beyond[i], samples)
		}
	}
	return f, nil
}

// fit returns a profile for each core, fitted to all kernels but one, which may be nil. It settles
// the pipeline at sizes within L1, and then each further level in turn. It lists the values on w.
func (f *fitter) fit(w io.Writer, leftOut *kernel) (fitted []*profile.Profile) {
	pipeline := search(pipelineKnobs(f.family), f.inL1, leftOut)
	for i, c := range f.family {
		p := pipeline.apply(c.profile)
		pipeline.list(w, p)
		all := levels(p)[:len(f.beyond[i])]
		for _, l := range all { // so that nothing is left of the bundled fit
			p = guesses(l.knobs).apply(p)
		}
		for n, l := range all {
			link := search(l.knobs, []*trial{newTrial(p, f.beyond[i][n])}, leftOut)
			p = link.apply(p)
			link.list(w, p)
		}
		fitted = append(fitted, p)
	}
	return fitted
}

func (s setting) list(w io.Writer, p *profile.Profile) {
	for i, k := range s.knobs {
		if k.turns(p) {
			fmt.Fprintf(w, "  %-5s %s = %.4g\n", p.Name, k.name, s.values[i])
		}
	}
}

// samples thins out the data to the points that choose gives of at most n curves of each kernel.
func (c *core) samples(n int, choose func(c *curve, draw int) ([]sample, error)) (list []sample, err error) {
	for _, k := range kernels {
		own := slices.DeleteFunc(slices.Clone(c.curves), func(c *curve) bool { return c.kernel != k })
		more, err := c.sampleCurves(own, n, choose)
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	return list, nil
}

// sampleCurves spreads its choice evenly. A kernel weighs as the root of the number of its curves:
// those with many tell more, but their variants are much alike.
func (c *core) sampleCurves(curves []*curve, n int, choose func(c *curve, draw int) ([]sample, error)) (list []sample, err error) {
	n = min(n, len(curves))
	for i := range n {
		curve, draw := curves[i*len(curves)/n], i%draws
		atOne, err := c.recorder.record(curve, 1, 1, draw)
		if err != nil {
			return nil, err
		}
		chosen, err := choose(curve, draw)
		if err != nil {
			return nil, err
		}
		for _, s := range chosen {
			s.kernel, s.atOne, s.weight = curve.kernel, atOne, math.Sqrt(float64(len(curves)))/float64(n)
			s.measured -= curve.points[0].cycles
			list = append(list, s)
		}
	}
	return list, nil
}

// sampleInL1 takes the first point that is long enough to drown the timer's noise, or else the last.
func (c *core) sampleInL1(curve *curve, draw int) (chosen []sample, err error) {
	const enough = 200 // instructions
	points := curve.scored()
	if curve.kernel.fitSize != 0 {
		points = curve.from(curve.kernel.fitSize)
	}
	for _, pt := range points {
		if !curve.fits(pt, c.profile.L1.Size*3/4) || chosen != nil && chosen[0].call.start.instructions() >= enough {
			break
		}
		call, err := c.recorder.record(curve, pt.size, pt.size, draw)
		if err != nil {
			return nil, err
		}
		chosen = []sample{{call: call, measured: pt.cycles}}
	}
	return chosen, nil
}

// sampleBeyond takes the largest point that a level serves.
func (c *core) sampleBeyond(curve *curve, draw int, l level) ([]sample, error) {
	const tooSlow = 4000 // instructions; such a routine hardly waits for memory
	points := slices.DeleteFunc(curve.scored(), func(pt point) bool { return curve.fits(pt, l.above) || !curve.fits(pt, l.upTo) })
	if len(points) == 0 || curve.kernel.limit != 0 {
		return nil, nil
	}
	pt := points[len(points)-1]
	call, err := c.recorder.record(curve, pt.size, max(4096, 16*c.profile.Vector.VLEN), draw)
	if err != nil || call.start.instructions() > tooSlow {
		return nil, err
	}
	return []sample{{call: call, measured: pt.cycles}}, nil
}
