package linux

import (
	"bytes"
	"encoding/binary"
	"math"
)

const (
	pipeSize = 64 << 10
	// PIPE_BUF is the largest write to a pipe that is never split.
	PIPE_BUF = 4096
)

// pipe is a pipe between the guest's own threads and processes.
type pipe struct {
	data                       bytes.Buffer
	written                    uint64
	readerClosed, writerClosed bool
}

type pipeEnd struct {
	*pipe
	writes bool
}

func (e *pipeEnd) read(b []byte) result {
	if e.data.Len() == 0 && len(b) > 0 {
		return when(!e.writerClosed, EAGAIN)
	}
	return result(copy(b, e.data.Next(len(b))))
}

func (e *pipeEnd) write(b []byte) result {
	room := pipeSize - e.data.Len()
	switch {
	case len(b) == 0:
		return 0
	case e.readerClosed:
		return EPIPE
	case room == 0 || len(b) <= PIPE_BUF && room < len(b):
		return EAGAIN
	}
	n, _ := e.data.Write(b[:min(len(b), room)])
	e.written += uint64(n)
	return result(n)
}

func (e *pipeEnd) poll(events) events {
	if e.writes {
		return when(pipeSize-e.data.Len() >= PIPE_BUF, POLLOUT) | when(e.readerClosed, POLLERR)
	}
	return when(e.data.Len() > 0, POLLIN) | when(e.writerClosed, POLLHUP)
}

func (e *pipeEnd) unread() int          { return e.data.Len() }
func (e *pipeEnd) arrived() uint64      { return e.written }
func (e *pipeEnd) stat() (stat, result) { return virtualStat(S_IFIFO | 0o600), ok }
func (e *pipeEnd) path() string         { return "pipe:[1]" }

func (e *pipeEnd) close() {
	if e.writes {
		e.writerClosed = true
	} else {
		e.readerClosed = true
	}
}

func (t *thread) pipe2(out addr, flags bits) result {
	if flags&^(O_CLOEXEC|O_NONBLOCK|O_DIRECT) != 0 {
		return EINVAL
	}
	if nativeHost && t.p.opts.Host.Processes {
		// A program of the host may come to hold either end.
		r, w, err := hostPipe()
		if err != nil {
			return failure(err)
		}
		return t.installPair(out, t.p.adopt(r, target{}), t.p.adopt(w, target{}), flags|O_RDONLY, flags|O_WRONLY)
	}
	shared := new(pipe)
	return t.installPair(out, &pipeEnd{pipe: shared}, &pipeEnd{pipe: shared, writes: true}, flags|O_RDONLY, flags|O_WRONLY)
}

// counterSize is the size of what an eventfd or timerfd transfers.
const counterSize = 8

// eventFile is what eventfd opens.
type eventFile struct {
	anonymous
	value, writes uint64
	semaphore     bool
}

func (f *eventFile) read(b []byte) result {
	switch {
	case len(b) < counterSize:
		return EINVAL
	case f.value == 0:
		return EAGAIN
	}
	n := f.value
	if f.semaphore {
		n = 1
	}
	f.value -= n
	binary.LittleEndian.PutUint64(b, n)
	return counterSize
}

func (f *eventFile) write(b []byte) result {
	if len(b) != counterSize {
		return EINVAL
	}
	switch n := binary.LittleEndian.Uint64(b); {
	case n == math.MaxUint64:
		return EINVAL
	case n >= math.MaxUint64-f.value:
		return EAGAIN
	default:
		f.value, f.writes = f.value+n, f.writes+1
	}
	return counterSize
}

func (f *eventFile) poll(events) events {
	return when(f.value > 0, POLLIN) | when(f.value < math.MaxUint64-1, POLLOUT)
}

func (f *eventFile) arrived() uint64 { return f.writes }

func (t *thread) eventfd(initial uint32, flags bits) result {
	const EFD_SEMAPHORE = 1
	if flags&^(O_CLOEXEC|O_NONBLOCK|EFD_SEMAPHORE) != 0 {
		return EINVAL
	}
	return t.install(&eventFile{value: uint64(initial), semaphore: flags&EFD_SEMAPHORE != 0}, flags&^EFD_SEMAPHORE|O_RDWR)
}
