package model

import (
	"math/bits"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/timing/internal/profile"
)

// vectorUnit is the queue and the scoreboard of the vector instructions. They start in order, and
// work through their groups a register at a time, which is what lets them chain.
type vectorUnit struct {
	profile.Vector
	beatBits                                     int   // the logarithm of Datapath
	register                                     Ticks // for one to pass at a beat a cycle
	overlap, storeLead, turnaround, vtypeLatency Ticks

	queue       []Ticks // when each place is free
	head        int
	next        Ticks // the earliest start of the next instruction
	configured  Ticks // when vl and vtype are known
	written     [32]Ticks
	read        [32]Ticks
	stored      [2]uint64 // the first and last line of the latest store
	direction   isa.Unit  // of the latest load or store
	transferred Ticks     // and its end
}

func newVectorUnit(p *profile.Profile) vectorUnit {
	v := p.Vector
	return vectorUnit{
		Vector: v, beatBits: bits.TrailingZeros(uint(v.Datapath)), register: Ticks(v.VLEN/v.Datapath) * Cycle,
		overlap: ticks(v.Overlap), storeLead: ticks(v.StoreLead), turnaround: ticks(v.Turnaround),
		vtypeLatency: ticks(v.VTypeLatency), queue: make([]Ticks, v.Queue),
	}
}

// configure notes a vsetvli. What follows waits for its result, unless it keeps vl or has the AVL
// as an immediate.
func (v *vectorUnit) configure(in *isa.Inst, start, result Ticks) {
	if in.Op == isa.VSETIVLI || in.Rs1 == 0 && in.Rd == 0 {
		result = start + v.vtypeLatency
	}
	v.configured = max(v.configured, result)
}

func (v *vectorUnit) beats(bits int) Ticks { return Ticks(max((bits+v.Datapath-1)>>v.beatBits, 1)) }

// cost returns the pipes that an instruction may use, and for how long, whatever its addresses.
func (v *vectorUnit) cost(e *Event, c *class) (pipes []uint8, length Ticks) {
	op, vl := e.Op, e.VL
	if !v.CostFollowsVL {
		vl = op.vlmax
	}
	n := op.elements(vl)
	beats, levels := v.beats(n*op.widest), max(bits.Len(uint(max(n, 1)-1)), 1)
	length = c.cycles + beats*(c.perBeat*Ticks(op.fields)+c.perPair*v.beats(n*op.data)) +
		Ticks(n)*(c.perElement+c.perField*Ticks(op.fields)) + c.perLevel*Ticks(levels)
	if pipes = c.pipes; v.PipesOwnMask && op.mask {
		pipes = pipes[:min(len(pipes), int(v.beats(n)))]
	}
	if c.split && len(pipes) > 1 {
		length /= Ticks(len(pipes))
	}
	if length = max(length, c.least, Cycle); op.Inst.Masked {
		length += c.masked
	}
	return pipes, length
}

func (m *Model) stepVector(e *Event, c *class, dispatch bound, a *Account) {
	op, v := e.Op, &m.vector
	dispatch = dispatch.after(v.queue[v.head], PipeBusy)
	m.issue = until(dispatch.at()+m.slot, PipeBusy)

	pipes, length := v.cost(e, c)
	start := dispatch.after(v.configured, Vsetvli).after(v.next, PipeBusy).after(v.operandsReady(op, length), Dependency)
	pipe := NoPipe
	if len(pipes) > 0 {
		pipe = m.earliest(pipes)
		start = start.after(m.free[pipe], PipeBusy)
	}
	var wait Ticks
	if op.unit == isa.VectorLoad || op.unit == isa.VectorStore {
		if op.unit != v.direction {
			start = start.after(v.transferred+v.turnaround, PipeBusy)
		}
		length, wait = m.transfer(e, c, start.at(), length, a)
		v.direction, v.transferred = op.unit, start.at()+length+wait
	}
	end := m.occupy(pipes, pipe, c.split, start.at(), length+wait)

	v.queue[v.head], v.next = end, start.at()+m.slot
	if op.lanes != isa.Reduction { // which goes round inside its pipe
		v.next = max(v.next, end-v.overlap)
	}
	if v.head++; v.head == len(v.queue) {
		v.head = 0
	}
	v.retire(op, start.at(), end, c.latency)
	if op.writes != 0 {
		m.ready[op.writes] = until(end-Cycle+c.latency, VectorToScalar)
	}
	m.Last = Span{start.at(), end, pipe}
	m.charge(a, start.at(), start.cause())
	m.charge(a, end-wait, Executing)
	m.charge(a, end, CacheMiss)
}

