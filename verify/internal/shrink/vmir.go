package shrink

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/lazy"
)

// VMIR shrinks a program in machine IR. A cut takes along what depended on it.
func VMIR(ctx context.Context, text []byte, test Test) {
	s := newShrinker(ctx, text, test, tidier{}.program)
	passes := []func(){
		func() { s.rewrite(simplerVMIR) },
		func() { s.cutRuns(isStructure) },
		s.cutBraces,
		s.bypass,
		s.promote,
		s.skipEmptyBlocks,
	}
	s.repeat(passes...)

	// What is left may hang on a detail of its layout, which slower ways can get past.
	s.tidy = tidier{keepPhis: true}.program
	s.repeat(func() { s.repeat(append(passes, s.unfence)...) }, s.fence)
}

var (
	register   = lazy.Regexp(`%[A-Za-z_.][\w.]*`)
	labelLine  = lazy.Regexp(`^([\w.]+):$`)
	branchLine = lazy.Regexp(`^\s*b(?:eq|ne|lt|ge)u? .*, ([\w.]+), ([\w.]+)$`)
	jumpLine   = lazy.Regexp(`^\s*jump ([\w.]+)$`)
	returnLine = lazy.Regexp(`^\s*return\b`)
	phiLine    = lazy.Regexp(`^\s*(%\S+) = phi (.*)$`)
	option     = lazy.Regexp(`, (round \w+|passthru %[\w.]+)`)
	dataItems  = lazy.Regexp(`\{ i64 .* zero \d+ \}`)
	callLine   = lazy.Regexp(`= call @.*`)
)

func isStructure(line string) bool {
	return braces(line) != 0 || strings.HasPrefix(line, "vmir") || strings.HasPrefix(line, "data") || strings.HasSuffix(line, "params") ||
		labelLine().MatchString(line) || branchLine().MatchString(line) || jumpLine().MatchString(line) || returnLine().MatchString(line)
}

func simplerVMIR(line string) (simpler []string) {
	switch m := branchLine().FindStringSubmatch(line); {
	case m != nil:
		return []string{"  jump " + m[2], "  jump " + m[1]}
	case returnLine().MatchString(line):
		return []string{"  return zero"}
	case dataItems().MatchString(line):
		return []string{dataItems().ReplaceAllString(line, "{ zero 65536 }")}
	case callLine().MatchString(line):
		return []string{callLine().ReplaceAllString(line, "= const 5")}
	}
	for _, at := range option().FindAllStringIndex(line, -1) {
		simpler = append(simpler, line[:at[0]]+line[at[1]:])
	}
	return simpler
}

// operands returns the registers that a line defines and those that it reads.
func operands(line string) (defs, uses []string) {
	left, right, ok := strings.Cut(line, " = ")
	if !ok {
		left, right = "", line
	}
	return register().FindAllString(left, -1), register().FindAllString(right, -1)
}

// bypass replaces each result with one of its operands, with an earlier result, or with zero.
func (s *shrinker) bypass() {
	const earlier = 6 // how many to try
	for i := len(s.lines) - 1; i >= 0; i = min(i, len(s.lines)) - 1 {
		defs, others := operands(s.lines[i])
		if len(defs) != 1 {
			continue
		}
		start, end := enclosing(s.lines, i)
		others = append(others, "zero")
		for _, line := range s.lines[start:i] {
			if defs, _ := operands(line); len(defs) == 1 && len(others) < earlier+3 && strings.Contains(line, "[") == strings.Contains(s.lines[i], "[") {
				others = append(others, defs[0])
			}
		}
		body := slices.Concat(s.lines[start:i], s.lines[i+1:end])
		for _, other := range others {
			if s.try(slices.Concat(s.lines[:start], rename(body, defs[0], other), s.lines[end:])) {
				break
			}
		}
	}
}

// skipEmptyBlocks sends the one edge into a block that only jumps straight to where it leads.
func (s *shrinker) skipEmptyBlocks() {
	for i := len(s.lines) - 2; i >= 0; i = min(i, len(s.lines)-1) - 1 {
		label, jump := labelLine().FindStringSubmatch(s.lines[i]), jumpLine().FindStringSubmatch(s.lines[i+1])
		if label == nil || jump == nil {
			continue
		}
		start, end := enclosing(s.lines, i)
		preds := predecessors(s.lines[start+1 : end-1])[label[1]]
		if len(preds) != 1 {
			continue
		}
		body := slices.Concat(s.lines[start:i], s.lines[i+2:end])
		redirectPhis(body, label[1], preds[0])
		target := regexp.MustCompile(` ` + regexp.QuoteMeta(label[1]) + `(,|$)`)
		for j, line := range body {
			body[j] = target.ReplaceAllString(line, " "+jump[1]+"$1")
		}
		s.try(slices.Concat(s.lines[:start], body, s.lines[end:]))
	}
}

// promote tries each function as main, in place of the one there is.
func (s *shrinker) promote() {
	main := slices.IndexFunc(s.lines, func(line string) bool { return strings.HasPrefix(line, "func @main ") })
	for i, line := range s.lines {
		if main < 0 || i == main || !strings.HasPrefix(line, "func ") {
			continue
		}
		for _, n := range []string{"0", "5", "37"} {
			lines := slices.Clone(s.lines)
			_, end := enclosing(lines, i)
			for j := i; j < end; j++ {
				lines[j] = strings.Replace(lines[j], "= params", "= const "+n, 1)
			}
			lines[i] = "func @main {"
			if _, end = enclosing(lines, main); s.try(slices.Delete(lines, main, end)) {
				return
			}
		}
	}
}

// enclosing returns the lines of the function that holds line i.
func enclosing(lines []string, i int) (start, end int) {
	for start = i; start > 0 && !strings.HasPrefix(lines[start], "func "); start-- {
	}
	for end = i + 1; end < len(lines) && lines[end-1] != "}"; end++ {
	}
	return start, end
}

func rename(lines []string, from, to string) []string {
	renamed := slices.Clone(lines)
	for i, line := range lines {
		if strings.Contains(line, from) {
			renamed[i] = register().ReplaceAllStringFunc(line, func(r string) string {
				if r == from {
					return to
				}
				return r
			})
		}
	}
	return renamed
}
