package model

import (
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/sim/internal/event"
)

// Scout holds the parts of a core that go by addresses alone, and gathers the facts of each run.
type Scout struct {
	Caches Caches

	*decoder
	predictor predictor
	stores    *storeHistory // only out of order
	port      uint64        // bytes
	facts     []Fact
}

// NewScout returns one that has seen nothing.
func NewScout(p *profile.Profile) *Scout {
	s := &Scout{Caches: newCaches(p), decoder: newDecoder(p), predictor: newPredictor(p.Scalar.PredictorEntries), port: portBytes(p)}
	if p.OutOfOrder() {
		s.stores = &storeHistory{depth: uint64(p.Window.Stores)}
	}
	return s
}

// portBytes returns how much the vector unit takes from the first cache at once.
func portBytes(p *profile.Profile) uint64 { return uint64(cmp.Or(p.L1.Width, p.Vector.Datapath) / 8) }

// Look returns the facts of the run that the events begin with. They are good until the next call.
func (s *Scout) Look(run *Run, batch *event.Batch, events []event.Event) []Fact {
	facts := s.facts[:0]
	for i := range run.probes {
		p := &run.probes[i]
		e := &events[p.index]
		switch p.kind {
		case loadKind, storeKind:
			var f Fact
			if s.Caches.hits.doubt(e.Addr, p.access) == 0 {
				s.Caches.first.Accesses++
			} else {
				f = flagIf(e.Addr&uint64(p.size-1) != 0, misaligned) | s.Caches.touch(e.Addr>>s.Caches.lineBits, p.kind == storeKind)
			}
			if s.stores != nil {
				f |= s.stores.note(e, p.size, p.kind == storeKind)
			}
			facts = append(facts, f)
		case branchKind:
			facts = append(facts, s.predictor.branch(e.PC, e.Taken))
		case jumpKind:
			facts = append(facts, s.predictor.jump(p.site.jump, e))
		case vectorKind:
			if e.VType() != p.site.VType {
				p.site.retype(s.decoder, p.site.Inst, e.VType())
			}
			op := p.site.Op
			facts = append(facts, numbered(int(e.VL))|op.fact)
			switch {
			case !op.accessesMemory() || op.shape == nil:
			case op.scatters():
				facts = s.scattered(facts, op, batch.Scattered(e))
			default:
				facts = s.contiguous(facts, op, e.Addr, op.bytes(int(e.VL)))
			}
		}
	}
	s.facts = facts
	return facts
}

// word is the bytes that the further caches write at once. To write less, they must read it first.
const word = 8

func alignment(addr, size, port uint64) Fact {
	offset := addr & (port - 1)
	return flagIf(offset != 0, misaligned) | flagIf((size-1)&(port-1)+offset >= port, spills) | flagIf((addr|size)%word != 0, partWord)
}

const page = 4096

func (s *Scout) contiguous(facts []Fact, op *Op, addr, size uint64) []Fact {
	if size == 0 || addr+size < size {
		return append(facts, 0)
	}
	first, last, write := addr>>(s.Caches.lineBits&63), (addr+size-1)>>(s.Caches.lineBits&63), op.unit == isa.VectorStore
	facts = append(facts, alignment(addr, size, s.port)|numbered(int(last-first+1)))
	for line := first; line <= last; line++ {
		if s.Caches.hitsAtOnce(line, side(write)) {
			continue
		}
		f, start := s.Caches.touch(line, write), line<<s.Caches.lineBits
		f |= flagIf(f.has(prefetched) && start/page != addr/page && start%page != 0, overPage)
		f |= flagIf(f.has(around) && line > first && addr != first<<s.Caches.lineBits, skewed)
		facts = addLine(facts, int(line-first), f)
	}
	return facts
}

// block is the smallest cache line that a profile can have.
const block = 16

// scattered counts a line for each block that the elements move to.
func (s *Scout) scattered(facts []Fact, op *Op, addrs []uint64) []Fact {
	head, lines, write := len(facts), 0, op.unit == isa.VectorStore
	facts = append(facts, 0)
	conflicts := write && s.profile.L1.ScatterConflict > 0
	var recent recentLines
	for i, addr := range addrs {
		if i > 0 && addr/block == addrs[i-1]/block {
			continue
		}
		line := addr >> (s.Caches.lineBits & 63)
		f := flagIf(conflicts && recent.revisits(line), revisited)
		if !s.Caches.hitsAtOnce(line, side(write)) {
			f |= s.Caches.touch(line, write)
		}
		facts = addLine(facts, lines, f)
		lines++
	}
	facts[head] |= numbered(lines)
	return facts
}

func addLine(facts []Fact, place int, f Fact) []Fact {
	if f == 0 {
		return facts
	}
	facts[len(facts)-1] |= more
	return append(facts, f|numbered(place))
}

// recentLines holds the latest few lines that an access moved to, each plus one, newest first.
type recentLines [8]uint64

// revisits reports whether the access comes back to a line that it had left.
func (r *recentLines) revisits(line uint64) bool {
	if r[0] == line+1 {
		return false
	}
	back := slices.Contains(r[:], line+1)
	copy(r[1:], r[:])
	r[0] = line + 1
	return back
}
