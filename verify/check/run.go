package check

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rvsim/rvsim/internal/observers/scope"
	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// checker is one check.
type checker struct {
	Options
	ctx     context.Context
	fail    context.CancelCauseFunc // ends the check; every later run is then empty
	program *sim.Program
	input   *outcome.Input

	// What the first runs teach.
	opening *opening // may be nil
	usual   *run     // at the least VLEN at which the program ends
	timeUse
	timetable         timetable
	timings           timings
	heldBack          bool   // the first run was refused something, and ran none of its vector code
	noticesInspection bool   // an inspection has made the program end differently
	elementGroup      uint64 // the largest that the program works on, or zero
	// forgiven holds the choices that every run takes, as the program cannot do without them.
	forgiven []vary.Choice
	loaded   []*sim.Program // while they are held, the runs share what has been read of the libraries
	untried  []int          // the VLENs that what has been found makes needless

	mu         sync.Mutex
	progress   Progress
	todo       []step
	incomplete bool      // some run was cut short
	inspected  []Finding // what the inspections found
	scope      scope.Scope
	scopeNames [][]instructionOf // of each instruction in scope
}

// machine is a legal machine. With only a VLEN it is the most forgiving one: agnostic lanes are
// undisturbed, vl is as great as can be, all happens in order, and calls discard nothing.
type machine struct {
	vlen           int
	seed           uint64
	choices        []vary.Choice
	trapMisaligned bool
	window

	opens bool // the run is the opening
	whole bool // it does not skip the opening
	leads bool // it adds to the timetable
	// screen takes the choices in the quickest way, which cannot say where they came up.
	// With sampled, those that need watching are not taken at every execution of a hot instruction.
	screen, sampled bool
	counted         bool // the run keeps counts of its instructions
	// mix, if it is not nil, gives only some instructions the machine's VLEN.
	mix *mix
}

// run is a run of the program.
type run struct {
	machine
	outcome.Ending
	expected int      // the status of a run that succeeds
	skipped  *opening // nil if it started at the beginning
	retired  uint64
	counts   sim.Counts
	taken    []vary.Site
	shared   []uint64 // the vsetvlis whose answer another has repeated
	profiled *profile
	cut      bool // MaxInsts or the end of the check stopped it, so its ending says nothing
	cutOff   bool // a cutoff did, so its Outcome is Paused

	triedJunk sync.Once
	takesJunk bool // see mayTakeLeftovers
}

func (r *run) scalarOnly() bool { return r.counts.Vector == 0 }

func (r *run) failed() bool { return r.Fails(r.expected) }

// limit lets a run be repeated.
func (r *run) limit() uint64 {
	if r.Outcome == sim.LimitReached {
		return r.retired
	}
	return r.retired + headroom
}

// brief is the length of a run in which it costs little to watch every call.
const brief = 1 << 18

// runner executes at most n instructions.
type runner func(ctx context.Context, n uint64) (sim.Result, error)

// probe looks into a run. It is given the machine before the start, and may return another way to
// run it, and a function to call at the end.
type probe func(m *sim.Machine, r *run) (_ runner, done func())

// observing is a probe that only prepares the machine.
func observing(prepare func(m *sim.Machine)) probe {
	return func(m *sim.Machine, _ *run) (runner, func()) {
		prepare(m)
		return m.Run, func() {}
	}
}

// run shows a probe the machine at the start of its window.
func (c *checker) run(on machine, limit uint64, look probe) *run {
	r := &run{machine: on, expected: max(c.ExpectStatus, 0)}
	m, err := c.start(r)
	if err != nil {
		c.fail(err)
		r.cut, r.Outcome = true, sim.LimitReached
		c.tell(r, 0, false)
		return r
	}
	defer m.Close()
	steadyCounters(m)
	if c.forgiven != nil {
		vary.Attach(m, 0, c.forgiven...)
	}
	if on.mix != nil {
		on.mix.attach(m, on.vlen)
	}
	goesOn := on.from == 0 || c.advanceToEdge(r, m, m.Run, on.from)
	advance := runner(m.Run)
	if look != nil {
		var done func()
		advance, done = look(m, r)
		defer done()
	}
	if goesOn {
		c.advanceWithChoices(r, m, advance, c.wholeLimit(r, limit))
	}
	c.tell(r, 0, !on.opens)
	r.Collect(m)
	if on.counted {
		r.counts = m.Counts()
	}
	r.counted, r.window = false, window{} // a repeat has no use for them
	c.timings.hide(r)
	return r
}

