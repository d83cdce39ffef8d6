package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/randomc"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/verify/internal/gen"
	"github.com/rvsim/rvsim/verify/internal/shrink"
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

// Campaign is a numbered series of programs. Program i depends only on Seed, Kinds and i.
type Campaign struct {
	Checker *Checker
	Seed    uint64
	Count   uint64 // of all shards together; 0 is endless
	// This run takes the programs whose number is Shard modulo Shards, if Shards is not 0.
	Shard, Shards uint64
	Kinds         []Kind // taken in turn; if empty, a mix of all that the compiler takes

	KeepGoing bool // after a failure
	Workers   int  // 0 is one for each processor
	// Found is called, never twice at once, as soon as a program fails, and again if it is reduced.
	// It hears of up to 100 programs of one signature. Its error ends the campaign.
	Found func(*Finding) error
	// Checked counts the programs, for a progress display.
	Checked atomic.Uint64

	options gen.Options
	mu      sync.Mutex
	report  Report
}

// errStop ends the workers after a failure.
var errStop = errors.New("stopped at a failure")

// Run returns what was found, even if the context ends early.
func (c *Campaign) Run(ctx context.Context) (*Report, error) {
	c.report = Report{Findings: []*Finding{}}
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	var next atomic.Uint64
	shards := max(c.Shards, 1)
	group, working := errgroup.WithContext(ctx)
	for range cmp.Or(c.Workers, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for working.Err() == nil {
				i := (next.Add(1)-1)*shards + c.Shard%shards
				if c.Count > 0 && i >= c.Count {
					break
				}
				if err := c.try(working, i); err != nil && working.Err() == nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	if errors.Is(err, errStop) {
		if err = c.reduce(ctx, c.report.Findings[0]); err == nil && len(c.Checker.CC) == 0 {
			err = c.seekShorter(ctx, c.report.Findings[0])
		}
	}
	c.report.Programs, c.report.Interrupted = c.Checked.Load(), ctx.Err() != nil
	c.report.sort()
	return &c.report, err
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

func (c *Campaign) try(ctx context.Context, i uint64) error {
	src, matrix := c.generate(i)
	f, err := c.Checker.check(ctx, src, trial{matrix, generatedLimit})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// Generated programs are valid and well defined, so this too is a failure of ours.
		f = &Failure{Signature: "a valid program is refused or goes wrong: " + general(err.Error()), Report: err.Error() + "\n"}
	}
	if c.Checked.Add(1); f == nil {
		return nil
	}
	finding := &Finding{Failure: *f, Count: 1, Seed: c.Seed, Index: i, Name: src.Name, Program: string(src.Text)}
	if c.KeepGoing && f.vague {
		return c.classify(ctx, finding)
	}
	switch isNew, err := c.record(finding); {
	case err != nil || !isNew:
		return err
	case !c.KeepGoing:
		return errStop
	}
	return c.reduce(ctx, finding)
}

// classify reduces a program before it groups it. That outputs differ says nothing of the cause,
// but the intrinsics that are left do.
func (c *Campaign) classify(ctx context.Context, f *Finding) error {
	c.mu.Lock()
	err := c.announce(f)
	c.mu.Unlock()
	if err == nil {
		err = c.reduce(ctx, f)
	}
	if used := shrink.Intrinsics(f.Program); len(used) > 0 {
		f.Signature += ", with " + strings.Join(used, " ")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.add(f)
	return err
}

// maxDuplicates keeps a common failure from filling the disk.
const maxDuplicates = 100

func (c *Campaign) record(f *Finding) (isNew bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.report.Findings) > 0 && !c.KeepGoing {
		return false, nil
	}
	first := c.report.add(f)
	if first.Count <= maxDuplicates {
		f.Count = first.Count
		err = c.announce(f)
	}
	return first == f, err
}

func (c *Campaign) announce(f *Finding) error {
	if c.Found == nil {
		return nil
	}
	return c.Found(f)
}

func (c *Campaign) reduce(ctx context.Context, f *Finding) error {
	src, failure := c.Checker.Reduce(ctx, compiler.Source{Name: f.Name, Text: []byte(f.Program)}, &f.Failure)
	c.mu.Lock()
	defer c.mu.Unlock()
	f.Program, f.Failure, f.Reduced = string(src.Text), *failure, true
	return c.announce(f)
}

const (
	shortProgram = 30   // lines
	maxSought    = 1000 // programs
)

// seekShorter replaces a program that will not shrink, as happens when its size keeps the
// scheduler away, with a later one of the same cause that does.
func (c *Campaign) seekShorter(ctx context.Context, f *Finding) error {
	lines := func(program string) int { return strings.Count(program, "\n") }
	for n := uint64(1); n <= maxSought && lines(f.Program) > shortProgram && ctx.Err() == nil; n++ {
		src, matrix := c.generate(f.Index + n)
		src.Name = strings.TrimSuffix(f.Name, path.Ext(f.Name)) + path.Ext(src.Name)
		if src.Name != f.Name { // it has to take the place of the saved file
			continue
		}
		failure, _ := c.Checker.check(ctx, src, trial{matrix, generatedLimit})
		if failure == nil || failure.Signature != f.Signature && c.Checker.Build.Vsetvli.Fault == "" {
			continue
		}
		if src, failure = c.Checker.Reduce(ctx, src, failure); lines(string(src.Text)) < lines(f.Program) {
			f.Program, f.Failure = string(src.Text), *failure
		}
	}
	return c.announce(f)
}
