// Package disarm keeps the control characters in users' files away from the terminal.
package disarm

import (
	"strings"
	"unicode"
)

// Line replaces each control character but the tab.
func Line(s string) string { return keeping("\t", s) }

// Text is Line, but keeps line feeds too.
func Text(s string) string { return keeping("\t\n", s) }

func keeping(harmless, s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(harmless, r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
