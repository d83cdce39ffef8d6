package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// cleanCFG folds constant branches, merges straight lines of blocks and bypasses empty ones.
func cleanCFG(f *ssa.Func) {
	for _, b := range f.Blocks {
		foldTerminator(b)
	}
	f.Prune()
	mergeBlocks(f)
	// Inner conditionals come later, and may leave the outer ones empty.
	for _, b := range slices.Backward(f.Blocks[1:]) {
		bypass(b)
	}
	f.Prune()
	mergeBlocks(f)
}

func foldTerminator(b *ssa.Block) {
	if b.Term.Op != ssa.OpBranch && b.Term.Op != ssa.OpSwitch {
		return
	}
	x := b.Term.Args[0]
	if b.Term.Op == ssa.OpBranch && x.Op == ssa.OpXor && x.Args[1].IsConst(1) {
		x, b.Term.Args[0] = x.Args[0], x.Args[0]
		slices.Reverse(b.Succs)
	}
	if x.Op == ssa.OpConst || len(b.Succs) == 1 {
		b.KeepSuccessor(successorFor(b, x.Int))
	}
}

// successorFor returns where b's branch or switch goes for the value x.
func successorFor(b *ssa.Block, x int64) *ssa.Block {
	if b.Term.Op == ssa.OpBranch {
		return b.Succs[1-x]
	}
	for _, c := range b.Term.Cases() {
		if c.Value == x {
			return b.Succs[c.Succ]
		}
	}
	return b.Succs[0]
}

func mergeBlocks(f *ssa.Func) {
	for _, b := range f.Blocks {
		for b.Term != nil && b.Term.Op == ssa.OpJump && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			for _, phi := range next.Phis() {
				phi.ReplaceWith(phi.Args[0])
			}
			b.TakeOver(next, next.Values)
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ssa.Block) bool { return b.Term == nil })
	f.Sweep()
}

// bypass sends the predecessors of b straight to its successor, if b does nothing but jump.
func bypass(b *ssa.Block) {
	if len(b.Values) > 0 || b.Term.Op != ssa.OpJump || b.Succs[0] == b {
		return
	}
	succ := b.Succs[0]
	i := succ.PredIndex(b)
	b.Preds = slices.DeleteFunc(b.Preds, func(p *ssa.Block) bool {
		if !slices.Contains(p.Succs, succ) {
			p.Succs[slices.Index(p.Succs, b)] = succ
			succ.AddPredLike(p, i, func(v *ssa.Value) *ssa.Value { return v })
			return true
		}
		j := succ.PredIndex(p)
		differs := func(phi *ssa.Value) bool { return phi.Args[i] != phi.Args[j] }
		if p.Term.Op != ssa.OpBranch || slices.ContainsFunc(succ.Phis(), differs) {
			return false
		}
		p.Succs = []*ssa.Block{succ}
		p.Term.Become(ssa.OpJump)
		return true
	})
}
