package parse

import (
	"bytes"
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/internal/lazy"
)

var (
	locatedError    = lazy.Regexp(`^(.*?):(\d+):(\d+): (.*)`)
	unexpectedToken = lazy.Regexp(`^unexpected (.*?), expected (.*)`)
	missingInclude  = lazy.Regexp(`^include file not found: .(.*).$`)
	// A name that starts a declaration or a cast, and what may come between it and the error.
	leadingName = lazy.Regexp(`(?:^|[(,;{}]|\b(?:const|volatile|static|extern|inline|typedef|register))\s*([A-Za-z_]\w*)[\s*]*\)?\s*$`)
	// With an unknown T, "T *p =" reads as assignment to a product.
	pointerDeclaration = lazy.Regexp(`(?:^|[(;{}])\s*([A-Za-z_]\w*)\s*\*[\s*]*\w+\s*$`)
)

const (
	expansionExceeded = "macro expansion limit"
	unexpectedEnd     = "unexpected end of file"
)

// locatePanic finds the error in a text on which the library panics while it recovers, losing its
// messages. The shortest start of the text that does so ends just after the fault.
func locatePanic(cfg Config, name string, text []byte) error {
	parseUpTo := func(end int) error {
		_, err := newSession(cfg, false).parse(name, text[:end])
		return err
	}
	var cuts []int
	for i, c := range text {
		if c == '\n' || c == ';' || c == ',' || c == '{' || c == ')' || i == len(text)-1 {
			cuts = append(cuts, i+1)
		}
	}
	first := sort.Search(len(cuts)-1, func(i int) bool { return errors.Is(parseUpTo(cuts[i]), errLibraryPanic) })
	if first > 0 {
		e, ok := errors.AsType[*diag.Error](parseUpTo(cuts[first-1]))
		if ok && e.Message != unexpectedEnd && !strings.HasPrefix(e.Message, "unterminated") {
			return e
		}
	}
	return diag.Errorf(endOfCode(&diag.File{Name: name, Text: text}, cuts[first]), "syntax error before this point")
}

// explain words the library's first error as clang would. The later ones only follow from it.
func (s *session) explain(err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	m := locatedError().FindStringSubmatch(first)
	if m == nil && strings.Contains(first, "EOF") || m != nil && m[1] == endName {
		return diag.Errorf(endOfCode(s.main, len(s.main.Text)), unexpectedEnd)
	} else if m == nil {
		return diag.Errorf(diag.Pos{File: s.main}, "%s", strings.TrimPrefix(first, "-: "))
	}
	line, _ := strconv.Atoi(m[2])
	col, _ := strconv.Atoi(m[3])
	pos, message := diag.Pos{File: s.file(m[1]), Line: int32(line), Col: int32(col)}, m[4]
	if message == "LHS must be unary-expression" {
		if err := unknownType(pos, pointerDeclaration()); err != nil {
			return err
		}
	}
	if m := unexpectedToken().FindStringSubmatch(message); m != nil {
		return unexpected(pos, m[1], m[2])
	}
	if m := missingInclude().FindStringSubmatch(message); m != nil {
		return diag.Errorf(pos, "'%s' file not found", m[1])
	}
	if label, ok := strings.CutPrefix(message, "label undefined: "); ok {
		return diag.Errorf(pos, "use of undeclared label '%s'", label)
	}
	if strings.HasPrefix(message, expansionExceeded) {
		return diag.Errorf(pos, "macro expansion takes more than the limit of %d steps", maxExpansion)
	}
	if clangs, ok := rewordings[message]; ok {
		message = clangs
	}
	if last := endOfCode(pos.File, len(pos.File.Text)); pos.Line > last.Line+1 && last.Line > 1 {
		pos = last // it is in what the screen appended
	}
	return diag.Errorf(pos, "%s", strings.ReplaceAll(message, string(strayQuote), "'"))
}

