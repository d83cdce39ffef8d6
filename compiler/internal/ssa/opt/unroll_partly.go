package opt

import (
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

const (
	maxCopies = 8
	// maxCopiedSize is the most instructions in the longer body.
	maxCopiedSize = 80
	// worthwhile is the share of the time that twice the copies must come under, to pay for
	// their size, their set-up and the iterations that are left over.
	worthwhile = 0.92
)

// unrolling is the decision to write out several iterations of a one-block loop in each trip.
type unrolling struct {
	*ssa.Loop
	copies int
	count  *ssa.Value
	// segments holds the accesses whose copies become one. If there are any, safe says whether they may.
	segments map[*ssa.Value]*segment
	safe     *ssa.Value
}

// unrollPartly gives the scheduler several iterations of a loop at a time, where the core would
// otherwise wait on each. The old loop stays, for the iterations that are left over.
func (o *optimizer) unrollPartly(f *ssa.Func) {
	if !o.Unroll {
		return
	}
	loops := f.PrepareLoops().Loops
	aliases := alias.New(f)
	// All choices come first: the new blocks would confuse the dominator tree.
	var chosen []unrolling
	for _, l := range loops {
		if !canUnrollPartly(l) {
			continue
		}
		a := scev.New(l)
		if a.Count() == nil {
			continue
		}
		body := o.Core.OfLoop(l, aliases, nil)
		u := unrolling{Loop: l, copies: bestCopies(l, body.Cycles)}
		u.chooseSegments(a, aliases, o.Core, body)
		if u.copies > 1 {
			u.count = a.Expand(a.Count())
			chosen = append(chosen, u)
		}
	}
	if len(chosen) == 0 {
		return
	}
	usedAfter := usedInOtherBlocks(f)
	merged := map[*ssa.Value]*ssa.Value{}
	for _, u := range chosen {
		u.apply(usedAfter, merged)
	}
	for v := range f.Values() {
		for i, a := range v.Args {
			if phi := merged[a]; phi != nil && phi != v && v.Block != a.Block {
				v.Args[i] = phi
			}
		}
	}
	f.Prune()
	for _, run := range []func(*ssa.Func){o.simplify, cleanCFG, numberValues, forwardLoads, removeDeadCode} {
		run(f)
	}
}

func canUnrollPartly(l *ssa.Loop) bool {
	// The scheduler moves nothing across these, or across the branch that a choice becomes.
	isBarrier := func(v *ssa.Value) bool {
		branches := v.Op == ssa.OpSelect || v.Op.IsExtremum() && !l.Header.Func.Target.Has(isa.Zbb)
		callsOrMovesStack := ssa.OpMemCopy <= v.Op && v.Op <= ssa.OpAsm && v.Op != ssa.OpInstruction
		return branches || callsOrMovesStack || v.Has(ssa.Volatile)
	}
	body := l.Header.Values
	return len(l.Blocks) == 1 && 2*len(body) <= maxCopiedSize && !slices.ContainsFunc(body, isBarrier)
}

func bestCopies(l *ssa.Loop, cycles func(copies int) float64) int {
	size := len(l.Header.Values) - len(l.Header.Phis())
	copies, most := 1, maxCopies
	if l.Parent != nil {
		most /= 2 // an inner loop is short as a rule, and would leave too much over
	}
	for more := 2; more <= most && more*size <= maxCopiedSize; more *= 2 {
		if cycles(more) < worthwhile*cycles(copies) {
			copies = more
		}
	}
	return copies
}

// usedInOtherBlocks returns, by ID, whether a value is used outside its own block.
func usedInOtherBlocks(f *ssa.Func) []bool {
	used := make([]bool, f.NumValues())
	for v := range f.Values() {
		for _, a := range v.Args {
			used[a.ID] = used[a.ID] || a.Block != v.Block
		}
	}
	return used
}

// apply builds this, and records in merged the phi of exit that stands for each value of the loop:
//
//	preheader: if count/copies == 0 goto between
//	long:      the copies, count/copies times
//	between:   if count%copies == 0 goto exit
//	header:    the old loop, count%copies times
//	exit:
func (u unrolling) apply(usedAfter []bool, merged map[*ssa.Value]*ssa.Value) {
	header, f, pos := u.Header, u.Header.Func, u.Header.Term.Pos
	before := ssa.At(u.Preheader, pos)
	trips := before.BinaryConst(ssa.OpShrU, u.count, int64(bits.TrailingZeros(uint(u.copies))))
	leftOver := before.BinaryConst(ssa.OpAnd, u.count, int64(u.copies-1))
	if u.safe != nil { // or else the old loop runs every iteration
		trips = before.Binary(ssa.OpAnd, trips, before.Binary(ssa.OpSub, f.Const(ssa.I64, 0), before.Resize(u.safe, ssa.I64, false)))
		leftOver = before.Binary(ssa.OpSub, u.count, before.BinaryConst(ssa.OpMul, trips, int64(u.copies)))
	}
	long, between := f.NewBlock(), f.NewBlock()
	last := u.copyBody(long)

	exit := u.SplitExit(header)
	entry := header.PredIndex(u.Preheader)
	carried := map[*ssa.Value]*ssa.Value{}
	for _, phi := range header.Phis() {
		start, next := phi.Args[entry], phi.Args[1-entry]
		carried[next] = between.NewPhi(phi.Type, start, last(next))
		phi.Args[entry] = carried[next]
	}
	for _, v := range header.Values {
		if !usedAfter[v.ID] {
			continue
		}
		if carried[v] == nil { // one of the two loops runs, so the undefined value is never seen
			carried[v] = between.NewPhi(v.Type, f.Undef(v.Type), last(v))
		}
		merged[v] = exit.NewPhi(v.Type, v, carried[v])
	}

	u.Preheader.Succs = nil
	before.Branch(before.BinaryConst(ssa.OpNe, trips, 0), long, between)
	ssa.At(long, pos).Branch(countDown(long, 0, trips, pos), long, between)
	b := ssa.At(between, pos)
	b.Branch(b.BinaryConst(ssa.OpNe, leftOver, 0), header, exit)
	header.Preds = header.Preds[:2] // between takes the preheader's place
	header.Preds[entry] = between
	header.Term.Args[0] = countDown(header, entry, leftOver, pos)
	header.Succs = []*ssa.Block{header, exit}
}

// copyBody fills a new loop with the copies. The result gives each value's twin in the last one.
func (u unrolling) copyBody(long *ssa.Block) (last func(*ssa.Value) *ssa.Value) {
	phis := u.Header.Phis()
	twins := map[*ssa.Value]*ssa.Value{}
	twinOf := func(v *ssa.Value) *ssa.Value {
		if twin := twins[v]; twin != nil {
			return twin
		}
		return v
	}
	current := make([]*ssa.Value, len(phis))
	for i, phi := range phis {
		start, _ := u.Incoming(phi)
		current[i] = long.NewPhi(phi.Type, start, start)
	}
	for n := range u.copies {
		for i, phi := range phis {
			twins[phi] = current[i]
		}
		for _, v := range u.Header.Values[len(phis):] {
			twin := long.Func.Clone(v)
			for i, a := range v.Args {
				twin.Args[i] = twinOf(a)
			}
			if s := u.segments[v]; s != nil {
				twins[v] = s.addField(long, twin, n)
			} else {
				twins[v] = long.Append(twin)
			}
		}
		for i, phi := range phis {
			_, next := u.Incoming(phi)
			current[i] = twinOf(next)
		}
	}
	for i, phi := range long.Phis() {
		phi.Args[1] = current[i]
	}
	return twinOf
}

// countDown gives a one-block loop a counter, and returns the test that repeats it count times.
// The loop is entered from its predecessor number entry.
func countDown(loop *ssa.Block, entry int, count *ssa.Value, pos ssa.Pos) *ssa.Value {
	b := ssa.At(loop, pos)
	left := loop.NewPhi(ssa.I64, count, count)
	left.Args[1-entry] = b.BinaryConst(ssa.OpAdd, left, -1)
	return b.BinaryConst(ssa.OpNe, left.Args[1-entry], 0)
}
