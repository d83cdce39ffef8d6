// Package source turns assembly text into statements. It owns comments, line markers,
// macro expansion, the limits on them, and the positions that errors carry.
package source

import (
	"fmt"
	"strings"

	"github.com/rvsim/rvsim/internal/disarm"
)

// Pos is a place in the source. Lines and columns count from 1; 0 means unknown.
type Pos struct {
	File         string
	Line, Column int
	Text         string // the whole line, after macro substitution
	Caller       *Pos   // the statement whose macro this line comes from
}

// Outermost returns the statement outside any macro that led to p.
func (p Pos) Outermost() Pos {
	for p.Caller != nil {
		p = *p.Caller
	}
	return p
}

// Errorf returns an error at p.
func (p Pos) Errorf(format string, args ...any) *Error {
	e := &Error{File: p.File, Line: p.Line, Column: p.Column, Source: p.Text, Message: fmt.Sprintf(format, args...)}
	if p.Caller != nil {
		e.notes = p.Outermost().render("note", "in the macro expanded here")
	}
	return e
}

// MaxErrors is how many errors are reported before giving up.
const MaxErrors = 20

// Error is a fault in the program being assembled or linked.
type Error struct {
	File         string
	Line, Column int // from 1; 0 if unknown
	Message      string
	Source       string // the line at fault, if known

	notes string
}

// Error formats e as clang would: the place and message, the line, and a caret.
func (e *Error) Error() string {
	text := Pos{File: e.File, Line: e.Line, Column: e.Column, Text: e.Source}.render("error", e.Message)
	if e.notes != "" {
		text += "\n" + e.notes
	}
	return text
}

// excerptRadius is how many bytes of a long line show on each side of the caret.
const excerptRadius = 120

// String returns as much of file:line:column as is known.
func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

func (p Pos) render(severity, message string) string {
	head := severity + ": " + disarm.Line(message)
	if p.File != "" {
		head = p.String() + ": " + head
	}
	if p.Text == "" || p.Column == 0 {
		return head
	}
	at := min(p.Column-1, len(p.Text))
	before := disarm.Line(p.Text[max(0, at-excerptRadius):at])
	after := disarm.Line(p.Text[at:min(len(p.Text), at+excerptRadius)])
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return head + "\n" + strings.TrimRight(before+after, " \t") + "\n" + indent + "^"
}
