package scev

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// maxGuardDepth is how many dominators of a loop are searched for the test that guards it.
const maxGuardDepth = 16

// Count returns, as an I64, how often the header runs if the loop is left by the test in its
// latch, or nil if that is unknown.
func (a *Analysis) Count() *Expr { return a.count }

// IsBounded reports whether the latch's test holds for the counter v on every iteration, the first included.
func (a *Analysis) IsBounded(v *ssa.Value) bool {
	_, ok := a.bounded[a.Expr(v)]
	return ok
}

// comparison is the test `x op y`.
type comparison struct {
	op   ssa.Op
	x, y *ssa.Value
}

// takenWhen returns the integer comparison under which from goes to its successor to.
func takenWhen(from, to *ssa.Block) (c comparison, ok bool) {
	if from.Term.Op != ssa.OpBranch || !from.Term.Args[0].Op.IsIntCompare() {
		return c, false
	}
	cond := from.Term.Args[0]
	c = comparison{cond.Op, cond.Args[0], cond.Args[1]}
	if to == from.Succs[0] {
		return c, true
	}
	var swap bool
	c.op, swap = c.op.Negated()
	if swap {
		c.x, c.y = c.y, c.x
	}
	return c, true
}

// exitTest is a latch's test: the loop goes on while `counter op bound`, or the reverse if the
// counter falls.
type exitTest struct {
	op      ssa.Op
	counter *Expr // a recurrence with a constant step
	bound   *Expr
	step    int64
	ext     Kind // the extension that keeps the order
	noWrap  bool // whether a defined run keeps the counter from wrapping
}

func (a *Analysis) exitTest() (t exitTest, ok bool) {
	latch := a.loop.Latches[0]
	c, ok := takenWhen(latch, a.loop.Header)
	if !ok || len(a.loop.Latches) > 1 || !a.loop.Exits(latch) {
		return t, false
	}
	reversed := a.Expr(c.y).Varies
	if reversed {
		c.x, c.y = c.y, c.x
	}
	t = exitTest{op: c.op, counter: a.Expr(c.x), bound: a.Expr(c.y), ext: SExt}
	if t.op == ssa.OpLtU || t.op == ssa.OpLeU {
		t.ext = ZExt
	}
	if !reversed {
		a.widenCounter(&t)
	}
	if t.counter.Kind != Rec || t.counter.Args[1].Kind != Const || t.bound.Varies {
		return t, false
	}
	t.step = t.counter.Args[1].Int
	if t.op != ssa.OpNe && (t.op == ssa.OpEq || reversed != (t.step < 0)) || t.step == -t.step {
		return t, false
	}
	// Once wrapped, a counter whose step is a power of two would repeat itself for ever.
	size := max(t.step, -t.step)
	t.noWrap = size&(size-1) == 0 && a.mustEnd() || a.stepCannotWrap(c.x, t)
	return t, true
}

// stepCannotWrap reports whether v is the step of a counter, and poison if it wraps in t's order.
func (a *Analysis) stepCannotWrap(v *ssa.Value, t exitTest) bool {
	if v.Op != ssa.OpAdd && v.Op != ssa.OpPtrAdd || v.Args[0].Op != ssa.OpPhi || v.Args[0].Block != a.loop.Header {
		return false
	}
	if _, next := a.loop.Incoming(v.Args[0]); next != v {
		return false
	}
	return v.Op == ssa.OpPtrAdd && (t.ext == ZExt || t.op == ssa.OpNe) || v.Has(ssa.NSW) && t.ext == SExt
}

// mustEnd reports whether the latch's test is sure to end the loop. C lets a compiler assume so
// of a loop with no other way out, no calls and nothing volatile.
func (a *Analysis) mustEnd() bool {
	observable := func(v *ssa.Value) bool { return v.Op == ssa.OpAsm || v.Has(ssa.Volatile) }
	return !a.loop.MayLeaveEarly() && !slices.ContainsFunc(a.loop.Blocks, func(b *ssa.Block) bool {
		return slices.ContainsFunc(b.Values, observable)
	})
}

