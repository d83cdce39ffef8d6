package opt

import (
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// shareLengths makes AVLs that are provably equal, such as 2*n and n+n, one value: the vsetvli
// pass knows two lengths to be equal only if they are one register. Wrap flags must be gone, or
// the value that stays might be poison where the other was not.
func shareLengths(f *ssa.Func) {
	dom, analysis := f.Dominators(), scev.New(nil)
	lengths := map[*scev.Expr]*ssa.Value{}
	dom.Walk(func(b *ssa.Block) {
		for _, v := range b.Values {
			if v.Op != ssa.OpVector && v.Op != ssa.OpSetVL || v.Args[ssa.ArgAVL].IsLeaf() {
				continue
			}
			avl := v.Args[ssa.ArgAVL]
			switch e := analysis.Of(avl).Canonical(); {
			case e.Kind == scev.Const:
				v.Args[ssa.ArgAVL] = f.Const(ssa.I64, e.Int)
			case e.Kind == scev.Unknown:
				v.Args[ssa.ArgAVL] = e.Value
			case lengths[e] != nil && dom.Dominates(lengths[e].Block, b):
				v.Args[ssa.ArgAVL] = lengths[e]
			default:
				lengths[e] = avl
			}
		}
	}, func(*ssa.Block) {})
}
