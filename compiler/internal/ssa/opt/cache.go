package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
)

// cacheStores keeps in a register what an innermost loop stores to one place on each iteration,
// as in y[i] += a[j], and stores it once on the way out.
func cacheStores(f *ssa.Func) {
	loops := f.Loops()
	if len(loops.Loops) == 0 {
		return
	}
	aliases := alias.New(f)
	// All choices come first: the new blocks would confuse the dominator tree.
	chosen := make([][]*ssa.Value, len(loops.Loops))
	for i, l := range loops.Loops {
		if !l.HasInner {
			chosen[i] = cacheable(l, aliases)
		}
	}
	changed := false
	for i, l := range loops.Loops {
		for _, store := range chosen[i] {
			cache(l, store)
			changed = true
		}
	}
	if changed {
		f.Prune()
		promote(f)
	}
}

// cacheable returns a store to each place that l is sure to write, and reaches in no other way.
func cacheable(l *ssa.Loop, aliases *alias.Analysis) (stores []*ssa.Value) {
	var accesses []*ssa.Value
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if v.ReadsMemory() || v.WritesMemory() {
				accesses = append(accesses, v)
			}
		}
	}
	opaque := func(v *ssa.Value) bool {
		return accessType(v) == ssa.Void && (v.Op != ssa.OpVector || v.Vector().IsIndexed())
	}
	if len(accesses) > maxLoopWriters || slices.ContainsFunc(accesses, opaque) {
		return nil
	}
	always := firstExit(l)
	for _, v := range accesses {
		samePlace := func(other *ssa.Value) bool { return other.Args[0] == v.Args[0] && accessType(other) == accessType(v) }
		interferes := func(other *ssa.Value) bool {
			return !samePlace(other) && aliases.MayOverlap(alias.Of(other), alias.Of(v))
		}
		if v.Op == ssa.OpStore && !l.Defines(v.Args[0]) && l.Dom().Dominates(v.Block, always) &&
			!slices.ContainsFunc(stores, samePlace) && !slices.ContainsFunc(accesses, interferes) {
			stores = append(stores, v)
		}
	}
	return stores
}

// cache makes l use a new slot in place of what store writes.
func cache(l *ssa.Loop, store *ssa.Value) {
	addr, t := store.Args[0], accessType(store)
	before := ssa.At(l.Preheader, store.Pos)
	slot := before.NewSlot(ssa.Slot{})
	before.Store(slot, before.Load(t, addr))
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			if accessType(v) == t && v.Args[0] == addr {
				v.Args[0] = slot
			}
		}
		for i, succ := range b.Succs {
			if !l.Contains(succ) {
				after := ssa.At(b.SplitEdge(i), store.Pos)
				after.Store(addr, after.Load(t, slot))
			}
		}
	}
}
