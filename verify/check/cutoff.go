package check

import (
	"bytes"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim"
)

// position is a place in standard output, whose stream is 0, or in standard error.
type position struct{ stream, offset int }

// cutoff ends a run as soon as its output says how it compares with the right one. Tracing a fault that
// shows early in a long test then costs only that part.
type cutoff struct {
	run, right *run
	enough     *position // output that agrees up to here will do; may be nil

	agreed   [2]int
	strayed  *position // the end of the right run's line from which this one differs beyond doubt
	sufficed bool      // it has agreed for long enough
	unsure   bool      // a line differs in a way that only the whole run can judge
}

// trial is a run and how it compares with the reference. It may have been cut off.
type trial struct {
	*run
	apart   degree
	strayed *position // nil unless that is why it was
}

// try runs a machine for no longer than it takes to compare it with the reference.
func (s *survey) try(on machine, limit uint64, enough *position) trial {
	if s.short() || s.threaded || s.timings != nil {
		r := s.run(on, limit, nil)
		return trial{r, s.compare(s.reference, r), nil}
	}
	c := &cutoff{right: s.reference, enough: enough}
	r := s.run(on, limit, func(m *sim.Machine, r *run) (runner, func()) {
		c.run = r
		m.Observe(sim.Observer{Watches: isEcall, Before: func(uint64, *isa.Inst) {
			if !r.cutOff && c.decide() {
				r.cutOff = true
				m.Pause()
			}
		}})
		return m.Run, func() {}
	})
	switch {
	case r.cut || c.sufficed:
		return trial{r, same, nil}
	case c.strayed != nil:
		return trial{r, different, c.strayed}
	}
	return trial{r, s.compare(s.reference, r), nil}
}

// decide looks at what has been written since it last did, and reports whether the run can end.
func (c *cutoff) decide() bool {
	got, want := streams(c.run), streams(c.right)
	for i := 0; i < len(got) && !c.unsure && c.strayed == nil; i++ {
		for line := range bytes.Lines(got[i][c.agreed[i]:]) {
			if !bytes.HasSuffix(line, []byte("\n")) || !c.compareLine(i, line, want[i][c.agreed[i]:]) {
				break
			}
		}
	}
	if c.enough != nil && c.strayed == nil && !c.unsure {
		c.sufficed = c.agreed[c.enough.stream] >= c.enough.offset
	}
	return c.strayed != nil || c.sufficed
}

// compareLine reports whether the rest of the right run's stream starts with a line.
func (c *cutoff) compareLine(stream int, line, rest []byte) bool {
	if bytes.HasPrefix(rest, line) {
		c.agreed[stream] += len(line)
		return true
	}
	end := bytes.IndexByte(rest, '\n') + 1
	noLengths := func(float64, float64) bool { return false } // the two have one VLEN
	if end > 0 && compareLines(rest[:end], line, noLengths) == different {
		c.strayed = &position{stream, c.agreed[stream] + end}
	} else {
		c.unsure = true
	}
	return false
}
