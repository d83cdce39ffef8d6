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
	pages      map[uint64]*page
	calls      uint64 // of hooks, in this period
	decoded    uint64 // instructions, the same
	started    uint64 // the instructions before this period
	resting    bool   // some instruction is not watched
	// pending holds the observers that a hook has found to be needed. It cannot add them itself.
	pending []sim.Observer
}

// page counts the calls of hooks at those of its instructions that have had their share.
type page struct {
	wasted  int
	renewed int // times that its code has been decoded again to be rid of them
}

func newSampler(m *sim.Machine) *sampler { return &sampler{m: m, pages: map[uint64]*page{}} }

const (
	// The shares of an inspection, and of a screen, whose hooks cost more and gain less from repeating.
	inspectionShare = 1 << 10
	screenShare     = 1 << 8
	// maxWasted calls take about as long as translating a page of little code again. The bound doubles
	// a few times for a page that needs it again, as that has more.
	maxWasted    = 1 << 10
	maxDoublings = 5
	pageSize     = 1 << 12
	// A period lasts for leastPeriod instructions, and for as many more as take the time of its hooks,
	// and of translating its code anew.
	leastPeriod     = 1 << 28
	hookCost        = 512
	translationCost = 1 << 13
)

// observe adds an observer that sees so many executions of each instruction in a period. It has Before or
// Bind, not both.
func (s *sampler) observe(o sim.Observer, share int) {
	counts := map[uint64]*int{}
	s.executions = append(s.executions, counts)
	isFirst := len(s.executions) == 1
	chosen := false // the execution at hand is
	sampled := sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool {
			if isFirst {
				s.decoded++
			}
			return o.Watches(pc, in) && (counts[pc] == nil || *counts[pc] < share)
		},
		Bind: func(pc uint64, in isa.Inst) func(uint64, *isa.Inst) {
			executions, page, before := entryAt(counts, pc), entryAt(s.pages, pc/pageSize), o.Before
			if o.Bind != nil {
				before = o.Bind(pc, in)
			}
			return func(pc uint64, in *isa.Inst) {
				s.calls++
				*executions++
				chosen = *executions <= share
				if !chosen {
					s.waste(pc, page)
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

func entryAt[T any](all map[uint64]*T, key uint64) *T {
	if all[key] == nil {
		all[key] = new(T)
	}
	return all[key]
}

func (s *sampler) waste(pc uint64, p *page) {
	p.wasted++
	if p.wasted == maxWasted<<min(p.renewed, maxDoublings) {
		p.wasted, s.resting = 0, true
		p.renewed++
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
		stopped := result.Outcome == sim.Paused && s.pending != nil || result.Outcome == sim.LimitReached && s.m.Retired() < end
		if err != nil || !stopped {
			return result, err
		}
	}
}

func (s *sampler) periodEnd() uint64 {
	return s.started + leastPeriod + s.calls*hookCost + s.decoded*translationCost
}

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
		s.m.WatchAllAgain()
	}
	s.started, s.resting = s.m.Retired(), false
	s.calls, s.decoded = 0, 0
}
