package fuzz

import (
	"context"
	"path"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/verify/internal/shrink"
	"github.com/rvsim/rvsim/vsetvli"
)

// Reduce shrinks a program on which Check found f. What it returns fails with the same signature,
// and is still well defined as far as running it shows. If the context ends, it returns the
// smallest program so far.
func (c *Checker) Reduce(ctx context.Context, src compiler.Source, f *Failure) (compiler.Source, *Failure) {
	fails := func(text []byte) bool {
		candidate := compiler.Source{Name: src.Name, Text: text}
		found, _ := c.Check(ctx, candidate, f.matrix)
		if found == nil || found.Signature != f.Signature || !c.wellDefined(ctx, candidate, f) {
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

// wellDefined reports whether the plain build ends by itself, and alike under every fill.
func (c *Checker) wellDefined(ctx context.Context, src compiler.Source, f *Failure) bool {
	opts := c.Build
	opts.Vsetvli = vsetvli.Options{Naive: true}
	_, err := c.checkPlacement(ctx, src, withEveryFill(f.matrix), opts)
	return err == nil
}
