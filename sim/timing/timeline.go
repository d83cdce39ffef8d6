package timing

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
)

// timelineLength is how many instructions a timeline holds: as many as a viewer takes with ease.
const timelineLength = 100_000

type timeline struct {
	from    uint64
	started bool
	entries []entry
}

type entry struct {
	model.Span
	pc uint64
	op *model.Op
	vl int
}

func newTimeline(m *sim.Machine, function string) (*timeline, error) {
	if function == "" {
		return &timeline{started: true}, nil
	}
	symbol, ok := m.Lookup(function)
	if !ok || !symbol.Code {
		return nil, fmt.Errorf("the program has no function %q to start the timeline at", function)
	}
	return &timeline{from: symbol.Addr}, nil
}

func (l *timeline) add(s *site, e *model.Event, span model.Span) {
	l.started = l.started || s.pc == l.from
	if l.started && len(l.entries) < timelineLength {
		l.entries = append(l.entries, entry{span, s.pc, e.Op, e.VL})
	}
}

// traceEvent is an event of Chrome's trace format.
type traceEvent struct {
	Name     string         `json:"name"`
	Phase    string         `json:"ph"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

// WriteTimeline writes a track for the functions, one for plain issue slots and one for each pipe,
// in Chrome's trace format. A microsecond stands for a cycle. It needs Options.Timeline.
func (t *Timer) WriteTimeline(w io.Writer) error {
	if t.timeline == nil {
		return errors.New("the timer keeps no timeline")
	}
	const functionTrack, firstPipeTrack = 1, 3
	events := []traceEvent{{Name: "process_name", Phase: "M", Process: 1, Args: map[string]any{"name": t.profile.Name}}}
	for i, name := range slices.Concat([]string{"function", "issue"}, t.profile.Pipes) {
		events = append(events, traceEvent{Name: "thread_name", Phase: "M", Process: 1, Track: functionTrack + i, Args: map[string]any{"name": name}})
	}
	// Spans on a track may not overlap.
	ends := map[int]model.Ticks{}
	add := func(name string, track int, start, end model.Ticks, args map[string]any) {
		start = max(start, ends[track])
		ends[track] = max(start, end)
		from, to := snap(start), snap(ends[track])
		events = append(events, traceEvent{name, "X", 1, track, from, to - from, args})
	}
	entries, entered := t.timeline.entries, 0
	for i, e := range entries {
		name := t.function(e.pc)
		args := map[string]any{"pc": fmt.Sprintf("%#x", e.pc)}
		if e.op.Inst.Op.Info().NeedsVType() {
			args["vl"], args["vtype"] = e.vl, e.op.VType.String()
		}
		add(e.op.Inst.At(e.pc), firstPipeTrack+e.Pipe, e.Start, e.End, args)
		if i+1 == len(entries) || t.function(entries[i+1].pc) != name {
			add(name, functionTrack, entries[entered].Start, e.End, nil)
			entered = i + 1
		}
	}
	return json.NewEncoder(w).Encode(map[string]any{"traceEvents": events})
}

// snap rounds down to an eighth of a cycle, which decimal text holds exactly, so that spans which
// meet still meet in the viewer.
func snap(t model.Ticks) float64 { return (t - t%(model.Cycle/8)).Cycles() }
