package model

import (
	"math/bits"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
)

// port is the vector unit's way into the first cache.
type port struct {
	turnaround, storeConflict, scatterConflict, partialWrite, partialHit Ticks
	orderLatency                                                         Ticks

	widthBits, lineBits int    // logarithms of bytes
	largest             uint64 // access, in bytes
	lingers             Ticks  // the longest that a buffered store can be in a load's way

	direction   isa.Unit // of the latest load or store
	transferred Ticks    // and its end
	booked      Ticks    // until when the accesses so far fill it
	// Addresses are checked in the program's order, and a load waits for those of earlier stores.
	addressed Ticks // when the next can be
	ordered   Ticks // when a load can go ahead
	// Stores that hit wait in a buffer, and get in the way of a load that follows closely.
	buffered uint64 // bytes, since the latest load
	filled   Ticks  // when the last of them went in
}

func newPort(p *profile.Profile) port {
	q := port{
		turnaround: ticks(p.Vector.Turnaround), storeConflict: ticks(p.L1.StoreConflict),
		scatterConflict: ticks(p.L1.ScatterConflict), partialWrite: ticks(p.L1.PartialWrite), partialHit: ticks(p.L1.PartialHit),
		orderLatency: ticks(p.Vector.OrderLatency),
		widthBits:    bits.TrailingZeros64(portBytes(p)), lineBits: bits.TrailingZeros(uint(p.L1.Line)),
		largest: uint64(p.Vector.VLEN), // eight registers
	}
	q.lingers = q.passage(q.largest, spills) + q.conflicts(q.largest)
	return q
}

// passage returns the time for so many bytes to pass, at the port's width a cycle.
func (q *port) passage(size uint64, alignment Fact) Ticks {
	beats := (size-1)>>q.widthBits + 1
	if alignment.has(spills) {
		beats++
	}
	return Ticks(beats) * Cycle
}

func (q *port) conflicts(size uint64) Ticks { return Ticks(size) * q.storeConflict >> q.lineBits }

// order notes that the address of an access has been checked.
func (q *port) order(t *transfer) {
	switch {
	case q.orderLatency == 0:
	case t.op.unit == isa.VectorLoad:
		q.addressed = t.taken + max(t.port, Cycle)
	default:
		checked := max(q.addressed, t.issued)
		q.addressed, q.ordered = checked+Cycle, checked+q.orderLatency
	}
}

// transfer is a vector load or store on its way through the caches.
type transfer struct {
	op     *Op
	vl     int
	issued Ticks
	port   Ticks // as in work
	taken  Ticks // by the sequencer
	start  bound
	length Ticks // with all that its addresses add
	wait   Ticks // for misses, besides
	late   Ticks // what its results take beyond the class's latency
}

// transfer times a load or store that could otherwise start, and returns the facts after its own.
func (p *Pipeline) transfer(t *transfer, facts []Fact, a *Account) []Fact {
	q := &p.vector.port
	if t.op.unit != q.direction && !p.vector.Duplex {
		t.start = t.start.after(q.transferred+q.turnaround, PipeBusy)
	}
	q.order(t)
	n := 1
	for facts[n-1].has(more) {
		if facts[n].has(missed) {
			a.Misses++
		}
		n++
	}
	if t.op.scatters() {
		p.scattered(t, facts[0], facts[1:n])
	} else {
		p.contiguous(t, facts[0], facts[1:n])
	}
	if t.port > 0 {
		// Accesses in different pipes go through side by side, so one ends later rather than starts later.
		q.booked = max(q.booked, t.start.at()) + t.port
		t.length = max(t.length, q.booked-t.start.at())
	}
	q.direction, q.transferred = t.op.unit, t.start.at()+t.length+t.wait
	return facts[n:]
}

// scattered spreads the lines over the transfer's length. Each waits for the one before.
func (p *Pipeline) scattered(t *transfer, access Fact, lines []Fact) {
	var conflicts Ticks
	for _, line := range lines {
		if line.has(revisited) {
			conflicts += p.vector.scatterConflict
		}
		asked := t.start.at() + Ticks(line.number())*(t.length/Ticks(access.number())) + t.wait + conflicts
		t.wait += p.links.serve(line, asked) - asked
	}
	t.length += conflicts
	t.wait += p.piecemeal(t, access, lines)
}

// piecemeal returns what a store that goes an element at a time pays for those that go around the
// first cache, where nothing gathers them into lines.
func (p *Pipeline) piecemeal(t *transfer, access Fact, lines []Fact) (sum Ticks) {
	for _, line := range lines {
		if !line.has(around) {
			continue
		}
		sum += p.links.costs[line.writtenTo()].scatter
		if t.op.data*t.op.fields < 8*word {
			sum += p.vector.partialWrite
		}
	}
	if sum == 0 {
		return 0
	}
	return sum * Ticks(t.vl) / Ticks(access.number())
}

// contiguous asks for its lines without waiting, so their latencies overlap.
func (p *Pipeline) contiguous(t *transfer, access Fact, lines []Fact) {
	op, v, c := t.op, &p.vector, &p.classes[t.op.class]
	size := op.bytes(t.vl)
	if size == 0 {
		return
	}
	if access.has(spills) || access.has(misaligned) && !v.CostFollowsVL {
		// Each beat of the result needs the next from the cache too, so it is a whole cycle late.
		cost := c.misaligned + Ticks(c.misalignedShare*float64(t.length))
		t.length, t.late = t.length+cost, max(Cycle-cost, 0)
		t.port += Ticks(c.misalignedShare * float64(t.port))
	}
	if v.filled+v.lingers < t.taken {
		v.buffered = 0
	}
	start, write, passage := t.start.at(), op.unit == isa.VectorStore, v.passage(size, access)
	if !write && v.buffered > 0 {
		t.length, v.buffered = max(t.length, v.filled+passage+v.conflicts(min(v.buffered, size))-start), 0
	}
	var all Fact
	var early Ticks
	if v.EarlyLoads && !write {
		early = start - t.issued
	}
	for _, line := range lines {
		needed := start + Ticks(line.number())*(t.length/Ticks(access.number()))
		t.wait, all = max(t.wait, p.links.serve(line, needed-early)-needed), all|line
	}
	if c.perElement > 0 {
		t.wait += p.piecemeal(t, access, lines)
	}
	if write && access.has(partWord) { // it shares the word at each end with a neighbour
		t.length += v.partialHit
		if all.has(around) {
			t.wait += v.partialWrite
		}
	}
	if write && !all.has(missed) {
		// Behind a slow instruction a store trickles in from its first register on.
		first := min(start, max(t.taken, v.transferred, v.written[op.Inst.Rd]-v.storeLead))
		v.buffered, v.filled = min(v.buffered+size, v.largest), max(v.filled, first)+passage
	}
}
