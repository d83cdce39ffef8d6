package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
)

// recording is one call: what ran, and what that met in the caches and the predictor. Timing it
// again under other costs takes far less than executing it.
type recording struct {
	runs  []*model.Run
	facts []model.Fact
	// unfenced says that the timer was a system call, behind which the vector queue could drain.
	unfenced bool
}

func (r *recording) instructions() (n int) {
	for _, run := range r.runs {
		n += run.Len()
	}
	return n
}

func (r *recording) cycles(p *model.Pipeline) float64 {
	p.Idle()
	start, facts := p.Now, r.facts
	for _, run := range r.runs {
		facts = p.Time(run, facts)
	}
	if r.unfenced {
		return (p.Issued() - start).Cycles()
	}
	return (p.Now - start).Cycles()
}

// call stands for a call of any size. Of a long one it holds only a stretch, and the first half of
// that, and the rest is taken to go at the rate of the second half.
type call struct {
	start, half *recording
	halvesLeft  float64
}

func (c *call) cycles(p *model.Pipeline) float64 {
	cycles := c.start.cycles(p)
	if c.half != nil {
		cycles += c.halvesLeft * (cycles - c.half.cycles(p))
	}
	return cycles
}

// recorder runs the routines of one core.
type recorder struct {
	profile  *profile.Profile
	folder   string
	machines map[string]*machine // by commit
	caches   map[situation]*model.Caches
}

func newRecorder(p *profile.Profile, folder string) *recorder {
	p = p.Clone()
	p.L1.ScatterConflict = 1 // so that the facts note them, whatever they come to cost
	return &recorder{p, folder, map[string]*machine{}, map[situation]*model.Caches{}}
}

func (r *recorder) close() {
	for _, m := range r.machines {
		m.Close()
	}
}

// record returns a call of a curve's routine at a size, of which it executes only a stretch if
// that is less than half. The draw picks its offsets.
func (r *recorder) record(c *curve, size, stretch, draw int) (*call, error) {
	m, err := r.machine(c.commit)
	if err != nil {
		return nil, err
	}
	a, b := c.offsets(draw)
	a, b = m.buffers+a, m.buffers+bufferSize+b
	small := c.fits(point{size: size}, r.profile.L1.Size)
	long := size > 2*(stretch+int(c.kernel.prologue)) && !small && c.kernel.limit == 0
	caches := r.warmed(situation{c.kernel, size, m.buffers, long})
	if !long {
		whole, err := m.record(c, a, b, size, caches, small)
		return &call{start: whole}, err
	}
	a += c.kernel.prologue
	if c.kernel.standIn != nil {
		c = new(*c)
		c.variant = c.kernel.standIn(c.variant, size, r.profile.Vector.VLEN/8)
	}
	start, err := m.record(c, a, b, stretch, caches, false)
	if err != nil {
		return nil, err
	}
	half, err := m.record(c, a, b, stretch/2, caches, false)
	return &call{start, half, float64(size-stretch) / float64(stretch/2)}, err
}

// draws is how many pairs of offsets stand for the benchmark's random ones. Every variant gets the
// same, so that none wins a contest by luck.
const draws = 4

// offsets returns how far into a page the buffers start. The draws fall in each quarter of the
// kernel's range, and in each quarter of a line.
func (c *curve) offsets(draw int) (a, b uint64) {
	if !slices.Contains([]string{"e1b462f", "a6082ac"}, c.commit) {
		a, b = 16, 16 // the earlier ones take what malloc gives
	}
	if !c.drawsOffsets() {
		return a, b
	}
	const line = 64
	spread := func(quarter, inLine int) uint64 {
		return uint64(quarter%draws)*(c.kernel.offsets+1)/draws/line*line + [draws]uint64{11, 42, 29, 54}[inLine%draws]
	}
	first, second := spread(draw, draw), spread(3*draw+1, draw+1)
	if c.kernel.chained {
		second += first
	}
	return a + first, b + second
}

// situation is what the caches depend on, as a call is recorded.
type situation struct {
	kernel  *kernel
	size    int
	buffers uint64
	midway  bool // the recording stands for the middle of a long call
}

// warmed does to the caches what the benchmark does: it reads the buffers to check the result, and
// then sets them up for one call after another.
func (r *recorder) warmed(at situation) *model.Caches {
	const hopeless = 8 // times the last cache
	at.size = min(at.size, hopeless*max(r.profile.L1.Size, r.profile.L2.Size, r.profile.L3.Size)/at.kernel.touches)
	if r.caches[at] == nil {
		r.caches[at] = &model.NewScout(r.profile).Caches
		at.warm(r.caches[at])
	}
	return r.caches[at]
}