// occupy takes one pipe, or shares the work among all as each comes free, and returns the end.
func (m *Model) occupy(pipes []uint8, first int, split bool, start, length Ticks) Ticks {
	if first == NoPipe {
		return start + length
	}
	if !split {
		m.free[first] = start + length
		m.Busy[first] += length
		return start + length
	}
	var sum Ticks
	for _, p := range pipes {
		sum += max(m.free[p], start) + length
	}
	end := min(sum/Ticks(len(pipes)), start+length*Ticks(len(pipes)))
	for _, p := range pipes {
		m.Busy[p] += max(end-max(m.free[p], start), 0)
		m.free[p] = max(m.free[p], end)
	}
	return end
}

// pace returns the time from one register of a group to the next, or zero if they go together.
func (v *vectorUnit) pace(g group, length Ticks) Ticks {
	if g.regs <= 1 || g.atOnce || !v.Chaining {
		return 0
	}
	return length >> bits.TrailingZeros(uint(g.regs))
}

// operandsReady returns the earliest start from which each register is there when its turn comes.
func (v *vectorUnit) operandsReady(op *Op, length Ticks) (at Ticks) {
	for _, g := range op.sources {
		pace := v.pace(g, length)
		for k, t := range v.written[g.first : g.first+g.regs] {
			at = max(at, t-Ticks(k)*pace)
		}
	}
	if op.unit == isa.VectorStore {
		return at - v.storeLead
	}
	g := op.result
	pace := v.pace(g, length)
	// A mask or a lone element is merged into the old register on any core.
	merges := v.WaitsForDestination && op.unit != isa.VectorLoad || g.atOnce && op.fields == 1
	for k := range g.regs {
		at = max(at, v.read[g.first+k]-Ticks(k)*pace)
		if merges {
			at = max(at, v.written[g.first+k]-Ticks(k)*pace)
		}
	}
	return at
}

// retire notes when each register is read and written.
func (v *vectorUnit) retire(op *Op, start, end, latency Ticks) {
	for _, g := range op.sources {
		first, pace := v.turns(g, start, end)
		for k := range g.regs {
			v.read[g.first+k] = max(v.read[g.first+k], first+Ticks(k)*pace)
		}
	}
	first, pace := v.turns(op.result, start, end)
	for k := range op.result.regs {
		v.written[op.result.first+k] = first + Ticks(k)*pace + latency
	}
}

// turns returns when a group's first register has its turn, and the time to the next. A follower
// moves at a beat a cycle, so behind a slower instruction it must start that much later.
func (v *vectorUnit) turns(g group, start, end Ticks) (first, pace Ticks) {
	if g.atOnce || !v.Chaining {
		return end - Cycle, 0
	}
	if pace = v.pace(g, end-start); pace == 0 {
		return max(start, end-v.register), 0
	}
	return start + max(pace-v.register, 0), pace
}

// transfer takes a load or store through the caches. It returns its length with all that its
// addresses add, and the time that it waits for misses.
func (m *Model) transfer(e *Event, c *class, start, length Ticks, a *Account) (total, wait Ticks) {
	op, v, h := e.Op, &m.vector, &m.Memory
	write := op.unit == isa.VectorStore
	if op.scatters() {
		t, pace := start, length/Ticks(max(len(e.Scattered), 1))
		for _, addr := range e.Scattered {
			there := h.touch(addr>>h.lineBits, write, t, a)
			wait, t = wait+there-t, there+pace
		}
		return length, wait
	}
	size := uint64(op.elements(e.VL)*op.data*op.fields+7) / 8
	if size == 0 || e.Addr+size < size {
		return length, 0
	}
	if e.Addr&uint64(v.Datapath/8-1) != 0 {
		length += c.misaligned
	}
	first, last := e.Addr>>h.lineBits, (e.Addr+size-1)>>h.lineBits
	t, pace := start, length/Ticks(last-first+1)
	for line := first; line <= last; line++ {
		// The lines are asked for without waiting, so their latencies overlap.
		wait, t = max(wait, h.touch(line, write, t, a)-t), t+pace
		if write && (line < v.stored[0] || line > v.stored[1]) {
			length, t = length+h.storeLine, t+h.storeLine
		}
	}
	if write {
		v.stored = [2]uint64{first, last}
	}
	return length, wait
}
