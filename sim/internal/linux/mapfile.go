package linux

import (
	"io"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// mappedFile is the Source of a region that shows a file.
type mappedFile struct {
	path   string
	id     fileID
	onHost bool // other processes of the host may map it too
	// The part of a sharedPool that it was given, or else zeros.
	start, end uint64
}

// segmentPath is the path of a segment of System V shared memory, whose id stands for its inode.
const segmentPath = "/SYSV (deleted)"

func (t *thread) canShare() bool { return nativeHost && t.mem().CanAttach() }

func (t *thread) mapFile(region mem.Region, fd int32, shared bool) result {
	open, r := t.file(fd)
	writes := shared && region.Perm&mem.Write != 0
	switch {
	case r < 0, open.flags&O_PATH != 0:
		return EBADF
	case region.Offset > 1<<62:
		return EOVERFLOW
	case !open.readable(), writes && !open.writable():
		return EACCES
	}
	if _, zeros := open.file.(zeroDevice); zeros {
		return t.mapAnonymous(mem.Region{Start: region.Start, End: region.End, Perm: region.Perm}, shared)
	}
	host, onHost := open.file.(*hostFile)
	attachable := onHost && t.canShare()
	region.File = open.mappable(attachable)
	if region.File == nil {
		return ENODEV
	}
	region.File.Retain()
	defer region.File.Release()
	if shared && !attachable && (onHost || open.writable()) { // a copy would not follow what is written
		return t.p.refuse(ENODEV, "a shared mapping of %s", open.path())
	}
	if writes && !region.File.Writable {
		return EPERM
	}
	source := mappedFile{path: open.path()}
	if onHost {
		source.id, source.onHost = host.id, t.p.files.whole
	}
	region.Source, region.Shared = source, shared && attachable
	t.prepareForRobustFutexes(region)
	if r := mapFailure(t.mapRegion(region)); r < 0 {
		return r
	}
	if onHost && region.Perm&mem.Exec != 0 {
		t.noteLibrary(host, region)
	}
	if writes {
		host.modified()
	}
	return ok
}

// mappable returns the file in the form that regions take, or nil. They keep it open, as in Linux.
func (f *openFile) mappable(attachable bool) *mem.File {
	contents, seekable := f.file.(io.ReaderAt)
	if st, _ := f.stat(); !seekable || st.Mode&S_IFMT != S_IFREG && st.Mode&S_IFMT != S_IFBLK {
		return nil
	}
	if f.mapped != nil {
		return f.mapped
	}
	f.retain()
	f.mapped = &mem.File{Contents: contents, FD: -1, Close: func() {
		f.mapped = nil
		f.release()
	}}
	if attachable {
		host := f.file.(*hostFile)
		f.mapped.FD, f.mapped.Writable = host.fd, f.writable() && !host.sealed()
	}
	return f.mapped
}

// sharedWord returns the key of a futex in a shared mapping.
func (t *thread) sharedWord(a addr) (key futexKey, onHost, shared bool) {
	r, _ := t.mem().RegionAt(uint64(a))
	if !r.Shared {
		return key, false, false
	}
	source := r.Source.(mappedFile)
	return futexKey{within: source.id, offset: r.Offset + (uint64(a) - r.Start)}, source.onHost, true
}

func (t *thread) memfdCreate(nameAt cstr, flags bits) result {
	const MFD_CLOEXEC, maxName = 1, 250
	name, r := t.loadString(nameAt, maxName)
	switch {
	case r == ENAMETOOLONG:
		return EINVAL
	case r < 0:
		return r
	case t.p.opts.Host.Files == nil: // it could grow past MaxMemory
		return t.p.refuse(EPERM, "memfd_create")
	}
	f, err := hostMemoryFile(name, flags)
	if err != nil {
		return failure(err)
	}
	opened := t.p.adoptNew(f, target{path: "/memfd:" + name})
	return t.install(opened, O_RDWR|O_LARGEFILE|when(flags&MFD_CLOEXEC != 0, bits(O_CLOEXEC)))
}
