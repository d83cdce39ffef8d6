package opt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

const (
	// maxDelayed is the most instructions from a reduction's result to its store, that one included.
	maxDelayed = 6
	// maxDelayChecks is the most loads that are tested against a delayed store.
	maxDelayChecks = 3
)

// A delay is the decision to store the result of each row one iteration late.
type delay struct {
	outer, inner *ssa.Loop
	chain        []*ssa.Value // from the first use of the result to the store
	analysis     *scev.Analysis
	loads        []strips // those that the store may change
}

// delayResults lets a loop that reduces one row after another start on the next row before it stores the result of
// the last. Otherwise the core waits for each reduction with nothing to load:
//
//	for each row {
//		if the row may cover the pending result, store that
//		inner loop
//		store the pending result, if any
//		reduce, giving the next
//	}
//	store the pending result
func (o *optimizer) delayResults(f *ssa.Func) {
	if !o.Core.RunsAheadInOrder() {
		return
	}
	loops := f.PrepareLoops().Loops
	aliases := alias.New(f)
	uses := f.UseCounts()
	// All choices come first: the new blocks would confuse the loops.
	var chosen []delay
	for _, l := range loops {
		if len(l.Blocks) > 1 || l.Parent == nil {
			continue
		}
		d := delay{outer: l.Parent, inner: l}
		if d.findChain(uses) && d.findLoads(aliases) {
			chosen = append(chosen, d)
		}
	}
	for _, d := range chosen {
		d.apply()
	}
	f.Prune()
}

func (d *delay) store() *ssa.Value { return d.chain[len(d.chain)-1] }

// findChain reports whether the outer loop's last access stores what it makes of a scalar from the vector unit.
func (d *delay) findChain(uses []int) bool {
	latch := d.outer.Latches[0]
	if len(d.outer.Latches) > 1 || latch.Term.Op != ssa.OpBranch || !d.outer.Exits(latch) || d.outer.MayLeaveEarly() {
		return false
	}
	for _, v := range slices.Backward(latch.Values) {
		if !v.ReadsMemory() && !v.HasEffect() {
			continue
		}
		if v.Op != ssa.OpStore || v.Args[1].Type.IsVector() {
			return false
		}
		chain, ok := chainTo(v.Args[1], latch, uses, maxDelayed-1)
		d.chain = append(chain, v)
		return ok
	}
	return false
}

// chainTo returns the scalar instructions of b by which a vector's first lane becomes v, and nothing else.
func chainTo(v *ssa.Value, b *ssa.Block, uses []int, most int) (chain []*ssa.Value, ok bool) {
	switch {
	case v.Block != b || uses[v.ID] > 1 || !v.IsPure():
		return nil, false
	case v.Op == ssa.OpVector:
		return nil, v.Vector().Op.Info().Lanes == isa.ScalarExtract
	case most == 0 || v.Op == ssa.OpPhi || v.Op == ssa.OpSetVL:
		return nil, false
	}
	for _, a := range v.Args {
		if chain, ok = chainTo(a, b, uses, most-1); ok {
			return append(chain, v), true
		}
	}
	return nil, false
}

// findLoads reports whether all that the store would pass is harmless, or a load that can be tested.
func (d *delay) findLoads(aliases *alias.Analysis) bool {
	d.analysis = scev.New(d.inner)
	store := d.store()
	for _, b := range d.outer.Blocks {
		isInner := b == d.inner.Header
		if !isInner && d.outer.InInnerLoop(b) {
			return false
		}
		for _, v := range b.Values {
			if v.Has(ssa.Volatile) || v != store && v.HasEffect() {
				return false
			}
			if b == store.Block || !v.ReadsMemory() || !mayClobber(aliases, store, v) {
				continue
			}
			load, ok := stripsOf(d.inner, d.analysis, v)
			if !isInner || !ok {
				return false
			}
			d.loads = append(d.loads, load)
		}
	}
	return len(d.loads) <= maxDelayChecks
}

func (d *delay) apply() {
	store := d.store()
	latch, f := store.Block, store.Block.Func
	pending := d.carryOperands()
	started := d.outer.NewPhi(ssa.I1, f.Const(ssa.I1, 0), f.Const(ssa.I1, 1))

	if len(d.loads) > 0 { // to store it twice does no harm, since nothing else is written
		b := ssa.At(d.inner.Preheader, store.Pos)
		stored := extent{cmp.Or(pending[store.Args[0]], store.Args[0]), b.Const(ssa.I64, store.Args[1].Type.Size())}
		covered := b.Const(ssa.I1, 0)
		for _, load := range d.loads {
			covered = b.Binary(ssa.OpOr, covered, load.mayCover(b, d.analysis, stored))
		}
		d.storeIf(b.Block, b.Binary(ssa.OpAnd, covered, started), pending)
	}

	rest := latch.SplitAt(len(latch.Phis()))
	ssa.At(latch, store.Pos).Jump(rest)
	d.storeIf(latch, started, pending)

	rest.Values = slices.DeleteFunc(rest.Values, func(v *ssa.Value) bool { return slices.Contains(d.chain, v) })
	exit := d.outer.SplitExit(rest)
	for _, v := range d.chain {
		exit.Append(v)
	}
}

// carryOperands returns, for each operand of the chain that varies, a phi with its value in the iteration before.
func (d *delay) carryOperands() map[*ssa.Value]*ssa.Value {
	f, pending := d.outer.Header.Func, map[*ssa.Value]*ssa.Value{}
	for _, v := range d.chain {
		for _, a := range v.Args {
			if d.outer.Defines(a) && !slices.Contains(d.chain, a) && pending[a] == nil {
				pending[a] = d.outer.NewPhi(a.Type, f.Const(a.Type, 0), a)
			}
		}
	}
	return pending
}

// storeIf makes a block that ends in a jump run the chain on the pending operands, if a condition holds.
func (d *delay) storeIf(b *ssa.Block, condition *ssa.Value, pending map[*ssa.Value]*ssa.Value) {
	after := b.SplitEdge(0)
	then := b.SplitEdge(0)
	b.Term.Become(ssa.OpBranch, condition)
	b.AddEdge(after)
	copies := maps.Clone(pending)
	for _, v := range d.chain {
		copies[v] = cloneInto(then, v)
		for i, a := range v.Args {
			copies[v].Args[i] = cmp.Or(copies[a], a)
		}
	}
}
