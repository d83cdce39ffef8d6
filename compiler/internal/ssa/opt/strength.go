package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// maxNewCounters is the most induction variables that are added to a loop: each takes a register.
const maxNewCounters = 12

// fewCounters is how many a loop may have before an address that it only sometimes needs gets none.
const fewCounters = 4

// counter is an induction variable whose value is a recurrence plus offset.
type counter struct {
	phi    *ssa.Value
	offset int64
}

// reduceStrength gives each address or product that advances steadily through a loop a variable
// of its own, which one addition keeps up to date. Those a constant apart share one.
func reduceStrength(f *ssa.Func) {
	loops := f.PrepareLoops()
	for _, l := range loops.Loops {
		if len(l.Latches) > 1 {
			continue
		}
		r := reducer{Loop: l, Analysis: scev.New(l), counters: map[*scev.Expr]counter{}, kept: map[*ssa.Value]bool{}}
		for _, phi := range l.Header.Phis() {
			if rec := r.recurrence(phi); rec != nil {
				rest, offset := r.Offset(rec)
				r.counters[rest] = counter{phi, offset}
				r.kept[phi] = true
			}
		}
		limit := len(r.counters) + maxNewCounters
		for _, v := range r.roots(loops) {
			r.reduce(v, len(r.counters) < limit)
			r.kept[v] = true
		}
	}
}

type reducer struct {
	*ssa.Loop
	*scev.Analysis
	counters map[*scev.Expr]counter
	kept     map[*ssa.Value]bool // the phis and the roots so far
}

// recurrence returns what v is if it is an I64 recurrence, or nil.
func (r *reducer) recurrence(v *ssa.Value) *scev.Expr {
	if v.Type != ssa.I64 || !r.Defines(v) || r.Expr(v).Kind != scev.Rec {
		return nil
	}
	return r.Expr(v)
}

// roots returns the recurrences that the loop needs for themselves and not just to compute others.
func (r *reducer) roots(loops *ssa.LoopNest) []*ssa.Value {
	var roots []*ssa.Value
	seen := map[*ssa.Value]bool{}
	for _, b := range r.Blocks {
		for v := range b.All() {
			// A counter that the exit test reads before its step would need a copy.
			if loops.Of(b) == r.Loop && (r.recurrence(v) != nil || v.Op.IsCompare()) {
				continue
			}
			for _, a := range v.Args {
				if !seen[a] && a.Op != ssa.OpPhi && loops.Of(a.Block) == r.Loop && r.recurrence(a) != nil {
					seen[a] = true
					roots = append(roots, a)
				}
			}
		}
	}
	// Those that run each time come first, since a counter is worth more to them.
	always := slices.DeleteFunc(slices.Clone(roots), func(v *ssa.Value) bool { return !r.RunsEachTime(v.Block) })
	return append(always, slices.DeleteFunc(roots, func(v *ssa.Value) bool { return r.RunsEachTime(v.Block) })...)
}

func (r *reducer) reduce(v *ssa.Value, roomForMore bool) {
	rec := r.Expr(v)
	rest, offset := r.Offset(rec)
	c, ok := r.counters[rest]
	if !ok {
		step := rec.Args[1]
		scaled := !step.IsConst(1) && !step.IsConst(-1)
		// A step on every iteration is still cheaper than a product and a sum on some.
		often := r.RunsEachTime(v.Block) || v.Op == ssa.OpPtrAdd && scaled && len(r.counters) < fewCounters
		if r.isOneSumAway(v) {
			return
		}
		if !roomForMore || !often || v.Op != ssa.OpPtrAdd && !scaled {
			return
		}
		// The offset of a scalar access is free, so it stays out of the start.
		c = counter{offset: offset}
		if base, own := v.BaseAndOffset(); base != v && r.Defines(base) {
			c.offset -= own
		}
		c.phi = r.newCounter(r.Plus(rest, c.offset))
		r.counters[rest] = c
	}
	if _, next := r.Incoming(c.phi); v != next && v.Args[0] != c.phi {
		v.Become(ssa.OpPtrAdd, c.phi, r.Header.Func.Const(ssa.I64, offset-c.offset))
	}
}

// isOneSumAway reports whether v adds an invariant to an address that the loop has anyway, as in a row of
// pointers that are one stride apart. That costs no more than a step, and needs no register of its own.
func (r *reducer) isOneSumAway(v *ssa.Value) bool {
	return v.Op == ssa.OpPtrAdd && r.kept[v.Args[0]] && !r.Defines(v.Args[1]) && v.Args[1].Op != ssa.OpConst
}

func (r *reducer) newCounter(rec *scev.Expr) *ssa.Value {
	start, latch := r.Expand(rec.Args[0]), r.Latches[0]
	phi := r.Header.NewPhi(ssa.I64, start, start)
	phi.Args[r.Header.PredIndex(latch)] = ssa.At(latch, latch.Term.Pos).Binary(ssa.OpPtrAdd, phi, r.Expand(rec.Args[1]))
	return phi
}

// maxTestedStep keeps step*count, for any loop that can finish, from wrapping.
const maxTestedStep = 1 << 16

// replaceExitTests ends a loop on one of its pointers if that leaves its counter with no use.
func replaceExitTests(f *ssa.Func) {
	loops := f.PrepareLoops()
	uses := f.UseCounts()
	for _, l := range loops.Loops {
		latch := l.Latches[0]
		old := idleCounter(l, uses)
		if old == nil {
			continue
		}
		a := scev.New(l)
		// A 64-bit bound may be huge in a loop that is left another way.
		if a.Count() == nil || old.Type == ssa.I64 && a.Count().Kind != scev.Const && l.MayLeaveEarly() {
			continue
		}
		for _, phi := range l.Header.Phis() {
			if phi == old || phi.Type != ssa.I64 || !canEndOn(a, a.Expr(phi)) {
				continue
			}
			_, next := l.Incoming(phi)
			op := ssa.OpEq
			if latch.Succs[0] == l.Header {
				op = ssa.OpNe
			}
			latch.Term.Args[0] = ssa.At(latch, latch.Term.Pos).Binary(op, next, endOf(a, l, phi))
			break
		}
	}
}

func canEndOn(a *scev.Analysis, e *scev.Expr) bool {
	if e.Kind != scev.Rec || e.Args[1].Kind != scev.Const {
		return false
	}
	step, count := e.Args[1].Int, a.Count()
	return -maxTestedStep <= step && step <= maxTestedStep && (count.Kind != scev.Const || uint64(count.Int) <= 1<<32)
}

// endOf returns what the induction variable phi would be after the last iteration.
func endOf(a *scev.Analysis, l *ssa.Loop, phi *ssa.Value) *ssa.Value {
	start, _ := l.Incoming(phi)
	span := a.Expand(a.Mul(a.Count(), a.Expr(phi).Args[1]))
	return ssa.At(l.Preheader, phi.Pos).Binary(ssa.OpAdd, start, span)
}

// idleCounter returns the phi that serves only the test in l's latch, or nil.
func idleCounter(l *ssa.Loop, uses []int) *ssa.Value {
	term := l.Latches[0].Term
	if term.Op != ssa.OpBranch {
		return nil
	}
	test := term.Args[0]
	for _, phi := range l.Header.Phis() {
		_, next := l.Incoming(phi)
		tested := slices.Contains(test.Args, phi) || slices.Contains(test.Args, next)
		// The three uses: each by the other, and one by the test.
		if tested && slices.Contains(next.Args, phi) && uses[phi.ID]+uses[next.ID] == 3 && uses[test.ID] == 1 {
			return phi
		}
	}
	return nil
}
