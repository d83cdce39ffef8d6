// Package region chooses what to translate: the graph of blocks that have run around a hot one,
// with a version of each block for each state of the vector unit that reaches it.
package region

import (
	"slices"

	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/vstate"
)

// maxInsts bounds a region, give or take a block. It keeps every path without a loop well under
// hart.Overshoot.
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

// Source is what a region is built from.
type Source struct {
	Memory *mem.Memory
	Config vstate.Config
	Site   func(pc uint64) *Site // nil where the interpreter has not been
}

type builder struct {
	Source
	nodes map[version]*Node
	size  int
	order []*Node // in postorder
}

type version struct {
	block *block
	shape Shape
}

// Build returns the region that starts at a site, or nil if no instruction can be fetched there.
// The entry is first, and only the edges that close loops point backward.
func Build(src Source, pc uint64) []*Node {
	b := &builder{Source: src, nodes: map[version]*Node{}}
	blocks := b.discover(pc)
	if len(blocks[0].insts) == 0 {
		return nil
	}
	analyse(blocks)
	b.expand(blocks[0], Shape{})
	b.nodes[version{block: blocks[0]}].visit(b, map[*Node]bool{})
	slices.Reverse(b.order)
	for i, n := range b.order {
		n.Index = i
	}
	for _, n := range b.order {
		n.findLoop()
	}
	return b.order
}

// expand returns the version of a block for a shape, making it and its successors if need be.
func (b *builder) expand(bl *block, shape Shape) *Node {
	if bl == nil {
		return nil
	}
	shape = shape.only(bl.live)
	if n := b.nodes[version{bl, shape}]; n != nil {
		return n
	}
	missing := bl.needed &^ shape.Known
	if b.size >= maxInsts || missing != 0 && bl.site == nil {
		return nil
	}
	n := &Node{PC: bl.insts[0].PC, Shape: shape, Weight: bl.weight}
	b.nodes[version{bl, shape}] = n
	if missing != 0 {
		for _, guess := range bl.site.guesses(shape, missing) {
			b.link(n, bl, n.PC, guess)
		}
		b.link(n, nil, n.PC, shape)
		return n
	}
	n.Insts = bl.insts
	b.size += len(bl.insts)
	for i := range bl.insts {
		shape = shape.After(&bl.insts[i].Inst, b.Config)
	}
	for i, pc := range bl.next {
		if ReadsAVL(&bl.insts[len(bl.insts)-1].Inst) {
			b.link(n, bl.succs[i], pc, shape.with(exactly(shape.VType, shape.VType.VLMax(b.Config.VLEN)), VL))
		}
		b.link(n, bl.succs[i], pc, shape)
	}
	return n
}

func (b *builder) link(from *Node, bl *block, pc uint64, shape Shape) {
	to := b.expand(bl, shape)
	from.Edges = append(from.Edges, Edge{To: to, PC: pc, Shape: shape})
	if to != nil {
		to.preds = append(to.preds, from)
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
