// Package backend turns machine IR into GNU assembly: it allocates vector registers, has vsetvli
// placed, allocates scalar registers, builds frames and prints the result.
package backend

import (
	"fmt"

	"github.com/rvsim/rvsim/compiler/internal/live"
	"github.com/rvsim/rvsim/compiler/internal/outofssa"
	"github.com/rvsim/rvsim/compiler/internal/regalloc"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/march"
	"github.com/rvsim/rvsim/internal/mir"
	"github.com/rvsim/rvsim/vsetvli"
)

// Options steer the back end.
type Options struct {
	Vsetvli vsetvli.Options
	Debug   bool // describe lines and frames
	// Source, with Debug, is the tree that the module was made from, whose variables are then described too.
	Source     any
	SourceName string
	// Directory is where file names are relative to, for line tables.
	Directory string
	// Target is the machine of the module, and of each function that names none.
	Target march.Target
	// PIC takes the address of what another module may define from the global offset table.
	PIC bool
	// LookIntoCallees keeps vl, vtype and the vector registers across calls that leave them alone.
	LookIntoCallees bool
	// SiteTable, if set, is the name of a global array to define, which holds the 8-byte address of
	// each of Output.Sites.
	SiteTable string
	// Spill and Withheld make allocation work differently, or with fewer registers, to test it.
	Spill    regalloc.Policy
	Withheld [mir.BankV + 1]mir.RegSet
	// Dump, if set, sees each function after each pass.
	Dump func(pass string, f *mir.Func)
}

// Output is one build of a module.
type Output struct {
	Assembly string
	Sites    []mir.Site // site number n is at n-1; only with Options.SiteTable
}

// A job is one function on its way through the passes.
type job struct {
	*mir.Func
	opts Options
	// number tells the function's labels from those of the module's others.
	number int
	// givenBlocks is how many blocks came in order; layout places the later ones.
	givenBlocks int
	// vectorConvention says whether the function takes or returns vectors.
	vectorConvention bool
	frame            frame
	// before and after are the directives that describe the frame, by instruction.
	before, after map[*mir.Inst]string
	callees       map[string]callee
	// destroys holds the vector registers that each earlier function of the module may write, where that is known.
	destroys map[string]mir.RegSet
}

// A pass changes a function, and names what must hold afterwards.
type pass struct {
	name  string
	run   func(*job) error
	check func(*mir.Func) error
}

var (
	firstPasses = []pass{{"prune", prune, mir.Check}}

	// These come before placement, because the vmvNr.v that they add need a valid vtype, and so
	// that every placement works on the same vector instructions.
	vectorPasses = []pass{
		{"vector-calls", lowerVectorCalls, mir.CheckForm},
		{"vector-demote", demote(live.Vectors), mir.CheckForm},
		{"vector-out-of-ssa", leaveSSA(live.Vectors), mir.CheckForm},
		{"vector-regalloc", allocateVectors, checkVectorsAllocated},
	}

	placementPasses = []pass{
		{"vsetvli", placeVsetvli, mir.Check},
		{"rounding-modes", setRoundingModes, mir.Check},
	}

	// These come after placement, which keeps AVLs alive for longer.
	scalarPasses = []pass{
		{"scalar-calls", lowerScalarCalls, mir.CheckForm},
		{"expand", expand, mir.CheckForm},
		{"scalar-demote", demote(live.Scalars), mir.CheckForm},
		{"scalar-out-of-ssa", leaveSSA(live.Scalars), mir.CheckForm},
		{"scalar-regalloc", allocateScalars, checkAllocated},
	}

	lastPasses = []pass{{"frame", buildFrame, checkAllocated}}
)

func (j *job) run(passes []pass) error {
	for _, p := range passes {
		if err := p.run(j); err != nil {
			return err
		}
		if j.opts.Dump != nil {
			j.opts.Dump(p.name, j.Func) // before the check: the broken function is the one worth seeing
		}
		if err := p.check(j.Func); err != nil {
			return fmt.Errorf("internal error after %s: %w", p.name, err)
		}
	}
	return nil
}

func leaveSSA(file live.File) func(*job) error {
	return func(j *job) error {
		outofssa.Run(j.Func, file)
		return nil
	}
}

