package ssa

// DomTree is the dominator tree of a function whose blocks are all reachable. It is out of date
// once an edge changes.
type DomTree struct {
	Order []*Block // reverse postorder
	nodes []domNode
}

type domNode struct {
	parent   *Block
	children []*Block // in reverse postorder
	rank     int      // position in Order
	depth    int
	first    int // preorder number
	size     int // of the subtree
}

// Dominators computes f's dominator tree, by Cooper, Harvey and Kennedy's iteration.
func (f *Func) Dominators() *DomTree {
	d := &DomTree{Order: f.ReversePostorder(), nodes: make([]domNode, f.numBlocks)}
	for i, b := range d.Order {
		d.nodes[b.ID].rank = i
	}
	for d.refine() {
	}
	d.number()
	return d
}

// refine improves each block's parent, and reports whether any changed.
func (d *DomTree) refine() (changed bool) {
	for _, b := range d.Order[1:] {
		var parent *Block
		// From the last: the exits of a long chain of tests then meet in one step each.
		for i := len(b.Preds) - 1; i >= 0; i-- {
			if p := b.Preds[i]; p == d.Order[0] || d.Parent(p) != nil {
				parent = d.Common(parent, p)
			}
		}
		changed = changed || parent != d.Parent(b)
		d.nodes[b.ID].parent = parent
	}
	return changed
}

func (d *DomTree) number() {
	for i := len(d.Order) - 1; i >= 0; i-- {
		n := &d.nodes[d.Order[i].ID]
		n.size++
		if n.parent != nil {
			d.nodes[n.parent.ID].size += n.size
		}
	}
	next := make([]int, len(d.nodes)) // preorder numbers given out below each block
	for _, b := range d.Order[1:] {
		n := &d.nodes[b.ID]
		p := &d.nodes[n.parent.ID]
		p.children = append(p.children, b)
		n.depth, n.first = p.depth+1, p.first+1+next[n.parent.ID]
		next[n.parent.ID] += n.size
	}
}

// Parent returns b's immediate dominator, or nil for the entry.
func (d *DomTree) Parent(b *Block) *Block { return d.nodes[b.ID].parent }

// Children returns the blocks that b immediately dominates.
func (d *DomTree) Children(b *Block) []*Block { return d.nodes[b.ID].children }

// Depth returns the number of blocks that strictly dominate b.
func (d *DomTree) Depth(b *Block) int { return d.nodes[b.ID].depth }

// Dominates reports whether every path from the entry to b goes through a. A block dominates
// itself.
func (d *DomTree) Dominates(a, b *Block) bool {
	above, below := &d.nodes[a.ID], &d.nodes[b.ID]
	return above.first <= below.first && below.first < above.first+above.size
}

// Common returns the nearest block that dominates both a and b, or b if a is nil.
func (d *DomTree) Common(a, b *Block) *Block {
	for a != nil && a != b {
		if d.nodes[a.ID].rank > d.nodes[b.ID].rank {
			a = d.Parent(a)
		} else {
			b = d.Parent(b)
		}
	}
	return b
}

// Walk visits the tree in preorder. It calls leave for a block after all that the block dominates.
func (d *DomTree) Walk(enter, leave func(*Block)) {
	var visit func(*Block)
	visit = func(b *Block) {
		enter(b)
		for _, child := range d.Children(b) {
			visit(child)
		}
		leave(b)
	}
	visit(d.Order[0])
}
