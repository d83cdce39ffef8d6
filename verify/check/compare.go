package check

import (
	"bytes"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/rvsim/rvsim/internal/lazy"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// degree says how far two runs differ.
type degree int

const (
	same       degree = iota
	scaled            // only in printed numbers that grow with VLEN, as VLMAX or a vl does
	margins           // or in the small errors that a test has measured
	lastDigits        // or in the last digits of printed fractions
	different
)

func (d degree) isRounding() bool { return d == margins || d == lastDigits }

// tolerance is about what another order does to a single-precision sum of thousands of terms.
const tolerance = 2e-5

func (c *checker) compare(a, b *run) degree {
	switch {
	case a.cut || b.cut:
		return same
	case a.Outcome != b.Outcome || a.Status != b.Status:
		return different
	case a.Outcome == sim.LimitReached:
		return same // they were stopped at different points
	}
	if c.threaded && sameLines(&a.Stdout, &b.Stdout) && sameLines(&a.Stderr, &b.Stderr) &&
		maps.EqualFunc(a.Files, b.Files, sameLines) {
		return same // any choice may change which thread is first
	}
	ratio := float64(b.vlen) / float64(a.vlen)
	apart := compareOutputs(a, b, func(x, y float64) bool {
		return ratio != 1 && (y == x*ratio || x < y && y < x*ratio && powerOfTwo(x))
	})
	if apart == margins && c.Quick {
		return same // it would take many runs to make a note
	}
	return apart
}

// onlyTellsVLEN reports whether two runs differ at most in printed powers of two that are in
// proportion to VLEN.
func (c *checker) onlyTellsVLEN(a, b *run) bool {
	ratio := float64(b.vlen) / float64(a.vlen)
	proportional := func(x, y float64) bool { return powerOfTwo(x) && y == x*ratio }
	apart := c.compare(a, b)
	return apart == same || apart == scaled && compareOutputs(a, b, proportional) == scaled
}

func powerOfTwo(x float64) bool { return bits.OnesCount64(uint64(x)) == 1 }

// printsShorterVL reports whether b differs from a only as it would by printing a vl under VLMAX.
func printsShorterVL(a, b *run) bool {
	shorter := func(vlmax, vl float64) bool { return powerOfTwo(vlmax) && vlmax/2 < vl && vl < vlmax }
	return compareOutputs(a, b, shorter) == scaled
}

// lengths reports whether two integers could be the same vector length in two runs.
type lengths func(x, y float64) bool

func compareOutputs(a, b *run, scales lengths) degree {
	worst := max(compareText(&a.Stdout, &b.Stdout, scales), compareText(&a.Stderr, &b.Stderr, scales))
	for _, name := range a.FileNames(&b.Ending) {
		if a.Files[name] == nil || b.Files[name] == nil {
			return different
		}
		worst = max(worst, compareText(a.Files[name], b.Files[name], scales))
	}
	return worst
}

// sameLines reports whether two streams differ at most in the order of their lines.
func sameLines(a, b *outcome.Transcript) bool {
	aText, aWhole := a.Text()
	bText, bWhole := b.Text()
	sorted := func(text []byte) []string { return slices.Sorted(strings.Lines(string(text))) }
	return a.Equal(b) || aWhole && bWhole && slices.Equal(sorted(aText), sorted(bText))
}

var number = lazy.Regexp(`0x[0-9a-f]+(\.[0-9a-f]*p[-+]?\d+)?|\d+(\.\d+)?([eE][-+]\d+)?`)

// shape returns text without what changes along with its numbers.
func shape(text string) string {
	return strings.Join(strings.Fields(number().ReplaceAllString(text, " 0 ")), " ")
}

// maxBinary bounds the output that is searched for numbers although it is not text.
const maxBinary = 256

// differingLines leaves out the lines that two texts start and end with alike, as finding numbers is slow.
func differingLines(a, b []byte) (_, _ []byte) {
	for {
		end := bytes.IndexByte(a, '\n') + 1
		if end == 0 || !bytes.HasPrefix(b, a[:end]) {
			break
		}
		a, b = a[end:], b[end:]
	}
	for len(a) > 0 {
		last := a[bytes.LastIndexByte(a[:len(a)-1], '\n')+1:]
		rest, alike := bytes.CutSuffix(b, last)
		if !alike || len(rest) > 0 && rest[len(rest)-1] != '\n' {
			break
		}
		a, b = a[:len(a)-len(last)], rest
	}
	return a, b
}

func compareText(a, b *outcome.Transcript, scales lengths) degree {
	aBytes, aWhole := a.Text()
	bBytes, bWhole := b.Text()
	switch {
	case a.Equal(b):
		return same
	case !aWhole || !bWhole:
		return different
	}
	return compareLines(aBytes, bBytes, scales)
}

// compareLines says how far two texts differ, given that they do.
func compareLines(a, b []byte, scales lengths) (worst degree) {
	a, b = differingLines(a, b)
	if len(a) > maxBinary && slices.Contains(a, 0) {
		return different
	}
	aText, bText := string(a), string(b)
	if shape(aText) != shape(bText) {
		return different
	}
	others := number().FindAllString(bText, -1)
	for line := range strings.Lines(aText) {
		for _, x := range number().FindAllString(line, -1) {
			apart := compareNumbers(x, others[0], scales)
			if apart == different && areMargins(x, others[0], line) {
				apart = margins
			}
			worst, others = max(worst, apart), others[1:]
		}
	}
	if worst == same {
		return different // in spacing alone
	}
	return worst
}

func compareNumbers(a, b string, scales lengths) degree {
	switch x, y := value(a), value(b); {
	case a == b:
		return same
	case strings.Contains(a+b, "."):
		if math.Abs(x-y) <= tolerance*max(x, y) {
			return lastDigits
		}
	case scales(x, y):
		return scaled
	}
	return different
}

var (
	roughFigure = lazy.Regexp(`^\d(\.\d\d?)?[eE][-+]\d+$`)
	errorWord   = lazy.Regexp(`(?i)err|diff|delta|resid|mse|deviat`)
)

// areMargins reports whether two numbers on a line look like errors that rounding accounts for. Those are
// small and of a like size, unless one is zero by luck, and either have few digits or go by such a name.
func areMargins(a, b, line string) bool {
	const negligible, small, factor = 1e-5, 0.1, 32
	least, most := min(value(a), value(b)), max(value(a), value(b))
	rough := roughFigure().MatchString(a) && roughFigure().MatchString(b)
	alike := most <= negligible || most <= small && (most <= factor*least || rough && least == 0)
	return alike && (rough || errorWord().MatchString(line))
}

func value(text string) float64 {
	if strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") {
		text += "p0"
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// effect says how a run differs from the one that is taken to be right.
func effect(right, wrong *run) string {
	switch {
	case wrong.Outcome == sim.LimitReached:
		return "it seems to hang"
	case right.Outcome != wrong.Outcome || right.Status != wrong.Status:
		return "it " + firstLine(wrong.String())
	}
	return wrong.Difference(&right.Ending)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
