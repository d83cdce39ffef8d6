// Package outcome gives runs the same input, and compares what comes of them.
package outcome

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/sim"
)

// Ending is all that a user sees of a run.
type Ending struct {
	sim.Result
	Stdout, Stderr Transcript
	// Collect fills in the files that the run wrote, by absolute path, and what the sandbox refused it.
	Files   map[string]*Transcript
	Refused []string
}

// maxMemory bounds each guest that has no bound of its own, since many run at once.
const maxMemory = 4 << 30

// Start loads a program whose output goes to e. The input may be nil.
func (e *Ending) Start(p *sim.Program, guest sim.Options, input *Input) (*sim.Machine, error) {
	guest.Stdout, guest.Stderr = &e.Stdout, &e.Stderr
	guest.MaxMemory = cmp.Or(guest.MaxMemory, maxMemory)
	input.giveTo(&guest)
	return sim.New(p, guest)
}

// Collect takes what the run has left in its machine. Call it before that is closed.
func (e *Ending) Collect(m *sim.Machine) {
	e.Refused = m.Refused()
	tree := m.WrittenFiles()
	if tree == nil {
		return
	}
	e.Files = map[string]*Transcript{}
	// A file that the guest has made unreadable counts as empty, in every run alike.
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			contents := new(Transcript)
			e.Files["/"+name] = contents
			if f, err := tree.Open(name); err == nil {
				defer f.Close()
				contents.readFrom(f)
			}
		}
		return nil
	})
}

// Unfinished reports whether the run stopped before the program did.
func (e *Ending) Unfinished() bool { return e.Outcome != sim.Exited && e.Outcome != sim.Killed }

// AnyStatus is the expected status of a program that may end as it likes.
const AnyStatus = -1

// Fails reports whether the run did not end with the status that is expected of it.
func (e *Ending) Fails(expected int) bool {
	return e.Unfinished() || e.Status != expected && expected != AnyStatus
}

// Failure says how a run fails, and gives all that may tell why.
func (e *Ending) Failure(expected int) string {
	text := e.String()
	if e.Outcome == sim.Exited && expected != 0 && expected != AnyStatus {
		text += fmt.Sprint(", not ", expected)
	}
	line := e.Stderr.lastLine()
	if len(line) == 0 {
		line = e.Stdout.lastLine()
	}
	if len(line) > 0 && e.Trap == nil {
		text += fmt.Sprintf(", after writing %.200q", line)
	}
	if len(e.Refused) > 0 {
		text += "; " + Refusal(e.Refused)
	}
	return text
}

// Refusal names what the sandbox refused.
func Refusal(refused []string) string { return "the sandbox refused " + strings.Join(refused, ", ") }

// Union returns the strings that are in either list, in order.
func Union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (e *Ending) String() string {
	switch {
	case e.Trap != nil:
		return "dies of " + e.Trap.String()
	case e.Outcome == sim.Killed:
		return "is killed by " + e.Signal
	case e.Outcome == sim.Deadlocked:
		return "deadlocks"
	case e.Outcome == sim.Exited:
		return fmt.Sprint("exits with status ", e.Status)
	}
	return "hits the limit on instructions"
}

// Difference says how two runs differ, e's side first, or returns "".
func (e *Ending) Difference(other *Ending) string {
	if d := e.Stdout.Difference(&other.Stdout); d != "" && e.Outcome == other.Outcome {
		return "output differs " + d
	}
	if e.Outcome != other.Outcome || e.Status != other.Status {
		return fmt.Sprintf("ending differs: the first %v; the second %v", e, other)
	}
	if d := e.Stderr.Difference(&other.Stderr); d != "" {
		return "standard error differs " + d
	}
	for _, name := range e.FileNames(other) {
		mine, theirs := e.Files[name], other.Files[name]
		if mine == nil || theirs == nil {
			return fmt.Sprintf("file %q is written by only one of the runs", name)
		}
		if d := mine.Difference(theirs); d != "" {
			return fmt.Sprintf("file %q differs %s", name, d)
		}
	}
	return ""
}

// FileNames returns the names of the files that either run wrote.
func (e *Ending) FileNames(other *Ending) []string {
	return Union(slices.Collect(maps.Keys(e.Files)), slices.Collect(maps.Keys(other.Files)))
}
