package vectorize

import (
	"errors"
	"math"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// likelyCounts returns some numbers of iterations for which the loop should be quick.
func (p *plan) likelyCounts() []float64 {
	switch count := p.scev.Count(); {
	case p.searches:
		return []float64{8, 32, 128}
	case count.Kind == scev.Const:
		return []float64{float64(uint64(count.Int))}
	case p.loop.Parent == nil:
		return []float64{30, 200, 1300}
	case p.isTriangular(count):
		return []float64{6, 20, 65}
	}
	return []float64{12, 40, 130} // over a row, as a rule
}

// isTriangular reports whether a count changes as an outer loop goes on.
func (p *plan) isTriangular(count *scev.Expr) bool {
	const maxDepth = 4
	outermost := p.loop
	for outermost.Parent != nil {
		outermost = outermost.Parent
	}
	var changes func(e *scev.Expr, depth int) bool
	changes = func(e *scev.Expr, depth int) bool {
		if e.Kind == scev.Unknown {
			return e.Value.Op == ssa.OpPhi && outermost.Defines(e.Value)
		}
		return depth > 0 && slices.ContainsFunc(e.Args, func(arg *scev.Expr) bool { return changes(arg, depth-1) })
	}
	return changes(count, maxDepth)
}

// slowness ranks the candidates for one loop, by the product of their times at the likely counts.
func (g *generator) slowness(core *cost.Core) float64 {
	product := 1.0
	for _, count := range g.likelyCounts() {
		product *= g.cycles(core, count)
	}
	return product
}

// scalarCycles estimates an iteration of the scalar loop, which may yet be unrolled.
func (p *plan) scalarCycles(core *cost.Core) float64 {
	return core.OfLoop(p.loop, p.aliases, p.isFinalStore).Cycles(2)
}

var (
	errSlowSum = errors.New("the core would be slower at its floating-point sum, which must keep its order; " +
		"-ffast-math would allow reordering")
	errSlowScatter = errors.New("the core would be slower at its indexed stores, which keep meeting in a small table")
)

// losesToScalar says why the scalar loop would be quicker, if it would. That is to be feared only where
// the vector unit takes several cycles for each lane.
func (g *generator) losesToScalar(core *cost.Core) error {
	const margin = 0.85 // for the checks, and for the result's way back to a scalar register
	var why error
	switch {
	case slices.ContainsFunc(g.reductions, func(r *reduction) bool { return r.ordered != nil }):
		why = errSlowSum
	case g.conflictCycles(core) > 0:
		why = errSlowScatter
	default:
		return nil
	}
	product, each := 1.0, margin*g.scalarCycles(core)
	for _, count := range g.likelyCounts() {
		product *= count * each
	}
	if product < g.slowness(core) {
		return why
	}
	return nil
}

// conflictCycles estimates what the indexed stores of one iteration lose by coming back to a cache line.
func (p *plan) conflictCycles(core *cost.Core) (cycles float64) {
	for _, a := range p.accesses {
		if !a.isStore() || a.addr != nil {
			continue
		}
		if _, offsets, bounded := p.tableOf(a); bounded {
			cycles += core.OfConflicts(offsets.high - offsets.low + a.elem.Size())
		}
	}
	return cycles
}

// fewestLanes returns the length of the shortest strip that is quicker than the scalar loop.
func (g *generator) fewestLanes(core *cost.Core) int64 {
	strip := core.OfVectors(g.body.Block, minDistance/g.vlmax(core))
	lanes := min(math.Ceil(strip.Path/g.scalarCycles(core)), g.vlmax(core))
	return max(int64(lanes), minDistance)
}

func (g *generator) vlmax(core *cost.Core) float64 { return float64(core.VLEN >> g.logRatio) }

// cycles estimates the time that the vector loop takes. A larger LMUL has fewer strips to wait for,
// but more idle lanes in the last one, and more to set up and to reduce.
func (g *generator) cycles(core *cost.Core, iterations float64) float64 {
	strips := max(iterations/g.vlmax(core)+0.5, 1) // the last is half empty, on average
	if count := g.scev.Count(); g.searches || count.Kind == scev.Const {
		strips = math.Ceil(iterations / g.vlmax(core))
	}
	if g.maxVL != 0 {
		strips = max(strips, iterations/float64(g.maxVL))
	}
	share := iterations / strips / g.vlmax(core)
	overhead := core.Vsetvli
	if g.searches {
		share = 1
		overhead += waitForExit
	}
	strip := core.OfVectors(g.body.Block, share)
	// A strip starts while the one before it is still in the queues.
	each := max(strip.Work, strip.Path-core.Backlog, strip.Recurrence)
	once := core.OfVectors(g.setup.Block, 1).Work + core.OfVectors(g.exit, 1).Path
	return once + strip.Path + (strips-1)*each + strips*overhead + iterations*g.conflictCycles(core)
}

// waitForExit is the cycles from a load, through a comparison and vfirst, to the branch.
const waitForExit = 12
