package vectorize

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// canStoreOnce reports whether a loop that stays scalar has a store to one place, as in *sum += a[i], which
// the run-time checks would let it put off until its end.
func (p *plan) canStoreOnce() bool {
	return len(p.loop.Blocks) == 1 && slices.ContainsFunc(p.loop.Header.Values, p.isFinalStore)
}

// storeOnce puts beside the loop a copy that makes such stores afterwards. On a core that issues in order,
// each would hold up the next iteration's loads until its value was ready.
func (p *plan) storeOnce(merged map[*ssa.Value]*ssa.Value) {
	header, f, pos := p.loop.Header, p.latch.Func, p.latch.Term.Pos
	body, finish := f.NewBlock(), f.NewBlock()
	copies := map[*ssa.Value]*ssa.Value{}
	copyOf := func(v *ssa.Value) *ssa.Value {
		if copies[v] == nil {
			return v
		}
		return copies[v]
	}
	for _, v := range header.Values {
		block := body
		if p.isFinalStore(v) {
			block = finish
		}
		copies[v] = block.Append(f.Clone(v))
	}
	for _, v := range header.Values {
		for i, a := range v.Args {
			copies[v].Args[i] = copyOf(a)
		}
	}
	succs := []*ssa.Block{body, finish}
	if header.Succs[0] != header {
		slices.Reverse(succs)
	}
	ssa.At(body, pos).Branch(copyOf(header.Term.Args[0]), succs[0], succs[1])
	p.enterUnless(p.failsAnyCheck(), body)
	if header.Preds[0] == p.loop.Preheader {
		slices.Reverse(body.Preds) // as the phis have them
	}
	results := make([]*ssa.Value, len(p.liveOut))
	for i, v := range p.liveOut {
		results[i] = copyOf(v)
	}
	p.rejoin(ssa.At(finish, pos), results, merged)
}
