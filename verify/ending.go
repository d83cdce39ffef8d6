package verify

import (
	"bytes"
	"fmt"
	"hash/crc64"

	"github.com/rvsim/rvsim/sim"
)

// ending is all that a user sees of a run.
type ending struct {
	sim.Result
	stdout, stderr transcript
}

// unfinished reports whether the run stopped before the program did.
func (e *ending) unfinished() bool { return e.Outcome != sim.Exited && e.Outcome != sim.Killed }

func (e *ending) String() string {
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

// difference says how two runs differ, e's side first, or returns "".
func (e *ending) difference(other *ending) string {
	if d := e.stdout.difference(&other.stdout); d != "" && e.Outcome == other.Outcome {
		return "output differs " + d
	}
	if e.Outcome != other.Outcome || e.Status != other.Status {
		return fmt.Sprintf("ending differs: the first %v; the second %v", e, other)
	}
	if d := e.stderr.difference(&other.stderr); d != "" {
		return "standard error differs " + d
	}
	return ""
}

// transcript keeps the start of a stream and a checksum of it all, so that it stays small.
type transcript struct {
	start []byte
	sum   uint64
	size  int64
}

const transcriptKept = 1 << 20

func (t *transcript) Write(p []byte) (int, error) {
	t.start = append(t.start, p[:min(len(p), transcriptKept-len(t.start))]...)
	t.sum = crc64.Update(t.sum, crc64.MakeTable(crc64.ECMA), p)
	t.size += int64(len(p))
	return len(p), nil
}

func (t *transcript) difference(other *transcript) string {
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
	const context = 60
	from := max(bytes.LastIndexByte(t.start[:at], '\n')+1, at-context)
	excerpt := func(text []byte) []byte {
		line, _, _ := bytes.Cut(text[from:min(len(text), at+context)], []byte("\n"))
		return line
	}
	return fmt.Sprintf("at line %d: %q against %q", 1+bytes.Count(t.start[:at], []byte("\n")), excerpt(t.start), excerpt(other.start))
}
