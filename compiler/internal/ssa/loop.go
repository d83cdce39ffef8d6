package ssa

import "slices"

// Loop is a natural loop. Irreducible cycles are not loops.
type Loop struct {
	Header    *Block
	Preheader *Block   // the header's one predecessor outside the loop, which only jumps
	Latches   []*Block // the header's other predecessors
	Blocks    []*Block // in reverse postorder, those of inner loops too
	Parent    *Loop
	Depth     int  // 1 for an outermost loop
	HasInner  bool // whether it is the parent of another

	nest *LoopNest
}

// LoopNest holds the loops of a function. It is out of date once an edge changes.
type LoopNest struct {
	Dom   *DomTree
	Loops []*Loop // each before its parent
	of    []*Loop
}

// Loops finds f's loops, after giving a preheader to each that lacks one.
func (f *Func) Loops() *LoopNest {
	n := &LoopNest{Dom: f.Dominators()}
	if addPreheaders(n.Dom) {
		n.Dom = f.Dominators()
	}
	f.Blocks = slices.Clone(n.Dom.Order)
	n.of = make([]*Loop, f.numBlocks)
	for _, b := range slices.Backward(n.Dom.Order) {
		n.discover(b)
	}
	for _, l := range slices.Backward(n.Loops) {
		l.Depth = l.Parent.depth() + 1
	}
	for _, b := range n.Dom.Order {
		for l := n.Of(b); l != nil; l = l.Parent {
			l.Blocks = append(l.Blocks, b)
		}
	}
	return n
}

func addPreheaders(dom *DomTree) (added bool) {
	for _, b := range dom.Order {
		enters := func(p *Block) bool { return !dom.Dominates(b, p) }
		entries := 0
		for _, p := range b.Preds {
			if enters(p) {
				entries++
			}
		}
		if entries < len(b.Preds) && (entries > 1 || dom.Parent(b).Term.Op != OpJump) {
			b.Funnel(enters)
			added = true
		}
	}
	return added
}

// discover records the loop that header heads, if any. Its inner loops are known already.
func (n *LoopNest) discover(header *Block) {
	latches := slices.DeleteFunc(slices.Clone(header.Preds), func(p *Block) bool { return !n.Dom.Dominates(header, p) })
	if len(latches) == 0 {
		return
	}
	l := &Loop{Header: header, Preheader: n.Dom.Parent(header), Latches: latches, nest: n}
	n.Loops = append(n.Loops, l)
	n.of[header.ID] = l
	for work := slices.Clone(latches); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		inner := n.of[b.ID]
		if inner == nil {
			n.of[b.ID] = l
			work = append(work, b.Preds...)
			continue
		}
		for inner.Parent != nil {
			inner = inner.Parent
		}
		if inner != l {
			inner.Parent, l.HasInner = l, true
			work = append(work, inner.Preheader)
		}
	}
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

// Defines reports whether v is computed inside l.
func (l *Loop) Defines(v *Value) bool { return l.Contains(v.Block) }

// Exits reports whether b has a successor outside l.
func (l *Loop) Exits(b *Block) bool {
	return slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
}

// MayLeaveEarly reports whether l has a call, or an exit other than in its first latch.
func (l *Loop) MayLeaveEarly() bool {
	return slices.ContainsFunc(l.Blocks, func(b *Block) bool {
		return b != l.Latches[0] && l.Exits(b) || slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Op == OpCall })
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

// Follows reports whether b is in a loop that has finished by the time l runs.
func (l *Loop) Follows(b *Block) bool {
	other := l.nest.Of(b)
	return other != nil && !other.Contains(l.Header)
}
