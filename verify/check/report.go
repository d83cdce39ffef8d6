package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/observers/scope"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// Verdict is the answer for a program. Only Portable is a pass.
type Verdict string

// The verdicts.
const (
	Portable   Verdict = "portable"   // on this input, but for what is suppressed
	Unportable Verdict = "unportable" // there are findings
	Limit      Verdict = "limit"      // there are none, but the report is Incomplete
	Fails      Verdict = "fails"      // there are none, but the program fails on every machine
)

// Report is the result of a check.
type Report struct {
	Program string   `json:"program"`
	Args    []string `json:"args,omitempty"`
	Verdict Verdict  `json:"verdict"`
	Message string   `json:"message,omitempty"` // why it is Limit or Fails
	// Findings are confirmed by a run that ends differently. There is one for each origin, and
	// like the other lists they are in the order of files, lines and addresses.
	Findings []Finding `json:"findings"`
	// Notes explain output that varies by design.
	Notes []Finding `json:"notes"`
	// Possible holds the suspects that no run confirmed, if they were asked for.
	Possible   []Finding `json:"possible,omitempty"`
	Suppressed int       `json:"suppressed"`

	VLENs  []int  `json:"vlens"`
	Runs   int    `json:"runs"`
	Ending string `json:"ending"` // of the first run, such as "exits with status 0"
	// Incomplete says that some run hit Options.MaxInsts, that the first did not end, or that the
	// check was stopped. Left then describes what it had yet to do.
	Incomplete bool     `json:"incomplete"`
	Left       []string `json:"left,omitempty"`
	// Refused names what the program asked of the host and was not given.
	Refused []string `json:"refused,omitempty"`
	// Skipped names what has not been checked although nothing stopped the check, and why.
	Skipped []string    `json:"skipped,omitempty"`
	Scope   scope.Scope `json:"scope,omitempty"`

	first    *outcome.Ending
	doubtful bool // the first run fails, and there are suspects that the report does not list
}

// Finding is one thing that a program relies on.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	Origin  Step   `json:"origin"` // the guilty instruction
	// Read is the first instruction to take unspecified bits as an operand, and Lane where it did.
	Read   *Step  `json:"read,omitempty"`
	Lane   *int   `json:"lane,omitempty"`
	Use    Use    `json:"use"`
	VLEN   int    `json:"vlen"`
	Effect string `json:"effect,omitempty"` // how the run differs
	Fix    string `json:"fix,omitempty"`
	// Machine shows the effect, if it takes a certain one. The caller may set Rerun to the command for it.
	Machine *Machine `json:"machine,omitempty"`
	Rerun   string   `json:"rerun,omitempty"`
	// In a Summary, Program is the first to have the finding, and Reports how many do.
	Program string `json:"program,omitempty"`
	Reports int    `json:"reports,omitempty"`

	updatesInPlace bool // so the most forgiving machine does what tu and mu would
}

// Machine leaves agnostic lanes undisturbed, but for its choices.
type Machine struct {
	VLEN           int      `json:"vlen"`
	Vary           []string `json:"vary,omitempty"` // the choices, such as "tail=ones@0x10234"
	Seed           uint64   `json:"seed,omitempty"` // of the random ones
	TrapMisaligned bool     `json:"trap_misaligned,omitempty"`
}

// Place is an instruction. File and Line need DWARF.
type Place struct {
	PC          uint64 `json:"pc"`
	Function    string `json:"function"`
	Library     string `json:"library,omitempty"` // that holds it, if it has no function
	Offset      uint64 `json:"offset,omitempty"`  // in Function
	File        string `json:"file"`
	Line        int    `json:"line"`
	Instruction string `json:"instruction"`
}

// Step is an instruction and, if it needs one, the state that it ran in.
type Step struct {
	Place
	VL      *uint64 `json:"vl,omitempty"`
	VType   string  `json:"vtype,omitempty"`
	Vsetvli *Place  `json:"vsetvli,omitempty"`
	Note    string  `json:"note,omitempty"`
}

// Use is where a fault came to matter. Its place is the innermost frame that has a source line.
type Use struct {
	Place
	Note      string  `json:"note"`
	Backtrace []Place `json:"backtrace"` // innermost first; the origin's, if it is a fault in itself
}

// sameOrigin counts the copies that unrolling and inlining make of one line as one, and so the
// copies of one function in several programs.
func (f *Finding) sameOrigin(other Finding) bool {
	a, b := f.Origin, other.Origin
	switch {
	case f.Kind != other.Kind:
		return false
	case f.Kind == HeapOverrun && mnemonic(a) != mnemonic(b): // a line may both read and write too much
		return false
	case a.Line != 0:
		return a.Line == b.Line && a.File == b.File
	case a.Function != "":
		return a.Function == b.Function && a.Offset == b.Offset
	}
	return a.PC == b.PC && a.Instruction == b.Instruction
}

