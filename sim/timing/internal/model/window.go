package model

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
)

// window is what lets scalar instructions run out of order. They are dispatched in order, as soon
// as each has a place in the reorder buffer, a register for its result and a place in the queue of
// a pipe. They start once their operands are ready, and retire in order. Registers are renamed, so
// none waits for its destination.
type window struct {
	reorder queue[bound]
	// An instruction takes a spare register, and as it retires frees the one that held the old value.
	integers, floats queue[bound]
	pipes            []schedule
	retired          bound // the latest instruction

	loads, stores        queue[bound] // a store keeps its place until it is in the cache
	addresses, storeData queue[Ticks] // when those of each store are known
	addressed            Ticks        // when the addresses of all are
}

func newWindow(p *profile.Profile) *window {
	const architectural = 32
	c := &p.Window
	w := &window{
		reorder:  newQueue[bound](c.Size),
		integers: newQueue[bound](c.IntegerRegisters - architectural), floats: newQueue[bound](c.FloatRegisters - architectural),
		loads: newQueue[bound](c.Loads), stores: newQueue[bound](c.Stores),
		addresses: newQueue[Ticks](c.Stores), storeData: newQueue[Ticks](c.Stores),
	}
	for range p.Pipes {
		w.pipes = append(w.pipes, newSchedule(c.IssueQueue))
	}
	return w
}

// spares returns the pool that an instruction takes a register from, or nil.
func (w *window) spares(op *Op) *queue[bound] {
	switch {
	case op.writes >= floatRegs:
		return &w.floats
	case op.writes != 0:
		return &w.integers
	}
	return nil
}

// room returns when an instruction has all the places that it keeps until it retires.
func (w *window) room(op *Op) bound {
	room := w.reorder.room()
	if pool := w.spares(op); pool != nil {
		room = max(room, pool.room())
	}
	switch op.kind {
	case loadKind:
		room = max(room, w.loads.room())
	case storeKind:
		room = max(room, w.stores.room())
	}
	return room
}

// retire lets an instruction go once it is done. Whatever waits for its places waits for the same cause.
func (w *window) retire(op *Op, done bound, slot Ticks) {
	w.retired = max(w.retired.plus(slot), done)
	w.reorder.push(w.retired)
	if pool := w.spares(op); pool != nil {
		pool.push(w.retired)
	}
	if op.kind == loadKind {
		w.loads.push(w.retired)
	}
}

func (p *Pipeline) scalarOutOfOrder(op *Op, f Fact, a *Account) {
	w, c := p.window, &p.classes[op.class]
	dispatch := max(p.issue, w.room(op))
	if op.drains || op.readsVL { // nothing passes these
		dispatch = max(dispatch, w.retired, p.systemReady(op))
	}
	ready, length := p.operands(op), c.cycles
	switch {
	case op.unit == isa.Store: // its data follows by itself
		ready = p.ready[op.Inst.Rs1]
	case op.unit == isa.Atomic:
		ready = max(ready, w.retired)
	case op.unit == isa.Load && f.has(expected):
		ready = ready.after(w.addressed, Dependency)
	}
	if op.kind != vectorKind && f.has(misaligned) {
		length += c.misaligned
	}
	dispatch, start := p.takePipe(c.pipes, dispatch, max(dispatch, ready), length, a)
	p.begin(start, c, a)
	p.issue = dispatch.plus(p.slot)

	result := until(start.at()+c.latency+length-c.cycles, Dependency)
	switch op.unit {
	case isa.Load:
		result = p.loadOutOfOrder(f, dispatch.at(), result, a)
	case isa.Store, isa.Atomic:
		result = p.storeOutOfOrder(op, f, dispatch.at(), result, a)
	case isa.Branch, isa.Jump:
		p.redirect(f, result.at(), a)
	case isa.VectorConfig:
		result = p.configure(op, c, a)
	}
	w.retire(op, result, p.slot)
	p.ready[op.writes] = result
	p.ready[0] = 0
}

