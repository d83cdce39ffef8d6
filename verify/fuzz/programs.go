package fuzz

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/randomc"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/verify/internal/gen"
	"github.com/rvsim/rvsim/vstate"
)

// Kind is a kind of generated program.
type Kind string

// The kinds.
const (
	VMIR       Kind = "vmir"
	Intrinsics Kind = "intrinsics" // C
	Loops      Kind = "loops"      // plain C, for a vectoriser
)

// UnmarshalText reads a name that --kind takes.
func (k *Kind) UnmarshalText(text []byte) error {
	if *k = Kind(text); !slices.Contains([]Kind{VMIR, Intrinsics, Loops}, *k) {
		return fmt.Errorf("%q is not one of vmir, intrinsics, loops", text)
	}
	return nil
}

func (c *Campaign) prepare(ctx context.Context) (err error) {
	outside := len(c.Checker.CC) > 0
	switch {
	case outside && slices.Contains(c.Kinds, VMIR):
		return errors.New("an outside compiler cannot take vmir programs")
	case len(c.Kinds) > 0:
	case outside:
		c.Kinds = []Kind{Intrinsics, Intrinsics, Intrinsics, Intrinsics, Loops}
	default: // C takes several times as long to build
		c.Kinds = []Kind{VMIR, VMIR, Intrinsics, VMIR, VMIR, VMIR, Intrinsics, VMIR, VMIR, VMIR, Loops}
	}
	if outside {
		c.options.Large = true
		c.options.Without, err = c.Checker.probe(ctx)
	}
	return err
}

// generate returns program i and the machine that it is tried on.
func (c *Campaign) generate(i uint64) (compiler.Source, verify.Matrix) {
	rng := rand.New(rand.NewPCG(c.Seed, i))
	m := verify.Matrix{
		VLENs:    []int{128 << []int{0, 0, 0, 1, 1, 2, 3}[rng.IntN(7)]},
		Fills:    []vstate.Fill{[]vstate.Fill{vstate.FillOnes, vstate.FillOnes, vstate.FillRandom, vstate.FillUndisturbed}[rng.IntN(4)]},
		Policies: []vstate.VLPolicy{vstate.VLPolicy(rng.IntN(3))},
	}
	name := fmt.Sprintf("fuzz-%d-%d", c.Seed, i)
	switch c.Kinds[i%uint64(len(c.Kinds))] {
	case VMIR:
		return compiler.Source{Name: name + ".vmir", Text: gen.VMIR(rng)}, m
	case Loops:
		return compiler.Source{Name: name + ".c", Text: []byte(c.loops(rng))}, m
	}
	return compiler.Source{Name: name + ".c", Text: gen.C(rng, c.options)}, m
}

func (c *Campaign) loops(rng *rand.Rand) string {
	kernels := 1
	if c.options.Large {
		kernels = 10
	}
	if rng.IntN(4) == 0 {
		return randomc.Tangled(rng, kernels)
	}
	return randomc.Loops(rng, kernels)
}
