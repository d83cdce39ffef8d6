package outcome

import (
	"bytes"
	"fmt"
	"hash/crc64"
	"io"
	"io/fs"
	"slices"
)

// Transcript keeps the start of a stream and a checksum of the rest, so that it stays small.
type Transcript struct {
	start []byte
	sum   uint64
	size  int64
}

const transcriptKept = 1 << 20

func (t *Transcript) Write(p []byte) (int, error) {
	kept := min(len(p), transcriptKept-len(t.start))
	t.start = append(t.start, p[:kept]...)
	if kept < len(p) {
		t.sum = crc64.Update(t.sum, crc64.MakeTable(crc64.ECMA), p[kept:])
	}
	t.size += int64(len(p))
	return len(p), nil
}

// readFrom takes in as much of a file as can be read.
func (t *Transcript) readFrom(f fs.File) {
	if info, err := f.Stat(); err == nil {
		t.start = make([]byte, min(info.Size(), transcriptKept))
		n, _ := io.ReadFull(f, t.start)
		t.start, t.size = t.start[:n], int64(n)
	}
	_, _ = io.Copy(t, f)
}

// Text returns what is kept of the stream, and whether that is all of it.
func (t *Transcript) Text() (text []byte, whole bool) { return t.start, int64(len(t.start)) == t.size }

// Size returns how many bytes have been written.
func (t *Transcript) Size() int64 { return t.size }

// lastLine returns the last line that is not blank, if it has been kept.
func (t *Transcript) lastLine() []byte {
	text, whole := t.Text()
	if !whole {
		return nil
	}
	text = bytes.TrimSpace(text)
	return text[bytes.LastIndexByte(text, '\n')+1:]
}

// Equal reports whether two streams are the same.
func (t *Transcript) Equal(other *Transcript) bool {
	return t.size == other.size && t.sum == other.sum && bytes.Equal(t.start, other.start)
}

// Difference says where two streams differ, t's side first, or returns "".
func (t *Transcript) Difference(other *Transcript) string {
	if t.Equal(other) {
		return ""
	}
	a, b := t.start, other.start
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	if at == transcriptKept {
		return fmt.Sprintf("after its first %d bytes", at)
	}
	if slices.Contains(a, 0) || slices.Contains(b, 0) { // not text
		return fmt.Sprintf("at byte %d: [% x] against [% x]", at, a[at:min(at+8, len(a))], b[at:min(at+8, len(b))])
	}
	const context = 60
	from := max(bytes.LastIndexByte(a[:at], '\n')+1, at-context)
	excerpt := func(text []byte) []byte {
		near := text[from:min(len(text), at+context)]
		if at == min(len(a), len(b)) && bytes.HasPrefix(text[at:], []byte("\n")) {
			return near[:at+1-from] // the other ends here, so the line end is all that differs
		}
		line, _, _ := bytes.Cut(near, []byte("\n"))
		return line
	}
	return fmt.Sprintf("at line %d: %q against %q", 1+bytes.Count(a[:at], []byte("\n")), excerpt(a), excerpt(b))
}
