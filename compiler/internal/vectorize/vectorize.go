// Package vectorize turns innermost scalar loops into strip-mined RVV loops, which are right for
// any VLEN and any legal choice of vl, and have no scalar remainder.
//
// It first plans each loop, without changing it: what each phi is, how each address moves, and
// what must be checked at run time. It then builds the vector loop beside the scalar one, at the
// LMUL that should be quickest. docs/vectoriser.md says which loops qualify.
package vectorize

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

// The largest loops that are considered, since planning compares their parts in pairs.
const (
	maxBlocks   = 48
	maxValues   = 1000
	maxAccesses = 64
	maxCases    = 8
)

// minCount is the fewest iterations for which a vector loop pays for its set-up.
const minCount = 4

// Func vectorises the loops of f that it can, and reports whether there were any. The scalar loops
// stay, behind a branch that may be constant. If remark is not nil, it is told of each loop.
func Func(f *ssa.Func, core *cost.Core, remark func(ssa.Pos, string)) bool {
	nest := f.PrepareLoops()
	if len(nest.Loops) == 0 || !f.Target.Has(isa.Zve32x) {
		return false
	}
	aliases, liveOut := alias.New(f), liveOutOfLoops(f, nest)
	// All plans come first: building changes the graph that planning reads.
	var plans []*plan
	for _, l := range slices.Backward(nest.Loops) {
		if !l.HasInner {
			p := &plan{loop: l, latch: l.Latches[0], aliases: aliases, liveOut: liveOut[l]}
			p.refusal = p.analyse()
			plans = append(plans, p)
		}
	}
	merged := map[*ssa.Value]*ssa.Value{}
	changed := false
	for _, p := range plans {
		text := p.carryOut(core, merged)
		changed = changed || p.refusal == nil || errors.Is(p.refusal, errSlowSum)
		if remark != nil && !errors.Is(p.refusal, errAlreadyVector) {
			remark(p.latch.Term.Pos, text)
		}
	}
	f.Prune()
	for v := range f.Values() {
		for i, a := range v.Args {
			if phi := merged[a]; phi != nil && phi != v && nest.Of(v.Block) != nest.Of(a.Block) {
				v.Args[i] = phi
			}
		}
	}
	return changed
}

// liveOutOfLoops returns the values of each loop's own blocks that are used elsewhere.
func liveOutOfLoops(f *ssa.Func, nest *ssa.LoopNest) map[*ssa.Loop][]*ssa.Value {
	liveOut := map[*ssa.Loop][]*ssa.Value{}
	seen := make([]bool, f.NumValues())
	for v := range f.Values() {
		for _, a := range v.Args {
			if l := nest.Of(a.Block); l != nil && l != nest.Of(v.Block) && !seen[a.ID] {
				seen[a.ID] = true
				liveOut[l] = append(liveOut[l], a)
			}
		}
	}
	return liveOut
}

// plan is what is known of one loop before anything is built.
type plan struct {
	loop    *ssa.Loop
	latch   *ssa.Block
	aliases *alias.Analysis
	liveOut []*ssa.Value
	refusal error // why the loop stays scalar, in the user's terms

	scev        *scev.Analysis
	accesses    []*access // in program order
	reductions  []*reduction
	delayedPhis []*ssa.Value
	searches    bool      // see search.go
	mirrored    bool      // see mirror.go
	reloaded    []*access // the phis of a search that stand for loads
	checks      []check
	distances   []unknownDistance
	maxVL       int64 // the most iterations that dependences let run at once, or 0 for any number
	intervals   map[*ssa.Value]interval
}

var errAlreadyVector = errors.New("it has vector instructions already")

func (p *plan) analyse() error {
	if err := p.checkShape(); err != nil {
		return err
	}
	p.scev, p.intervals = scev.NewAssuming(p.loop, p.loadEarly()), map[*ssa.Value]interval{}
	count := p.scev.Count()
	p.searches = count == nil || p.loop.MayLeaveEarly()
	if p.searches {
		p.scev = scev.New(p.loop) // no check will stand behind the early loads
		return p.analyseSearch()
	}
	if count.Kind == scev.Const && uint64(count.Int) < minCount {
		return fmt.Errorf("it runs only %d times", count.Int)
	}
	if err := p.findReductions(); err != nil {
		return err
	}
	if err := p.findAccesses(); err != nil {
		return err
	}
	if len(p.delayedPhis) > 0 && !p.loadsMayComeFirst() {
		return errCarried
	}
	if len(p.reductions) == 0 && !slices.ContainsFunc(p.accesses, (*access).isStore) {
		return errors.New("it neither stores nor accumulates")
	}
	if err := p.checkDependences(); err != nil {
		return err
	}
	p.findSegments()
	p.mirrored = p.prefersMirror()
	return nil
}

func (p *plan) checkShape() error {
	values := p.values()
	for _, v := range values {
		takesVector := slices.ContainsFunc(v.Args, func(a *ssa.Value) bool { return a.Type.IsVector() })
		if takesVector || v.Type.IsVector() || v.Op == ssa.OpVector || v.Op == ssa.OpSetVL {
			return errAlreadyVector
		}
	}
	if len(p.loop.Blocks) > maxBlocks || len(values) > maxValues {
		return errors.New("it is too large")
	}
	for i, b := range p.loop.Blocks {
		goesBack := func(s *ssa.Block) bool { return slices.Contains(p.loop.Blocks[:i+1], s) }
		switch {
		case b.Term.Op == ssa.OpSwitch && (b == p.latch || len(b.Term.Cases()) > maxCases):
			return errors.New("it has a large switch")
		case b != p.latch && slices.ContainsFunc(b.Succs, goesBack):
			return errors.New("it can be repeated from the middle")
		}
	}
	for _, v := range values {
		if err := supported(v); err != nil {
			return err
		}
	}
	return nil
}

func supported(v *ssa.Value) error {
	switch {
	case v.Op == ssa.OpCall || v.Op == ssa.OpMemCopy || v.Op == ssa.OpMemSet:
		return errors.New("it calls a function")
	case v.Has(ssa.Volatile) && v.UsesFloatEnvironment():
		return errors.New("its function uses the floating-point environment")
	case v.Has(ssa.Unaligned):
		return errors.New("it has an access that may be misaligned, on which vector hardware may trap")
	case v.Has(ssa.Volatile):
		return errors.New("it has a volatile access")
	case v.Type == ssa.F16 || slices.ContainsFunc(v.Args, func(a *ssa.Value) bool { return a.Type == ssa.F16 }):
		return errors.New("vectors of _Float16 would need Zvfh")
	case v.Op > ssa.OpStore, v.Op == ssa.OpTrunc && v.Type == ssa.I1, v.Op == ssa.OpSelect && v.Type == ssa.I1:
		return fmt.Errorf("%v has no vector form", v.Op)
	}
	return nil
}

// values returns the loop's instructions, less the terminators, in an order in which they can run.
func (p *plan) values() []*ssa.Value {
	var values []*ssa.Value
	for _, b := range p.loop.Blocks {
		values = append(values, b.Values...)
	}
	return values
}

// isAffine reports whether v is an integer that changes by the same amount on each iteration.
func (p *plan) isAffine(v *ssa.Value) bool {
	if !v.Type.IsInt() || v.Type == ssa.I1 {
		return false
	}
	_, _, ok := p.scev.Affine(p.scev.Expr(v))
	return ok
}
