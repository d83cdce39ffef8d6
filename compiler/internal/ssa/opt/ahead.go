package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// maxAhead is the most values that a loop computes early, each of which holds a register meanwhile.
const maxAhead = 6

// isCheap reports whether v is the kind of integer arithmetic that makes addresses and counts.
func isCheap(v *ssa.Value) bool {
	switch v.Op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpPtrAdd, ssa.OpShl, ssa.OpMul:
		return true
	}
	return false
}

// prepareStrips computes the n - i and the p + i of a loop that steps by vl at the end of the strip before.
// The vector unit is busy then, whereas at the start of a strip it would wait for them.
func prepareStrips(f *ssa.Func) {
	for _, l := range f.PrepareLoops().Loops {
		if l.HasInner || len(l.Latches) > 1 {
			continue
		}
		derived := derivedFromStripCounters(l)
		roots := usedByOthers(l, derived)
		if len(roots) > maxAhead {
			continue
		}
		first, next := newEdgeCopier(l, l.Preheader), newEdgeCopier(l, l.Latches[0])
		phis := make([]*ssa.Value, len(roots))
		for i, v := range roots {
			phis[i] = l.NewPhi(v.Type, first.copyOf(v), next.copyOf(v))
		}
		for i, v := range roots {
			v.ReplaceWith(phis[i])
		}
	}
	f.Sweep()
}

// derivedFromStripCounters returns the counters that step by vl, and what the header computes from them alone.
func derivedFromStripCounters(l *ssa.Loop) map[*ssa.Value]bool {
	derived := map[*ssa.Value]bool{}
	for _, phi := range l.Header.Phis() {
		_, next := l.Incoming(phi)
		if isCheap(next) && next.Args[0] == phi && l.Defines(next.Args[1]) && next.Args[1].Op == ssa.OpSetVL {
			derived[phi] = true
		}
	}
	varies := func(v *ssa.Value) bool { return l.Defines(v) && !derived[v] }
	for _, v := range l.Header.Values {
		if isCheap(v) && slices.ContainsFunc(v.Args, l.Defines) && !slices.ContainsFunc(v.Args, varies) {
			derived[v] = true
		}
	}
	return derived
}

// usedByOthers returns the derived values that the loop needs for more than deriving others.
func usedByOthers(l *ssa.Loop, derived map[*ssa.Value]bool) (roots []*ssa.Value) {
	for _, b := range l.Blocks {
		for v := range b.All() {
			for _, a := range v.Args {
				if derived[a] && a.Op != ssa.OpPhi && !derived[v] && !slices.Contains(roots, a) {
					roots = append(roots, a)
				}
			}
		}
	}
	return roots
}

// An edgeCopier computes, in a predecessor of a loop's header, what the header is about to.
type edgeCopier struct {
	loop   *ssa.Loop
	pred   *ssa.Block
	copies map[*ssa.Value]*ssa.Value
}

func newEdgeCopier(l *ssa.Loop, pred *ssa.Block) edgeCopier {
	return edgeCopier{l, pred, map[*ssa.Value]*ssa.Value{}}
}

func (c edgeCopier) copyOf(v *ssa.Value) *ssa.Value {
	switch {
	case !c.loop.Defines(v):
		return v
	case v.Op == ssa.OpPhi:
		return v.Args[c.loop.Header.PredIndex(c.pred)]
	case c.copies[v] == nil:
		copied := c.pred.Func.Clone(v)
		for i, a := range v.Args {
			copied.Args[i] = c.copyOf(a)
		}
		c.copies[v] = c.pred.Append(copied)
	}
	return c.copies[v]
}

// fillExitWaits moves a loop's cheap scalar work up past an exit that waits for the vector unit, as on vfirst.
func fillExitWaits(f *ssa.Func) {
	for _, l := range f.PrepareLoops().Loops {
		for _, b := range l.Blocks {
			if l.HasInner || len(b.Preds) != 1 || !l.Exits(b.Preds[0]) || !waitsForVectors(b.Preds[0]) {
				continue
			}
			moved := 0
			isHere := func(v *ssa.Value) bool { return v.Block == b }
			b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
				if moved == maxAhead || !isCheap(v) || slices.ContainsFunc(v.Args, isHere) {
					return false
				}
				moved++
				b.Preds[0].Append(v)
				return true
			})
		}
	}
}

func waitsForVectors(b *ssa.Block) bool {
	comesFromVectors := func(v *ssa.Value) bool { return v.Op == ssa.OpVector && v.Block == b }
	return b.Term.Op == ssa.OpBranch && slices.ContainsFunc(b.Term.Args[0].Args, comesFromVectors)
}
