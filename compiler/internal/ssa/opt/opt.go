// Package opt holds the passes over SSA, and the order in which they run.
package opt

import (
	"fmt"
	"io"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/vectorize"
)

// Options say how much to do.
type Options struct {
	Optimize  bool // -O2; otherwise only always_inline is honoured
	Vectorize bool
	Unroll    bool
	Core      *cost.Core // what to vectorise and unroll for
	// Trusted checks a function only at the end of each list of passes. It is for fixed text, such
	// as the C library's, that tests compile with every check.
	Trusted bool
	// Remark, if set, is told why each innermost loop was or was not vectorised.
	Remark func(pos ssa.Pos, text string)
	// Evolution, if set, receives the scalar evolution of each loop as the vectoriser sees it.
	Evolution io.Writer
	// Dump, if set, sees each function after each pass.
	Dump func(pass string, f fmt.Stringer)
}

type optimizer struct {
	Options
	data       map[string]*ssa.Data // the definitions that no other module can override
	references map[string]int
	inlinable  map[string]inlineCost
}

type pass struct {
	name string
	run  func(*ssa.Func)
}

// early are the passes that a function goes through before its callers may inline it.
func (o *optimizer) early() []pass {
	if !o.Optimize {
		return []pass{{"inline", o.inline}, {"pin-floats", pinFloats}}
	}
	return []pass{
		{"promote", promote}, // the variables, so that constant offsets show
		{"inline", o.inline},
		{"pin-floats", pinFloats},
		{"simplify", o.simplify},
		{"clean-cfg", cleanCFG},
		{"expand-copies", expandSmallCopies},
		{"split-slots", splitSlots},
		{"promote", promote}, // the pieces, and variables whose address went to an inlined callee
		{"simplify", o.simplify},
		{"dead-code", removeDeadCode},
		{"thread-jumps", threadJumps},
		{"simplify", o.simplify},
		{"clean-cfg", cleanCFG},
	}
}

// late are the passes that follow all inlining.
func (o *optimizer) late(f *ssa.Func) []pass {
	constants := []pass{{"constant-tests", settleConstantTests}}
	errno := []pass{{"errno", o.expandErrno}}
	if !o.Optimize {
		return slices.Concat(constants, errno)
	}
	redundancy := []pass{
		{"number-values", numberValues},
		{"clean-cfg", cleanCFG},
		{"forward-loads", forwardLoads},
		{"hoist-common", hoistCommon},
		{"simplify", o.simplify},
		{"number-values", numberValues},
		{"dead-code", removeDeadCode},
		{"clean-cfg", cleanCFG},
		{"flatten", flattenChoices},
		{"simplify", o.simplify},
		{"clean-cfg", cleanCFG},
	}
	finish := []pass{
		{"drop-wrap-flags", dropWrapFlags},
		{"cheapen-factors", cheapenFactors},
		{"share-lengths", shareLengths},
		{"number-values", numberValues},
		{"fold-merges", foldMerges},
		{"fuse-multiply-adds", fuseMultiplyAdds},
		{"dead-code", removeDeadCode},
		{"narrow-splats", narrowSplats},
		{"clean-cfg", cleanCFG},
		{"sink", sink},
	}
	if len(f.Loops().Loops) == 0 {
		return slices.Concat(constants, redundancy, errno, finish)
	}
	rotation := []pass{
		{"rotate-loops", rotateLoops},
		{"simplify", o.simplify},
		{"lagging-counters", replaceLaggingCounters},
	}
	loops := []pass{
		{"hoist", o.hoistInvariants},
		{"number-values", numberValues},
		{"dead-code", removeDeadCode},
		{"specialise", o.specialiseLoops},
		{"cache-stores", cacheStores},
		{"unroll-short", o.unroll(shortCount)},
		{"vectorize", o.vectorize},
		{"unroll", o.unroll(maxCount)},
		{"keep-lengths", keepLengths},
		{"hoist", o.hoistInvariants},
		{"carry-stores", carryStores},
		{"delay-results", o.delayResults},
		{"reduce-strength", reduceStrength},
		{"dead-code", removeDeadCode},
		{"unroll-partly", o.unrollPartly},
		{"replace-exit-tests", replaceExitTests},
		{"simplify", o.simplify},
		{"hoist", o.hoistInvariants}, // what the passes above put in inner preheaders
	}
	order := []pass{
		{"prepare-strips", prepareStrips},
		{"simplify", o.simplify},
		{"dead-code", removeDeadCode},
		{"delay-steps", delaySteps},
		{"fill-exit-waits", fillExitWaits},
	}
	return slices.Concat(constants, rotation, redundancy, errno, loops, finish, order)
}

func (o *optimizer) vectorize(f *ssa.Func) {
	if o.Evolution != nil {
		fmt.Fprint(o.Evolution, scev.Describe(f))
	}
	if o.Vectorize && vectorize.Func(f, o.Core, o.Remark) {
		o.simplify(f)
		cleanCFG(f) // drops the scalar loops that need not stay as a fallback
		removeDeadCode(f)
	}
}

// Run optimises m, and drops its unused static symbols. It checks each function at the start and
// after every pass; an error is a fault of the compiler, and names the pass.
func Run(m *ssa.Module, options Options) error {
	o := &optimizer{Options: options, data: map[string]*ssa.Data{}, inlinable: map[string]inlineCost{}}
	for _, d := range m.Data {
		if d.Linkage != ssa.Weak {
			o.data[d.Name] = d
		}
	}
	var calleesFirst []*ssa.Func
	calleesFirst, o.references = dropUnused(m)
	for _, f := range calleesFirst {
		if err := o.runPasses(f, append([]pass{{"front-end", (*ssa.Func).Prune}}, o.early()...)); err != nil {
			return err
		}
		o.offerForInlining(f)
	}
	dropUnused(m)
	for _, f := range m.Funcs {
		if err := o.runPasses(f, o.late(f)); err != nil {
			return err
		}
	}
	return nil
}

func (o *optimizer) runPasses(f *ssa.Func, passes []pass) error {
	for i, p := range passes {
		p.run(f)
		if o.Dump != nil {
			o.Dump(p.name, f) // before the check: the broken function is the one worth seeing
		}
		if o.Trusted && i < len(passes)-1 {
			continue
		}
		if err := ssa.Check(f); err != nil {
			return fmt.Errorf("%s: after %s: %w", f.Name, p.name, err)
		}
	}
	return nil
}
