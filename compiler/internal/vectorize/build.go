package vectorize

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/march"
	"github.com/rvsim/rvsim/internal/vstate"
)

const (
	// registerBudget leaves v0 to v7 for masks and for the alignment of groups.
	registerBudget = 24
	// maxLogRatio is that of e64,m1 and e8,mf8: the fewest lanes.
	maxLogRatio = 6
)

// generator builds one candidate for the vector loop, in blocks that nothing leads to yet.
type generator struct {
	*plan
	logRatio            int // of SEW to LMUL, which all its instructions share
	setup, body, finish *ssa.Builder
	exit                *ssa.Block // where finish starts
	vl, goesOn          *ssa.Value
	granted             *ssa.Value // the result of the vsetvli
	longest             *ssa.Value // the AVL of what must cover the lanes of every strip, or nil for VLMAX
	left                *ssa.Value // the phi of the iterations that are still to run
	widest              ssa.Type   // the widest vector
	tooWide             bool       // some group or segment needs more than 8 registers
	missing             isa.Ext    // the extensions that it needs and the target lacks

	values   map[laneKey]*ssa.Value
	masks    map[maskKey]*ssa.Value
	accessOf map[*ssa.Value]*access
	counters []counter
	results  []*ssa.Value // what plan.liveOut are after the loop; for a search, the header's phis
}

// counter is a scalar that holds an affine expression's value on the first iteration of each strip.
type counter struct {
	expr      *scev.Expr
	phi, step *ssa.Value
}

// carryOut builds the vector loop if the plan allows it, and returns the remark. It records in
// merged the phi that stands, after the loop, for each value of the scalar loop.
func (p *plan) carryOut(core *cost.Core, merged map[*ssa.Value]*ssa.Value) string {
	var g *generator
	if p.refusal == nil {
		g, p.refusal = p.quickest(core)
	}
	if errors.Is(p.refusal, errSlowSum) && p.canStoreOnce() {
		p.storeOnce(merged)
	}
	switch {
	case p.refusal != nil:
		return "loop not vectorised: " + p.refusal.Error()
	case p.searches:
		g.connectSearch()
	default:
		g.connect(core, merged)
	}
	return g.remark()
}

// quickest tries each LMUL that fits the registers, from the largest down, while they get better.
func (p *plan) quickest(core *cost.Core) (best *generator, err error) {
	err = fmt.Errorf("it needs more than %d vector registers", registerBudget)
	for logRatio := p.leastLogRatio(); logRatio <= maxLogRatio; logRatio++ {
		g := p.generate(logRatio)
		if g.missing != 0 {
			err = errors.New(march.Complaint("it", g.missing))
			break
		}
		if g.tooWide || ssa.VectorPressure([]*ssa.Block{g.body.Block}) > registerBudget {
			continue
		}
		if best != nil && g.slowness(core) >= best.slowness(core) {
			break
		}
		best = g
	}
	if best == nil {
		return nil, err
	}
	if err := best.losesToScalar(core); err != nil {
		return nil, err
	}
	return best, nil
}

// leastLogRatio rules out groups that the smallest VLEN would leave half empty.
func (p *plan) leastLogRatio() int {
	target := p.latch.Func.Target
	lanes := uint64(target.MinVLEN())
	if count := p.scev.Count(); count != nil && count.Kind == scev.Const {
		lanes = min(lanes, uint64(count.Int))
	}
	if p.maxVL != 0 {
		lanes = min(lanes, uint64(p.maxVL))
	}
	return min(bits.Len(uint(target.MinVLEN()-1))-bits.Len64(lanes-1), bits.Len(uint(target.ELEN()-1)))
}

func (g *generator) remark() string {
	text := fmt.Sprintf("loop vectorised with e%d, %v", g.widest.Bits(), g.widest.LMUL())
	if g.searches {
		text += ", up to the iteration that leaves it"
	}
	if g.maxVL != 0 {
		text += fmt.Sprintf(", at most %d iterations at a time", g.maxVL)
	}
	if n := len(g.checks) + len(g.distances); n > 0 {
		text += fmt.Sprintf("; run-time checks for overlap or wrap: %d", n)
	}
	return text
}

func (p *plan) generate(logRatio int) *generator {
	f, pos := p.latch.Func, p.latch.Term.Pos
	g := &generator{
		plan: p, logRatio: logRatio,
		setup: ssa.At(f.NewBlock(), pos), body: ssa.At(f.NewBlock(), pos), finish: ssa.At(f.NewBlock(), pos),
		values: map[laneKey]*ssa.Value{}, masks: map[maskKey]*ssa.Value{}, accessOf: map[*ssa.Value]*access{},
	}
	g.exit = g.finish.Block
	g.vectorOf(ssa.I8) // the widest type, if the loop turns out to need no lanes
	if p.searches {
		g.generateSearch()
		return g
	}
	count := p.scev.Expand(p.scev.Count())
	g.left = g.body.Block.NewPhi(ssa.I64, count, count)
	asking, avl := g.body, g.left
	if g.keepsVL() {
		asking, avl = g.setup, count
	}
	g.granted = asking.SetVL(avl, vstate.E8, g.lmulOf(ssa.I8))
	g.vl = g.granted
	if g.keepsVL() {
		g.vl = g.body.Block.NewPhi(ssa.I64, g.granted, g.granted)
		if !slices.ContainsFunc(g.reductions, (*reduction).isProduct) {
			g.longest = g.granted
		}
	}
	g.generateStrip()
	// Now that the widest type is known, the vsetvli can be the one that most instructions need.
	g.granted.Aux = ssa.VectorInst{SEW: sewOf(g.widest), LMUL: g.widest.LMUL()}
	g.body.Pos = pos
	g.advanceCounters()
	g.left.Args[1] = g.body.Binary(ssa.OpSub, g.left, g.vl)
	return g
}

