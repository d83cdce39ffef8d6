package fuzz

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/verify/internal/shrink"
	"github.com/rvsim/rvsim/vsetvli"
	"github.com/rvsim/rvsim/vstate"
)

// Reduce shrinks a program on which Check found f. What it returns fails with the same signature,
// and is still well defined as far as running it shows. If the context ends, it returns the
// smallest program so far.
func (c *Checker) Reduce(ctx context.Context, src compiler.Source, f *Failure) (compiler.Source, *Failure) {
	defined := trial{widened(f.matrix), userLimit}
	if c.checkDefined(ctx, src, defined, c.Build) != nil {
		defined.Matrix = f.matrix // the program never was portable
	}
	m := trial{f.matrix, c.budget(ctx, src, f.matrix)}
	defined.maxInsts = c.budget(ctx, src, defined.Matrix)
	fails := func(text []byte) bool {
		candidate := compiler.Source{Name: src.Name, Text: text}
		found, _ := c.check(ctx, candidate, m)
		if found == nil || found.Signature != f.Signature || c.checkDefined(ctx, candidate, defined, c.Build) != nil {
			return false
		}
		src, f = candidate, found
		return true
	}
	if path.Ext(src.Name) == ".vmir" {
		shrink.VMIR(ctx, src.Text, fails)
	} else {
		shrink.C(ctx, src.Text, fails)
	}
	return src, f
}

// widened adds to m's machines, as lanes that a cut leaves undefined may exist only on another.
func widened(m verify.Matrix) verify.Matrix {
	if len(m.VLENs) > 0 {
		m.VLENs = union(m.VLENs, vstate.MinVLEN, 1024)
	}
	if len(m.Policies) > 0 {
		m.Policies = union(m.Policies, vstate.VLMax, vstate.VLHalf)
	}
	return m
}

func union[T cmp.Ordered](list []T, more ...T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(list, more))))
}

// budget returns a little more than src needs in its slowest build, since many cuts make a loop endless.
func (c *Checker) budget(ctx context.Context, src compiler.Source, m verify.Matrix) uint64 {
	opts := c.Build
	opts.NoOptimize, opts.Vsetvli = true, vsetvli.Options{Naive: true}
	r, err := c.verify(ctx, src, trial{m, userLimit}, opts)
	if err != nil || len(r.Runs) == 0 {
		return generatedLimit
	}
	var most uint64
	for _, run := range r.Runs {
		most = max(most, run.Instructions.Naive)
	}
	if len(c.CC) > 0 {
		most += 10_000 // the start-up of its C library
	}
	return 2 * most
}
