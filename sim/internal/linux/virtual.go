package linux

import (
	"bytes"
	"io"
)

// virtualFile is a made-up file that cannot be written.
type virtualFile struct {
	anonymous
	*bytes.Reader
	name string
	mode uint32
	// describe, unless it is nil, gives the contents anew for each read from the start. It fails once the
	// process that they are about has ended.
	describe func() (string, bool)
}

func textFile(name, text string) *virtualFile {
	return &virtualFile{Reader: bytes.NewReader([]byte(text)), name: name, mode: 0o444}
}

func (f *virtualFile) path() string { return f.name }

// liveFile is a file that follows what it describes, as those in /proc do.
func liveFile(name, text string, describe func() (string, bool)) *virtualFile {
	f := textFile(name, text)
	f.describe = describe
	return f
}

func (f *virtualFile) position() int64 {
	at, _ := f.Seek(0, io.SeekCurrent) // cannot fail
	return at
}

func (f *virtualFile) read(b []byte) result {
	r := f.readAt(b, f.position())
	_ = f.seek(int64(max(r, 0)), io.SeekCurrent)
	return r
}

func (f *virtualFile) readAt(b []byte, at int64) result {
	if at == 0 && f.describe != nil {
		text, alive := f.describe()
		if !alive {
			return ESRCH
		}
		position := f.position()
		f.Reset([]byte(text))
		_ = f.seek(position, io.SeekStart)
	}
	return countToEOF(f.ReadAt(b, at))
}

func (f *virtualFile) writeAt([]byte, int64) result { return EBADF }

// rest returns what has not been read.
func (f *virtualFile) rest() []byte {
	b := make([]byte, f.Len())
	_, _ = f.ReadAt(b, f.Size()-int64(f.Len())) // they are all there
	return b
}

func (f *virtualFile) seek(offset int64, whence int) result {
	at, err := f.Seek(offset, whence)
	return when(err != nil, EINVAL).onSuccess(result(at))
}

func (f *virtualFile) stat() (stat, result) {
	st := virtualStat(S_IFREG | f.mode)
	st.Size = f.Size()
	return st, ok
}

// virtualDirectory is a made-up directory.
type virtualDirectory struct {
	anonymous
	listing
	name  string
	names func() []string
}

func (d *virtualDirectory) path() string { return d.name }

func (d *virtualDirectory) target() target { return target{path: d.name} }

func (d *virtualDirectory) read([]byte) result { return EISDIR }

func (d *virtualDirectory) stat() (stat, result) { return virtualStat(S_IFDIR | 0o555), ok }

func (d *virtualDirectory) list() (*listing, result) {
	if d.entries == nil {
		d.fill(d.target(), d.names())
	}
	return &d.listing, ok
}