func mnemonic(s Step) string {
	name, _, _ := strings.Cut(s.Instruction, " ")
	return name
}

func (c *checker) report(surveys []*survey, acrossVLENs []Finding) *Report {
	first := surveys[0].reference
	r := &Report{
		Program: c.program.Name(), Args: c.Args[1:], Findings: []Finding{}, Notes: []Finding{}, Scope: c.scope,
		Runs: c.progress.Runs, Ending: firstLine(first.String()), first: &first.Ending,
		Incomplete: c.incomplete || first.Unfinished(),
	}
	if c.stopped() {
		r.Left = c.left()
	}
	if first.cut && c.stopped() {
		r.Ending = "was stopped"
	}
	for _, vlen := range c.VLENs {
		if !slices.Contains(c.untried, vlen) && !slices.Contains(c.todo, step{plainRun, vlen}) {
			r.VLENs = append(r.VLENs, vlen)
		}
	}
	var confirmed, possible, seen []Finding
	for _, s := range surveys {
		r.Refused = outcome.Union(r.Refused, s.reference.Refused)
		for _, f := range s.findings {
			confirmed = append(confirmed, f.Finding)
		}
		if c.Possible {
			possible = append(possible, s.possible...)
		} else if first.failed() && len(s.possible) > 0 {
			r.doubtful = true
		}
	}
	slices.SortStableFunc(c.inspected, func(a, b Finding) int { return cmp.Compare(a.VLEN, b.VLEN) })
	confirmed = slices.Concat(confirmed, acrossVLENs, c.inspected)
	for i, f := range slices.Concat(confirmed, possible) {
		if slices.ContainsFunc(seen, f.sameOrigin) {
			continue
		}
		seen = append(seen, f)
		f.Message, f.Fix = kinds[f.Kind].message, cmp.Or(f.Fix, kinds[f.Kind].fix)
		switch {
		case slices.ContainsFunc(c.Suppressions, f.suppressedBy):
			r.Suppressed++
		case i >= len(confirmed):
			r.Possible = append(r.Possible, f)
		case kinds[f.Kind].note:
			r.Notes = append(r.Notes, f)
		default:
			r.Findings = append(r.Findings, f)
		}
	}
	sortFindings(r.Findings)
	sortFindings(r.Notes)
	sortFindings(r.Possible)
	r.Verdict, r.Message = c.verdict(r, surveys)
	if slices.ContainsFunc(surveys, (*survey).runsVectors) && c.isStrippedAndStatic() {
		r.Skipped = []string{"heap blocks and calls to the C library, which a static program must have symbols for"}
	}
	if c.untried != nil && r.Verdict == Unportable {
		r.Skipped = append(r.Skipped, fmt.Sprintf("VLEN %s, until the findings are mended", listOf(c.untried)))
	}
	return r
}

func (s *survey) runsVectors() bool { return !s.reference.scalarOnly() }

func (c *checker) isStrippedAndStatic() bool {
	return c.program.System() == sim.Linux && len(c.loaded) == 1 && len(c.program.Symbols()) == 0
}

func (c *checker) verdict(r *Report, surveys []*survey) (_ Verdict, message string) {
	first := surveys[0].reference
	succeeds := func(s *survey) bool {
		crashed := s.reference.Trap != nil && s.reference.Status != c.ExpectStatus
		return !s.reference.Fails(c.ExpectStatus) && !crashed
	}
	switch {
	case len(r.Findings) > 0:
		return Unportable, ""
	case r.Incomplete && c.stopped():
		return Limit, fmt.Sprintf("%v before there was an answer", context.Cause(c.ctx))
	case r.Incomplete:
		return Limit, "a run hit the limit or deadlocked before there was an answer"
	case !slices.ContainsFunc(surveys, succeeds):
		how := first.Failure(c.ExpectStatus)
		return Fails, fmt.Sprintf("it fails on every machine: at VLEN %d it %s", first.vlen, how)
	case c.heldBack && !slices.ContainsFunc(surveys, (*survey).runsVectors):
		return Fails, "it ends before any vector code, and " + outcome.Refusal(r.Refused)
	}
	return Portable, ""
}

// CompareWithRun takes back a pass if the program ended otherwise when it ran outside the sandbox.
// The check has then seen another program than the user did.
func (r *Report) CompareWithRun(status int) {
	explained := status != 0 && r.Suppressed > 0
	if r.Verdict != Portable || r.first == nil || status == r.first.Status || explained {
		return
	}
	r.Verdict = Fails
	r.Message = fmt.Sprintf("the program ended with status %d, but under the check it %s", status, r.first.Failure(0))
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(f, g Finding) int {
		a, b := f.Origin, g.Origin
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.PC, b.PC))
	})
}