func (g *generator) advanceCounters() {
	for _, c := range g.counters {
		c.phi.Args[1] = g.body.Binary(ssa.OpPtrAdd, c.phi, g.body.Binary(ssa.OpMul, g.vl, c.step))
	}
}

// generateStrip builds the stores and reductions. All else is built as they ask for it.
func (g *generator) generateStrip() {
	accumulators := make([]*ssa.Value, len(g.reductions))
	for i, r := range g.reductions {
		accumulators[i] = g.startReduction(r)
	}
	for _, a := range g.accesses {
		g.accessOf[a.v] = a
	}
	for _, a := range g.accesses {
		if a.isStore() && !g.isFinalStore(a.v) && a == slices.MaxFunc(a.fields, byIndex) {
			g.store(a)
		}
	}
	for i, r := range g.reductions {
		accumulators[i].Args[1] = g.stepReduction(r, accumulators[i])
	}
	final := func(v *ssa.Value) *ssa.Value {
		if i := slices.IndexFunc(g.reductions, func(r *reduction) bool { return r.next == v }); i >= 0 {
			return g.finishReduction(g.reductions[i], accumulators[i].Args[1])
		}
		return g.lastValue(v)
	}
	for _, v := range g.liveOut {
		g.results = append(g.results, final(v))
	}
	for _, a := range g.accesses {
		if g.isFinalStore(a.v) {
			g.finish.Store(a.v.Args[0], final(a.v.Args[1]))
		}
	}
}

// lastValue returns what v is in the last iteration.
func (g *generator) lastValue(v *ssa.Value) *ssa.Value {
	if g.isAffine(v) {
		return g.scev.Expand(g.scev.Last(g.scev.Expr(v)))
	}
	if g.mirrored {
		return g.laneZero(g.finish, g.lanes(v, v.Type))
	}
	return g.lastLane(g.finish, g.lanes(v, v.Type))
}

// counterFor returns the value of an affine expression on the first iteration of the strip, as an I64.
func (g *generator) counterFor(e *scev.Expr) *ssa.Value {
	if i := slices.IndexFunc(g.counters, func(c counter) bool { return c.expr == e }); i >= 0 {
		return g.counters[i].phi
	}
	start, step, _ := g.scev.Affine(e)
	first := g.scev.Expand(g.scev.Resize(start, ssa.I64, scev.SExt))
	if step.IsConst(0) {
		return first
	}
	phi := g.body.Block.NewPhi(ssa.I64, first, first)
	g.counters = append(g.counters, counter{e, phi, g.scev.Expand(g.scev.Resize(step, ssa.I64, scev.SExt))})
	return phi
}

func sewOf(t ssa.Type) vstate.SEW { return vstate.SEW(bits.TrailingZeros(uint(t.Size()))) }

func (g *generator) lmulOf(elem ssa.Type) vstate.LMUL {
	return vstate.LMUL(bits.TrailingZeros(uint(elem.Bits())) - g.logRatio)
}

// vectorOf returns the type that holds a strip of elem.
func (g *generator) vectorOf(elem ssa.Type) ssa.Type {
	t := ssa.Vector(elem, g.lmulOf(elem))
	g.tooWide = g.tooWide || t.LMUL() > vstate.M8
	if t.Bits() > g.widest.Bits() {
		g.widest = t
	}
	return t
}

// emitIn appends an instruction to b, at the SEW of elem.
func (g *generator) emitIn(b *ssa.Builder, op isa.Op, elem, result ssa.Type, args ssa.VectorArgs) *ssa.Value {
	if op == isa.Invalid {
		panic("vectorize: an operation has no instruction")
	}
	inst := ssa.VectorInst{Op: op, SEW: sewOf(elem), LMUL: g.vectorOf(elem).LMUL()}
	if !g.tooWide {
		g.missing |= march.VectorNeeds(op, inst.VType()) &^ b.Target.Ext()
	}
	return b.Vector(inst, result, args)
}

// emitAs appends an unmasked instruction to the strip.
func (g *generator) emitAs(op isa.Op, elem, result ssa.Type, operands ...*ssa.Value) *ssa.Value {
	return g.emitIn(g.body, op, elem, result, ssa.VectorArgs{AVL: g.vl, Operands: operands})
}

// emit is emitAs for a result whose elements are SEW wide.
func (g *generator) emit(op isa.Op, elem ssa.Type, operands ...*ssa.Value) *ssa.Value {
	return g.emitAs(op, elem, g.vectorOf(elem), operands...)
}

// emitOnce is emit for what is the same in every strip: it fills their lanes before the loop.
func (g *generator) emitOnce(op isa.Op, elem ssa.Type, operands ...*ssa.Value) *ssa.Value {
	return g.emitIn(g.setup, op, elem, g.vectorOf(elem), ssa.VectorArgs{AVL: g.longest, Operands: operands})
}
