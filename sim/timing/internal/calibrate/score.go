package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
)

// outcome is the cycles of a point, and those of its curve at size 1.
type outcome struct {
	*curve
	size                int
	inL1                bool
	measured, predicted float64
	predictedAtOne      float64
}

// error compares the cycles beyond those at size 1, which takes the timer's cost away.
func (o outcome) error() float64 {
	return (o.predicted-o.predictedAtOne)/(o.measured-o.points[0].cycles) - 1
}

// predict returns the mean cycles of a call.
func (r *recorder) predict(p *profile.Profile, c *curve, size, stretch int) (cycles float64, err error) {
	n := 1
	if c.drawsOffsets() {
		n = draws
	}
	for draw := range n {
		call, err := r.record(c, size, stretch, draw)
		if err != nil {
			return 0, err
		}
		cycles += call.cycles(model.NewPipeline(p)) / float64(n)
	}
	return cycles, nil
}

// score returns the outcomes of a core's curves, each under the profile that choose gives for its kernel.
func (c *core) score(o options, choose func(*kernel) *profile.Profile) (list []outcome, err error) {
	for _, curve := range c.curves {
		p := choose(curve.kernel)
		atOne, err := c.recorder.predict(p, curve, 1, o.stretch)
		if err != nil {
			return nil, err
		}
		for _, pt := range curve.scored() {
			inL1 := curve.fits(pt, p.L1.Size)
			if !inL1 && o.onlyL1 {
				break
			}
			cycles, err := c.recorder.predict(p, curve, pt.size, o.stretch)
			if err != nil {
				return nil, err
			}
			list = append(list, outcome{curve, pt.size, inL1, pt.cycles, cycles, atOne})
		}
	}
	return list, nil
}

func reportCurves(w io.Writer, title string, list []outcome, verbose bool) {
	fmt.Fprintf(w, "  kernels, %s\n", title)
	if verbose {
		for _, curve := range groupBy(list, func(o outcome) any { return o.curve }) {
			fmt.Fprintf(w, "      %-44v", curve[0].curve)
			for _, o := range curve {
				fmt.Fprintf(w, " %4.0f", 100*o.error())
			}
			fmt.Fprintln(w)
		}
	}
	for _, part := range groupBy(list, func(o outcome) any { return o.inL1 }) {
		name := "beyond L1"
		if part[0].inL1 {
			name = "in L1"
		}
		reportOutcomes(w, "    "+name, part)
		for _, own := range groupBy(part, func(o outcome) any { return o.kernel }) {
			reportOutcomes(w, "      "+own[0].kernel.name, own)
		}
	}
}

func reportOutcomes(w io.Writer, title string, list []outcome) {
	var errors errorList
	for _, o := range list {
		errors = append(errors, o.error())
	}
	good, cases := picks(list)
	fmt.Fprintf(w, "%-22s %v  good picks: %d of %d\n", title, errors, good, cases)
}

// picks counts the sizes of each kernel, and those at which the variant that the model finds
// fastest is within 5% of the fastest on silicon.
func picks(list []outcome) (good, cases int) {
	const near = 1.05
	type contest struct {
		kernel  *kernel
		aligned bool
		size    int
	}
	for _, variants := range groupBy(list, func(o outcome) any { return contest{o.kernel, o.aligned, o.size} }) {
		if len(variants) < 2 {
			continue
		}
		pick, best := variants[0], variants[0]
		var overheads []float64 // of the timer, as each variant shows it
		for _, o := range variants {
			if o.predicted < pick.predicted {
				pick = o
			}
			if o.measured < best.measured {
				best = o
			}
			overheads = append(overheads, o.points[0].cycles-o.predictedAtOne)
		}
		slices.Sort(overheads)
		timer := overheads[len(overheads)/2]
		cases++
		if pick.measured-timer <= near*(best.measured-timer) {
			good++
		}
	}
	return good, cases
}

// groupBy returns the outcomes of each key, in order of its first.
func groupBy(list []outcome, key func(outcome) any) (groups [][]outcome) {
	index := map[any]int{}
	for _, o := range list {
		i, known := index[key(o)]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[key(o)] = i
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}
