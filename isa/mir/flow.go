package mir

import "slices"

// Flow holds the order, dominators and loops of a function's reachable blocks. It is out of date
// once an edge changes.
type Flow struct {
	// Order is a reverse postorder in which each loop's blocks are consecutive.
	Order []*Block
	nodes []flowNode // by block ID
}

type flowNode struct {
	rank        int // position in Order, plus one; 0 if unreachable
	idom        *Block
	first, size int // preorder number and size of the subtree, in the dominator tree
	loop        *Loop
}

// Loop is a natural loop. An irreducible cycle is not one.
type Loop struct {
	Blocks []*Block // a stretch of Flow.Order: the header first, inner loops included
	Parent *Loop    // the loop just around it, or nil
	Depth  int      // 1 for an outermost loop
}

// Header returns the block through which l is entered.
func (l *Loop) Header() *Block { return l.Blocks[0] }

// Analyze returns the flow of f.
func Analyze(f *Func) *Flow {
	g := &Flow{nodes: make([]flowNode, f.NumBlocks())}
	g.setOrder(reversePostorder(f))
	for g.refineDominators() {
	}
	g.numberDominators()
	g.findLoops()
	return g
}

// Reachable reports whether a path leads from the entry to b.
func (g *Flow) Reachable(b *Block) bool { return g.nodes[b.ID].rank > 0 }

// Index returns the position of b in Order, or -1 if it cannot be reached.
func (g *Flow) Index(b *Block) int { return g.nodes[b.ID].rank - 1 }

// Idom returns the immediate dominator of b, or nil for the entry.
func (g *Flow) Idom(b *Block) *Block { return g.nodes[b.ID].idom }

// dominates reports whether every path to b goes through a. A block dominates itself.
func (g *Flow) dominates(a, b *Block) bool {
	n := &g.nodes[a.ID]
	return uint(g.nodes[b.ID].first-n.first) < uint(n.size)
}

// Loop returns the innermost loop around b, or nil.
func (g *Flow) Loop(b *Block) *Loop { return g.nodes[b.ID].loop }

// Contains reports whether b is in l or in a loop inside it.
func (g *Flow) Contains(l *Loop, b *Block) bool {
	return uint(g.Index(b)-g.Index(l.Header())) < uint(len(l.Blocks))
}

// Outermost returns the loop around b that lies just inside within, or nil if there is none.
// A nil within stands for the whole function.
func (g *Flow) Outermost(b *Block, within *Loop) *Loop {
	l := g.Loop(b)
	for l != nil && l.Parent != within {
		l = l.Parent
	}
	return l
}

func (g *Flow) setOrder(order []*Block) {
	g.Order = order
	for i, b := range order {
		g.nodes[b.ID].rank = i + 1
	}
}

func reversePostorder(f *Func) []*Block {
	order := make([]*Block, 0, len(f.Blocks))
	next := make([]int, f.NumBlocks()) // one more than the number of successors tried
	stack := []*Block{f.Entry()}
	next[f.Entry().ID] = 1
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		if next[b.ID] > len(b.Succs) {
			order, stack = append(order, b), stack[:len(stack)-1]
			continue
		}
		succ := b.Succs[len(b.Succs)-next[b.ID]]
		next[b.ID]++
		if next[succ.ID] == 0 {
			next[succ.ID], stack = 1, append(stack, succ)
		}
	}
	slices.Reverse(order)
	return order
}

// refineDominators is one round of Cooper, Harvey and Kennedy's iteration.
func (g *Flow) refineDominators() (changed bool) {
	for _, b := range g.Order[1:] {
		preds := b.Preds
		if len(preds) > 2 {
			// Latest first, so that the exits of a long chain of tests meet in one step each.
			preds = slices.SortedFunc(slices.Values(preds), func(p, q *Block) int { return g.Index(q) - g.Index(p) })
		}
		var idom *Block
		for _, p := range preds {
			if p == g.Order[0] || g.Idom(p) != nil {
				idom = g.commonDominator(idom, p)
			}
		}
		changed = changed || idom != g.Idom(b)
		g.nodes[b.ID].idom = idom
	}
	return changed
}

func (g *Flow) commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if g.Index(a) < g.Index(b) {
			a, b = b, a
		}
		a = g.Idom(a)
	}
	return b
}

func (g *Flow) numberDominators() {
	for _, b := range slices.Backward(g.Order) {
		n := &g.nodes[b.ID]
		if n.size++; n.idom != nil {
			// For now, the place among its siblings.
			parent := &g.nodes[n.idom.ID]
			n.first, parent.size = parent.size+1, parent.size+n.size
		}
	}
	for _, b := range g.Order[1:] {
		g.nodes[b.ID].first += g.nodes[g.Idom(b).ID].first
	}
}

// findLoops walks back from each latch to its header, inner loops first.
func (g *Flow) findLoops() {
	members := map[*Loop][]*Block{} // own blocks, and the headers of the loops just inside
	for _, header := range slices.Backward(g.Order) {
		var work []*Block
		for _, p := range header.Preds {
			if g.Reachable(p) && g.dominates(header, p) {
				work = append(work, p)
			}
		}
		if work != nil {
			l := &Loop{Blocks: []*Block{header}}
			g.nodes[header.ID].loop = l
			g.claim(l, work)
		}
	}
	for _, b := range g.Order {
		l := g.Loop(b)
		if l != nil && l.Header() == b {
			l = l.Parent
		}
		members[l] = append(members[l], b)
	}
	g.setOrder(g.nest(make([]*Block, 0, len(g.Order)), nil, 0, members))
}

func (g *Flow) claim(l *Loop, work []*Block) {
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		switch inner := g.Outermost(b, nil); {
		case inner == l || !g.Reachable(b):
			continue
		case inner == nil:
			g.nodes[b.ID].loop = l
		default:
			inner.Parent, b = l, inner.Header()
		}
		work = append(work, b.Preds...)
	}
}

func (g *Flow) nest(order []*Block, l *Loop, depth int, members map[*Loop][]*Block) []*Block {
	for _, b := range members[l] {
		start := len(order)
		order = append(order, b)
		if inner := g.Loop(b); inner != l {
			order = g.nest(order, inner, depth+1, members)
			inner.Blocks, inner.Depth = slices.Clip(order[start:]), depth+1
		}
	}
	return order
}