func (c *checker) guestOn(on machine) sim.Options {
	config := vstate.Config{VLEN: on.vlen, Agnostic: vstate.FillUndisturbed, TrapMisaligned: on.trapMisaligned}
	if on.mix != nil {
		config.VLEN = on.mix.others
	}
	return sim.Options{
		Args: c.Args, Env: c.Env, Host: sim.Host{Overlay: c.Files}, MaxMemory: c.MaxMemory, Stats: on.counted,
		ISA: c.ISA, Sysroot: c.Sysroot, StackSize: c.StackSize, KernelRelease: c.KernelRelease, Vector: config,
	}
}

// advanceWithChoices takes a run's choices up to the end of its window, and then runs the rest.
func (c *checker) advanceWithChoices(r *run, m *sim.Machine, advance runner, limit uint64) {
	inWindow, stop := advance, func() {}
	switch {
	case r.screen:
		s := newSampler(m)
		observe := m.Observe
		if r.sampled {
			inWindow, observe = s.run, func(o sim.Observer) { s.observe(o, screenShare) }
		}
		stop = vary.Screen(m, r.seed, r.choices, observe)
	case len(r.choices) > 0:
		variation := vary.Attach(m, r.seed, r.choices...)
		defer func() { r.taken, r.shared = variation.Taken(), variation.Shared() }()
		stop = variation.Stop
	}
	switch {
	case r.to == 0 || r.to >= limit:
		c.advance(r, m, inWindow, limit)
	case c.advanceToEdge(r, m, inWindow, r.to):
		stop()
		c.advance(r, m, advance, limit)
	}
	r.cut = r.cut || r.Outcome == sim.LimitReached && r.retired >= c.maxInsts(r)
}

// advance runs a machine up to a count of instructions, and reports whether it could go on. It goes in
// stretches, between which it reports progress. An instruction may take time in proportion to VLEN, but the
// translator needs room to be of use, so the stretches grow while they are quick. Their length changes
// nothing that the program can see.
func (c *checker) advance(r *run, m *sim.Machine, advance runner, limit uint64) (goesOn bool) {
	const quick, maxOutput = 50 * time.Millisecond, 1 << 30
	least, most := (1<<30)/uint64(r.vlen), (1<<34)/uint64(r.vlen)
	end := min(limit, c.maxInsts(r))
	for stretch := least; ; {
		began := time.Now()
		var err error
		r.Result, err = advance(c.ctx, min(end-min(r.retired, end), stretch))
		if r.cutOff {
			r.Result = sim.Result{Outcome: sim.Paused}
		}
		// A writer that only a closed pipe ends would keep run --check from its ordinary run for ever.
		r.cut = err != nil || r.Outcome == sim.LimitReached && c.Quick && r.Stdout.Size() > maxOutput
		c.tell(r, m.Retired()-r.retired, false)
		r.retired = m.Retired()
		goesOn = !r.cut && r.Outcome == sim.LimitReached
		if !goesOn || r.retired >= end {
			return goesOn
		}
		if time.Since(began) < quick {
			stretch = min(2*stretch, most)
		} else {
			stretch = max(stretch/2, least)
		}
	}
}

// described returns the machine as a finding gives it.
func (c *checker) described(on machine) *Machine {
	m := &Machine{VLEN: on.vlen, TrapMisaligned: on.trapMisaligned}
	for _, choice := range slices.Concat(c.forgiven, on.choices) {
		m.Vary = append(m.Vary, choice.String())
		if choice.Style == vary.Random {
			m.Seed = on.seed
		}
	}
	return m
}
