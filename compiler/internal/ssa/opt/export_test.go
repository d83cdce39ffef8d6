package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// RunUntil optimises f alone, and stops before the late pass with a name.
func RunUntil(f *ssa.Func, name string) error {
	o := &optimizer{Options: Options{Optimize: true}}
	if err := o.runPasses(f, o.early()); err != nil {
		return err
	}
	late := o.late(f)
	return o.runPasses(f, late[:max(slices.IndexFunc(late, func(p pass) bool { return p.name == name }), 0)])
}
