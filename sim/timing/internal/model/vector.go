package model

import (
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/profile"
)

// vectorUnit takes vector instructions from a queue, in order. Its sequencer cuts each into
// pieces, which wait for their operands in the queue of a pipe. So an instruction that is longer
// than that queue holds up all behind it until it is nearly done.
type vectorUnit struct {
	profile.Vector
	scoreboard
	port

	beatBits                               int // the logarithm of Datapath
	perRegister, scatterLatency, storeLead Ticks
	vtypeLatency, firstFaultLatency        Ticks

	queue      queue[Ticks]
	pipeQueues []queue[Ticks]
	taken      Ticks // when the sequencer took the latest instruction
	sequenced  Ticks // when the sequencer is free
	configured Ticks // when it knows vtype
	trimmed    Ticks // when the vl that a fault-only-first load leaves can be read
}

func newVectorUnit(p *profile.Profile) vectorUnit {
	v := vectorUnit{
		Vector: p.Vector, scoreboard: newScoreboard(&p.Vector), port: newPort(p),
		beatBits: bits.TrailingZeros(uint(p.Vector.Datapath)), perRegister: ticks(p.Vector.PerRegister),
		scatterLatency: ticks(p.Vector.ScatterLatency), storeLead: ticks(p.Vector.StoreLead),
		vtypeLatency: ticks(p.Vector.VTypeLatency), firstFaultLatency: ticks(p.Vector.FirstFaultLatency),
		queue: newQueue[Ticks](p.Vector.Queue), pipeQueues: make([]queue[Ticks], len(p.Pipes)),
	}
	for i := range v.pipeQueues {
		v.pipeQueues[i] = newQueue[Ticks](v.PipeQueue)
	}
	return v
}

// configure notes a vsetvli that has begun, and returns when its scalar result is ready. Later vector
// instructions wait for that only if it has to work out vl.
func (p *Pipeline) configure(op *Op, c *class, a *Account) bound {
	v, start := &p.vector, p.last.Start
	result, typed := start+c.latency, start+v.vtypeLatency
	switch form := lanes.FormOf(&op.Inst); {
	case form == lanes.ImmediateAVL || form == lanes.KeepsVL: // the decoder knows vl
	case !v.AVLStalls:
		typed = result
	case form == lanes.RegisterAVL && op.writes != 0:
		p.hold(a, result, Vsetvli)
	default:
		result = min(result, typed)
	}
	v.configured = max(v.configured, typed)
	return until(result, Vsetvli)
}

// stepVector times an instruction that leaves the front end at issued, and has its scalar operands
// at complete. It returns the facts that are left.
func (p *Pipeline) stepVector(op *Op, vl int, facts []Fact, issued, complete bound, a *Account) []Fact {
	v, c := &p.vector, &p.classes[op.class]
	w := v.workOf(op, vl, c)
	taken := complete.after(v.configured, Vsetvli).after(v.sequenced, PipeBusy)
	if op.unit == isa.VectorLoad {
		taken = taken.after(v.ordered, Dependency)
	}
	ready := v.operandsReady(op, &w)
	if op.scatters() {
		ready += v.scatterLatency
	} else if op.unit == isa.VectorStore {
		ready -= v.storeLead
	}
	start := taken.after(ready, Dependency)
	if len(w.pipes) > 0 {
		first := p.earliest(w.pipes)
		if start = start.after(p.free[first], PipeBusy); !w.split {
			w.pipes = w.pipes[slices.Index(w.pipes, first):][:1]
		}
	}
	latency, wait := c.latency, Ticks(0)
	if op.accessesMemory() {
		t := transfer{op: op, vl: vl, issued: issued.at(), taken: taken.at(), start: start, length: w.length, port: w.port}
		facts = p.transfer(&t, facts, a)
		start, w.length, latency, wait = t.start, t.length+t.wait, latency+t.late, t.wait
	}
	end := p.occupy(&w, start.at(), a)
	result := end - Cycle + latency

	v.taken = taken.at()
	v.sequenced = max(taken.at()+max(w.sequencing, p.slot), v.enqueue(&w, start.at(), end))
	p.issue = until(max(issued.at()+p.slot, v.queue.push(v.sequenced)), PipeBusy)
	v.retire(op, start.at(), end, latency)
	if op.writes != 0 {
		p.ready[op.writes] = until(result, VectorToScalar)
	}
	if op.firstFault && v.firstFaultLatency > 0 {
		v.trimmed = end + v.firstFaultLatency
	}
	p.last = Span{Start: start.at(), End: end}
	for _, pipe := range w.pipes {
		p.last.Pipes |= 1 << pipe
	}
	p.charge(a, start.at(), start.cause())
	p.charge(a, end-wait, Executing)
	p.charge(a, end, CacheMiss)
	return facts
}

// occupy shares the work among its pipes as each comes free, and returns the end.
func (p *Pipeline) occupy(w *work, start Ticks, a *Account) Ticks {
	if len(w.pipes) == 0 {
		return start + w.length
	}
	var sum Ticks
	for _, pipe := range w.pipes {
		sum += max(p.free[pipe], start) + w.length
	}
	shares := Ticks(len(w.pipes))
	end := min(sum/shares, start+w.length*shares)
	for _, pipe := range w.pipes {
		a.Busy[pipe] += max(end-max(p.free[pipe], start), 0)
		p.free[pipe] = max(p.free[pipe], end)
	}
	return max(end, start+w.skew+w.length)
}

// enqueue returns when the last piece finds room in its pipe's queue. Pipes that share the work
// fill alike, so the first stands for all.
func (v *vectorUnit) enqueue(w *work, start, end Ticks) (room Ticks) {
	if len(w.pipes) == 0 {
		return 0
	}
	q, pace := &v.pipeQueues[w.pipes[0]], (end-start-w.skew)/w.pieces
	for behind := min(w.pieces-1, Ticks(len(q.places))); behind >= 0; behind-- {
		room = max(room, q.push(end-behind*pace))
	}
	return room
}