var rewordings = map[string]string{
	"LHS must be unary-expression":          "expression is not assignable",
	"comment not terminated":                "unterminated /* comment",
	"expected #endif":                       "unterminated conditional directive",
	"assertions are a deprecated extension": "expected value in expression", // see conditionEnd
	"internal error":                        "invalid token in a preprocessor expression",
	"invalid argument":                      `expected "FILENAME" or <FILENAME>`,
	"too many macro arguments":              "too many arguments provided to function-like macro invocation",
	"unabalanced parenthesis":               "expected ')' in preprocessor expression",
}

func unexpected(pos diag.Pos, got, want string) error {
	line := pos.LineText()
	at := min(int(pos.Col)-1, len(line))
	before, rest := line[:at], line[at:]
	first, _ := utf8.DecodeRuneInString(rest)
	quoted := first == '"' || first == '\''
	switch {
	case quoted && literalLength([]byte(rest)) == 0:
		return diag.Errorf(pos, "missing terminating %c character", rest[0])
	case quoted && strings.ContainsAny(before[max(at-1, 0):], "uU"):
		return diag.Errorf(pos, "UTF-16 and UTF-32 literals are not supported")
	case first >= utf8.RuneSelf && !unicode.IsLetter(first) && rest != "", strings.ContainsRune("@`\\", first):
		return diag.Errorf(pos, "unexpected character %q", first)
	case strings.HasPrefix(rest, "[["), strings.HasSuffix(before, "[") && strings.HasPrefix(rest, "["):
		return diag.Errorf(pos, "this form of [[attribute]] is not supported; write __attribute__((...))")
	}
	if err := unknownType(pos, leadingName()); err != nil && (got == "identifier" || got == "'*'") {
		return err
	}
	switch {
	case want == "';'" || want == "external declaration" && strings.TrimSpace(before) == "":
		return diag.Errorf(endOfCode(pos.File, offset(pos)), "expected ';'")
	case strings.HasSuffix(want, "expression") || strings.Contains(want, "initializer"):
		want = "expression"
	case strings.Contains(want, "declarator") || want == "type qualifier":
		want = "identifier or '('"
	case want == "block item":
		want = "statement"
	case want == "external declaration":
		want = "';' after top level declarator"
	}
	return diag.Errorf(pos, "expected %s", want)
}

// unknownType blames the name that a pattern finds just before pos, or returns nil.
func unknownType(pos diag.Pos, pattern *regexp.Regexp) error {
	line := pos.LineText()
	m := pattern.FindStringSubmatchIndex(line[:min(int(pos.Col)-1, len(line))])
	if m == nil || isKeyword(line[m[2]:m[3]]) {
		return nil
	}
	pos.Col = int32(m[2] + 1)
	return diag.Errorf(pos, "unknown type name '%s'", line[m[2]:m[3]])
}

func isKeyword(name string) bool {
	return strings.Contains(" break char const continue do double else enum extern float for goto if inline int long "+
		"register return short signed static struct switch typedef union unsigned void volatile while ", " "+name+" ")
}

func offset(pos diag.Pos) int {
	start, n := 0, int32(1)
	for line := range bytes.Lines(pos.File.Text) {
		if n == pos.Line {
			break
		}
		start, n = start+len(line), n+1
	}
	return min(start+int(pos.Col)-1, len(pos.File.Text))
}

// endOfCode returns the position just after the last token before an offset.
func endOfCode(file *diag.File, end int) diag.Pos {
	text := file.Text[:end]
	for {
		text = bytes.TrimRight(text, " \t\r\n")
		start := bytes.LastIndexByte(text, '\n') + 1
		if i := bytes.LastIndex(text, []byte("/*")); i >= 0 && bytes.HasSuffix(text, []byte("*/")) {
			text = text[:i]
		} else if i := bytes.Index(text[start:], []byte("//")); i >= 0 && bytes.Count(text[start:start+i], []byte(`"`))%2 == 0 {
			text = text[:start+i]
		} else {
			return diag.Pos{File: file, Line: int32(bytes.Count(text, []byte("\n")) + 1), Col: int32(len(text) - start + 1)}
		}
	}
}