// widenCounter handles `unsigned i; i < n; i++` with a wider n, and `short i` likewise. If i wrapped,
// n would be out of its reach and the loop endless.
func (a *Analysis) widenCounter(t *exitTest) {
	ext := t.counter.Kind
	if ext != ZExt && ext != t.ext || t.op == ssa.OpNe || t.op == ssa.OpEq || t.bound.Varies {
		return
	}
	narrow := t.counter.Args[0]
	if narrow.Kind != Rec || !narrow.Args[1].IsConst(1) {
		return
	}
	before := a.Plus(narrow, -1)
	widened := *t
	widened.counter, widened.step = a.Plus(a.widen(before, t.counter.Type, ext), 1), 1
	if a.mustEnd() && a.guarded(widened, a.Plus(widened.counter.Args[0], -1)) {
		*t, a.bounded[before] = widened, ext
	}
}

func (a *Analysis) tripCount() *Expr {
	t, ok := a.exitTest()
	if !ok {
		return nil
	}
	first := t.counter.Args[0]
	before := a.Plus(first, -t.step) // what a guard in front of the loop tests
	size, sign := max(t.step, -t.step), min(max(t.step, -1), 1)
	guarded := a.guarded(t, before)
	distance := func(from, to *Expr) *Expr {
		return a.Scale(a.Sub(a.Resize(to, ssa.I64, t.ext), a.Resize(from, ssa.I64, t.ext)), sign)
	}
	strict := t.op == ssa.OpLt || t.op == ssa.OpLtU
	switch {
	case t.op == ssa.OpNe:
		return a.countToEquality(t, guarded)
	case guarded && (size == 1 && strict || t.noWrap || t.boundLeavesRoom()):
		a.bounded[a.Plus(t.counter, -t.step)] = t.ext
		if strict {
			return a.Plus(a.udiv(a.Plus(distance(before, t.bound), -1), size), 1)
		}
		return a.Plus(a.udiv(distance(before, t.bound), size), 1)
	case size == 1 && strict:
		return a.Plus(distance(first, a.Extremum(t.furthest(), first, t.bound)), 1)
	}
	return nil
}

func (a *Analysis) countToEquality(t exitTest, guarded bool) *Expr {
	size, sign := max(t.step, -t.step), min(max(t.step, -1), 1)
	left := a.Scale(a.Sub(t.bound, t.counter.Args[0]), sign) // after the first iteration
	switch {
	case size > 1 && !t.noWrap && (left.Kind != Const || left.Type.Unsigned(left.Int)%uint64(size) != 0):
		return nil // the counter may step over its bound
	case guarded && (size == 1 || t.noWrap):
		return a.udiv(a.Resize(a.Plus(left, size), ssa.I64, ZExt), size)
	}
	return a.Plus(a.udiv(a.Resize(left, ssa.I64, ZExt), size), 1)
}

// boundLeavesRoom reports whether the counter can take a step past its bound without wrapping.
func (t exitTest) boundLeavesRoom() bool {
	if t.bound.Kind != Const {
		return false
	}
	beyond := t.bound.Type.Wrap(t.bound.Int + t.step)
	return t.furthest().Eval(t.bound.Type, t.bound.Int, beyond) == beyond
}

// furthest returns the extremum that picks the value which the counter reaches later.
func (t exitTest) furthest() ssa.Op {
	switch {
	case t.ext == SExt && t.step > 0:
		return ssa.OpMax
	case t.ext == SExt:
		return ssa.OpMin
	case t.step > 0:
		return ssa.OpMaxU
	}
	return ssa.OpMinU
}

// guarded reports whether the loop is entered only if its test holds for the counter value x.
func (a *Analysis) guarded(t exitTest, x *Expr) bool {
	y := t.bound
	if t.step < 0 {
		x, y = y, x
	}
	if x.Kind == Const && y.Kind == Const {
		return t.op.Holds(x.Type, x.Int, y.Int)
	}
	if t.op == ssa.OpLeU && x.IsConst(0) {
		return true
	}
	b := a.loop.Preheader
	for i := 0; i < maxGuardDepth && len(b.Preds) > 0; i++ {
		if c, ok := takenWhen(b.Preds[0], b); ok && len(b.Preds) == 1 && a.implies(c, t.op, x, y) {
			return true
		}
		b = a.loop.Dom().Parent(b)
	}
	return false
}

// implies reports whether `x op y` follows from c.
func (a *Analysis) implies(c comparison, op ssa.Op, x, y *Expr) bool {
	p, q := a.Expr(c.x), a.Expr(c.y)
	same, swapped := p == x && q == y, p == y && q == x
	differ := c.op == ssa.OpNe || c.op == ssa.OpLt || c.op == ssa.OpLtU
	if op == ssa.OpNe || op == ssa.OpLtU && x.IsConst(0) {
		return differ && (same || swapped)
	}
	return c.op == op && same
}
