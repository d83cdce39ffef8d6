package linux

import (
	"bytes"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

func (p *Process) openStandardStreams(g *group) {
	host := p.opts.Host
	for fd, stream := range []any{host.Stdin, host.Stdout, host.Stderr} {
		open := &openFile{flags: when(fd > 0, bits(O_WRONLY))}
		switch f, isFile := stream.(*os.File); {
		case stream == nil || isFile && f == nil:
			open.file = nullDevice{}
		case isFile && (nativeHost || fd > 0):
			callers := p.adopt(f, target{})
			callers.borrowed = true
			open.file, open.flags = callers, callers.accessFlags()
		case fd == 0:
			open.file = &readerFile{p: p, source: host.Stdin}
		default:
			open.file = &writerFile{sink: stream.(io.Writer), gate: &p.output}
		}
		g.fds.set(fd, open, false)
	}
	p.openInherited(g)
}

// openInherited passes on the further descriptors that a shell opens for "3<file" and "<(command)".
func (p *Process) openInherited(g *group) {
	replays := p.files.overlay != nil && p.opts.Inputs != nil
	if !replays && !p.reachesHost() {
		return
	}
	for fd, f := range hostInherited(p.hosted) {
		inherited := p.adopt(f, target{})
		inherited.lent = true
		open := &openFile{file: inherited, flags: inherited.accessFlags()}
		if replays {
			open = p.replayInherited(inherited, fd)
		}
		if open != nil {
			g.fds.set(fd, open, false)
		}
	}
}

const standardError = 2

// releaseStreams waits until the guest sleeps. Most that close their output are about to end, and
// rvsim may have a report to write there. It keeps standard error for as long as it may have any.
func (p *Process) releaseStreams() {
	p.closedStreams = slices.DeleteFunc(p.closedStreams, func(fd int) bool {
		kept := fd == standardError && !p.handedOver
		if !kept {
			releaseStream(fd)
		}
		return !kept
	})
}

// stream is what readerFile and writerFile have in common: they pass for pipes.
type stream struct{ anonymous }

func (stream) stat() (stat, result) { return virtualStat(S_IFIFO | 0o600), ok }
func (stream) path() string         { return "pipe:[0]" }

// writerFile is an io.Writer of the caller's.
type writerFile struct {
	stream
	sink io.Writer
	gate *outputGate
}

// outputGate guards the caller's writers. A program of the host writes to them from another
// goroutine, and may outlive the Process.
type outputGate struct {
	mu     sync.Mutex
	closed bool
}

func (g *outputGate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}

func (f *writerFile) Write(b []byte) (int, error) {
	f.gate.mu.Lock()
	defer f.gate.mu.Unlock()
	if f.gate.closed {
		return 0, EPIPE
	}
	return f.sink.Write(b)
}

// write hands over a copy, since the guest's own bytes might fault in the caller's code.
func (f *writerFile) write(b []byte) result {
	return count(f.Write(bytes.Clone(b[:min(len(b), maxGather)])))
}

func (f *writerFile) poll(events) events { return POLLOUT }

// readerFile is an io.Reader of the caller's. One that may block is read on another goroutine.
type readerFile struct {
	stream
	p       *Process
	source  io.Reader
	chunk   chunk
	reading chan chunk // set while a read is under way
	readers waitQueue
}

type chunk struct {
	data []byte
	err  error // after the data
}

func (f *readerFile) fetch() chunk {
	b := make([]byte, pipeSize)
	n, err := io.ReadAtLeast(f.source, b, 1)
	return chunk{data: b[:n], err: err}
}

// fill reads more if all is consumed, and reports whether there is data or an error.
func (f *readerFile) fill() bool {
	if len(f.chunk.data) > 0 || f.chunk.err != nil {
		return true
	}
	if _, inMemory := f.source.(interface{ Len() int }); inMemory {
		f.chunk = f.fetch() // at once, so that the run can be repeated
		return true
	}
	return f.await()
}

func (f *readerFile) await() bool {
	var patience time.Duration
	if f.reading == nil {
		reading := make(chan chunk, 1)
		f.p.outside.errand(func() func() {
			reading <- f.fetch()
			return f.readers.wakeAll
		})
		f.reading, patience = reading, time.Millisecond // so that a poll finds what is there already
	}
	if len(f.reading) > 0 {
		patience = forever
	}
	select {
	case f.chunk = <-f.reading:
		f.reading = nil
		return true
	case <-time.After(patience):
		return false
	}
}

func (f *readerFile) read(b []byte) result {
	switch {
	case len(b) == 0:
		return 0
	case !f.fill():
		return EAGAIN
	case len(f.chunk.data) == 0:
		return when(f.chunk.err != io.EOF, failure(f.chunk.err))
	}
	n := copy(b, f.chunk.data)
	f.chunk.data = f.chunk.data[n:]
	return result(n)
}

func (f *readerFile) poll(events) events {
	return when(f.fill(), POLLIN) | when(len(f.chunk.data) == 0 && f.chunk.err != nil, POLLHUP)
}

func (f *readerFile) unread() int                { return len(f.chunk.data) }
func (f *readerFile) watch(s *sleeper, _ events) { f.readers.add(s) }

// osFile returns the file behind the reader, if there is one.
func (f *readerFile) osFile() *os.File {
	file, _ := f.source.(*os.File)
	return file
}