// takePipe books the pipe that can start an instruction first. It returns when the instruction
// enters that pipe's queue, and when it starts.
func (p *Pipeline) takePipe(pipes []uint8, dispatch, ready bound, length Ticks, a *Account) (entered, start bound) {
	p.last.Pipes = 0
	if len(pipes) == 0 || length == 0 {
		return dispatch, ready
	}
	var best uint8
	var at, room Ticks
	var place int
	for i, pipe := range pipes {
		s := &p.window.pipes[pipe]
		t, n := s.gap(max(ready.at(), p.free[pipe]), length)
		if r := max(s.room(), dispatch.at()); i == 0 || t < at || t == at && r < room {
			best, at, room, place = pipe, t, r, n
		}
		if at == ready.at() && room == dispatch.at() {
			break
		}
	}
	p.window.pipes[best].book(place, at, length)
	p.last.Pipes = 1 << best
	a.Busy[best] += length
	if room > dispatch.at() {
		dispatch = until(room, PipeBusy)
	}
	if at > ready.at() {
		ready = until(at, PipeBusy)
	}
	return dispatch, ready
}

// lineReady returns when the latest instruction has its line. The links take requests in the
// program's order, so one is booked at dispatch: a load that waits for its address must not hold up
// the misses of those that pass it.
func (p *Pipeline) lineReady(f Fact, dispatch Ticks, a *Account) Ticks {
	if f.has(missed) {
		a.Misses++
	}
	return max(p.links.serve(f, dispatch), p.last.Start+p.links.latency(f))
}

// loadOutOfOrder takes a load's data from the cache, or from a store that is still in its queue.
func (p *Pipeline) loadOutOfOrder(f Fact, dispatch Ticks, result bound, a *Account) bound {
	w, start := p.window, p.last.Start
	latency := result.at() - start
	if there := p.lineReady(f, dispatch, a); there > start {
		result = until(there+latency, CacheMiss)
	}
	ago := f.number()
	if ago == 0 {
		return result
	}
	if known := w.addresses.ago(ago); known > start {
		// It went ahead and read the old value, so all from it on is fetched again.
		p.hold(a, known+p.mispredict, Dependency)
		result = result.after(p.issue.at()+latency, Dependency)
	}
	data := w.storeData.ago(ago)
	if f.has(overlaps) {
		data = w.stores.ago(ago).at()
	}
	if data > start {
		result = result.after(data+latency, Dependency)
	}
	return result
}

// storeOutOfOrder returns when a store can retire. It goes to the cache after that.
func (p *Pipeline) storeOutOfOrder(op *Op, f Fact, dispatch Ticks, result bound, a *Account) bound {
	w, start := p.window, p.last.Start
	done := max(result, p.operands(op))
	w.addressed = max(w.addressed, start)
	w.addresses.push(start)
	w.storeData.push(max(p.operands(op).at(), start))
	written := max(done, w.retired, w.stores.ago(1))
	if there := p.lineReady(f, dispatch, a); there > start {
		written = written.after(there, CacheMiss)
		if op.unit == isa.Atomic {
			done = written
		}
	}
	w.stores.push(written)
	return done
}

// vectorOutOfOrder hands an instruction to the vector unit, which works in order on any core. Its
// registers are not renamed, so it cannot guess: an instruction waits in its queue until all before it
// have retired, while later scalar instructions go on.
func (p *Pipeline) vectorOutOfOrder(op *Op, vl int, facts []Fact, a *Account) []Fact {
	dispatch := max(p.issue, p.window.room(op))
	facts = p.stepVector(op, vl, facts, dispatch, max(dispatch, p.operands(op), p.window.retired), a)
	done := until(p.vector.taken, PipeBusy)
	if op.writes != 0 {
		done = max(done, p.ready[op.writes])
	}
	p.window.retire(op, done, p.slot)
	return facts
}
