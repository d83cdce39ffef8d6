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
		for _, c := range slices.DeleteFunc(contests(list), contest.good) {
			fmt.Fprintln(w, "    bad pick:", c)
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
	all := contests(list)
	bad := slices.DeleteFunc(slices.Clone(all), contest.good)
	fmt.Fprintf(w, "%-22s %v  good picks: %d of %d\n", title, errors, len(all)-len(bad), len(all))
}

// contest is the variants of one kernel at one size: the one that the model finds fastest, and the
// one that was on silicon.
type contest struct {
	pick, best outcome
	timer      float64 // its cycles, by the median of the variants
}

// good reports whether the pick is within 5% of the best.
func (c contest) good() bool { return c.pick.measured-c.timer <= 1.05*(c.best.measured-c.timer) }

func (c contest) String() string {
	loss := (c.pick.measured-c.timer)/(c.best.measured-c.timer) - 1
	return fmt.Sprintf("at %d, %v is %.0f%% slower than %s", c.pick.size, c.pick.curve, 100*loss, c.best.variant)
}

func contests(list []outcome) (all []contest) {
	type key struct {
		kernel  *kernel
		aligned bool
		size    int
	}
	for _, variants := range groupBy(list, func(o outcome) any { return key{o.kernel, o.aligned, o.size} }) {
		if len(variants) < 2 {
			continue
		}
		c := contest{pick: variants[0], best: variants[0]}
		var overheads []float64
		for _, o := range variants {
			if o.predicted < c.pick.predicted {
				c.pick = o
			}
			if o.measured < c.best.measured {
				c.best = o
			}
			overheads = append(overheads, o.points[0].cycles-o.predictedAtOne)
		}
		slices.Sort(overheads)
		c.timer = overheads[len(overheads)/2]
		all = append(all, c)
	}
	return all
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
