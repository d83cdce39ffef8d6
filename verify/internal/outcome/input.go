package outcome

import (
	"fmt"
	"io"
	"sync"
)

// Recording lets many runs read one stream from its start.
type Recording struct {
	source io.Reader

	mu   sync.Mutex
	data []byte
	err  error
}

// Record returns a recording of source, or nil if that is nil. It reads only what some run asks for.
func Record(source io.Reader) *Recording {
	if source == nil {
		return nil
	}
	return &Recording{source: source}
}

// maxRecording bounds the input, all of which is kept.
const maxRecording = 1 << 30

func (r *Recording) replay() io.Reader { return io.NewSectionReader(r, 0, maxRecording+1) }

// ReadAt fills p whatever way the source is cut up, so that every run sees the same reads.
func (r *Recording) ReadAt(p []byte, at int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if missing := int(at) + len(p) - len(r.data); missing > 0 && r.err == nil {
		var more []byte
		more, r.err = io.ReadAll(io.LimitReader(r.source, int64(missing)))
		switch r.data = append(r.data, more...); {
		case len(r.data) > maxRecording:
			r.err = fmt.Errorf("the input is longer than the limit of %d MiB", maxRecording>>20)
		case len(more) < missing && r.err == nil:
			r.err = io.EOF
		}
	}
	if n := copy(p, r.data[min(int(at), len(r.data)):]); n < len(p) {
		return n, r.err
	}
	return len(p), nil
}
