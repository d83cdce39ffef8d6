package model

import "github.com/rvsim/rvsim/sim/internal/event"

// skim is a short cut through Code.Next, Scout.Look and memo.time for most of a scalar program: known
// runs whose accesses all hit. It returns how many events it took, up to the first other run. A run
// is often three instructions, so calls would cost as much as the work.
func (m *Model) skim(events []event.Event, rewritten bool) (done int) {
	last, took := m.memo.last, Ticks(0)
runs:
	for done < len(events) && int(events[done].Site) < len(m.code.runs) {
		run := m.code.runs[events[done].Site]
		if run == nil || !run.skims {
			break
		}
		end := done + run.Len() - 1
		if !run.endsAt(events, end) || rewritten && !run.begins(events[done:]) {
			break
		}
		a, b := run.firstAccesses[0], run.firstAccesses[1]
		if m.Caches.hits.doubt(events[done+int(a.index)].Addr, a)|m.Caches.hits.doubt(events[done+int(b.index)].Addr, b) != 0 {
			break
		}
		for _, a := range run.laterAccesses {
			if m.Caches.hits.doubt(events[done+int(a.index)].Addr, a) != 0 {
				break runs
			}
		}
		m.Caches.first.Accesses += uint64(run.accesses)
		done = end + 1

		var ending Fact
		if e := &events[end]; run.jump.size != 0 {
			ending = m.predictor.jump(run.jump, e)
		} else {
			ending = m.predictor.branch(e.PC, e.Taken)
		}
		if next := last.thenHits[ending%ways]; next != nil && next.run == run && next.repeats > 0 {
			next.repeats++
			m.memo.credit += run.Len()
			last, took = next, took+next.took
			continue
		}
		m.memo.arrive(last, took)
		m.memo.timeHits(run, ending)
		last, took = m.memo.last, 0
	}
	m.memo.arrive(last, took)
	return done
}
