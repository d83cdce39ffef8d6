// Package check says whether a program relies on anything that the vector specification leaves
// open, and names the instruction that does.
//
// It runs the program once at each VLEN on the most forgiving machine, then again under other
// legal choices. Only a run that ends differently makes a finding.
package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// Options say what to check. Every run gets the same input, clock and random numbers, and can reach
// neither the host's processes nor its network. Of each stream that it writes, the first MiB and a
// checksum are kept.
type Options struct {
	Args  []string // with the program's name first; just that name if empty
	Env   []string
	Stdin io.Reader

	// These are as in sim.Options.
	ISA           isa.Ext
	Sysroot       string
	StackSize     uint64
	KernelRelease string

	// Files lets the program read the host's files. What a run writes to them is kept apart,
	// compared and thrown away.
	Files bool

	// ExpectStatus is the status that the program is meant to end with, or verify.AnyStatus.
	ExpectStatus int

	// NoPipes keeps the runs from the host's pipes, which are otherwise read once and replayed.
	NoPipes bool

	VLENs   []int // if empty, all from the minimum in the program's attributes
	MinVLEN int   // raises that minimum
	// Quick takes four runs, unless they show something. Of the default VLENs it tries three.
	Quick bool
	// NoScope spares the work of Report.Scope.
	NoScope bool
	Seed    uint64

	TimeLimit time.Duration // bounds the whole check, if it is not zero
	MaxInsts  uint64        // bounds each run, if it is not zero
	MaxMemory uint64        // bounds the bytes that each run may map; 4 GiB if zero
	Workers   int           // how many runs go on at once; GOMAXPROCS if zero

	Possible     bool // list the suspects that no replay confirms
	Suppressions []Suppression
	Progress     func(Progress) // is called often, by one goroutine at a time
}

// errTimeLimit is why a check stops at Options.TimeLimit.
var errTimeLimit = errors.New("the time limit was reached")

// Run checks a program. If ctx ends first, the error is its cause, and the report has what was found
// until then. After any other error there is no report.
func Run(ctx context.Context, program *sim.Program, opts Options) (*Report, error) {
	c := &checker{Options: opts, program: program, input: outcome.NewInput(opts.Stdin)}
	if err := c.setDefaults(); err != nil {
		return nil, err
	}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	defer c.fail(nil)
	if opts.TimeLimit > 0 {
		defer time.AfterFunc(opts.TimeLimit, func() { c.fail(errTimeLimit) }).Stop()
	}
	report := c.check()
	if err := context.Cause(c.ctx); ctx.Err() == nil && err != nil && !errors.Is(err, errTimeLimit) {
		return nil, err
	}
	if err := c.input.Err(); err != nil {
		return nil, err
	}
	return report, context.Cause(ctx)
}

func (c *checker) setDefaults() error {
	c.MaxInsts = cmp.Or(c.MaxInsts, sim.NoLimit)
	c.input.NoPipes = c.NoPipes
	if len(c.Args) == 0 {
		c.Args = []string{c.program.Name()}
	}
	if c.ISA == 0 {
		c.ISA = extensionsFor(c.program)
	}
	c.VLENs = slices.Compact(slices.Sorted(slices.Values(c.VLENs)))
	if len(c.VLENs) == 0 {
		least := max(cmp.Or(c.embedded(), vstate.MinVLEN), c.program.MinVLEN(), c.MinVLEN)
		for vlen := least; vlen <= vstate.MaxVLEN; vlen *= 2 {
			if !c.Quick || vlen <= 2*least || vlen == 8*least {
				c.VLENs = append(c.VLENs, vlen)
			}
		}
	}
	for _, vlen := range c.VLENs {
		if err := (vstate.Config{VLEN: vlen, Embedded: c.embedded()}).Validate(); err != nil {
			return err
		}
	}
	return nil
}

// extensionsFor returns all, unless a program's attributes have a subset of V but not V.
func extensionsFor(p *sim.Program) isa.Ext {
	extensions := strings.Split(p.Arch(), "_")
	has := func(prefix string) bool {
		return slices.ContainsFunc(extensions, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch {
	case has("v") || !has("zve"):
		return isa.All
	case has("zve64"):
		return isa.All &^ isa.V
	}
	return isa.All &^ (isa.V | isa.Zve64x | isa.Zve64f | isa.Zve64d | isa.Zvbc | isa.Zvknhb)
}

// embedded returns vstate.Config.Embedded.
func (c *checker) embedded() int {
	if !c.ISA.Has(isa.Zve32x) || c.ISA.Has(isa.V) {
		return 0
	}
	return isa.Arch{Ext: c.ISA}.ELEN()
}

// check does first what is most likely to find something, since it may be stopped at any time.
func (c *checker) check() *Report {
	for _, vlen := range c.VLENs {
		for _, w := range []work{plainRun, inspecting, otherChoices} {
			c.expect(w, vlen)
		}
	}
	c.runOpening()
	base := c.startBase()
	if c.forgiveVill(base) {
		base = c.startBase()
	}
	ladder := c.startSurveys(base)
	base.finish()
	report := c.conclude(ladder.result())
	if report.Verdict != Unportable && !c.stopped() && ladder.startPostponed() {
		return c.conclude(ladder.result())
	}
	return report
}

func (c *checker) conclude(surveys []*survey) *Report {
	causes := c.compareVLENs(surveys)
	for _, s := range surveys {
		s.followsFault = slices.ContainsFunc(causes, func(cause vlenCause) bool { return cause.spoils(s) })
	}
	c.finish(surveys, surveys...)
	return c.report(surveys, c.settleVLENs(surveys, causes))
}

// finish completes some of the surveys. A fault mostly shows at every VLEN, and need be traced only once,
// so each inherits from a finished one that starts from the same ending, or else from the base.
func (c *checker) finish(surveys []*survey, some ...*survey) {
	finished := slices.DeleteFunc(slices.Clone(surveys), func(s *survey) bool { return !s.finished })
	c.each(len(some), func(i int) {
		s := some[i]
		if s.finished {
			return
		}
		alike := slices.IndexFunc(finished, func(f *survey) bool { return c.onlyTellsVLEN(f.reference, s.reference) })
		s.inherit(finished[max(alike, 0)])
		s.finish()
	})
}

func (c *checker) addInspected(findings []Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inspected = append(c.inspected, findings...)
}

// beside is each, with one more job that comes first.
func (c *checker) beside(first func(), n int, f func(i int)) {
	c.each(1+n, func(i int) {
		if i == 0 {
			first()
		} else {
			f(i - 1)
		}
	})
}

func (c *checker) each(n int, f func(i int)) {
	var group errgroup.Group
	group.SetLimit(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)))
	for i := range n {
		group.Go(func() error {
			f(i)
			return nil
		})
	}
	_ = group.Wait() // failures go to c.fail
}
