package cost

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
)

// Body is what one iteration of a loop asks of a core, in cycles.
type Body struct {
	Work       float64 // of the front end or the busiest pipe, without Overhead
	Overhead   float64 // of the counters, the copies for phis and the branch
	Redirect   float64 // lost after the branch back
	Path       float64 // from its first instruction to its last, in the best order
	Recurrence float64 // the least from its start to that of the next
}

// Cycles returns the time of an iteration when so many are written out, and ordered together.
// On a core that issues in order, one trip round the loop hardly overlaps the next.
func (b Body) Cycles(copies int) float64 {
	n := float64(copies)
	overlapped := b.Path + (n-1)*max(b.Work, b.Recurrence)
	issuing := max(overlapped+min(b.Overhead, 1), n*b.Work+b.Overhead) + b.Redirect
	return max(issuing, n*b.Recurrence) / n
}

// OfVectors estimates the vector instructions of a block, with a share of their lanes in use.
// If it has phis, their second operands come round the loop.
func (c *Core) OfVectors(b *ssa.Block, share float64) Body {
	t := timer{}
	for _, v := range b.Values {
		if v.Op != ssa.OpVector {
			t.add(v, Inst{}, 0)
			continue
		}
		in := c.OfValue(v)
		if c.CostFollowsVL {
			in.Busy = max(in.Busy*share, 1)
		}
		t.add(v, in, 0)
	}
	body := t.body()
	for pipe, end := range t.free { // a pipe takes its work in order, so its gaps stay empty
		body.Recurrence = max(body.Recurrence, end-t.first[pipe])
	}
	for _, phi := range b.Phis() {
		body.Recurrence = max(body.Recurrence, t.longestChain(phi, phi.Args[1]))
	}
	return body
}

// OfLoop estimates an innermost loop, whose blocks it reads as one straight line, less the values that
// will leave it.
func (c *Core) OfLoop(l *ssa.Loop, aliases *alias.Analysis, leaves func(*ssa.Value) bool) Body {
	t := timer{}
	overhead := c.Of(isa.BNE, 0).Slot
	steady := map[*ssa.Value]bool{} // counters, and the addresses that are made from them
	for _, phi := range l.Header.Phis() {
		steady[phi] = stepOf(l, phi) != nil
		overhead += c.overheadOf(l, phi)
	}
	varies := func(v *ssa.Value) bool { return l.Defines(v) && !steady[v] }
	for _, b := range l.Blocks {
		for _, v := range b.Values[len(b.Phis()):] {
			if leaves != nil && leaves(v) {
				continue
			}
			if isLinear(v) && !slices.ContainsFunc(v.Args, varies) {
				steady[v] = true
				continue
			}
			in := c.OfValue(v)
			if !in.Vector && len(in.Pipes) > 1 { // they take such instructions in turn
				in.Busy /= float64(len(in.Pipes))
			}
			t.add(v, in, t.afterStores(v, aliases))
		}
	}
	body := t.body()
	if c.profile.OutOfOrder() { // it overlaps iterations by itself
		body.Path = body.Work
	}
	body.Overhead = overhead
	body.Redirect = c.profile.Scalar.TakenBranch
	body.Recurrence = t.throughMemory(l, aliases)
	for _, phi := range l.Header.Phis() {
		if _, next := l.Incoming(phi); !steady[phi] {
			body.Recurrence = max(body.Recurrence, t.longestChain(phi, next))
		}
	}
	return body
}

func isLinear(v *ssa.Value) bool {
	switch v.Op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpPtrAdd, ssa.OpMul, ssa.OpShl, ssa.OpSExt, ssa.OpZExt, ssa.OpTrunc:
		return true
	}
	return false
}

// stepOf returns what each iteration adds to v, if v is a counter of l, and otherwise nil.
func stepOf(l *ssa.Loop, v *ssa.Value) *ssa.Value {
	if v.Op != ssa.OpPhi || v.Block != l.Header {
		return nil
	}
	_, next := l.Incoming(v)
	adds := next.Op == ssa.OpAdd || next.Op == ssa.OpSub || next.Op == ssa.OpPtrAdd
	if !adds || next.Args[0] != v || l.Defines(next.Args[1]) {
		return nil
	}
	return next.Args[1]
}

