package verify

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// String returns the report as rvsim prints it.
func (r *Report) String() string {
	var b strings.Builder
	if r.Verdict == Same {
		r.writeCounts(&b)
		return b.String()
	}
	fmt.Fprintf(&b, "%s: %s: %s\n", r.Program, r.Verdict, r.Message)
	if r.Config != nil {
		fmt.Fprintf(&b, "  machine    %v\n", r.Config)
	}
	if r.Mismatch != nil {
		r.Mismatch.write(&b)
	}
	if r.Rerun != "" {
		fmt.Fprintf(&b, "  rerun      %s\n", r.Rerun)
	}
	return b.String()
}

// writeCounts has a row for the first machine of each VLEN.
func (r *Report) writeCounts(w io.Writer) {
	var compared uint64
	for _, run := range r.Runs {
		compared += run.Compared
	}
	fmt.Fprintf(w, "%s: same: %d vector instructions compared lane by lane on %s", r.Program, compared, count(len(r.Runs), "machine"))
	if status := r.Runs[0].Status; status != 0 {
		fmt.Fprintf(w, "; both builds exit with status %d", status)
	}
	const row = "\n  %-22s %10v %10v"
	fmt.Fprintf(w, row, "vsetvli", "naive", "optimised")
	fmt.Fprintf(w, row, "static", r.Static.Naive, r.Static.Optimised)
	for _, run := range slices.CompactFunc(slices.Clone(r.Runs), func(a, b Run) bool { return a.Config.VLEN == b.Config.VLEN }) {
		fmt.Fprintf(w, row, fmt.Sprint("executed, VLEN ", run.Config.VLEN), run.Vsetvli.Naive, run.Vsetvli.Optimised)
	}
	if c := r.Cycles; c != nil {
		fmt.Fprintf(w, row+"  %.1f%% saved", "cycles on "+c.Core, c.Naive, c.Optimised, 100*(1-float64(c.Optimised)/float64(c.Naive)))
	}
	fmt.Fprintln(w)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (m *Mismatch) write(w io.Writer) {
	fmt.Fprintf(w, "  at         %v, execution %d\n", m.Place, m.Occurrence)
	if m.Source != "" {
		fmt.Fprintf(w, "  source     %.200s\n", m.Source)
	}
	fmt.Fprintf(w, "  requested  %v\n  in force   %v\n", m.Requested, m.InForce)
	if m.SetBy != nil {
		fmt.Fprintf(w, "  set by     %v\n", *m.SetBy)
	}
	if len(m.Lanes) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "    %s\trole\told\tnaive\toptimised\n", m.Lanes[0].Register)
	for _, l := range m.Lanes {
		digits, mark := (l.Bits+3)/4, ""
		if l.Wrong {
			mark = "  <--"
		}
		fmt.Fprintf(table, "    [%d]\t%s\t%0*x\t%0*x\t%0*x%s\n", l.Index, l.Role, digits, l.Old, digits, l.Naive, digits, l.Optimised, mark)
	}
	table.Flush()
}

func (p Place) String() string {
	where := fmt.Sprintf("%#x", p.PC)
	if p.File != "" {
		where = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s in %s: %s", where, p.Function, p.Instruction)
}

func (s State) String() string { return fmt.Sprintf("vl=%d, %s", s.VL, s.VType) }
