package ssa

import (
	"slices"

	"github.com/rvsim/rvsim/internal/graph"
)

// Loop is a natural loop. Irreducible cycles are not loops.
type Loop struct {
	Header *Block
	// Preheader is the header's one predecessor outside the loop, if that only jumps; or else nil.
	Preheader *Block
	Latches   []*Block // the header's predecessors within the loop
	Blocks    []*Block // in reverse postorder, those of inner loops too
	Parent    *Loop
	Depth     int  // 1 for an outermost loop
	HasInner  bool // whether it is the parent of another

	nest *LoopNest
}

// LoopNest holds the loops of a function. It is out of date once an edge changes.
type LoopNest struct {
	Dom   *DomTree
	Order []*Block // a reverse postorder in which each loop's blocks are consecutive
	Loops []*Loop  // each before its parent
	of    []*Loop
}

// Loops finds f's loops, and changes nothing.
func (f *Func) Loops() *LoopNest {
	flow := graph.Analyze(f.Entry(), f.numBlocks)
	n := &LoopNest{Dom: flow.Dom, Order: flow.Order}
	n.Loops, n.of = make([]*Loop, len(flow.Loops)), make([]*Loop, f.numBlocks)
	for i, found := range slices.Backward(flow.Loops) {
		l := &Loop{Header: found.Header(), Latches: found.Latches, Blocks: found.Blocks, Depth: found.Depth, nest: n}
		before := flow.Idom(l.Header)
		if len(l.Header.Preds) == len(l.Latches)+1 && before.Term.Op == OpJump {
			l.Preheader = before
		}
		if found.Parent != nil {
			l.Parent = n.Of(found.Parent.Header())
			l.Parent.HasInner = true
		}
		n.Loops[i], n.of[l.Header.ID] = l, l
	}
	for _, b := range flow.Order {
		if found := flow.Loop(b); found != nil {
			n.of[b.ID] = n.Of(found.Header())
		}
	}
	return n
}

// PrepareLoops is Loops, after giving each loop a preheader and putting f's blocks in reverse postorder.
func (f *Func) PrepareLoops() *LoopNest {
	n, added := f.Loops(), false
	for _, l := range slices.Backward(n.Loops) {
		if l.Preheader == nil {
			l.Header.Funnel(func(p *Block) bool { return !slices.Contains(l.Latches, p) })
			added = true
		}
	}
	if added {
		n = f.Loops()
	}
	f.Blocks = slices.Clone(n.Dom.Order)
	return n
}

// Of returns the innermost loop that contains b, or nil, as it does for a newer block.
func (n *LoopNest) Of(b *Block) *Loop {
	if b == nil || b.ID >= len(n.of) {
		return nil
	}
	return n.of[b.ID]
}

func (l *Loop) depth() int {
	if l == nil {
		return 0
	}
	return l.Depth
}

// Contains reports whether b is in l or in one of its inner loops.
func (l *Loop) Contains(b *Block) bool {
	inner := l.nest.Of(b)
	for inner.depth() > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}

// InInnerLoop reports whether b, which l contains, is in one of its inner loops.
func (l *Loop) InInnerLoop(b *Block) bool { return l.nest.Of(b) != l }

// Defines reports whether v is computed inside l.
func (l *Loop) Defines(v *Value) bool { return l.Contains(v.Block) }

// Exits reports whether b has a successor outside l.
func (l *Loop) Exits(b *Block) bool {
	return slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
}

// MayLeaveEarly reports whether l has a call, or an exit other than in its first latch.
func (l *Loop) MayLeaveEarly() bool {
	return slices.ContainsFunc(l.Blocks, func(b *Block) bool {
		calls := slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == OpCall })
		return calls || b != l.Latches[0] && l.Exits(b)
	})
}

// RunsEachTime reports whether b is on every path from l's header back to it.
func (l *Loop) RunsEachTime(b *Block) bool {
	return !slices.ContainsFunc(l.Latches, func(latch *Block) bool { return !l.nest.Dom.Dominates(b, latch) })
}

// Dom returns the dominator tree with which l was found.
func (l *Loop) Dom() *DomTree { return l.nest.Dom }

// Incoming returns what a phi of l's header starts as, and what the first latch gives it.
func (l *Loop) Incoming(phi *Value) (start, next *Value) {
	return phi.Args[l.Header.PredIndex(l.Preheader)], phi.Args[l.Header.PredIndex(l.Latches[0])]
}

// NewPhi adds to the header of a loop with one latch the phi whose Incoming are start and next.
func (l *Loop) NewPhi(t Type, start, next *Value) *Value {
	phi := l.Header.NewPhi(t, start, start)
	phi.Args[l.Header.PredIndex(l.Latches[0])] = next
	return phi
}

// SplitExit puts a new block on the edge by which a latch, which ends in a branch, leaves l.
func (l *Loop) SplitExit(latch *Block) *Block {
	return latch.SplitEdge(1 - slices.Index(latch.Succs, l.Header))
}

// Follows reports whether b is in a loop that has finished by the time l runs.
func (l *Loop) Follows(b *Block) bool {
	other := l.nest.Of(b)
	return other != nil && !other.Contains(l.Header)
}
