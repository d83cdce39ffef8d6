package opt

import "github.com/rvsim/rvsim/compiler/internal/ssa"

// removeDeadCode drops what no effect depends on, dead cycles of phis included.
func removeDeadCode(f *ssa.Func) {
	live := make([]bool, f.NumValues())
	var work []*ssa.Value
	mark := func(v *ssa.Value) {
		if !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for v := range f.Values() {
		if v.HasEffect() {
			mark(v)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, a := range work[i].Args {
			mark(a)
		}
	}
	for v := range f.Values() {
		if !live[v.ID] {
			v.Remove()
		}
	}
	f.Sweep()
}
