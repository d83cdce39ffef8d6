package linux

import (
	"math"
	"slices"
)

// idSet holds a process's user ids, or its group ids.
type idSet struct{ Real, Effective, Saved uint32 }

// credentials say who a process is.
type credentials struct {
	UID, GID idSet
	Groups   []uint32 // never changed in place
	Caps     capabilities
}

// unchanged is the id that leaves one as it is.
const unchanged = math.MaxUint32

// sameAccess reports whether the two may do the same to files.
func (c *credentials) sameAccess(other *credentials) bool {
	return c.UID.Effective == other.UID.Effective && c.GID.Effective == other.GID.Effective &&
		c.Caps.Effective == other.Caps.Effective && slices.Equal(c.Groups, other.Groups)
}

// sameUser reports whether others would be told the same of the two.
func (c *credentials) sameUser(other *credentials) bool {
	return c.sameAccess(other) && c.UID.Real == other.UID.Real && c.GID.Real == other.GID.Real
}

// may reports whether a file's mode allows the accesses in want. A confined guest owns every file.
func (t *thread) may(st stat, want bits) bool {
	user, mode := t.access(), st.Mode
	switch {
	case user.can(CAP_DAC_OVERRIDE):
		return want&X_OK == 0 || mode&0o111 != 0 || mode&S_IFMT == S_IFDIR
	case !t.p.ids.real || st.UID == user.UID.Effective:
		mode >>= 6
	case st.GID == user.GID.Effective || slices.Contains(user.Groups, st.GID):
		mode >>= 3
	}
	return bits(mode)&want == want
}

// fileUser holds the ids that setfsuid and setfsgid have given a thread. It is never changed in place.
type fileUser struct{ uid, gid uint32 }

// access returns the credentials that count for files.
func (t *thread) access() *credentials {
	if t.fileUser == nil {
		return &t.group.user
	}
	c := t.group.user
	if (c.UID.Effective == 0) != (t.fileUser.uid == 0) {
		c.Caps.Effective = c.Caps.Effective&^overFiles | when(t.fileUser.uid == 0, c.Caps.Permitted&overFiles)
	}
	c.UID.Effective, c.GID.Effective = t.fileUser.uid, t.fileUser.gid
	return &c
}

// setfsuid and setfsgid return the old id, even when they fail.

func (t *thread) setfsuid(id uint32) result {
	old := t.access()
	if id != unchanged && (t.group.user.UID.has(id) || old.can(CAP_SETUID)) {
		t.fileUser = &fileUser{uid: id, gid: old.GID.Effective}
	}
	return result(old.UID.Effective)
}

func (t *thread) setfsgid(id uint32) result {
	old := t.access()
	if id != unchanged && (t.group.user.GID.has(id) || old.can(CAP_SETGID)) {
		t.fileUser = &fileUser{uid: old.UID.Effective, gid: id}
	}
	return result(old.GID.Effective)
}

// asUser makes a call with the process's rights to files, if it has changed them from rvsim's own.
func (t *thread) asUser(call func() result) result {
	if user, own := t.access(), &t.p.ids.user; !user.sameAccess(own) {
		defer assumeAccess(user, own)()
	}
	return orEFAULT(call)
}

// assumeRealUser makes the real ids count for files for the rest of a call, as access has it.
func (t *thread) assumeRealUser() (restore func()) {
	user, own, before := &t.group.user, &t.p.ids.user, t.fileUser
	if now := t.access(); now.UID.Effective == user.UID.Real && now.GID.Effective == user.GID.Real {
		return func() {}
	}
	t.fileUser = &fileUser{uid: user.UID.Real, gid: user.GID.Real}
	assumeAccess(own, own)() // which undoes asUser
	undo := assumeAccess(t.access(), own)
	return func() {
		undo()
		t.fileUser = before
	}
}

func (t *thread) getuid() result  { return result(t.group.user.UID.Real) }
func (t *thread) geteuid() result { return result(t.group.user.UID.Effective) }
func (t *thread) getgid() result  { return result(t.group.user.GID.Real) }
func (t *thread) getegid() result { return result(t.group.user.GID.Effective) }

