package check

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rvsim/rvsim/internal/disarm"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// String returns the report as rvsim prints it.
func (r *Report) String() string {
	var b strings.Builder
	writeFindings(&b, r.Findings, "")
	writeFindings(&b, r.Notes, "note: ")
	writeFindings(&b, r.Possible, "possible: ")
	r.Scope.WriteText(&b)
	for _, step := range r.Left {
		fmt.Fprintf(&b, "left undone: %s\n", step)
	}
	writeGaps(&b, r.Skipped, r.Refused)
	fmt.Fprintf(&b, "%s: %s", r.Program, headline(r.Verdict, len(r.Findings), r.Suppressed))
	if len(r.VLENs) > 0 {
		vlens := fmt.Sprint(r.VLENs[0])
		if len(r.VLENs) > 1 {
			vlens += fmt.Sprint(" to ", r.VLENs[len(r.VLENs)-1])
		}
		fmt.Fprintf(&b, " (%s at VLEN %s; the first %s)", count(r.Runs, "run"), vlens, r.Ending)
	}
	b.WriteString("\n")
	if r.doubtful && len(r.Findings) == 0 {
		b.WriteString("It fails alike on every machine, and uses unspecified bits, which may be why; " +
			"--possible lists them.\n")
	}
	return b.String()
}

func writeFindings(w io.Writer, findings []Finding, prefix string) {
	for _, f := range findings {
		fmt.Fprintln(w, f.text(prefix))
	}
}

func writeGaps(w io.Writer, skipped, refused []string) {
	for _, what := range skipped {
		fmt.Fprintf(w, "not checked: %s\n", disarm.Line(what))
	}
	if len(refused) > 0 {
		fmt.Fprintln(w, disarm.Line(outcome.Refusal(refused)))
	}
}

func headline(verdict Verdict, findings, suppressed int) string {
	text := "no answer"
	switch verdict {
	case Unportable:
		text = count(findings, "finding")
	case Portable:
		text = "portable"
	}
	if suppressed > 0 {
		text += fmt.Sprintf(", %d suppressed", suppressed)
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// String returns the finding as rvsim prints it.
func (f Finding) String() string { return f.text("") }

func (f *Finding) text(prefix string) string {
	var b strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "  %-7s %s\n", label, text)
		}
	}
	fmt.Fprintf(&b, "%s: %s%s: %s\n", f.Origin.where(), prefix, f.Kind, f.Message)
	line("origin", f.Origin.text())
	line("", f.Origin.state())
	if f.Origin.Vsetvli != nil {
		line("vsetvli", f.Origin.Vsetvli.text())
	}
	if f.Read != nil {
		line("read", f.Read.text())
		line("", f.Read.state())
	}
	if f.Kind == HeapOverrun || f.Use.Note == "" { // the stack is the origin's
		writeBacktrace(line, f.Use.Backtrace)
	}
	if f.Use.Note != "" {
		line("use", f.Use.text())
		line("", f.Use.Note)
		if f.Kind != HeapOverrun {
			writeBacktrace(line, f.Use.Backtrace)
		}
	}
	line("effect", f.Effect)
	line("fix", f.Fix)
	line("rerun", f.Rerun)
	if f.Reports > 1 {
		line("seen", fmt.Sprintf("in %d reports", f.Reports))
	}
	return disarm.Text(b.String()) // it may come from a file
}

func writeBacktrace(line func(label, text string), frames []Place) {
	for i, p := range frames {
		line("", strings.TrimSpace(fmt.Sprintf("#%d %#x %s %s", i, p.PC, cmp.Or(p.Function, p.Library), p.source())))
	}
}

func (p *Place) source() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line)
}

func (p *Place) where() string {
	return cmp.Or(p.source(), p.Function, p.Library, fmt.Sprintf("%#x", p.PC))
}

func (p *Place) text() string {
	if p.PC == 0 {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("%s  %#x  %s", cmp.Or(p.source(), p.Function, p.Library), p.PC, p.Instruction))
}

func (s *Step) state() string {
	if s.VL == nil {
		return s.Note
	}
	return strings.TrimSuffix(fmt.Sprintf("vl=%d %s: %s", *s.VL, s.VType, s.Note), ": ")
}
