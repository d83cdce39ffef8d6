package fuzz

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rvsim/rvsim/verify/internal/gen"
)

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
			err = c.seekShorter(ctx)
		}
	}
	c.report.Programs, c.report.Interrupted = c.Checked.Load(), ctx.Err() != nil
	c.report.sort()
	return &c.report, err
}

func (c *Campaign) try(ctx context.Context, i uint64) error {
	finding := c.check(ctx, i)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if c.Checked.Add(1); finding == nil {
		return nil
	}
	if c.KeepGoing && finding.vague {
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

// check returns what is wrong with program i, or nil.
func (c *Campaign) check(ctx context.Context, i uint64) *Finding {
	src, matrix := c.generate(i)
	f, err := c.Checker.check(ctx, src, trial{matrix, generatedLimit})
	if err != nil {
		// Generated programs are valid and well defined, so this too is a failure of ours.
		f = &Failure{Signature: "a valid program is refused or goes wrong: " + general(err.Error()), Report: err.Error() + "\n"}
	}
	if f == nil {
		return nil
	}
	return &Finding{Failure: *f, Count: 1, Seed: c.Seed, Index: i, Name: src.Name, Program: string(src.Text)}
}
