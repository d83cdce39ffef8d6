package timing

import (
	"fmt"
	"time"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
	"github.com/rvsim/rvsim/sim/timing/internal/profile"
	"github.com/rvsim/rvsim/vstate"
)

// Options say what a Timer keeps beyond each instruction's totals.
type Options struct {
	// Stacks keeps call stacks, for WriteProfile.
	Stacks bool
	// Timeline keeps the spans of some instructions, for WriteTimeline.
	Timeline bool
	// TimelineFrom names the function at which the timeline starts, if not at once.
	TimelineFrom string
}

// Timer times one machine. Its threads and processes take turns on the one core.
type Timer struct {
	machine *sim.Machine
	profile *profile.Profile
	model   *model.Model
	event   model.Event

	sites    []*site // in order of first execution
	byKey    map[siteKey]*site
	recent   [recentSites]*site
	stacks   *stacks
	timeline *timeline
}

const recentSites = 1 << 13

// site is an instruction at an address. What each execution needs comes first.
type site struct {
	decoded  *isa.Inst // the machine's copy, which is at no other address and is quick to compare
	plain    model.Plain
	isPlain  bool // and nothing is kept of it but its account
	isVector bool
	op       *model.Op
	account  model.Account

	siteKey
	others []*model.Op // under each vtype that it has met
	sample *sample     // the latest one, which the next is likely to be too
}

type siteKey struct {
	pc   uint64
	inst isa.Inst
}

// Attach times all that m executes, and sets its clock. Call it before the first Run, on a machine
// that has the core's VLEN, and take the reports before Close.
func Attach(m *sim.Machine, core *Core, opts Options) (*Timer, error) {
	if vlen := 8 * m.Vector().VLENB(); vlen != core.VLEN() {
		return nil, fmt.Errorf("%s has VLEN %d, not %d", core.Name(), core.VLEN(), vlen)
	}
	t := &Timer{machine: m, profile: core.profile, model: model.New(core.profile), byKey: map[siteKey]*site{}}
	if opts.Stacks {
		t.stacks = newStacks(m)
	}
	if opts.Timeline {
		var err error
		if t.timeline, err = newTimeline(m, opts.TimelineFrom); err != nil {
			return nil, err
		}
	}
	m.Observe(sim.Observer{Before: t.step})
	m.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return model.ReadsCycles(&in) },
		After:   func(_ uint64, in *isa.Inst) { m.SetX(in.Rd, t.Cycles()) },
	})
	m.SetClock(t.elapsed)
	return t, nil
}

// Cycles returns the cycles so far.
func (t *Timer) Cycles() uint64 { return wholeCycles(t.model.Now) }

func wholeCycles(t model.Ticks) uint64 { return uint64((t + model.Cycle/2) / model.Cycle) }

func (t *Timer) elapsed() time.Duration {
	return time.Duration(t.model.Now.Cycles() * float64(time.Microsecond) / float64(t.profile.ClockMHz))
}

func (t *Timer) step(pc uint64, in *isa.Inst) {
	s := t.recent[pc>>1%recentSites]
	if s == nil || s.decoded != in {
		s = t.find(pc, in)
	}
	if s.isPlain {
		t.model.StepPlain(&s.plain, &s.account)
		return
	}
	if s.isVector {
		if vtype := t.machine.Vector().VType; vtype != s.op.VType {
			t.retype(s, vtype)
		}
	}
	before := t.model.Now
	t.event.Capture(t.machine, pc, s.op)
	t.model.Step(&t.event, &s.account)
	if t.stacks != nil {
		t.stacks.add(s, &t.event, t.model.Now-before)
	}
	if t.timeline != nil {
		t.timeline.add(s, &t.event, t.model.Last)
	}
}

func (t *Timer) find(pc uint64, in *isa.Inst) *site {
	key := siteKey{pc, *in}
	s := t.recent[pc>>1%recentSites]
	if s == nil || s.siteKey != key { // if not, it was only decoded twice, in blocks that overlap
		s = t.byKey[key]
	}
	if s == nil {
		s = &site{siteKey: key, isVector: key.inst.Op.Info().Lanes != isa.NoLanes}
		t.retype(s, t.machine.Vector().VType)
		if t.stacks == nil && t.timeline == nil {
			s.plain, s.isPlain = t.model.Plain(s.op)
		}
		t.byKey[key], t.sites = s, append(t.sites, s)
	}
	s.decoded, t.recent[pc>>1%recentSites] = in, s
	return s
}

func (t *Timer) retype(s *site, vtype vstate.VType) {
	for _, op := range s.others {
		if op.VType == vtype {
			s.op = op
			return
		}
	}
	s.op = model.Decode(t.profile, s.inst, vtype)
	s.others = append(s.others, s.op)
}
