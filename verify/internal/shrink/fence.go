package shrink

import (
	"fmt"
	"slices"
	"strings"
)

// A failure may need two instructions to stay in order, and lose that when a cut gives the
// scheduler room. A fence is a label in straight code, which nothing is moved across.
const fenceLabel = "fence"

// fence tries one before each instruction, in the place of the unused lines above it.
func (s *shrinker) fence() {
	const cost = 2 // a jump and a label
	for i := len(s.lines) - 1; i >= 0; i-- {
		if isStructure(s.lines[i]) || phiLine().MatchString(s.lines[i]) {
			continue
		}
		start, end := enclosing(s.lines, i)
		above, below := withoutUnused(s.lines[start:i], s.lines[i:end]), slices.Clone(s.lines[i:end])
		if len(above)+cost >= i-start {
			continue
		}
		label := fmt.Sprint(fenceLabel, len(s.tried))
		body := slices.Concat(above, []string{"  jump " + label, label + ":"}, below)
		redirectPhis(body, lastLabel(above), label)
		if s.try(slices.Concat(s.lines[:start], body, s.lines[end:])) {
			return
		}
	}
}

// unfence tries each fence as an ordinary label, which tidying removes.
func (s *shrinker) unfence() {
	for _, line := range s.lines {
		if m := labelLine().FindStringSubmatch(line); m != nil && strings.HasPrefix(m[1], fenceLabel) {
			s.try(strings.Split(strings.ReplaceAll(strings.Join(s.lines, "\n"), m[1], "un"+m[1]), "\n"))
		}
	}
}

// withoutUnused returns lines less the instructions whose results neither they nor rest need.
func withoutUnused(lines, rest []string) []string {
	for before := -1; before != len(lines); {
		before = len(lines)
		used := map[string]bool{}
		for _, line := range slices.Concat(lines, rest) {
			_, uses := operands(line)
			for _, r := range uses {
				used[r] = true
			}
		}
		lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			defs, _ := operands(line)
			return len(defs) > 0 && !isStructure(line) && !slices.ContainsFunc(defs, func(r string) bool { return used[r] })
		})
	}
	return lines
}

func lastLabel(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if m := labelLine().FindStringSubmatch(line); m != nil {
			return m[1]
		}
	}
	return "entry"
}