func (t *thread) storeIDs(ids idSet, real, effective, saved addr) result {
	return min(t.store(real, ids.Real), t.store(effective, ids.Effective), t.store(saved, ids.Saved))
}

func (t *thread) getresuid(r, e, s addr) result { return t.storeIDs(t.group.user.UID, r, e, s) }
func (t *thread) getresgid(r, e, s addr) result { return t.storeIDs(t.group.user.GID, r, e, s) }

func (ids idSet) has(id uint32) bool {
	return id == unchanged || id == ids.Real || id == ids.Effective || id == ids.Saved
}

// maySetAny reports whether the process may give its user ids, or its group ids, any value.
func (t *thread) maySetAny(ids *idSet) bool {
	user := &t.group.user
	return ids == &user.UID && user.can(CAP_SETUID) || ids == &user.GID && user.can(CAP_SETGID)
}

// setAll is setresuid and setresgid.
func (t *thread) setAll(ids *idSet, want idSet) result {
	if !t.maySetAny(ids) && (!ids.has(want.Real) || !ids.has(want.Effective) || !ids.has(want.Saved)) {
		return EPERM
	}
	pick := func(wanted, old uint32) uint32 {
		if wanted == unchanged {
			return old
		}
		return wanted
	}
	user := &t.group.user
	before := user.UID
	*ids = idSet{pick(want.Real, ids.Real), pick(want.Effective, ids.Effective), pick(want.Saved, ids.Saved)}
	user.Caps.followUser(before, user.UID)
	if old := t.fileUser; old != nil && ids == &user.UID {
		t.fileUser = &fileUser{uid: ids.Effective, gid: old.gid}
	} else if old != nil {
		t.fileUser = &fileUser{uid: old.uid, gid: ids.Effective}
	}
	return ok
}

// setOne is setuid and setgid.
func (t *thread) setOne(ids *idSet, id uint32) result {
	switch {
	case id == unchanged:
		return EINVAL
	case t.maySetAny(ids):
		return t.setAll(ids, idSet{id, id, id})
	}
	return t.setAll(ids, idSet{unchanged, id, unchanged})
}

// setTwo is setreuid and setregid.
func (t *thread) setTwo(ids *idSet, real, effective uint32) result {
	want := idSet{real, effective, unchanged}
	switch {
	case real != unchanged && effective == unchanged:
		want.Saved = ids.Effective
	case real != unchanged, effective != ids.Real:
		want.Saved = effective
	}
	return t.setAll(ids, want)
}

func (t *thread) setuid(id uint32) result         { return t.setOne(&t.group.user.UID, id) }
func (t *thread) setgid(id uint32) result         { return t.setOne(&t.group.user.GID, id) }
func (t *thread) setreuid(r, e uint32) result     { return t.setTwo(&t.group.user.UID, r, e) }
func (t *thread) setregid(r, e uint32) result     { return t.setTwo(&t.group.user.GID, r, e) }
func (t *thread) setresuid(r, e, s uint32) result { return t.setAll(&t.group.user.UID, idSet{r, e, s}) }
func (t *thread) setresgid(r, e, s uint32) result { return t.setAll(&t.group.user.GID, idSet{r, e, s}) }

func (t *thread) getgroups(size int32, out addr) result {
	groups := t.group.user.Groups
	switch {
	case size == 0:
		return result(len(groups))
	case int(size) < len(groups):
		return EINVAL
	}
	return t.store(out, groups).onSuccess(result(len(groups)))
}

func (t *thread) setgroups(size uint32, in addr) result {
	const NGROUPS_MAX = 65536
	switch {
	case !t.group.user.can(CAP_SETGID):
		return EPERM
	case size > NGROUPS_MAX:
		return EINVAL
	}
	groups := make([]uint32, size)
	if r := t.load(in, groups); r < 0 {
		return r
	}
	slices.Sort(groups)
	t.group.user.Groups = groups
	return ok
}
