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

// site is an instruction at an address.
type site struct {
	siteKey
	op       *model.Op
	others   []*model.Op // under each vtype that it has met
	isVector bool
	account  model.Account

	sample *sample // the latest one, which the next is likely to be too
}

type siteKey struct {
	pc   uint64
	inst isa.Inst
}

// Attach times all that m executes from now on. The machine must have the core's VLEN.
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
	m.Observe(sim.Observer{Before: t.step, After: t.answerCounter})
	return t, nil
}

// Cycles returns the cycles so far.
func (t *Timer) Cycles() uint64 { return wholeCycles(t.model.Now) }

func wholeCycles(t model.Ticks) uint64 { return uint64((t + model.Cycle/2) / model.Cycle) }

func (t *Timer) duration(d model.Ticks) time.Duration {
	return time.Duration(d.Cycles() / float64(t.profile.ClockMHz) * float64(time.Microsecond))
}

func (t *Timer) step(pc uint64, in *isa.Inst) {
	s := t.recent[pc>>1%recentSites]
	if s == nil || s.pc != pc || !sameInst(&s.inst, in) {
		s = t.find(siteKey{pc, *in})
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

// sameInst leaves out the rounding mode, which costs no time. It is much faster than ==.
func sameInst(a, b *isa.Inst) bool {
	return a.Op == b.Op && a.Imm == b.Imm && a.Rd == b.Rd && a.Rs1 == b.Rs1 && a.Rs2 == b.Rs2 && a.Rs3 == b.Rs3 &&
		a.Masked == b.Masked && a.Size == b.Size
}

// timeTick is the period of the time CSR, as without a timer.
const timeTick = 100 * time.Nanosecond

// answerCounter replaces what rdcycle or rdtime has read.
func (t *Timer) answerCounter(_ uint64, in *isa.Inst) {
	switch t.event.Op.Counter {
	case isa.Cycle:
		t.machine.SetX(in.Rd, t.Cycles())
	case isa.Time:
		t.machine.SetX(in.Rd, uint64(t.duration(t.model.Now)/timeTick))
	}
}

func (t *Timer) find(key siteKey) *site {
	s := t.byKey[key]
	if s == nil {
		s = &site{siteKey: key, isVector: key.inst.Op.Info().Lanes != isa.NoLanes}
		t.retype(s, t.machine.Vector().VType)
		t.byKey[key], t.sites = s, append(t.sites, s)
	}
	t.recent[key.pc>>1%recentSites] = s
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
