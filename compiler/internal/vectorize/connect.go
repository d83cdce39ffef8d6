package vectorize

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// connect puts the vector loop beside the scalar one, which runs if a check fails.
func (g *generator) connect(core *cost.Core, merged map[*ssa.Value]*ssa.Value) {
	preheader := g.loop.Preheader
	fails, mostLanes := g.emitChecks(core)
	if mostLanes != nil {
		avl := &g.granted.Args[ssa.ArgAVL]
		*avl = ssa.At(preheader, g.granted.Pos).Binary(ssa.OpMinU, *avl, mostLanes)
	}
	g.enterUnless(fails, g.setup.Block)

	g.closeLoop()
	g.rejoin(g.finish, g.results, merged)
}

// enterUnless goes to a new loop in place of the old one, unless a check fails.
func (p *plan) enterUnless(fails *ssa.Value, start *ssa.Block) {
	p.loop.Preheader.Term.Become(ssa.OpBranch, fails)
	p.loop.Preheader.AddEdge(start)
}

// rejoin goes on from the end of a new loop to what follows the old one. The results are its liveOut.
func (p *plan) rejoin(finish *ssa.Builder, results []*ssa.Value, merged map[*ssa.Value]*ssa.Value) {
	join := p.loop.SplitExit(p.latch)
	finish.Jump(join)
	for i, v := range p.liveOut {
		merged[v] = join.NewPhi(v.Type, v, results[i])
	}
}

func (p *plan) failsAnyCheck() *ssa.Value {
	b := ssa.At(p.loop.Preheader, p.latch.Term.Pos)
	fails := b.Bool(false)
	for _, c := range p.checks {
		fails = b.Binary(ssa.OpOr, fails, c.fails(b, p.scev))
	}
	return fails
}

// emitChecks returns whether some check fails, and otherwise the most iterations that dependences
// allow in a strip, or nil for any number.
func (g *generator) emitChecks(core *cost.Core) (fails, mostLanes *ssa.Value) {
	b := ssa.At(g.loop.Preheader, g.latch.Term.Pos)
	if g.maxVL != 0 {
		mostLanes = b.Const(ssa.I64, g.maxVL)
	}
	fails = g.failsAnyCheck()
	if len(g.distances) == 0 {
		return fails, mostLanes
	}
	fewest := g.fewestLanes(core)
	for _, d := range g.distances {
		tooNear, lanes := d.emit(b, g.scev, fewest)
		fails = b.Binary(ssa.OpOr, fails, tooNear)
		if mostLanes != nil {
			lanes = b.Binary(ssa.OpMinU, mostLanes, lanes)
		}
		mostLanes = lanes
	}
	return fails, mostLanes
}

// keepsVL reports whether the loop asks for vl once, and not in every strip. An inner loop is
// likely to have too few strips to pay for the second test that this needs.
func (g *generator) keepsVL() bool {
	return g.loop.Parent == nil || g.isCapped() || g.isOneStrip()
}

// isCapped reports whether dependences limit the length of a strip.
func (g *generator) isCapped() bool { return g.maxVL != 0 || len(g.distances) > 0 }

func (g *generator) isOneStrip() bool {
	count, leastVLMAX := g.scev.Count(), g.latch.Func.Target.MinVLEN()>>g.logRatio
	return !g.isCapped() && count.Kind == scev.Const && uint64(count.Int) <= uint64(leastVLMAX)
}

// closeLoop repeats the strip until no iteration is left.
func (g *generator) closeLoop() {
	strip := g.body.Block
	switch {
	case g.isOneStrip():
		g.setup.Jump(strip)
		g.body.Branch(g.body.Bool(false), strip, g.exit)
	case g.keepsVL():
		g.closeKeepingVL()
	default:
		g.setup.Jump(strip)
		g.body.Branch(g.body.BinaryConst(ssa.OpNe, g.left.Args[1], 0), strip, g.exit)
	}
}

// closeKeepingVL repeats the strip with the first vl while that many iterations are left. The rest
// are fewer than VLMAX, so one more strip is granted them all:
//
//	        vl = vsetvli(count)
//	resize:
//	strip:  ...; left -= vl; if left >= vl goto strip
//	        if left != 0 { vl = vsetvli(left); goto resize }
func (g *generator) closeKeepingVL() {
	strip, pos, left := g.body.Block, g.body.Pos, g.left.Args[1]
	resize, rest, last := g.body.NewBlock(), g.body.NewBlock(), ssa.At(g.body.NewBlock(), pos)
	strip.Values = slices.DeleteFunc(strip.Values, func(v *ssa.Value) bool { return v == g.vl })
	resize.Append(g.vl).Args[1] = last.SetVL(left, sewOf(g.widest), g.widest.LMUL())
	for _, phi := range strip.Phis() {
		phi.Args[0] = resize.NewPhi(phi.Type, phi.Args[0], phi.Args[1])
	}
	g.setup.Jump(resize)
	ssa.At(resize, pos).Jump(strip)
	g.body.Branch(g.body.Binary(ssa.OpLeU, g.vl, left), strip, rest)
	b := ssa.At(rest, pos)
	b.Branch(b.BinaryConst(ssa.OpNe, left, 0), last.Block, g.exit)
	last.Jump(resize)
}
