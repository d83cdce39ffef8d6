package isel

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// layout returns the blocks in the order of the code: reverse postorder, with each loop in one
// piece.
func layout(loops *ssa.LoopNest) []*ssa.Block {
	var order []*ssa.Block
	var place func(l *ssa.Loop, blocks []*ssa.Block)
	place = func(l *ssa.Loop, blocks []*ssa.Block) {
		for _, b := range blocks {
			switch inner := loops.Of(b); {
			case inner == l:
				order = append(order, b)
			case inner.Parent == l && inner.Header == b:
				start := len(order)
				place(inner, inner.Blocks)
				endOnTest(inner, order[start:])
			}
		}
	}
	place(nil, loops.Dom.Order)
	return order
}

// endOnTest moves a last block that only jumps back to the top, where it falls into the header.
// The exit test before it then closes the loop, which saves a jump on each iteration.
func endOnTest(l *ssa.Loop, blocks []*ssa.Block) {
	n := len(blocks) - 1
	last := blocks[n]
	if n > 0 && blocks[0] == l.Header && last.Term.Op == ssa.OpJump && last.Succs[0] == l.Header &&
		l.Exits(blocks[n-1]) && slices.Contains(blocks[n-1].Succs, last) {
		copy(blocks[1:], blocks[:n])
		blocks[0] = last
	}
}