func placeVsetvli(j *job) error { return vsetvli.Run(j.Func, j.opts.Vsetvli) }

// Compile builds a module, which it leaves unchanged.
func Compile(m *mir.Module, opts Options) (Output, error) {
	outputs, err := compile(m, opts, opts.Vsetvli)
	if err != nil {
		return Output{}, err
	}
	return outputs[0], nil
}

// CompilePair builds a module with naive placement and with that of opts. The builds have the same
// sites and the same vector registers, and each function's frame is the same size in both, so the
// program's objects have the same stack addresses.
func CompilePair(m *mir.Module, opts Options) (naive, optimised Output, err error) {
	outputs, err := compile(m, opts, vsetvli.Options{Naive: true}, opts.Vsetvli)
	if err != nil {
		return Output{}, Output{}, err
	}
	return outputs[0], outputs[1], nil
}

func compile(m *mir.Module, opts Options, placements ...vsetvli.Options) ([]Output, error) {
	emitters := make([]*emitter, len(placements))
	for i := range emitters {
		emitters[i] = newEmitter(m, opts)
	}
	callees, destroys := findCallees(m, opts), map[string]mir.RegSet{}
	var sites siteList
	for number, f := range m.Funcs {
		j := &job{Func: f, opts: opts, number: number, givenBlocks: f.NumBlocks(), callees: callees, destroys: destroys}
		jobs, err := lower(j, &sites, placements)
		if err != nil {
			return nil, err
		}
		for i, e := range emitters {
			if err := e.function(jobs[i%len(jobs)]); err != nil {
				return nil, err
			}
		}
	}
	outputs := make([]Output, len(emitters))
	for i, e := range emitters {
		outputs[i] = Output{e.finish(sites.count), sites.list}
	}
	return outputs, nil
}

// lower returns a finished job for each placement, or just one if placement has nothing to do.
func lower(j *job, sites *siteList, placements []vsetvli.Options) ([]*job, error) {
	if err := mir.Check(j.Func); err != nil {
		return nil, err
	}
	j.Func = j.Clone()
	if j.Target.IsDefault() {
		j.Target = j.opts.Target
	}
	if err := j.run(firstPasses); err != nil {
		return nil, err
	}
	if err := checkTarget(j.Func); err != nil {
		return nil, err
	}
	jobs := []*job{j}
	// Even without vectors of its own, a function may have to save its caller's.
	if j.VectorCC && j.Target.Has(isa.Zve32x) || usesVectors(j.Func) {
		var err error
		jobs, err = lowerVectors(j, sites, placements)
		if err != nil {
			return nil, err
		}
	}
	for _, j := range jobs {
		if err := j.run(scalarPasses); err != nil {
			return nil, err
		}
	}
	sizeFrames(jobs)
	for _, j := range jobs {
		if err := j.run(lastPasses); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

func lowerVectors(j *job, sites *siteList, placements []vsetvli.Options) (jobs []*job, err error) {
	if err := j.run(vectorPasses); err != nil {
		return nil, err
	}
	sites.add(j)
	for i, placement := range placements {
		build := *j
		build.opts.Vsetvli = placement
		if i < len(placements)-1 {
			build.Func = j.Clone()
		}
		if err := build.run(placementPasses); err != nil {
			return nil, err
		}
		jobs = append(jobs, &build)
	}
	return jobs, nil
}

func usesVectors(f *mir.Func) bool {
	for in := range f.Insts() {
		if in.Vec != nil {
			return true
		}
		for r := range in.Regs() {
			if r.Bank() == mir.BankV {
				return true
			}
		}
	}
	return false
}

// siteList numbers a module's vector instructions.
type siteList struct {
	count int
	list  []mir.Site
}

func (s *siteList) add(j *job) {
	for in := range j.Insts() {
		if in.Kind != mir.Machine || !in.Op.Info().IsVector() {
			continue
		}
		s.count++
		in.Site = s.count
		if j.opts.SiteTable != "" {
			s.list = append(s.list, mir.Site{Func: j.Name, Inst: in.Clone()})
		}
	}
}
