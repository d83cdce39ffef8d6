package timing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/sim"
)

// listedFunctions is how many functions the summary names.
const listedFunctions = 10

func percent(a, b uint64) string { return fmt.Sprintf("%.1f%%", 100*ratio(a, b)) }

// String returns a summary: the totals, and the costliest functions.
func (r *Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d cycles (%.3f ms), %d instructions, IPC %.2f\n", r.Core, r.Cycles, r.Seconds*1e3, r.Instructions, r.IPC)
	var pipes, caches []string
	for _, p := range r.Pipes {
		pipes = append(pipes, p.Name+" "+percent(p.Busy, r.Cycles))
	}
	for _, c := range r.Caches {
		caches = append(caches, fmt.Sprintf("%s %d of %d", c.Name, c.Misses, c.Accesses))
	}
	fmt.Fprintf(&b, "  stalls  %s\n", cmp.Or(r.stalls(len(r.Stalls)), "none"))
	fmt.Fprintf(&b, "  pipes   %s\n", strings.Join(pipes, ", "))
	fmt.Fprintf(&b, "  misses  %s, branches %d\n", strings.Join(caches, ", "), r.Mispredicts)
	const row = "%12v %6s %5s %9v  %-24s %s\n"
	fmt.Fprintf(&b, row, "cycles", "share", "IPC", "L1 misses", "main stall", "function")
	for _, f := range r.Functions[:min(len(r.Functions), listedFunctions)] {
		ipc := fmt.Sprintf("%.2f", ratio(f.Instructions, f.Cycles))
		fmt.Fprintf(&b, row, f.Cycles, percent(f.Cycles, r.Cycles), ipc, f.L1Misses, f.stalls(1), f.Name)
	}
	return b.String()
}

// stalls lists at most n causes, the greatest first.
func (c *Cost) stalls(n int) string {
	causes := slices.SortedFunc(maps.Keys(c.Stalls), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.Stalls[b], c.Stalls[a]), cmp.Compare(a, b))
	})
	causes = causes[:min(n, len(causes))]
	for i, cause := range causes {
		causes[i] += " " + percent(c.Stalls[cause], c.Cycles)
	}
	return strings.Join(causes, ", ")
}

// Annotated returns the disassembly of all that ran, with each instruction's cost. The costliest
// function comes first. If source is not nil, it gives the text of a line, or "" if it has none.
func (r *Report) Annotated(source func(file string, line int) string) string {
	var b strings.Builder
	row := func(cells ...any) {
		b.WriteString(strings.TrimRight(fmt.Sprintf("%12v %10v %7s %9v  %8s  %-36s %s", cells...), " ") + "\n")
	}
	for _, f := range r.Functions {
		fmt.Fprintf(&b, "%s: %d cycles, %s of the run on %s\n", f.Name, f.Cycles, percent(f.Cycles, r.Cycles), r.Core)
		row("cycles", "executed", "each", "L1 misses", "address", "instruction", "stalls")
		var last sim.Location
		for _, in := range f.Code {
			if at := in.Location; at.File != "" && (at.File != last.File || at.Line != last.Line) {
				fmt.Fprintf(&b, "; %s:%d", at.File, at.Line)
				if source != nil {
					b.WriteString(strings.TrimRight("  "+strings.TrimSpace(source(at.File, at.Line)), " "))
				}
				b.WriteByte('\n')
			}
			last = in.Location
			each := fmt.Sprintf("%.1f", ratio(in.Cycles, in.Instructions))
			row(in.Cycles, in.Instructions, each, in.L1Misses, fmt.Sprintf("%x", in.PC), in.Text, in.stalls(2))
		}
		b.WriteByte('\n')
	}
	return b.String()
}
