package parse

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/internal/lazy"
)

// strayQuote replaces a quote that nothing closes. The library would give up on the file,
// though such quotes are legal in skipped groups, in #error and in assembly comments.
const strayQuote = '`'

// These pragmas bracket each file, because the library does not limit how deep includes go.
const (
	enterPragma, leavePragma = "__enter", "__leave"
	fileStart                = "#pragma " + enterPragma + "\n#line 1\n"
	fileEnd                  = "\n\n#pragma " + leavePragma + "\n"
)

// conditionEnd is a token that the library allows after a condition. It gives a place to the
// error in one that ends too soon.
const conditionEnd = "#"

// screen prepares a file for the library and enforces the limits that hold before preprocessing.
// Lines keep their numbers and, outside directives, their columns.
func (s *session) screen(file *diag.File) []byte {
	if len(file.Text) > maxFileSize {
		diag.Fail(diag.Pos{File: file}, "the file is larger than the limit of %d MiB", maxFileSize>>20)
	}
	sc := screener{pos: diag.Pos{File: file, Line: 1, Col: 1}, assembly: s.assembly}
	out := append(make([]byte, 0, len(file.Text)+len(fileStart)+len(fileEnd)), fileStart...)
	for rest := bytes.Clone(file.Text); len(rest) > 0; {
		line := logicalLine(rest)
		rest = rest[len(line):]
		if s.assembly && !sc.inComment && !isDirective(line) {
			out = fmt.Appendf(out, "%s%d_%d ", lineMark, slices.Index(s.order, file), sc.pos.Line)
		}
		out = append(out, sc.line(line)...)
		sc.pos.Line += int32(bytes.Count(line, []byte("\n")))
	}
	return append(out, fileEnd...)
}

// logicalLine returns the first line of text together with its continuations.
func logicalLine(text []byte) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if !bytes.HasSuffix(bytes.TrimRight(line, " \t\r\n"), []byte(`\`)) {
			break
		}
	}
	return text[:end]
}

func isDirective(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(line, " \t\f\v"), []byte("#"))
}

type screener struct {
	pos                 diag.Pos
	assembly            bool
	last                byte // outside comments, and not a space
	inComment           bool
	openIfs, openParens int
}

var (
	directiveName = lazy.Regexp(`^\s*#[ \t]*(\w*)`)
	packPragma    = lazy.Regexp(`^\s*#\s*pragma\s+pack\s*(\([^()\n]*\))`)
	spacedSplice  = lazy.Regexp(`\\[ \t]+\r?\n`)
)

func (sc *screener) line(line []byte) []byte {
	if sc.pos.Col = 1; bytes.IndexByte(line, 0) >= 0 {
		diag.Fail(sc.pos, "the file holds a null byte, so it is not C source in UTF-8")
	}
	if bytes.IndexByte(line, '\\') >= 0 {
		line = spacedSplice().ReplaceAllLiteral(line, []byte("\\\n"))
	}
	if !sc.inComment && isDirective(line) {
		line = sc.directive(line)
	}
	return sc.scan(line)
}

// directive rewrites the directives that the library would pass over in silence.
func (sc *screener) directive(line []byte) []byte {
	m := directiveName().FindSubmatch(line)
	name, rest := string(m[1]), line[len(m[0]):]
	switch name {
	case "if", "ifdef", "ifndef", "elif":
		if name != "elif" {
			sc.openIfs++
		}
		if sc.openIfs > maxNesting {
			diag.Fail(sc.pos, "#if groups nest deeper than the limit of %d", maxNesting)
		}
		if len(line) > maxCondition {
			diag.Fail(sc.pos, "the condition is longer than the limit of %d KiB", maxCondition>>10)
		}
		if name == "if" || name == "elif" {
			body := bytes.TrimRight(line, "\r\n")
			return slices.Concat(body, []byte(conditionEnd), line[len(body):])
		}
	case "endif":
		sc.openIfs--
	case "elifdef":
		return append([]byte("#elif defined"), rest...)
	case "elifndef":
		return append([]byte("#elif !defined"), rest...)
	case "pragma":
		// As a declaration the pragma keeps its place among the structures that it governs.
		if !sc.assembly {
			return packPragma().ReplaceAll(line, []byte("__attribute((pragma_pack$1));"))
		}
	case "define":
		if bytes.Contains(rest, []byte("...")) {
			return variadicMacro(line, rest)
		}
	case "", "else", "include", "include_next", "undef", "line", "error", "warning", "ident":
	default:
		// In assembly it is a comment, and before a number it is a line marker.
		if !sc.assembly && (name[0] < '0' || name[0] > '9') {
			return fmt.Appendf(nil, "#error invalid preprocessing directive #%s%s", name, rest)
		}
	}
	return line
}

const noBreakSpace = "\u00a0" // as in code copied from a web page

// scan follows comments and literals through a line. Outside them it replaces stray quotes and
// no-break spaces, and counts parentheses, as nested macro calls take quadratic time.
func (sc *screener) scan(line []byte) []byte {
	for i := 0; i < len(line); i++ {
		c, rest, wasComment := line[i], line[i:], sc.inComment
		switch {
		case sc.inComment:
			if bytes.HasPrefix(rest, []byte("*/")) {
				sc.inComment = false
				i++
			}
		case c == '/' && bytes.HasPrefix(rest, []byte("//")):
			return line
		case c == '/' && bytes.HasPrefix(rest, []byte("/*")):
			sc.inComment = true
			i++
		case c == '"' || c == '\'':
			n := literalLength(rest)
			if n == 0 {
				// Any later quote of the line may be stray too, and looking again would be quadratic.
				copy(rest, bytes.ReplaceAll(rest, []byte{c}, []byte{strayQuote}))
			}
			i += max(n-1, 0)
		case c == noBreakSpace[0] && bytes.HasPrefix(rest, []byte(noBreakSpace)):
			line[i], line[i+1] = ' ', ' '
		case sc.assembly:
		case c == '}' && sc.last == ':':
			line, c = slices.Insert(slices.Clip(line), i, ';'), ';' // a label may end a block
		case c == '[' || c == 'e':
			line = respellAttribute(line, i)
		case c == '(':
			if sc.openParens++; sc.openParens > maxNesting {
				sc.pos.Col = int32(i + 1)
				diag.Fail(sc.pos, "brackets nest deeper than the limit of %d", maxNesting)
			}
		case c == ')':
			sc.openParens = max(sc.openParens-1, 0)
		case c == ';':
			sc.openParens = 0 // the arms of an #if may have left some open
		}
		if c > ' ' && !wasComment && !sc.inComment {
			sc.last = c
		}
	}
	return line
}

// literalLength returns the length of the quoted literal that starts text, or 0 if it has no end.
func literalLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}
