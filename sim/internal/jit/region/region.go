// Package region chooses what to translate: the graph of blocks that have run around a hot one,
// with a version of each block for each state of the vector unit that reaches it.
package region

import (
	"slices"
)

// maxInsts bounds a region, give or take the versions of a block. It keeps every path without a
// loop under hart.Overshoot.
const maxInsts = 1500

// Node is a version of a block, or a guard that chooses among versions.
type Node struct {
	Index  int // in the region
	PC     uint64
	Shape  Shape
	Insts  []Inst // none in a guard
	Weight int    // grows with how often the block has run
	// Edges of a branch are its fall-through, then its target. Those of an instruction that
	// ReadsAVL are for VLMAX, then for the rest. A guard has one for each shape that it tests,
	// and a last one that leaves. An indirect jump has none.
	Edges []Edge
	// Loop lists the nodes of the loop that starts here, this one first. Every cycle passes
	// through a node that has one.
	Loop []*Node

	preds []*Node
}

// IsJoin reports whether there is more than one way into n.
func (n *Node) IsJoin() bool { return len(n.preds) > 1 || n.Loop != nil }

// Edge is a way out of a node.
type Edge struct {
	To    *Node // nil if it leaves the region
	PC    uint64
	Shape Shape
}

type builder struct {
	*Guest
	site func(pc uint64) *Site

	nodes map[version]*Node
	queue []version // nearest first
	size  int
	order []*Node // in postorder
}

type version struct {
	block *block
	shape Shape
}

// Build returns the region that starts at a site, or nil if no instruction can be fetched there.
// The entry is first, and only the edges that close loops point backward.
// The function site gives nil where the interpreter has not been.
func Build(g *Guest, pc uint64, site func(pc uint64) *Site) []*Node {
	b := &builder{Guest: g, site: site, nodes: map[version]*Node{}}
	blocks := b.discover(pc)
	if len(blocks[0].insts) == 0 {
		return nil
	}
	analyse(blocks)
	entry := b.version(blocks[0], Shape{}, true)
	for i := 0; i < len(b.queue); i++ {
		b.expand(b.queue[i])
	}
	entry.visit(b, map[*Node]bool{})
	slices.Reverse(b.order)
	for i, n := range b.order {
		n.Index = i
	}
	for _, n := range b.order {
		n.findLoop()
	}
	return b.order
}

// version returns the node for a block and a shape, or nil if the region has no room for it. The
// entry's own versions always have room.
func (b *builder) version(bl *block, shape Shape, always bool) *Node {
	if bl == nil {
		return nil
	}
	key := version{bl, shape.only(bl.live)}
	if n := b.nodes[key]; n != nil {
		return n
	}
	isGuard := bl.needed&^key.shape.Known != 0
	if b.size >= maxInsts && !always || isGuard && bl.site == nil {
		return nil
	}
	n := &Node{PC: bl.insts[0].PC, Shape: key.shape, Weight: bl.weight}
	if !isGuard {
		n.Insts = bl.insts
		b.size += len(bl.insts)
	}
	b.nodes[key], b.queue = n, append(b.queue, key)
	return n
}

// expand gives a node its edges.
func (b *builder) expand(key version) {
	n, bl, shape := b.nodes[key], key.block, key.shape
	link := func(bl *block, pc uint64, shape Shape) {
		to := b.version(bl, shape, key == b.queue[0])
		n.Edges = append(n.Edges, Edge{To: to, PC: pc, Shape: shape})
		if to != nil {
			to.preds = append(to.preds, n)
		}
	}
	if len(n.Insts) == 0 {
		for _, guess := range bl.site.guesses(shape, bl.needed&^shape.Known) {
			link(bl, n.PC, guess)
		}
		link(nil, n.PC, shape)
		return
	}
	for i := range bl.insts {
		shape = shape.After(&bl.insts[i].Inst, b.Config)
	}
	for i, pc := range bl.next {
		if ReadsAVL(&bl.insts[len(bl.insts)-1].Inst) {
			link(bl.succs[i], pc, shape.with(exactly(shape.VType, shape.VType.VLMax(b.Config.VLEN)), VL))
		}
		link(bl.succs[i], pc, shape)
	}
}

// visit goes to the likeliest successor last, which puts it right after n in reverse postorder.
func (n *Node) visit(b *builder, seen map[*Node]bool) {
	seen[n] = true
	var succs []*Node
	for _, e := range slices.Backward(n.Edges) {
		if e.To != nil {
			succs = append(succs, e.To)
		}
	}
	slices.SortStableFunc(succs, func(x, y *Node) int { return x.Weight - y.Weight })
	for _, s := range succs {
		if !seen[s] {
			s.visit(b, seen)
		}
	}
	b.order = append(b.order, n)
}

// findLoop collects the later nodes from which n is reached again.
func (n *Node) findLoop() {
	if !slices.ContainsFunc(n.preds, func(p *Node) bool { return p.Index >= n.Index }) {
		return
	}
	n.Loop = []*Node{n}
	inLoop := map[*Node]bool{}
	for i := 0; i < len(n.Loop); i++ {
		for _, p := range n.Loop[i].preds {
			if p.Index > n.Index && !inLoop[p] {
				n.Loop, inLoop[p] = append(n.Loop, p), true
			}
		}
	}
}
