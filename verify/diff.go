package verify

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
	"github.com/rvsim/rvsim/vstate"
)

// DiffOptions steer Diff. The zero value is the default.
type DiffOptions struct {
	Matrix   Matrix
	MaxInsts uint64 // for each run; 0 is no limit
	Workers  int    // runs at once; 0 is one for each processor

	// What every run is given. Stdin is read once, and only as far as some run reads it.
	Args, Env []string // Args is without the program's name
	Stdin     io.Reader
	Sysroot   string // as in sim.Options
	// Files shows the host's files. What a run writes stays private to it.
	Files bool
}

// DiffReport is the result of comparing two executables.
type DiffReport struct {
	A        string  `json:"a"` // the programs' names
	B        string  `json:"b"`
	Verdict  Verdict `json:"verdict"` // Same, Differs or Limit
	Message  string  `json:"message,omitempty"`
	Machines int     `json:"machines"` // how many were tried
	// Differing holds the machines on which they differ. Message is about the first.
	Differing []vstate.Config `json:"differing"`
	// Cause names the one setting that all of those share and no other machine has, if there is one.
	Cause string `json:"cause,omitempty"`
}

// Diff runs two executables, from any compiler, on each machine of a matrix, and compares their
// output and how they end. An error means that they could not be run.
func Diff(ctx context.Context, a, b *sim.Program, opts DiffOptions) (*DiffReport, error) {
	configs, err := opts.Matrix.Configs()
	if err != nil {
		return nil, err
	}
	endings, input := make([][2]outcome.Ending, len(configs)), outcome.Record(opts.Stdin)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)))
	for i, config := range configs {
		for side, program := range []*sim.Program{a, b} {
			group.Go(func() error {
				// Both get one name, so that a program which prints its own does not differ.
				guest := sim.Options{Args: append([]string{a.Name()}, opts.Args...), Env: opts.Env, Sysroot: opts.Sysroot, Vector: config}
				guest.Host.Overlay = opts.Files
				e := &endings[i][side]
				m, err := e.Start(program, guest, input)
				if err != nil {
					return err
				}
				defer m.Close()
				e.Result, err = m.Run(ctx, cmp.Or(opts.MaxInsts, sim.NoLimit))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r := &DiffReport{A: a.Name(), B: b.Name(), Verdict: Same, Machines: len(configs), Differing: []vstate.Config{}}
	for i, config := range configs {
		r.add(config, &endings[i][0], &endings[i][1])
	}
	r.Cause = cause(configs, r.Differing)
	return r, nil
}

func (r *DiffReport) add(config vstate.Config, a, b *outcome.Ending) {
	// A deadlock is for good, so it is an answer beside a run that ends.
	if a.Outcome == sim.LimitReached || b.Outcome == sim.LimitReached || a.Unfinished() && b.Unfinished() {
		if r.Verdict == Same {
			r.Verdict, r.Message = Limit, fmt.Sprintf("under %v the first %v, and the second %v", config, a, b)
		}
		return
	}
	if difference := a.Difference(b); difference != "" {
		if r.Differing = append(r.Differing, config); r.Verdict != Differs {
			r.Verdict, r.Message = Differs, "the "+difference
		}
	}
}

// cause looks for a setting that tells the differing machines from the others.
func cause(all, differing []vstate.Config) string {
	if len(differing) == 0 || len(differing) == len(all) {
		return ""
	}
	first := differing[0]
	for _, c := range []struct {
		text string
		has  func(vstate.Config) bool
	}{
		{"agnostic lanes become ones", func(c vstate.Config) bool { return c.Agnostic != vstate.FillUndisturbed }},
		{"the fill is " + first.Agnostic.String(), func(c vstate.Config) bool { return c.Agnostic == first.Agnostic }},
		{"the vl policy is " + first.VLPolicy.String(), func(c vstate.Config) bool { return c.VLPolicy == first.VLPolicy }},
		{fmt.Sprint("VLEN is ", first.VLEN), func(c vstate.Config) bool { return c.VLEN == first.VLEN }},
		{fmt.Sprint("VLEN is at least ", first.VLEN), func(c vstate.Config) bool { return c.VLEN >= first.VLEN }},
	} {
		if slices.Equal(slices.DeleteFunc(slices.Clone(all), func(m vstate.Config) bool { return !c.has(m) }), differing) {
			return c.text
		}
	}
	return ""
}

// String returns the report as rvsim prints it.
func (r *DiffReport) String() string {
	switch r.Verdict {
	case Same:
		return fmt.Sprintf("same: %s and %s agree on %s\n", r.A, r.B, count(r.Machines, "machine"))
	case Limit:
		return fmt.Sprintf("limit: %s\n", r.Message)
	}
	where := fmt.Sprintf("%d of %s", len(r.Differing), count(r.Machines, "machine"))
	if r.Cause != "" {
		where += ", exactly those where " + r.Cause
	}
	return fmt.Sprintf("differs: %s\n  first      %s\n  second     %s\n  machine    %v\n  on         %s\n", r.Message, r.A, r.B, r.Differing[0], where)
}
