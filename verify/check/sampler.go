package check

import (
	"context"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim"
)

// sampler keeps observers from slowing a long run. Each instruction is watched for its first
// executions in a period, and is then left to the translator until the next.
type sampler struct {
	m          *sim.Machine
	executions []map[uint64]*int // for each observer, by address, in this period
	// wasted counts, for each page, the calls of hooks at instructions that have had their share.
	wasted  map[uint64]*int
	calls   uint64 // of hooks, in this period
	started uint64 // the instructions before this period
	resting bool   // some instruction is not watched
	// pending holds the observers that a hook has found to be needed. It cannot add them itself.
	pending []sim.Observer
}

func newSampler(m *sim.Machine) *sampler { return &sampler{m: m, wasted: map[uint64]*int{}} }

const (
	// The shares of an inspection, and of a screen, whose hooks cost more and gain less from repeating.
	inspectionShare = 1 << 10
	screenShare     = 1 << 8
	// maxWasted calls take about as long as translating a page of code again.
	maxWasted = 1 << 10
	pageSize  = 1 << 12
	// A period lasts for leastPeriod instructions, and for as many more as take the time of its hooks.
	leastPeriod = 1 << 28
	hookCost    = 512
)

// observe adds an observer that sees so many executions of each instruction in a period. It has Before or
// Bind, not both.
func (s *sampler) observe(o sim.Observer, share int) {
	counts := map[uint64]*int{}
	s.executions = append(s.executions, counts)
	chosen := false // the execution at hand is
	sampled := sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool {
			return o.Watches(pc, in) && (counts[pc] == nil || *counts[pc] < share)
		},
		Bind: func(pc uint64, in isa.Inst) func(uint64, *isa.Inst) {
			executions, wasted, before := counter(counts, pc), counter(s.wasted, pc/pageSize), o.Before
			if o.Bind != nil {
				before = o.Bind(pc, in)
			}
			return func(pc uint64, in *isa.Inst) {
				s.calls++
				*executions++
				chosen = *executions <= share
				if !chosen {
					s.waste(pc, wasted)
				} else if before != nil {
					before(pc, in)
				}
			}
		},
	}
	if o.After != nil {
		sampled.After = func(pc uint64, in *isa.Inst) {
			if chosen {
				o.After(pc, in)
			}
		}
	}
	s.m.Observe(sampled)
}

func counter(all map[uint64]*int, key uint64) *int {
	if all[key] == nil {
		all[key] = new(int)
	}
	return all[key]
}

func (s *sampler) waste(pc uint64, wasted *int) {
	*wasted++
	if *wasted == maxWasted {
		*wasted, s.resting = 0, true
		s.m.WatchAgain(pc)
	}
}

// observeSoon adds an observer from inside a hook. It sees the next instruction.
func (s *sampler) observeSoon(o sim.Observer) {
	s.pending = append(s.pending, o)
	s.m.Pause()
}

// run executes at most n instructions, as sim.Machine.Run does.
func (s *sampler) run(ctx context.Context, n uint64) (sim.Result, error) {
	for end := s.m.Retired() + n; ; {
		s.update()
		result, err := s.m.Run(ctx, min(end, s.periodEnd())-s.m.Retired())
		stopped := result.Outcome == sim.Paused || result.Outcome == sim.LimitReached && s.m.Retired() < end
		if err != nil || !stopped {
			return result, err
		}
	}
}

func (s *sampler) periodEnd() uint64 { return s.started + leastPeriod + s.calls*hookCost }

func (s *sampler) update() {
	for _, o := range s.pending {
		s.m.Observe(o)
	}
	s.pending = nil
	if s.m.Retired() < s.periodEnd() {
		return
	}
	for _, counts := range s.executions {
		for _, n := range counts {
			*n = 0
		}
	}
	if s.resting {
		decodeAgain(s.m)
	}
	s.started, s.calls, s.resting = s.m.Retired(), 0, false
}

// decodeAgain has a machine ask its observers anew what they watch, as any new observer does.
func decodeAgain(m *sim.Machine) {
	m.Observe(sim.Observer{Watches: func(uint64, isa.Inst) bool { return false }})
}
