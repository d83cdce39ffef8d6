package linux

import "os"

// identity is who the first process is: the host's user and process if it has the host's files, since
// it will compare them with their owners and name files after them.
type identity struct {
	pid  int32
	user credentials
	real bool // user is rvsim's own
}

// confinedID is the process, user and group of a guest that is not the host's.
const confinedID = 1000

func newIdentity(hostFiles bool) identity {
	same := idSet{confinedID, confinedID, confinedID}
	ids := identity{pid: confinedID, user: credentials{UID: same, GID: same}}
	if hostFiles {
		ids.pid = int32(os.Getpid() % pidMaxLimit)
	}
	if hostFiles && nativeHost {
		ids.user, ids.real = hostCredentials(), true
	}
	return ids
}

// pidMaxLimit is above every pid of a Linux host.
const pidMaxLimit = 1 << 22

// The ids that rvsim makes up are unlike the host's. They come in blocks, each named after an id of the
// host's, so they are also unlike those of other rvsims: a mutex that they share knows its owner by id.
const idsInBlock = 128

// idBlock returns the id before the first of a block.
func idBlock(hostID int32) int32 { return pidMaxLimit + hostID*idsInBlock }

func (p *Process) newID() int32 {
	for {
		p.nextID++
		if p.nextID%idsInBlock == 0 && p.hosted {
			if fresh, drawn := drawHostID(); drawn {
				p.nextID = idBlock(fresh) + 1
			}
		}
		if p.nextID > FUTEX_TID_MASK {
			p.nextID = idBlock(p.ids.pid)
		}
		if p.findThread(p.nextID) == nil && p.findGroup(p.nextID) == nil {
			return p.nextID
		}
	}
}

func (t *thread) getpid() result { return result(t.group.pid) }
func (t *thread) gettid() result { return result(t.tid) }

func (t *thread) getppid() result {
	switch g := t.group; {
	case g.parent != nil:
		return result(g.parent.pid)
	case t.p.onHost(g):
		return g.hostParent()
	case g == t.p.first && t.p.files.whole:
		return result(os.Getppid() % pidMaxLimit)
	}
	return 1
}

// withGroup calls use for a process, where zero means the caller's.
func (t *thread) withGroup(pid int32, use func(*group) result) result {
	if pid == 0 {
		return use(t.group)
	}
	if g := t.p.findGroup(pid); g != nil {
		return use(g)
	}
	return ESRCH
}

// withThread calls use for a thread, where zero means the caller.
func (t *thread) withThread(tid int32, use func(*thread) result) result {
	if tid == 0 {
		return use(t)
	}
	if target := t.p.findThread(tid); target != nil {
		return use(target)
	}
	return ESRCH
}
