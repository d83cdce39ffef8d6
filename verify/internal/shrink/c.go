package shrink

import (
	"context"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/lazy"
)

// C shrinks a C program: by lines, by braces, and by putting an argument in the place of a call.
func C(ctx context.Context, text []byte, test Test) {
	s := newShrinker(ctx, text, test, dropUnusedVectors)
	s.repeat(
		func() {
			s.cutRuns(func(line string) bool { return braces(line) != 0 || declaration().MatchString(line) })
		},
		s.cutBraces,
		func() { s.cutRuns(func(string) bool { return false }) },
		func() { s.rewrite(simplerC) },
	)
}

var (
	declaration = lazy.Regexp(`^\s*(?:v\w+_t|size_t) (\w+) = .*;$`)
	word        = lazy.Regexp(`\w+`)
	callee      = lazy.Regexp(`\b(__riscv_\w+|f\d+)\(`)
	initialiser = lazy.Regexp(` = \{[^{}]*\};`)
)

// dropUnusedVectors deletes the declarations of vectors and lengths that nothing names.
func dropUnusedVectors(lines []string) []string {
	uses := map[string]int{}
	for _, line := range lines {
		for _, w := range word().FindAllString(line, -1) {
			uses[w]++
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		m := declaration().FindStringSubmatch(line)
		return m != nil && uses[m[1]] == 1 && !strings.Contains(line, "(f")
	})
}

var intrinsicStem = lazy.Regexp(`__riscv_([a-z]+)`)

// Intrinsics returns, sorted, the operations that the statements of a C program use.
func Intrinsics(program string) (stems []string) {
	for line := range strings.SplitSeq(program, "\n") {
		if !declaration().MatchString(line) {
			for _, m := range intrinsicStem().FindAllStringSubmatch(line, -1) {
				stems = append(stems, m[1])
			}
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

func simplerC(line string) (simpler []string) {
	if initialiser().MatchString(line) {
		simpler = append(simpler, initialiser().ReplaceAllString(line, ";"))
	}
	if declaration().MatchString(line) {
		return simpler // a vector's first value has to cover all its lanes
	}
	for _, at := range callee().FindAllStringIndex(line, -1) {
		args, end := arguments(line, at[1])
		for _, arg := range args {
			simpler = append(simpler, line[:at[0]]+strings.TrimSpace(arg)+line[end:])
		}
	}
	return simpler
}

// arguments splits the list that starts at line[from], and returns where it ends.
func arguments(line string, from int) (args []string, end int) {
	for i, depth := from, 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			return append(args, line[from:i]), i + 1
		case c == ',' && depth == 0:
			args, from = append(args, line[from:i]), i+1
		}
	}
	return nil, len(line)
}
