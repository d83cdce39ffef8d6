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

	sites    []*site // in order of decoding
	byKey    map[siteKey]*site
	stacks   *stacks
	timeline *timeline
}

// site is an instruction at an address. It may have been decoded and never run.
type site struct {
	op      *model.Op
	account model.Account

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
	m.Observe(sim.Observer{Bind: t.bind})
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

// bind returns what times an instruction. One that lies in several blocks has one site.
func (t *Timer) bind(pc uint64, in isa.Inst) func(uint64, *isa.Inst) {
	key := siteKey{pc, in}
	s := t.byKey[key]
	if s == nil {
		s = &site{siteKey: key}
		t.retype(s, t.machine.Vector().VType)
		t.byKey[key], t.sites = s, append(t.sites, s)
	}
	m, traced := t.model, t.stacks != nil || t.timeline != nil
	switch plain, isPlain := m.Plain(s.op); {
	case traced || in.Op.Info().Lanes != isa.NoLanes:
		return func(uint64, *isa.Inst) { t.step(s) }
	case isPlain:
		return func(uint64, *isa.Inst) { m.StepPlain(&plain, &s.account) }
	}
	return func(uint64, *isa.Inst) {
		t.event.Capture(t.machine, pc, s.op)
		m.Step(&t.event, &s.account)
	}
}

// step times an instruction that depends on vtype, or of which more is kept than its account.
func (t *Timer) step(s *site) {
	if vtype := t.machine.Vector().VType; vtype != s.op.VType && s.inst.Op.Info().Lanes != isa.NoLanes {
		t.retype(s, vtype)
	}
	before := t.model.Now
	t.event.Capture(t.machine, s.pc, s.op)
	t.model.Step(&t.event, &s.account)
	if t.stacks != nil {
		t.stacks.add(s, &t.event, t.model.Now-before)
	}
	if t.timeline != nil {
		t.timeline.add(s, &t.event, t.model.Last)
	}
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
