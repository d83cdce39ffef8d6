package linux

import (
	"io/fs"
	"os"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// sharedFile is a file that some process has mapped with MAP_SHARED.
//
// Only the pages that the file has are attached to it, since touching others would kill the host.
// Those past its end read as zeros, where Linux would raise SIGBUS.
type sharedFile struct {
	file     *os.File
	info     fs.FileInfo // as of the latest attachment
	path     string
	writable bool
}

// sharedView is the Source of a shared mapping.
type sharedView struct {
	*sharedFile
	writable bool
}

func canShare() bool { return nativeHost && mem.CanAttach() }

func sharedSource(r mem.Region) *sharedFile {
	view, _ := r.Source.(sharedView)
	return view.sharedFile
}

func (s *sharedFile) close() { s.file.Close() }

func (t *thread) mapShared(region mem.Region, f *os.File, path string, writable bool) result {
	shared, err := t.p.share(f, path, writable)
	if err != nil {
		return ENOMEM
	}
	region.Source, region.Shared = sharedView{sharedFile: shared, writable: writable}, true
	return t.mapAgain(region)
}

// share returns the one sharedFile for f, which the caller may then close.
func (p *Process) share(f *os.File, path string, writable bool) (*sharedFile, error) {
	p.followSizes()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.shared, func(s *sharedFile) bool { return os.SameFile(s.info, info) })
	if i >= 0 && (p.shared[i].writable || !writable) {
		return p.shared[i], nil
	}
	if f, err = hostDuplicate(f); err != nil {
		return nil, err
	}
	if i < 0 {
		i, p.shared = len(p.shared), append(p.shared, new(sharedFile))
	} else {
		p.shared[i].close()
	}
	*p.shared[i] = sharedFile{file: f, info: info, path: path, writable: writable}
	return p.shared[i], nil
}

// attachShared connects the shared regions between start and end to their files.
func (s *space) attachShared(start, end uint64) error {
	for _, r := range s.mem.Regions(start, end) {
		view, shared := r.Source.(sharedView)
		if !shared {
			continue
		}
		s.mem.Zero(r.Start, r.End-r.Start)
		if size := mem.PageUp(uint64(view.info.Size())); size > r.Offset {
			if err := s.mem.Attach(r.Start, min(size-r.Offset, r.End-r.Start), view.file, r.Offset, view.writable); err != nil {
				return err
			}
		}
	}
	return nil
}

// followSizes attaches again the files that have changed size, and closes those no longer mapped.
// It must follow whatever may resize a file.
func (p *Process) followSizes() {
	if len(p.shared) == 0 {
		return
	}
	resized, mapped := map[*sharedFile]bool{}, map[*sharedFile]bool{}
	for _, s := range p.shared {
		if info, err := s.file.Stat(); err == nil {
			resized[s] = mem.PageUp(uint64(info.Size())) != mem.PageUp(uint64(s.info.Size()))
			s.info = info
		}
	}
	for _, g := range p.groups {
		if g.space == nil {
			continue
		}
		for _, r := range g.space.mem.Regions(0, mem.Size) {
			s := sharedSource(r)
			if mapped[s] = true; resized[s] {
				_ = g.space.attachShared(r.Start, r.End) // a failure leaves zeros
			}
		}
	}
	p.shared = slices.DeleteFunc(p.shared, func(s *sharedFile) bool {
		if !mapped[s] {
			s.close()
		}
		return !mapped[s]
	})
}

func (t *thread) memfdCreate(nameAt cstr, flags bits) result {
	const MFD_CLOEXEC, maxName = 1, 250
	name, r := t.loadString(nameAt, maxName)
	switch {
	case r < 0:
		return r
	case t.p.opts.Host.Files == nil: // it could grow past MaxMemory
		return EPERM
	}
	f, err := hostMemoryFile(name)
	if err != nil {
		return failure(err)
	}
	return t.install(t.p.adopt(f, target{path: "/memfd:" + name}), O_RDWR|when(flags&MFD_CLOEXEC != 0, bits(O_CLOEXEC)))
}