// overheadOf returns what it takes to give a phi its next value: a step, a copy or nothing.
func (c *Core) overheadOf(l *ssa.Loop, phi *ssa.Value) float64 {
	_, next := l.Incoming(phi)
	copied := next.Op == ssa.OpPhi && next.Block == l.Header
	switch {
	case copied && phi.Type.IsVector():
		move := c.Of(isa.VMV1R_V, 0)
		return move.Busy*float64(phi.Type.Registers()) + move.Latency
	case copied || stepOf(l, phi) != nil:
		return c.Of(isa.ADD, 0).Slot
	}
	return 0
}

// A timer starts each instruction of an iteration as soon as its operands and a pipe allow.
type timer struct {
	order       []*timed
	of          map[*ssa.Value]*timed
	slots, path float64
	// For each pipe: for how long it is busy, when it first is, and when it is free again.
	busy, first, free [profile.MaxPipes]float64
}

type timed struct {
	*ssa.Value
	cost  Inst
	start float64
}

func (t *timer) add(v *ssa.Value, in Inst, start float64) {
	if t.of == nil {
		t.of = map[*ssa.Value]*timed{}
	}
	for _, a := range v.Args {
		if def := t.of[a]; def != nil {
			start = max(start, def.start+def.cost.Delay(in))
		}
	}
	if len(in.Pipes) > 0 {
		start = max(start, t.free[in.Pipes[0]])
	}
	for _, pipe := range in.Pipes {
		if t.busy[pipe] == 0 {
			t.first[pipe] = start
		}
		t.busy[pipe] += in.Busy
		t.free[pipe] = max(t.free[pipe], start+in.Busy)
	}
	t.slots += in.Slot
	t.path = max(t.path, start+max(in.Slot, in.Busy))
	t.of[v] = &timed{v, in, start}
	t.order = append(t.order, t.of[v])
}

func (t *timer) body() Body {
	work := max(t.slots, slices.Max(t.busy[:]))
	return Body{Work: work, Path: max(t.path, work)}
}

// afterStores returns when the stores that v must follow have been made.
func (t *timer) afterStores(v *ssa.Value, aliases *alias.Analysis) (start float64) {
	if !v.ReadsMemory() {
		return 0
	}
	for _, earlier := range t.order {
		if aliases.Clobbers(earlier.Value, alias.Of(v)) {
			start = earlier.start + earlier.cost.Busy
		}
	}
	return start
}

// longestChain returns the cycles from a phi's being ready until its next value is.
func (t *timer) longestChain(phi, next *ssa.Value) float64 {
	ready := map[*ssa.Value]float64{phi: 0}
	for _, v := range t.order {
		for _, a := range v.Args {
			if at, ok := ready[a]; ok {
				ready[v.Value] = max(ready[v.Value], at+v.cost.Delay(v.cost))
			}
		}
	}
	return ready[next]
}

// throughMemory returns the longest wait from a load to a store that the next iteration's load
// could not be moved above.
func (t *timer) throughMemory(l *ssa.Loop, aliases *alias.Analysis) (longest float64) {
	for _, store := range t.order {
		if !store.WritesMemory() {
			continue
		}
		for _, load := range t.order {
			if load.ReadsMemory() && mayMeetLater(l, store.Value, load.Value, aliases) {
				longest = max(longest, store.start+store.cost.Busy-load.start)
			}
		}
	}
	return longest
}

// mayMeetLater reports whether alias analysis would be unable to tell a store from a load of a
// later iteration. It can tell accesses of known sizes that are a known distance apart.
func mayMeetLater(l *ssa.Loop, store, load *ssa.Value, aliases *alias.Analysis) bool {
	to, from := alias.Of(store), alias.Of(load)
	base, _ := to.Addr.BaseAndOffset()
	other, _ := from.Addr.BaseAndOffset()
	step := stepOf(l, base)
	if base == other && to.Size != 0 && from.Size != 0 && step != nil && step.Op == ssa.OpConst {
		return false
	}
	return aliases.Clobbers(store, alias.Location{Addr: from.Addr})
}
