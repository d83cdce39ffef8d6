package linux

import (
	"io/fs"
	"time"
)

// This file has the calls that test and change a file's mode, owner and times.

// fileMode converts permissions to Go's form.
func (p perms) fileMode() fs.FileMode {
	return fs.FileMode(p&0o777) | when(p&S_ISUID != 0, fs.ModeSetuid) | when(p&S_ISGID != 0, fs.ModeSetgid) |
		when(p&S_ISVTX != 0, fs.ModeSticky)
}

func (t *thread) faccessat(dir int32, name cstr, want bits) result {
	return t.faccessat2(dir, name, want, 0)
}

func (t *thread) fchownat(dir int32, name cstr, uid, gid int32, flags bits) result {
	return t.change(dir, name, lookupFlags(flags), func(at target) error {
		if flags&AT_SYMLINK_NOFOLLOW != 0 && at.open == nil {
			return at.fs.Lchown(at.name, int(uid), int(gid))
		}
		return at.fs.Chown(at.name, int(uid), int(gid))
	})
}

// changeOpen changes a file's attributes, unless it is a standard stream lent to a confined guest.
func (t *thread) changeOpen(fd int32, change func(*hostFile) error) result {
	f, r := fileAs[*hostFile](t, fd, EPERM)
	switch {
	case r < 0:
		return r
	case !t.p.files.whole && (f.borrowed || f.at.readOnly):
		return EPERM
	}
	return failure(change(f))
}

func (t *thread) fchmod(fd int32, mode perms) result {
	return t.changeOpen(fd, func(f *hostFile) error {
		if overlay, is := f.at.fs.(*Overlay); is { // the open file may be the host's own
			return overlay.Chmod(f.at.name, mode.fileMode())
		}
		return f.Chmod(mode.fileMode())
	})
}

func (t *thread) fchown(fd, uid, gid int32) result {
	return t.changeOpen(fd, func(f *hostFile) error {
		if overlay, is := f.at.fs.(*Overlay); is {
			return overlay.Chown(f.at.name, int(uid), int(gid))
		}
		return f.Chown(int(uid), int(gid))
	})
}

func (t *thread) faccessat2(dir int32, name cstr, want, flags bits) result {
	const AT_EACCESS = 0x200
	if want > R_OK|W_OK|X_OK || flags&^(AT_EACCESS|AT_SYMLINK_NOFOLLOW|AT_EMPTY_PATH) != 0 {
		return EINVAL
	}
	if flags&AT_EACCESS == 0 {
		defer t.assumeRealUser()()
	}
	how := lookupFlags(flags) | sysroot
	at, r := t.resolve(dir, name, how)
	if r < 0 {
		return r
	}
	if t.p.ids.real && at.fs != nil && how&follow != 0 && t.access().sameAccess(&t.p.ids.user) {
		return hostAccess(at.hostPath(), want, flags&AT_EACCESS) // it knows of read-only mounts and of ACLs
	}
	st, r := t.statTarget(at, how&follow != 0)
	return r.onSuccess(when(!t.may(st, want), EACCES))
}

func (t *thread) fchmodat(dir int32, name cstr, mode perms) result {
	return t.fchmodat2(dir, name, mode, 0)
}

func (t *thread) fchmodat2(dir int32, name cstr, mode perms, flags bits) result {
	if flags&^(AT_SYMLINK_NOFOLLOW|AT_EMPTY_PATH) != 0 {
		return EINVAL
	}
	return t.change(dir, name, lookupFlags(flags), func(at target) error {
		if flags&AT_SYMLINK_NOFOLLOW != 0 && at.open == nil && isSymlink(at) {
			return EOPNOTSUPP
		}
		return at.fs.Chmod(at.name, mode.fileMode())
	})
}

// The values of a time's nanoseconds that stand for the present, and for no change.
const (
	UTIME_NOW  = 1<<30 - 1
	UTIME_OMIT = 1<<30 - 2
)

func (t *thread) utimensat(dir int32, name cstr, timesAt addr, flags bits) result {
	times := [2]timespec{{Nsec: UTIME_NOW}, {Nsec: UTIME_NOW}}
	if timesAt != 0 && t.load(timesAt, &times) < 0 {
		return EFAULT
	}
	for i, ts := range times {
		if ts.Nsec != UTIME_NOW && ts.Nsec != UTIME_OMIT && uint64(ts.Nsec) >= uint64(time.Second) {
			return EINVAL
		}
		if ts.Nsec == UTIME_NOW && (!t.p.ids.real || !t.p.clock.real) {
			times[i] = toTimestamp(t.p.clock.wall())
		}
	}
	switch {
	case flags&^(AT_SYMLINK_NOFOLLOW|AT_EMPTY_PATH) != 0:
		return EINVAL
	case name == 0:
		return t.changeOpen(dir, func(f *hostFile) error { return t.p.setTimes(f.target(), true, times) })
	}
	return t.change(dir, name, lookupFlags(flags), func(at target) error {
		return t.p.setTimes(at, flags&AT_SYMLINK_NOFOLLOW == 0 || at.open != nil, times)
	})
}

func (p *Process) setTimes(at target, follow bool, given [2]timespec) error {
	var times [2]time.Time // Chtimes leaves a zero one alone
	for i, ts := range given {
		if ts.Nsec != UTIME_OMIT {
			times[i] = time.Unix(ts.Sec, ts.Nsec)
		}
	}
	switch {
	case at.fs == nil:
		return EPERM
	case p.ids.real:
		return hostSetTimes(at.hostPath(), follow, given)
	case p.files.overlay != nil:
		return p.files.overlay.setTimes(at.name, follow, times[0], times[1])
	case !follow && isSymlink(at):
		return p.refuse(EOPNOTSUPP, "setting the times of the symbolic link %s", at.path)
	}
	return at.fs.Chtimes(at.name, times[0], times[1])
}
