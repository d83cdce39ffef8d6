package check

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// timeUse holds the ways in which a program can tell how many instructions its vector code took,
// which every choice changes.
type timeUse struct {
	threaded   bool // or it starts processes
	setsTimers bool
}

// The system calls that show them.
const (
	sysTimerfdCreate = 85
	sysSetitimer     = 103
	sysTimerCreate   = 107
	sysClone         = 220
	sysClone3        = 435
)

// readsClock holds the numbers of clock_gettime, times, getrusage and gettimeofday.
var readsClock = []uint64{113, 153, 165, 169}

// timetable says how much work came before each reading of the clock in the first run. Every run sees that
// time pass, so a loop that lasts for some milliseconds goes round equally often in all of them, and no
// more often than under the host's clock.
type timetable []time.Duration

// keep has a machine follow the timetable, and if it leads, add to it. From the first thread, child or timer
// on, the machine's own clock follows the count of instructions.
func (t *timetable) keep(m *sim.Machine, leads bool) {
	const maxReadings = 1 << 20
	const perInstruction = 4 * time.Nanosecond // as under an emulator, which test suites allow for
	var use timeUse
	var readings int
	var worked uint64 // instructions, as of the latest reading
	m.Observe(sim.Observer{Watches: isEcall, Before: func(uint64, *isa.Inst) {
		use.note(m.X(a7))
		if use.threaded || use.setsTimers || !slices.Contains(readsClock, m.X(a7)) {
			return
		}
		retired, _ := m.CSR(isa.Instret)
		if leads && readings == len(*t) && readings < maxReadings {
			*t = append(*t, time.Duration(retired-min(worked, retired))*perInstruction)
		}
		if readings < len(*t) {
			m.PassTime((*t)[readings])
		}
		readings, worked = readings+1, retired
	}})
}

func (u *timeUse) watch(m *sim.Machine) {
	m.Observe(sim.Observer{Watches: isEcall, Before: func(uint64, *isa.Inst) { u.note(m.X(a7)) }})
}

func (u *timeUse) note(call uint64) {
	switch call {
	case sysClone, sysClone3:
		u.threaded = true
	case sysTimerfdCreate, sysSetitimer, sysTimerCreate:
		u.setsTimers = true
	}
}

func readsCounter(_ uint64, in isa.Inst) bool { return readsCSR(in, isa.Cycle, isa.Instret, isa.Time) }

// steadyCounters makes the counters advance as they are read, like the clock, so that a program
// that times itself prints the same in every run.
func steadyCounters(m *sim.Machine) {
	const step = 100_000
	var now uint64
	m.Observe(sim.Observer{Watches: readsCounter, After: func(_ uint64, in *isa.Inst) {
		now += step
		m.SetX(in.Rd, now)
	}})
}

// figure is the place of a number in the output: its line without the numbers, and which it is.
type figure struct {
	shape string
	index int
}

// timings are the figures that only tell the time.
type timings map[figure]bool

// findTimings learns them from a run in which each instruction takes longer. With threads or timers
// the clock has to follow the count of instructions, which every choice changes.
func (c *checker) findTimings(usual *run) timings {
	const perInstruction = 41 * time.Nanosecond
	on := usual.machine
	on.whole = true // the clock must not change under way
	slow := c.run(on, usual.limit(), observing(func(m *sim.Machine) {
		m.SetClock(func() time.Duration { return time.Duration(m.Retired()) * perInstruction })
	}))
	found, others := timings{}, slow.figures()
	for at, numbers := range usual.figures() {
		if len(others[at]) == len(numbers) && !slices.Equal(others[at], numbers) {
			found[at] = true
		}
	}
	return found
}

func (r *run) transcripts() []*outcome.Transcript {
	return slices.AppendSeq([]*outcome.Transcript{&r.Stdout, &r.Stderr}, maps.Values(r.Files))
}

func (r *run) writesDigits() bool {
	return slices.ContainsFunc(r.transcripts(), func(t *outcome.Transcript) bool {
		text, _ := t.Text()
		return bytes.ContainsAny(text, "0123456789")
	})
}

// figures returns the numbers that a run has written at each place, sorted.
func (r *run) figures() map[figure][]string {
	all := map[figure][]string{}
	for _, t := range r.transcripts() {
		text, _ := t.Text()
		for line := range strings.Lines(string(text)) {
			at := figure{shape: shape(line)}
			for _, x := range number().FindAllString(line, -1) {
				all[at] = append(all[at], x)
				at.index++
			}
		}
	}
	for _, numbers := range all {
		slices.Sort(numbers)
	}
	return all
}

// hide puts a mark in the place of each timing that a run has written.
func (times timings) hide(r *run) {
	for _, t := range r.transcripts() {
		text, whole := t.Text()
		if len(times) == 0 || !whole {
			continue
		}
		*t = outcome.Transcript{}
		for line := range strings.Lines(string(text)) {
			at := figure{shape(line), -1}
			hidden := number().ReplaceAllStringFunc(line, func(x string) string {
				at.index++
				if times[at] {
					return " <time> "
				}
				return x
			})
			if hidden != line { // a column's padding goes with the digits in it
				hidden = strings.Join(strings.Fields(hidden), " ") + "\n"
			}
			fmt.Fprint(t, hidden)
		}
	}
}
