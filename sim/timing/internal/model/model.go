// Package model times a stream of executed instructions. The work has three parts:
//
//   - Code cuts the stream into runs, each of which ends at a branch.
//   - The Scout takes a run's addresses through the caches and the predictor, which know nothing of
//     time, and notes what it met as Facts: a miss, a mispredicted branch, the vl.
//   - The Pipeline, in order or out of order, turns a run and its facts into time. It does not step
//     through cycles: each instruction starts at the latest of the times that hold it back.
//
// The same run with the same facts takes the same time from the same state of the pipeline. So a
// memo mostly answers in the pipeline's place, and fitting replays facts that it gathered once.
package model

import (
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/sim/internal/event"
)

// Model is a core that is running a program.
type Model struct {
	memo memo
	code Code
	Scout
}

// New returns an idle core with empty caches.
func New(p *profile.Profile) *Model {
	return &Model{Scout: *NewScout(p), code: *NewCode(p), memo: newMemo(NewPipeline(p))}
}

// Now returns when all the instructions so far will have left their pipes.
func (m *Model) Now() Ticks { return m.memo.pipeline.Now }

// Sites returns all that have run, in order of first execution, with their accounts up to date.
func (m *Model) Sites() []*Site {
	m.memo.settle()
	return m.code.sites
}

// Time times a batch of instructions.
func (m *Model) Time(batch *event.Batch) {
	for events := batch.Events; len(events) > 0; {
		run := m.code.Next(batch, events)
		if run.skims && m.stores == nil { // out of order, even a load that hits has facts
			if done := m.skim(events, batch.Rewritten()); done > 0 {
				events = events[done:]
				continue
			}
		}
		m.memo.time(run, m.Look(run, batch, events))
		events = events[run.Len():]
	}
}

// Execution is what became of one instruction.
type Execution struct {
	*Site
	Span
	Event *event.Event
	Took  Ticks // by which it put off the end of the run
}

// TimeEach is a slower Time, which tells of every instruction.
func (m *Model) TimeEach(batch *event.Batch, tell func(Execution)) {
	p := m.memo.bypass()
	for i := range batch.Events {
		e, before := &batch.Events[i], p.Now
		site := m.code.site(batch, e)
		run := site.byItself(m.decoder)
		p.Time(run, m.Look(run, batch, batch.Events[i:]))
		tell(Execution{site, p.last, e, p.Now - before})
	}
}
