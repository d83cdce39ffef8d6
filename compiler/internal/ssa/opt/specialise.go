package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

const (
	// maxSpecialisedSize is the most instructions in a loop that is copied.
	maxSpecialisedSize = 64
	// maxSpecialised is the most copies in one function. Each costs some passes over all of it.
	maxSpecialised = 6
)

// specialiseLoops makes two loops of one that tests something which is known beforehand.
func (o *optimizer) specialiseLoops(f *ssa.Func) {
	for range maxSpecialised {
		if !o.Unroll || !slices.ContainsFunc(f.PrepareLoops().Loops, specialise) {
			return
		}
		f.Prune()
		f.Sweep()
		for _, run := range []func(*ssa.Func){
			promote, o.simplify, cleanCFG, o.simplify, o.hoistInvariants, numberValues, removeDeadCode, cleanCFG,
		} {
			run(f)
		}
	}
}

func specialise(l *ssa.Loop) (changed bool) {
	size := 0
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Values, isAsm) {
			return false
		}
		size += len(b.Values) + 1
	}
	if l.HasInner || size > maxSpecialisedSize {
		return false
	}
	return unswitch(l) || splitRange(l)
}

// unswitch decides before the loop a branch that always goes one way, between a copy for each way.
func unswitch(l *ssa.Loop) (changed bool) {
	always := firstExit(l)
	i := slices.IndexFunc(l.Blocks, func(b *ssa.Block) bool {
		return b.Term.Op == ssa.OpBranch && !l.Defines(b.Term.Args[0]) && l.Dom().Dominates(b, always)
	})
	if i < 0 {
		return false
	}
	f, branch := l.Header.Func, l.Blocks[i].Term
	c := copyLoop(l)
	for _, b := range l.Blocks {
		for j, exit := range b.Succs {
			if !l.Contains(exit) {
				c.blocks[b].Succs[j] = exit
				exit.AddPredLike(c.blocks[b], exit.PredIndex(b), c.translate)
			}
		}
	}
	l.Preheader.Term.Become(ssa.OpBranch, branch.Args[0])
	l.Preheader.Succs = append(l.Preheader.Succs, c.blocks[l.Header])
	branch.Args[0], c.values[branch].Args[0] = f.Bool(true), f.Bool(false)
	return true
}

// copyLoop copies l, for its preheader to enter. The values that leave a block go through slots, which
// promotion then merges. The caller connects the exits.
func copyLoop(l *ssa.Loop) *copier {
	f := l.Header.Func
	chosen := make([]bool, f.NumBlocks())
	for _, b := range l.Blocks {
		chosen[b.ID] = true
	}
	demote(f, chosen)
	c := newCopier(f, func(v *ssa.Value) *ssa.Value { return v })
	c.copyBlocks(l.Blocks)
	c.blocks[l.Header].Preds[l.Header.PredIndex(l.Preheader)] = l.Preheader
	return c
}

// A rangeTest compares the counter of `for (; i < n; i++)` with a limit, as `i < limit` or `limit <= i`.
type rangeTest struct {
	*ssa.Value
	counter, limit *ssa.Value
}

// splitRange runs the iterations below the limit of a range test in a copy of the loop:
//
//	preheader: if start >= min(n, limit) goto between
//	copy:      while i < min(n, limit)
//	between:   if i >= n goto exit
//	loop:      while i < n
func splitRange(l *ssa.Loop) (changed bool) {
	test, ok := findRangeTest(l)
	if !ok {
		return false
	}
	f, header, latch := l.Header.Func, l.Header, l.Latches[0]
	goesOn, entry := latch.Term.Args[0], header.PredIndex(l.Preheader)
	less, n := goesOn.Op, goesOn.Args[1]
	exit := latch.SplitEdge(1)
	c := copyLoop(l)

	before, between := ssa.At(l.Preheader, test.Pos), f.NewBlock()
	least := ssa.OpMin
	if less == ssa.OpLtU {
		least = ssa.OpMinU
	}
	end := before.Binary(least, n, test.limit)
	l.Preheader.Term.Become(ssa.OpBranch, before.Binary(less, test.counter.Args[entry], end))
	l.Preheader.Succs = []*ssa.Block{c.blocks[header], between}
	last := c.blocks[latch]
	last.Term.Args[0] = ssa.At(last, goesOn.Pos).Binary(less, c.values[test.counter].Args[1-entry], end)
	last.Succs[1] = between

	between.Preds = []*ssa.Block{l.Preheader, last}
	for _, phi := range header.Phis() {
		phi.Args[entry] = between.NewPhi(phi.Type, phi.Args[entry], c.values[phi].Args[1-entry])
	}
	b := ssa.At(between, goesOn.Pos)
	b.Branch(b.Binary(less, test.counter.Args[entry], n), header, exit)
	header.Preds = header.Preds[:2] // between takes the preheader's place
	header.Preds[entry] = between

	below := test.Op == less
	c.values[test.Value].ReplaceWith(f.Bool(below))
	test.ReplaceWith(f.Bool(!below))
	return true
}

func findRangeTest(l *ssa.Loop) (test rangeTest, ok bool) {
	counter := risingCounter(l)
	if counter == nil {
		return test, false
	}
	less := l.Latches[0].Term.Args[0].Op
	atLeast, _ := less.Negated()
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == less && v.Args[0] == counter:
				test = rangeTest{v, counter, v.Args[1]}
			case v.Op == atLeast && v.Args[1] == counter:
				test = rangeTest{v, counter, v.Args[0]}
			default:
				continue
			}
			// A limit that the loop may never look at may be poison.
			if test.limit.IsLeaf() || !l.Defines(test.limit) && l.RunsEachTime(b) {
				return test, true
			}
		}
	}
	return test, false
}

// risingCounter returns the i of a loop that runs only while i < n, and steps it by one; or nil.
func risingCounter(l *ssa.Loop) *ssa.Value {
	latch := l.Latches[0]
	if len(l.Latches) > 1 || l.MayLeaveEarly() || latch.Term.Op != ssa.OpBranch || latch.Succs[0] != l.Header {
		return nil
	}
	goesOn := latch.Term.Args[0]
	if goesOn.Op != ssa.OpLt && goesOn.Op != ssa.OpLtU || l.Defines(goesOn.Args[1]) {
		return nil
	}
	for _, phi := range l.Header.Phis() {
		_, next := l.Incoming(phi)
		stepsByOne := next.Op == ssa.OpAdd && next.Args[0] == phi && next.Args[1].IsConst(1)
		if next == goesOn.Args[0] && stepsByOne && scev.New(l).IsBounded(phi) {
			return phi
		}
	}
	return nil
}
