package linux

import (
	"io"
	"io/fs"
	"os"
	"time"
)

// hostFile is a file of the host: a regular one, a directory, a pipe, a terminal or a socket.
type hostFile struct {
	*os.File
	p          *Process
	at         target // how it was opened
	openedWith bits
	id         fileID        // as the guest sees it
	inode      *overlayInode // if it is among an Overlay's changes
	kind       fs.FileMode
	fd         int
	borrowed   bool // the caller closes it
	confined   bool // nothing outside the guest can reach it
	lent       bool // a process of the host may share its position and its locks
	mustPoll   bool // the host cannot try a transfer without waiting
	listing    listing

	// Of a socket.
	readTimeout, writeTimeout time.Duration
	family                    int  // zero until it is needed
	paired                    bool // the guest has made it with socketpair
}

func (p *Process) adopt(f *os.File, at target) *hostFile {
	h := &hostFile{File: f, p: p, at: at, fd: -1}
	if info, err := f.Stat(); err == nil {
		st, _ := p.describe(info, nil)
		h.kind, h.id = info.Mode().Type(), st.id()
		if st.Mode&S_IFMT == 0 { // such as an inotify
			h.kind = fs.ModeIrregular
		}
		if p.files.overlay != nil {
			h.inode = p.files.overlay.inodes[hostStat(info).id()]
		} else if id, known := identifyOpen(f); known {
			h.id = id
		}
	}
	// Unlike Fd, this leaves the file's blocking mode alone.
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { h.fd = int(fd) }) // a closed file fails each use instead
	}
	return h
}

// otherEnd adopts the write end of a new pipe, of which the host would say the same as of f.
func (f *hostFile) otherEnd(w *os.File) *hostFile {
	other := *f
	other.File, other.fd = w, int(w.Fd())
	return &other
}

// adoptNew is adopt for a file that the guest has just made, and that is in no directory.
func (p *Process) adoptNew(f *os.File, at target) *hostFile {
	if overlay := p.files.overlay; overlay != nil {
		overlay.recordNew(f.Stat())
	}
	return p.adopt(f, at)
}

// blocks reports whether a transfer may have to wait.
func (f *hostFile) blocks() bool {
	return f.kind&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice|fs.ModeIrregular) != 0
}

func (f *hostFile) regular() bool { return f.kind.IsRegular() }

func (f *hostFile) osFile() *os.File { return f.File }

func (f *hostFile) poll(want events) events {
	if !f.blocks() {
		return POLLIN | POLLOUT
	}
	one := []pollfd{{FD: int32(f.fd), Events: uint16(want & pollEvents)}}
	hostPoll(one)
	return events(one[0].Revents)
}

func (f *hostFile) watch(s *sleeper, want events) {
	if f.blocks() {
		f.p.outside.watch(f, s, want)
	}
}

func (f *hostFile) read(b []byte) result {
	if f.blocks() && len(b) > 0 {
		return f.readStream(b)
	}
	return f.rawRead(b)
}

func (f *hostFile) write(b []byte) result {
	if f.blocks() {
		return f.writeStream(b)
	}
	defer f.modified()
	return f.rawWrite(b)
}

func (f *hostFile) readAt(b []byte, offset int64) result {
	return countToEOF(f.ReadAt(b, offset))
}

func (f *hostFile) writeAt(b []byte, offset int64) result {
	defer f.modified()
	return f.rawWriteAt(b, offset)
}

// modified must follow whatever changes the file's contents.
func (f *hostFile) modified() {
	if f.inode != nil {
		f.p.files.overlay.modified(f.inode)
	}
}

// followCopy moves the descriptors of a host's file to the copy that an Overlay has made of it, so
// that they see what is written from now on.
func (p *Process) followCopy(id fileID, open func() (*os.File, error)) {
	for _, g := range p.groups {
		for _, d := range g.fds.slots {
			if d.file == nil {
				continue
			}
			f, onHost := d.file.file.(*hostFile)
			if !onHost || f.id != id || f.inode != nil || f.borrowed || !nativeHost {
				continue
			}
			if again, err := open(); err == nil {
				moved := p.adopt(again, f.at)
				_ = moved.seek(int64(f.seek(0, io.SeekCurrent)), io.SeekStart)
				f.close()
				*f = *moved
				if d.file.mapped != nil && d.file.mapped.FD >= 0 {
					d.file.mapped.FD = f.fd
				}
			}
		}
	}
}

func countToEOF(n int, err error) result {
	if err == io.EOF {
		return result(n)
	}
	return count(n, err)
}

func (f *hostFile) seek(offset int64, whence int) result {
	if f.kind.IsDir() {
		return f.listing.seek(offset, whence)
	}
	at, err := f.Seek(offset, whence)
	return failure(err).onSuccess(result(at))
}

func (f *hostFile) stat() (stat, result) { return f.p.describe(f.Stat()) }

// path follows the file through renames, if the host can say where it is.
func (f *hostFile) path() string {
	if name, known := hostLocator(f.fd); known && f.p.files.whole {
		if link, err := (HostFiles{}).Readlink(name); err == nil {
			return link
		}
	}
	return f.at.path
}

// target returns the way to the file itself, or to the files in it if it is a directory.
func (f *hostFile) target() target {
	if name, known := hostLocator(f.fd); known && f.p.files.whole {
		return target{path: f.at.path, fs: HostFiles{}, name: name}
	}
	return f.at
}

func (f *hostFile) close() {
	p := f.p
	if f.borrowed && (!p.hosted || f.fd > standardError) {
		return
	}
	if p.outside.poller != nil && len(p.threads) > 0 { // or nobody is left to be woken in vain
		p.outside.poller.drop(f.fd)
	}
	if f.borrowed {
		p.closedStreams = append(p.closedStreams, f.fd)
		if p.handedOver {
			p.releaseStreams()
		}
	} else if !f.linger() {
		f.Close()
	}
	f.fd = -1
}

func (f *hostFile) list() (*listing, result) {
	if !f.kind.IsDir() {
		return nil, ENOTDIR
	}
	if f.listing.entries == nil {
		names, err := f.names()
		if err != nil {
			return nil, failure(err)
		}
		f.listing.fill(f.target(), names)
	}
	return &f.listing, ok
}

func (f *hostFile) names() ([]string, error) {
	if overlay, is := f.at.fs.(*Overlay); is {
		return overlay.readDir(f.at.name)
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return f.Readdirnames(-1)
}
