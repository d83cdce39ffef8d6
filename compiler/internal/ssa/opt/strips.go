package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/internal/isa"
)

// keepLengths takes the vsetvl out of a strip-mined loop while its result cannot change. A strip is granted at
// least half of its AVL, or else VLMAX. So if twice its length is left after it, it had VLMAX, and so will the next:
//
//	resize: vl = vsetvl(n)
//	strip:  ...; n -= vl; if n > 2*vl goto strip
//	        if n > 0 goto resize
//
// An inner loop is likely to have too few strips to pay for the second test.
func keepLengths(f *ssa.Func) {
	for _, l := range f.PrepareLoops().Loops {
		if l.HasInner || l.Parent != nil || len(l.Latches) > 1 {
			continue
		}
		if vl := stripLength(l); vl != nil && needsOneSetting(l, vl) {
			keepLength(l, vl)
		}
	}
	f.Prune()
}

// stripLength returns the vl of a loop such as `for (; n > 0; n -= vl) { vl = vsetvl(n); ... }`, or nil.
func stripLength(l *ssa.Loop) *ssa.Value {
	latch := l.Latches[0]
	if latch.Term.Op != ssa.OpBranch || latch.Succs[0] != l.Header {
		return nil
	}
	var left *ssa.Value
	switch test := latch.Term.Args[0]; {
	case test.Op == ssa.OpNe && test.Args[1].IsConst(0):
		left = test.Args[0]
	case test.Op == ssa.OpLt && test.Args[0].IsConst(0):
		left = test.Args[1]
	}
	if left == nil || left.Op != ssa.OpSub {
		return nil
	}
	n, vl := left.Args[0], left.Args[1]
	if n.Op != ssa.OpPhi || n.Block != l.Header || vl.Op != ssa.OpSetVL || vl.Args[ssa.ArgAVL] != n {
		return nil
	}
	if _, next := l.Incoming(n); next != left {
		return nil
	}
	return vl
}

// needsOneSetting reports whether l could do without any vsetvli, once that of vl has left it.
func needsOneSetting(l *ssa.Loop, vl *ssa.Value) bool {
	var arithmetic *ssa.Value
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == ssa.OpCall, v.Op == ssa.OpAsm, v.Op == ssa.OpLoadedVL, v.Op == ssa.OpSetVL && v != vl:
				return false
			case v.Op != ssa.OpVector:
			case v.Args[ssa.ArgAVL] != vl || ratio(v) != ratio(vl):
				return false
			case v.ReadsMemory() || v.WritesMemory() || v.Vector().Op.Info().Unit == isa.VectorMask:
			case arithmetic != nil && arithmetic.Vector().SEW != v.Vector().SEW:
				return false
			default:
				arithmetic = v
			}
		}
	}
	return true
}

func keepLength(l *ssa.Loop, vl *ssa.Value) {
	header, latch := l.Header, l.Latches[0]
	entry, test := header.PredIndex(l.Preheader), latch.Term.Args[0]
	n := vl.Args[ssa.ArgAVL]
	resize := l.Preheader.SplitEdge(0)
	for _, phi := range header.Phis() {
		phi.Args[entry] = resize.NewPhi(phi.Type, phi.Args[entry], phi.Args[1-entry])
	}
	vl.Block.Values = slices.DeleteFunc(vl.Block.Values, func(v *ssa.Value) bool { return v == vl })
	resize.Append(vl).Args[ssa.ArgAVL] = n.Args[entry]

	rest := latch.SplitEdge(1)
	rest.Term.Become(ssa.OpBranch, test)
	rest.AddEdge(resize)
	slices.Reverse(rest.Succs)

	less := ssa.OpLtU
	if test.Op == ssa.OpLt {
		less = ssa.OpLt
	}
	twice := ssa.At(resize, vl.Pos).BinaryConst(ssa.OpShl, vl, 1)
	latch.Term.Args[0] = ssa.At(latch, latch.Term.Pos).Binary(less, twice, n.Args[1-entry])
}
