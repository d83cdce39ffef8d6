package model

import "github.com/rvsim/rvsim/sim/internal/event"

// Run is instructions that were executed one after another.
type Run struct {
	// What skim needs comes first, with room for a short list, so that the host finds it all together.
	last   uint32 // the number of that site
	length uint8
	skims  bool // it has no vector instruction, and ends in a branch or jump
	jump   jump // if it ends in one
	// Two accesses are checked whether it has them or not, as the host would mispredict a loop.
	accesses      uint8
	firstAccesses [2]access
	laterAccesses []access
	fewAccesses   [4]access

	hash    uint64
	numbers []uint32 // of the sites
	sites   []*Site
	probes  []probe
}

// probe is an instruction of a run that has facts.
type probe struct {
	site *Site
	kind kind
	size uint8 // of a scalar access
	access
}

// access holds where a probe is in its run, and the rest if it is a scalar load or store.
type access struct {
	index uint8
	side  uint8 // of plainHits
	mask  int16 // leaves of its address the line, and the bits that misalign it
}

// longestRun bounds the code without a branch that is timed as one.
const longestRun = 64

func (d *decoder) newRun(sites ...*Site) *Run {
	last := sites[len(sites)-1]
	r := &Run{sites: sites, last: last.number, length: uint8(len(sites)), jump: last.jump, numbers: make([]uint32, len(sites))}
	r.laterAccesses = r.fewAccesses[:0]
	for i, s := range sites {
		r.numbers[i], r.hash = s.number, mix(r.hash, uint64(s.number)+1)
		a := access{uint8(i), side(s.kind == storeKind), int16(-d.profile.L1.Line | (s.size - 1))}
		if s.kind != plainKind {
			r.probes = append(r.probes, probe{s, s.kind, uint8(s.size), a})
		}
		if s.kind == loadKind || s.kind == storeKind {
			r.addAccess(a)
		}
	}
	r.skims = last.ends() && len(r.probes) == int(r.accesses)+1
	return r
}

func (r *Run) addAccess(a access) {
	if int(r.accesses) < len(r.firstAccesses) {
		r.firstAccesses[r.accesses] = a
	} else {
		r.laterAccesses = append(r.laterAccesses, a)
	}
	r.accesses++
}

// Len returns the number of instructions.
func (r *Run) Len() int { return int(r.length) }

// endsAt reports whether an event is there, and is of the run's last site. A trap ends its batch, so
// with the first that settles those between, unless code has been rewritten.
func (r *Run) endsAt(events []event.Event, end int) bool {
	return uint(end) < uint(len(events)) && events[end].Site == r.last
}

// begins checks every site. Inlined, it would take registers from skim.
//
//go:noinline
func (r *Run) begins(events []event.Event) bool {
	events = events[:len(r.numbers)]
	for i, number := range r.numbers {
		if events[i].Site != number {
			return false
		}
	}
	return true
}