func (at situation) warm(c *model.Caches) {
	const repeats, steps = 4, 64
	_, touched := at.kernel.setUp(at.buffers, at.buffers+bufferSize, uint64(at.size))
	// The recording starts where a span does. So the part that the call has done by then lies
	// elsewhere, and so does what our buffers cannot hold.
	done := func(s span) span {
		if !at.midway {
			return span{}
		}
		return span{s.addr << 8, s.size / 2, s.written}
	}
	for pass := range 1 + repeats {
		for _, s := range touched {
			before, write := done(s), s.written && pass > 0
			rest := s.size - before.size + at.kernel.offsets // which vary from call to call
			near := min(rest, bufferSize/2)
			c.Warm(before.addr, before.size, write)
			c.Warm(s.addr, near, write)
			c.Warm(s.addr<<9, rest-near, write)
		}
	}
	for i := range uint64(steps) { // the call goes through all its buffers at once
		for _, s := range touched {
			before := done(s)
			c.Warm(before.addr+i*before.size/steps, before.size/steps, s.written)
		}
	}
}

// machine holds the routines of one commit.
type machine struct {
	*sim.Machine
	buffers uint64 // the address of two, on the stack
	home    uint64 // where routines return to
	code    *model.Code
	scout   *model.Scout
	latest  recording
}

const bufferSize = 2 << 20

func (r *recorder) machine(commit string) (*machine, error) {
	if m := r.machines[commit]; m != nil {
		return m, nil
	}
	program, err := sim.Open(filepath.Join(r.folder, commit+".elf"))
	if err != nil {
		return nil, err
	}
	m := &machine{code: model.NewCode(r.profile), scout: model.NewScout(r.profile)}
	if m.Machine, err = sim.New(program, sim.Options{Vector: vstate.Config{VLEN: r.profile.Vector.VLEN}}); err != nil {
		return nil, err
	}
	m.latest.unfenced = r.profile.Name == "x280"
	const sp = 2
	m.buffers, m.home = m.X(sp)&^(bufferSize-1)-2*bufferSize, m.PC()
	m.SetBreakpoint(m.home)
	m.ObserveEvents(m.observe)
	r.machines[commit] = m
	return m, nil
}

// record calls a routine on two buffers, from a state of the caches.
func (m *machine) record(c *curve, a, b uint64, size int, caches *model.Caches, small bool) (*recording, error) {
	k := c.kernel
	routine, ok := m.Lookup(cmp.Or(k.routine, k.name) + "_" + c.variant)
	if !ok {
		return nil, fmt.Errorf("%v: %s.elf has no such routine", c, c.commit)
	}
	if k.input != nil {
		if err := errors.Join(m.WriteMemory(a, k.input(size, 1)), m.WriteMemory(b, k.input(size, 2))); err != nil {
			return nil, err
		}
	}
	args, _ := k.setUp(a, b, uint64(size))
	m.scout.Caches.Copy(caches)
	// The benchmark repeats the call, so the predictor has seen it. A short one takes more practice.
	const practice = 100
	for runs := 0; runs < practice; runs += len(m.latest.runs) {
		if err := m.run(routine.Addr, args); err != nil {
			return nil, fmt.Errorf("%v at %s: %w", c, c.commit, err)
		}
	}
	if !small { // these calls have only cached a stretch that the whole would push out
		m.scout.Caches.Copy(caches)
	}
	err := m.run(routine.Addr, args)
	return &recording{slices.Clone(m.latest.runs), slices.Clone(m.latest.facts), m.latest.unfenced}, err
}

func (m *machine) observe(batch *sim.Events) {
	for events := batch.Events; len(events) > 0; {
		run := m.code.Next(batch, events)
		m.latest.runs = append(m.latest.runs, run)
		m.latest.facts = append(m.latest.facts, m.scout.Look(run, batch, events)...)
		events = events[run.Len():]
	}
}

func (m *machine) run(routine uint64, args []uint64) error {
	const ra, a0, limit = 1, 10, 50_000_000
	m.SetPC(routine)
	m.SetX(ra, m.home)
	for i, arg := range args {
		m.SetX(uint8(a0+i), arg)
	}
	m.latest.runs, m.latest.facts = m.latest.runs[:0], m.latest.facts[:0]
	result, err := m.Run(context.Background(), limit)
	if err == nil && result.Outcome != sim.Paused {
		err = fmt.Errorf("the routine did not return: %s", strings.TrimSpace(fmt.Sprint(result.Trap)))
	}
	return err
}
