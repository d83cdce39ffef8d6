// Package terminal draws a recording as text. Colour only repeats what the words say.
package terminal

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mitchellh/go-wordwrap"

	"github.com/rvsim/rvsim/cmd/rvsim/internal/steps"
)

// Style describes the terminal.
type Style struct {
	Width  int
	Colour bool
}

// The parameters of ANSI's "select graphic rendition".
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	yellow = "33"
	blue   = "1;34"
)

const indent = "    "

type printer struct {
	Style
	*bufio.Writer
}

// Write draws every step of a recording, with the program's output in its place.
func Write(w io.Writer, r *steps.Recording, style Style) error {
	p := printer{style, bufio.NewWriter(w)}
	p.text(faint, "", r.Program+" with "+r.Machine)
	for i, step := range r.Steps {
		p.between(step.Folded, step.Output)
		p.text(plain, "", "")
		if i == 0 || step.File != r.Steps[i-1].File || step.Line != r.Steps[i-1].Line || step.Function != r.Steps[i-1].Function {
			p.text(faint, "", place(r, step))
		}
		p.text(bold, "", fmt.Sprintf("%-3d %s   [%s]", i+1, step.Instruction, step.State))
		for _, note := range step.Notes {
			p.text(plain, indent, note)
		}
		p.table(step.Columns, grid(step))
	}
	p.between(r.Folded, r.Output)
	p.text(plain, "", "")
	if len(r.Steps) == 0 {
		p.text(plain, "", "No vector instruction ran in the functions that are shown.")
	}
	p.text(plain, "", r.End)
	return p.Flush()
}

func place(r *steps.Recording, step steps.Step) string {
	if step.File == "" {
		return "in " + cmp.Or(step.Function, "code without a name")
	}
	text := fmt.Sprintf("%s:%d in %s", filepath.Base(step.File), step.Line, step.Function)
	if lines := r.Sources[step.File]; 0 < step.Line && step.Line <= len(lines) {
		text += ": " + strings.Join(strings.Fields(lines[step.Line-1]), " ")
	}
	return text
}

func (p printer) between(folded int, output string) {
	if folded > 0 {
		p.text(faint, "", fmt.Sprintf("\n... %d more like those above, with the same vl and vtype", folded))
	}
	if output != "" {
		p.text(plain, "", "")
		p.text(plain, "output| ", strings.TrimSuffix(output, "\n"))
	}
}

// text writes wrapped lines, each after a prefix.
func (p printer) text(colour, prefix, text string) {
	for line := range strings.SplitSeq(wordwrap.WrapString(text, uint(max(p.Width-len(prefix), 1))), "\n") {
		fmt.Fprintln(p, p.paint(colour, prefix+line))
	}
}

// paint colours text, and disarms any control characters that the program put in it.
func (p printer) paint(colour, text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
	if !p.Colour || colour == plain || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

type cell struct{ text, colour string }

type line struct {
	label string
	cells []cell
}

// grid returns a step's table, under a line of lane numbers.
func grid(step steps.Step) []line {
	lines := []line{{label: "lane"}}
	for _, i := range step.Columns {
		lines[0].cells = append(lines[0].cells, cell{strconv.Itoa(i), faint})
	}
	for i, row := range step.Rows {
		values := line{label: fmt.Sprintf("%-4s %s %s", row.Operand, row.Name, row.Type)}
		for _, lane := range row.Lanes {
			values.cells = append(values.cells, cell{cmp.Or(lane.Value, "."), colourOf(row, lane)})
		}
		lines = append(lines, values)
		if i == len(step.Rows)-1 && len(row.Lanes) > 1 {
			lines = append(lines, legend(step, row)...)
		}
	}
	return lines
}

func colourOf(row steps.Row, lane steps.Lane) string {
	switch {
	case lane.Fate == steps.Filled:
		return yellow
	case lane.Role != "active" && lane.Role != "":
		return faint
	case row.Kind == steps.Result:
		return blue
	}
	return plain
}

// legend returns the lines under a result: where each lane is, its role, its fate and its origin.
func legend(step steps.Step, result steps.Row) []line {
	in, roles, fates, from := line{label: "in"}, line{label: "role"}, line{label: "fate"}, line{label: "from lane"}
	roleWords := map[string]string{"prestart": "pre", "active": "act", "inactive": "off", "tail": "tail"}
	fateWords := map[steps.Fate]string{steps.Undisturbed: "kept", steps.Kept: "kept?", steps.Filled: "fill"}
	moved := false
	for k, lane := range result.Lanes {
		colour, origin := colourOf(result, lane), ""
		if len(lane.From) > 0 && lane.Fate == "" {
			if s := lane.From[0]; s.First == s.Last && step.Rows[s.Row].Kind == steps.Source {
				origin, moved = strconv.Itoa(s.First), moved || s.First != step.Columns[k]
			}
		}
		roles.cells = append(roles.cells, cell{roleWords[lane.Role], colour})
		fates.cells = append(fates.cells, cell{fateWords[lane.Fate], colour})
		from.cells = append(from.cells, cell{origin, plain})
	}
	for _, name := range result.Registers {
		in.cells = append(in.cells, cell{name, faint})
	}
	if !moved {
		from.cells = nil
	}
	return slices.DeleteFunc([]line{in, roles, fates, from}, func(l line) bool {
		return !slices.ContainsFunc(l.cells, func(c cell) bool { return c.text != "" })
	})
}

// table writes lines in as many bands as the width calls for.
func (p printer) table(columns []int, lines []line) {
	labels, widths := 0, make([]int, len(columns))
	for _, l := range lines {
		labels = max(labels, len(l.label))
		for k, c := range l.cells {
			widths[k] = max(widths[k], len(c.text)+1, len(" tail"))
		}
	}
	gaps := make([]string, len(columns))
	for k := 1; k < len(columns); k++ {
		if columns[k] != columns[k-1]+1 {
			gaps[k] = " ..."
		}
	}
	for start, end := 0, 0; start < len(columns); start = end {
		for used := len(indent) + labels; end < len(columns); end++ {
			if used += len(gaps[end]) + widths[end]; used > p.Width && end > start {
				break
			}
		}
		for _, l := range lines {
			if start >= len(l.cells) {
				continue
			}
			text := indent + p.paint(plain, fmt.Sprintf("%-*s", labels, l.label))
			for k := start; k < min(end, len(l.cells)); k++ {
				text += gaps[k] + p.paint(l.cells[k].colour, fmt.Sprintf("%*s", widths[k], l.cells[k].text))
			}
			fmt.Fprintln(p, strings.TrimRight(text, " "))
		}
	}
}
