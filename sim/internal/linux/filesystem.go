package linux

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// FileSystem is a tree of files. Its methods are those of *os.Root, which confines a guest to one
// folder. Names are relative to the tree's root, use slashes, and may hold "..".
type FileSystem interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	Mkdir(name string, perm fs.FileMode) error
	Remove(name string) error
	Rename(oldname, newname string) error
	Link(oldname, newname string) error
	Symlink(text, name string) error
	Chmod(name string, mode fs.FileMode) error
	Chown(name string, uid, gid int) error
	Lchown(name string, uid, gid int) error
	Chtimes(name string, atime, mtime time.Time) error
}

// HostFiles is the whole of the host's file system. On Windows, /C:/x is C:\x.
type HostFiles struct{}

func (HostFiles) path(name string) string {
	if filepath.VolumeName(name) != "" {
		return name
	}
	return "/" + name
}

// OpenFile is os.OpenFile, but refuses the files through which a process's memory can be reached.
func (h HostFiles) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(h.path(name), flag, perm)
	if err == nil && exposesMemory(f) {
		f.Close()
		return nil, EACCES
	}
	return f, err
}

// Stat is os.Stat.
func (h HostFiles) Stat(name string) (fs.FileInfo, error) { return os.Stat(h.path(name)) }

// Lstat is os.Lstat.
func (h HostFiles) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(h.path(name)) }

// Readlink is os.Readlink.
func (h HostFiles) Readlink(name string) (string, error) { return os.Readlink(h.path(name)) }

// Mkdir is os.Mkdir.
func (h HostFiles) Mkdir(name string, perm fs.FileMode) error { return os.Mkdir(h.path(name), perm) }

// Remove is os.Remove.
func (h HostFiles) Remove(name string) error { return os.Remove(h.path(name)) }

// Rename is the host's rename, which unlike os.Rename can replace an empty directory.
func (h HostFiles) Rename(from, to string) error { return hostRename(h.path(from), h.path(to)) }

// Link is os.Link.
func (h HostFiles) Link(from, to string) error { return os.Link(h.path(from), h.path(to)) }

// Symlink is os.Symlink.
func (h HostFiles) Symlink(text, name string) error { return os.Symlink(text, h.path(name)) }

// Chmod is os.Chmod.
func (h HostFiles) Chmod(name string, mode fs.FileMode) error { return os.Chmod(h.path(name), mode) }

// Chown is os.Chown.
func (h HostFiles) Chown(name string, uid, gid int) error { return os.Chown(h.path(name), uid, gid) }

// Lchown is os.Lchown.
func (h HostFiles) Lchown(name string, uid, gid int) error { return os.Lchown(h.path(name), uid, gid) }

// Chtimes is os.Chtimes.
func (h HostFiles) Chtimes(name string, atime, mtime time.Time) error {
	return os.Chtimes(h.path(name), atime, mtime)
}

// guestPath returns the guest's name for an absolute path of the host, or "" for "".
func guestPath(host string) string {
	if host == "" {
		return ""
	}
	return "/" + strings.TrimLeft(filepath.ToSlash(host), "/")
}

// fsName returns a FileSystem's name for an absolute path of the guest.
func fsName(path string) string {
	if name := strings.TrimLeft(path, "/"); name != "" {
		return name
	}
	return "."
}

// fileSystems is where the guest's files are.
type fileSystems struct {
	root    target
	whole   bool   // root is HostFiles
	sysroot target // with no fs if there is none
}

func openFileSystems(opts Options) (fileSystems, error) {
	_, whole := opts.Host.Files.(HostFiles)
	files := fileSystems{root: target{path: "/", fs: opts.Host.Files, name: "."}, whole: whole}
	if opts.Sysroot == "" {
		return files, nil
	}
	dir, err := filepath.Abs(opts.Sysroot)
	if err != nil {
		return files, err
	}
	confined, err := os.OpenRoot(dir)
	if err != nil {
		return files, fmt.Errorf("cannot use the sysroot: %w", err)
	}
	files.sysroot = target{path: "/", fs: confined, name: ".", readOnly: true}
	if whole {
		// Its links may then lead out of it.
		files.sysroot.fs, files.sysroot.name = HostFiles{}, fsName(guestPath(dir))
		confined.Close()
	}
	return files, nil
}

func (files fileSystems) close() {
	if confined, is := files.sysroot.fs.(*os.Root); is {
		confined.Close()
	}
}

// Name returns the name in Files of a path, which may be relative to the first working directory:
// the host's own with HostFiles or an Overlay, and otherwise the root.
func (h Host) Name(name string) string {
	_, whole := h.Files.(HostFiles)
	if _, overlaid := h.Files.(*Overlay); (whole || overlaid) && !path.IsAbs(name) && !filepath.IsAbs(name) {
		dir, _ := os.Getwd() // a deleted one leaves the root
		if physical, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
			name = strings.TrimSuffix(guestPath(physical)+"/"+name, "/")
		}
	}
	return fsName(name)
}

// namedDirectory is a working directory that is known only by its name.
type namedDirectory struct {
	anonymous
	at target
}

func (d namedDirectory) target() target { return d.at }
func (d namedDirectory) path() string   { return d.at.path }

func (d namedDirectory) stat() (stat, result) {
	if d.at.fs == nil {
		return virtualStat(S_IFDIR | 0o555), ok
	}
	return toStat(d.at.fs.Stat(d.at.name))
}
