package linux

import (
	"io/fs"
	"time"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// iovec is one of the buffers of a transfer.
type iovec struct {
	Base addr
	Len  uint64
}

// maxGather bounds the copy that a transfer between several buffers makes at once.
const maxGather = 16 << 20

func (t *thread) loadIovecs(at addr, n uint64) ([]iovec, result) {
	const IOV_MAX = 1024
	if n > IOV_MAX {
		return nil, EINVAL
	}
	all := make([]iovec, n)
	r := t.load(at, bytesOf(all))
	for _, v := range all {
		r = min(r, when(int64(v.Len) < 0, EINVAL))
	}
	return all, r
}

func (t *thread) withIovecs(at addr, n uint64, use func([]iovec) result) result {
	vecs, r := t.loadIovecs(at, n)
	if r < 0 {
		return r
	}
	return use(vecs)
}

// buffers returns the guest's memory for a transfer, less its first skip bytes, up to the first
// fault. It is good only until another thread runs.
func (t *thread) buffers(vecs []iovec, skip uint64, p mem.Perm) (all [][]byte, size int, r result) {
	for _, v := range vecs {
		skipped := min(skip, v.Len)
		skip -= skipped
		b, r := t.buffer(v.Base+addr(skipped), v.Len-skipped, p)
		if len(b) > 0 {
			all, size = append(all, b), size+len(b)
		}
		if uint64(len(b)) < v.Len-skipped {
			return all, size, when(size == 0, r)
		}
	}
	return all, size, ok
}

// scatter calls read once, and spreads what it gives over the buffers.
func (t *thread) scatter(vecs []iovec, skip uint64, read func([]byte) result) result {
	all, size, r := t.buffers(vecs, skip, mem.Write)
	switch {
	case r < 0:
		return r
	case len(all) == 1:
		return read(all[0])
	}
	joined := make([]byte, min(size, maxGather))
	r = read(joined)
	if r > 0 {
		joined = joined[:min(int(r), len(joined))] // MSG_TRUNC returns more
		for _, b := range all {
			joined = joined[copy(b, joined):]
		}
	}
	return r
}

// gather calls write once with the contents of the buffers. It also returns how much they hold.
func (t *thread) gather(vecs []iovec, skip uint64, write func([]byte) result) (r result, size int) {
	all, size, r := t.buffers(vecs, skip, mem.Read)
	switch {
	case r < 0:
		return r, 0
	case len(all) == 1:
		return write(all[0]), size
	}
	joined := make([]byte, 0, min(size, maxGather))
	for _, b := range all {
		joined = append(joined, b[:min(len(b), cap(joined)-len(joined))]...)
	}
	return write(joined), size
}

// stalled says what becomes of a call that found f not ready for want.
func (t *thread) stalled(f *openFile, want events, nonblocking bool) result {
	if nonblocking || f.flags&O_NONBLOCK != 0 {
		return EAGAIN
	}
	f.watch(&t.sleeper, want)
	return pending
}

func (t *thread) read(fd int32, buf addr, n uint64) result {
	return t.readFile(fd, []iovec{{buf, n}})
}

func (t *thread) readv(fd int32, at addr, n uint64) result {
	return t.withIovecs(at, n, func(vecs []iovec) result { return t.readFile(fd, vecs) })
}

func (t *thread) readFile(fd int32, vecs []iovec) result {
	f, r := t.file(fd)
	if r < 0 || !f.readable() {
		return EBADF
	}
	host, onHost := f.file.(*hostFile)
	if onHost && host.regular() {
		return inParts(vecs, func(done uint64) result { return t.scatter(vecs, done, host.read) })
	}
	return t.awaitInput(f, false, nil, func() result {
		if onHost && host.kind&fs.ModeCharDevice != 0 {
			return t.scatter(vecs, 0, func(b []byte) result { return t.readTerminal(host, b) })
		}
		return t.scatter(vecs, 0, f.read)
	})
}

// inParts repeats a transfer with a regular file that maxGather has cut short.
func inParts(vecs []iovec, transfer func(done uint64) result) (done result) {
	for {
		r := transfer(uint64(done))
		if r < 0 && done == 0 {
			return r
		}
		done += max(r, 0)
		if r != maxGather || len(vecs) == 1 {
			return done
		}
	}
}

// awaitInput waits for as long as read returns EAGAIN. One that does so after a part of its work
// counts that in moved.
func (t *thread) awaitInput(f *openFile, nonblocking bool, moved *result, read func() result) result {
	return t.block(wait{deadline: f.deadline(POLLIN), expired: EAGAIN, moved: moved, file: f, try: func() result {
		if r := read(); r != EAGAIN {
			return r
		}
		return t.stalled(f, POLLIN, nonblocking)
	}})
}

// deadline returns when a wait for the file should end, if it is a socket with a timeout.
func (f *openFile) deadline(want events) time.Duration {
	host, is := f.file.(*hostFile)
	if !is {
		return 0
	}
	timeout := host.readTimeout
	if want == POLLOUT {
		timeout = host.writeTimeout
	}
	if timeout == 0 {
		return 0
	}
	return host.p.clock.after(timeout)
}

func (t *thread) write(fd int32, buf input, n uint64) result {
	return t.writeFile(fd, []iovec{{addr(buf), n}})
}

func (t *thread) writev(fd int32, at addr, n uint64) result {
	return t.withIovecs(at, n, func(vecs []iovec) result { return t.writeFile(fd, vecs) })
}

func (t *thread) writeFile(fd int32, vecs []iovec) result {
	f, r := t.file(fd)
	if r < 0 || !f.writable() {
		return EBADF
	}
	if r := t.fitInFile(f, ownPosition, vecs); r < 0 {
		return r
	}
	return t.writeAll(f, vecs, false, func(b []byte) result {
		if host, is := f.file.(*hostFile); is && host.kind&fs.ModeSocket != 0 {
			return t.signalIfBroken(t.writeSocket(host, b))
		}
		if host, is := f.file.(*hostFile); is && host.kind&fs.ModeCharDevice != 0 {
			return t.writeTerminal(host, b)
		}
		return t.signalIfBroken(f.write(b))
	})
}

func (t *thread) signalIfBroken(r result) result {
	if r == EPIPE {
		_ = t.p.send(t.group, t, t.sender(SIGPIPE, SI_USER))
	}
	return r
}

// writeAll waits until everything is written. If it is cut short, it returns how much was.
func (t *thread) writeAll(f *openFile, vecs []iovec, nonblocking bool, write func([]byte) result) result {
	var done result
	return t.block(wait{deadline: f.deadline(POLLOUT), expired: EAGAIN, moved: &done, file: f, try: func() result {
		for {
			r, size := t.gather(vecs, uint64(done), write)
			switch {
			case r == EAGAIN:
				return t.stalled(f, POLLOUT, nonblocking)
			case r <= 0:
				return r
			}
			done += r
			if int(r) >= size {
				return done
			}
		}
	}})
}

// randomAccess is a file that can be read and written anywhere.
type randomAccess interface {
	readAt(b []byte, offset int64) result
	writeAt(b []byte, offset int64) result
}

// positioned is the common part of pread, pwrite and their vector forms.
func (t *thread) positioned(fd int32, vecs []iovec, offset int64, writing bool) result {
	f, r := t.file(fd)
	if r < 0 || writing && !f.writable() || !writing && !f.readable() {
		return EBADF
	}
	at, seekable := f.file.(randomAccess)
	switch {
	case offset < 0:
		return EINVAL
	case !seekable:
		return ESPIPE
	case !writing:
		return inParts(vecs, func(done uint64) result {
			return t.scatter(vecs, done, func(b []byte) result { return at.readAt(b, offset+int64(done)) })
		})
	}
	if r := t.fitInFile(f, offset, vecs); r < 0 {
		return r
	}
	return inParts(vecs, func(done uint64) result {
		r, _ := t.gather(vecs, done, func(b []byte) result { return at.writeAt(b, offset+int64(done)) })
		return r
	})
}

func (t *thread) pread(fd int32, buf addr, n uint64, offset int64) result {
	return t.positioned(fd, []iovec{{buf, n}}, offset, false)
}

func (t *thread) pwrite(fd int32, buf input, n uint64, offset int64) result {
	return t.positioned(fd, []iovec{{addr(buf), n}}, offset, true)
}

func (t *thread) preadv(fd int32, at addr, n uint64, offset int64) result {
	return t.withIovecs(at, n, func(vecs []iovec) result { return t.positioned(fd, vecs, offset, false) })
}

func (t *thread) pwritev(fd int32, at addr, n uint64, offset int64) result {
	return t.withIovecs(at, n, func(vecs []iovec) result { return t.positioned(fd, vecs, offset, true) })
}

// The flags of preadv2 and pwritev2. Linux too refuses the others on some files.
const (
	RWF_HIPRI = 1
	RWF_DSYNC = 2
	RWF_SYNC  = 4
)

func (t *thread) preadv2(fd int32, at addr, n uint64, offset, _ int64, flags bits) result {
	switch {
	case flags&^(RWF_HIPRI|RWF_DSYNC|RWF_SYNC) != 0:
		return EOPNOTSUPP
	case offset == ownPosition:
		return t.readv(fd, at, n)
	}
	return t.preadv(fd, at, n, offset)
}

func (t *thread) pwritev2(fd int32, at addr, n uint64, offset, _ int64, flags bits) (r result) {
	switch {
	case flags&^(RWF_HIPRI|RWF_DSYNC|RWF_SYNC) != 0:
		return EOPNOTSUPP
	case offset == ownPosition:
		r = t.writev(fd, at, n)
	default:
		r = t.pwritev(fd, at, n, offset)
	}
	if r > 0 && flags&(RWF_DSYNC|RWF_SYNC) != 0 {
		if failed := t.fsync(fd); failed != EINVAL { // which only says that there is no disk behind it
			return failed.onSuccess(r)
		}
	}
	return r
}

// seeker is a file with a position.
type seeker interface {
	seek(offset int64, whence int) result
}

func (t *thread) lseek(fd int32, offset int64, whence int32) result {
	const SEEK_HOLE = 4
	f, r := fileAs[seeker](t, fd, ESPIPE)
	switch {
	case r < 0:
		return r
	case whence < 0 || whence > SEEK_HOLE:
		return EINVAL
	}
	return f.seek(offset, int(whence))
}
