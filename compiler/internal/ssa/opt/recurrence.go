package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

// carryStores hands what one iteration stores to the next one's load in a register, as in a[i] += a[i-1].
func carryStores(f *ssa.Func) {
	loops := f.PrepareLoops().Loops
	aliases := alias.New(f)
	for _, l := range loops {
		if len(l.Blocks) > 1 || l.MayLeaveEarly() {
			continue
		}
		writers := slices.DeleteFunc(slices.Clone(l.Header.Values), func(v *ssa.Value) bool { return !v.WritesMemory() })
		if len(writers) == 0 || len(writers) > maxLoopWriters {
			continue
		}
		carryStoresOf(l, writers, aliases)
	}
	f.Sweep()
}

func carryStoresOf(l *ssa.Loop, writers []*ssa.Value, aliases *alias.Analysis) {
	a := scev.New(l)
	passed := map[*ssa.Value]bool{}
	for _, load := range slices.Clone(l.Header.Values) {
		passed[load] = true
		if !load.ReadsMemory() || load.WritesMemory() {
			continue
		}
		store := onlyWriter(writers, aliases, alias.Of(load).Addr)
		if store == nil || passed[store] || !movesTheSame(l, load, store) {
			continue
		}
		from, to := a.Expr(alias.Of(load).Addr), a.Expr(alias.Of(store).Addr)
		if from.Kind != scev.Rec || a.Add(from, from.Args[1]) != to {
			continue
		}
		first := l.Header.Func.Clone(load)
		first.Args[addressArg(load)] = a.Expand(from.Args[0])
		load.ReplaceWith(l.NewPhi(load.Type, l.Preheader.Append(first), storedValue(store)))
	}
}

// onlyWriter returns the one writer that may reach the object at addr, or nil.
func onlyWriter(writers []*ssa.Value, aliases *alias.Analysis, addr *ssa.Value) (only *ssa.Value) {
	for _, w := range writers {
		if !aliases.Clobbers(w, alias.Location{Addr: addr}) {
			continue
		}
		if only != nil {
			return nil
		}
		only = w
	}
	return only
}

// movesTheSame reports whether a load would give just the value of a store to the same address.
func movesTheSame(l *ssa.Loop, load, store *ssa.Value) bool {
	if load.Op != ssa.OpVector || store.Op != ssa.OpVector {
		t := accessType(load)
		return t != ssa.Void && !t.IsVector() && t == accessType(store)
	}
	for _, v := range []*ssa.Value{load, store} {
		row := v.Vector().Op.Info()
		if row.Lanes != isa.UnitStride || row.Has(isa.FirstFault) || v.Args[ssa.ArgMask].Op != ssa.OpNone {
			return false
		}
	}
	avl := load.Args[ssa.ArgAVL]
	sameLanes := avl == store.Args[ssa.ArgAVL] && !l.Defines(avl) && ratio(load) == ratio(store)
	return sameLanes && load.Type == storedValue(store).Type && load.Args[ssa.ArgPassthru].Op == ssa.OpUndef
}

func addressArg(access *ssa.Value) int {
	if access.Op == ssa.OpVector {
		return access.Vector().AddressArg()
	}
	return 0
}

func storedValue(store *ssa.Value) *ssa.Value {
	if store.Op == ssa.OpVector {
		return store.Args[ssa.ArgOperands]
	}
	return store.Args[1]
}
