package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/observers/scope"

	"al.essio.dev/pkg/shellescape"

	"github.com/rvsim/rvsim/internal/disarm"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// Summary is the reports of a test suite, as one.
type Summary struct {
	// Verdict is Unportable if there are findings. Otherwise it is Fails or Limit if some report's is.
	Verdict Verdict `json:"verdict"`
	Reports int     `json:"reports"`
	// Findings and Notes have one entry for each origin, with the count of the reports that have it.
	Findings   []Finding `json:"findings"`
	Notes      []Finding `json:"notes"`
	Suppressed int       `json:"suppressed"`
	// Unchecked holds the reports that have no verdict, or that were left unfinished.
	Unchecked []Unchecked `json:"unchecked"`
	Refused   []string    `json:"refused,omitempty"`
	Skipped   []string    `json:"skipped,omitempty"`
	Scope     scope.Scope `json:"scope,omitempty"`
}

// Unchecked is a program whose check was not completed.
type Unchecked struct {
	Program string   `json:"program"`
	Args    []string `json:"args,omitempty"`
	Message string   `json:"message"`
}

// NewSummary returns one of no reports.
func NewSummary() *Summary {
	return &Summary{Verdict: Portable, Findings: []Finding{}, Notes: []Finding{}, Unchecked: []Unchecked{}}
}

// Add takes in a report, but for what some rules suppress. It keeps parts of the report.
func (s *Summary) Add(r *Report, rules []Suppression) {
	s.Reports++
	s.Suppressed += r.Suppressed
	s.Findings = s.addFindings(s.Findings, r.Findings, r, rules)
	s.Notes = s.addFindings(s.Notes, r.Notes, r, rules)
	s.Refused, s.Skipped = outcome.Union(s.Refused, r.Refused), outcome.Union(s.Skipped, r.Skipped)
	s.Scope = s.Scope.Merge(r.Scope)
	verdict := r.Verdict
	if verdict == Unportable { // its findings may all be suppressed now
		verdict = Portable
		if r.Incomplete {
			verdict = Limit
		}
	}
	if verdict != Portable {
		s.Unchecked = append(s.Unchecked, Unchecked{r.Program, r.Args, cmp.Or(r.Message, "it was stopped early")})
	}
	switch {
	case len(s.Findings) > 0:
		s.Verdict = Unportable
	case verdict != Portable && s.Verdict != Fails:
		s.Verdict = verdict
	}
}

func (s *Summary) addFindings(all, more []Finding, from *Report, rules []Suppression) []Finding {
	for _, f := range more {
		if slices.ContainsFunc(rules, f.suppressedBy) {
			s.Suppressed++
			continue
		}
		if i := slices.IndexFunc(all, f.sameOrigin); i >= 0 {
			all[i].Reports++
			continue
		}
		f.Program, f.Reports = from.Program, 1
		all = append(all, f)
	}
	sortFindings(all)
	return all
}

// String returns the summary as rvsim prints it.
func (s *Summary) String() string {
	var b strings.Builder
	writeFindings(&b, s.Findings, "")
	writeFindings(&b, s.Notes, "note: ")
	for _, u := range s.Unchecked {
		command := shellescape.QuoteCommand(append([]string{u.Program}, u.Args...))
		fmt.Fprintf(&b, "not checked: %s\n  %s\n", disarm.Line(command), disarm.Text(u.Message))
	}
	s.Scope.WriteText(&b)
	writeGaps(&b, s.Skipped, s.Refused)
	fmt.Fprintf(&b, "%s: %s", count(s.Reports, "report"), headline(s.Verdict, len(s.Findings), s.Suppressed))
	if len(s.Unchecked) > 0 {
		fmt.Fprintf(&b, "; %d not checked in full", len(s.Unchecked))
	}
	return b.String() + "\n"
}
