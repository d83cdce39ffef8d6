// Package scope says what a verdict of portability covers, in a few lines or as lcov.
package scope

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/disarm"
)

// Scope says what a verdict covers: for each function that has vector instructions, what they met.
// It needs symbols, and leaves out the C library.
type Scope []Function

// Function is the scope within one function.
type Function struct {
	Name         string        `json:"name"`
	File         string        `json:"file,omitempty"`
	Instructions []Instruction `json:"instructions"`
}

// Instruction says what a vector instruction was seen to meet. A case that it cannot meet is nil.
type Instruction struct {
	Offset uint64 `json:"offset"`         // in its function
	File   string `json:"file,omitempty"` // if it is not the function's
	Line   int    `json:"line,omitempty"`

	Ran         bool  `json:"ran"`
	Tail        *bool `json:"tail,omitempty"`         // vl was less than VLMAX
	MaskedOff   *bool `json:"masked_off,omitempty"`   // a lane was inactive
	SecondStrip *bool `json:"second_strip,omitempty"` // it ran twice in one call
}

// caseNames are in the order of Instruction.cases.
var caseNames = [...]string{"a tail", "a masked-off lane", "a second strip"}

func (s *Instruction) cases() [len(caseNames)]*bool {
	return [...]*bool{s.Tail, s.MaskedOff, s.SecondStrip}
}

// Complete reports whether the instruction has met every case that it can.
func (s *Instruction) Complete() bool {
	cases := s.cases()
	return s.Ran && !slices.ContainsFunc(cases[:], func(seen *bool) bool { return seen != nil && !*seen })
}

// Add takes in what the instruction has met in another run.
func (s *Instruction) Add(other Instruction) {
	s.Ran = s.Ran || other.Ran
	for i, seen := range s.cases() {
		if also := other.cases()[i]; seen != nil && also != nil && *also {
			*seen = true
		}
	}
}

// Merge adds another program's scope. A function that is linked into both counts once.
func (s Scope) Merge(other Scope) Scope {
	type identity struct {
		name, file string
		size       int
	}
	index := map[identity]int{}
	for i, f := range s {
		index[identity{f.Name, f.File, len(f.Instructions)}] = i
	}
	for _, f := range other {
		i, known := index[identity{f.Name, f.File, len(f.Instructions)}]
		if !known {
			s = append(s, f)
			continue
		}
		for n, in := range f.Instructions {
			s[i].Instructions[n].Add(in)
		}
	}
	return s
}

// WriteText sums the scope up in a few lines.
func (s Scope) WriteText(w io.Writer) {
	if len(s) == 0 {
		return
	}
	var total, ran int
	var neverRan, partly []string
	var neverSaw [len(caseNames)][]string
	for _, f := range s {
		n := f.count(func(in *Instruction) bool { return in.Ran })
		total, ran = total+len(f.Instructions), ran+n
		if n == 0 {
			neverRan = append(neverRan, f.Name)
		} else if n < len(f.Instructions) {
			partly = append(partly, fmt.Sprintf("%s (%d)", f.Name, len(f.Instructions)-n))
		}
		for i := range caseNames {
			missed := f.count(func(in *Instruction) bool {
				seen := in.cases()[i]
				return in.Ran && seen != nil && !*seen
			})
			if missed > 0 {
				neverSaw[i] = append(neverSaw[i], fmt.Sprintf("%s (%d)", f.Name, missed))
			}
		}
	}
	fmt.Fprintf(w, "scope: %d of %d vector instructions ran, in %d of %d functions\n",
		ran, total, len(s)-len(neverRan), len(s))
	writeNames(w, "functions that never ran", neverRan)
	writeNames(w, "instructions that never ran", partly)
	for i, name := range caseNames {
		writeNames(w, "never saw "+name, neverSaw[i])
	}
}

func (f *Function) count(counts func(*Instruction) bool) (n int) {
	for i := range f.Instructions {
		if counts(&f.Instructions[i]) {
			n++
		}
	}
	return n
}

func writeNames(w io.Writer, label string, names []string) {
	const shown = 6
	if len(names) == 0 {
		return
	}
	text := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	fmt.Fprintf(w, "  %-29s %s\n", label, disarm.Line(text))
}
