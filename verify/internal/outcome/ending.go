// Package outcome gives runs the same input, and compares what comes of them.
package outcome

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc64"
	"slices"

	"github.com/rvsim/rvsim/sim"
)

// Ending is all that a user sees of a run.
type Ending struct {
	sim.Result
	Stdout, Stderr Transcript
}

// maxMemory bounds each guest that has no bound of its own, since many run at once.
const maxMemory = 4 << 30

// Start loads a program whose output goes to e. The input may be nil.
func (e *Ending) Start(p *sim.Program, guest sim.Options, input *Recording) (*sim.Machine, error) {
	guest.Stdout, guest.Stderr, guest.MaxMemory = &e.Stdout, &e.Stderr, cmp.Or(guest.MaxMemory, maxMemory)
	if input != nil {
		guest.Stdin = input.replay()
	}
	return sim.New(p, guest)
}

// Unfinished reports whether the run stopped before the program did.
func (e *Ending) Unfinished() bool { return e.Outcome != sim.Exited && e.Outcome != sim.Killed }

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
	return ""
}

// Transcript keeps the start of a stream and a checksum of it all, so that it stays small.
type Transcript struct {
	start []byte
	sum   uint64
	size  int64
}

const transcriptKept = 1 << 20

func (t *Transcript) Write(p []byte) (int, error) {
	t.start = append(t.start, p[:min(len(p), transcriptKept-len(t.start))]...)
	t.sum = crc64.Update(t.sum, crc64.MakeTable(crc64.ECMA), p)
	t.size += int64(len(p))
	return len(p), nil
}

// Text returns what is kept of the stream, and whether that is all of it.
func (t *Transcript) Text() (text []byte, whole bool) { return t.start, int64(len(t.start)) == t.size }

// Difference says where two streams differ, t's side first, or returns "".
func (t *Transcript) Difference(other *Transcript) string {
	if t.size == other.size && t.sum == other.sum {
		return ""
	}
	at := 0
	for at < min(len(t.start), len(other.start)) && t.start[at] == other.start[at] {
		at++
	}
	if at == transcriptKept {
		return fmt.Sprintf("after its first %d bytes", at)
	}
	if slices.Contains(t.start, 0) || slices.Contains(other.start, 0) { // not text
		return fmt.Sprintf("at byte %d: [% x] against [% x]", at, t.start[at:min(at+8, len(t.start))], other.start[at:min(at+8, len(other.start))])
	}
	const context = 60
	from := max(bytes.LastIndexByte(t.start[:at], '\n')+1, at-context)
	excerpt := func(text []byte) []byte {
		near := text[from:min(len(text), at+context)]
		if at == min(len(t.start), len(other.start)) && bytes.HasPrefix(text[at:], []byte("\n")) {
			return near[:at+1-from] // the other ends here, so the line end is all that differs
		}
		line, _, _ := bytes.Cut(near, []byte("\n"))
		return line
	}
	return fmt.Sprintf("at line %d: %q against %q", 1+bytes.Count(t.start[:at], []byte("\n")), excerpt(t.start), excerpt(other.start))
}
