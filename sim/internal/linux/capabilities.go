package linux

import "cmp"

// capset has a bit for each capability.
type capset uint64

// The capabilities that rvsim itself asks about, from linux/capability.h.
const (
	CAP_DAC_OVERRIDE capset = 1 << 1
	CAP_KILL         capset = 1 << 5
	CAP_SETGID       capset = 1 << 6
	CAP_SETUID       capset = 1 << 7
	CAP_SETPCAP      capset = 1 << 8
	CAP_IPC_LOCK     capset = 1 << 14
	CAP_SYS_NICE     capset = 1 << 23
	CAP_SYS_RESOURCE capset = 1 << 24

	lastCapability         = 40
	allCapabilities capset = 1<<(lastCapability+1) - 1
	// overFiles holds those that go with the superuser's id for files.
	overFiles capset = 0x1f | 1<<9 | 1<<27 | 1<<32
)

// capabilities are a process's. It never has more than rvsim does.
type capabilities struct {
	Effective, Permitted, Inheritable, Ambient capset

	Dropped capset // from the bounding set
	Keep    bool   // Permitted outlasts a change of user
}

func (c *credentials) can(what capset) bool { return c.Caps.Effective&what != 0 }

func (t *thread) boundingSet() capset {
	if t.p.ids.real {
		return hostBoundingSet() &^ t.group.user.Caps.Dropped
	}
	return allCapabilities
}

// followUser must follow a change of user.
func (c *capabilities) followUser(before, now idSet) {
	if before.has(0) && !now.has(0) {
		c.Ambient = 0
		if !c.Keep {
			c.Permitted, c.Effective = 0, 0
		}
	}
	if (before.Effective == 0) != (now.Effective == 0) {
		c.Effective = when(now.Effective == 0, c.Permitted)
	}
}

// followExecve gives the process what a program with no capabilities of its own would have.
func (t *thread) followExecve() {
	user, own := &t.group.user, t.p.ids.user.Caps.Permitted
	c := &user.Caps
	permitted := c.Ambient
	if user.UID.Real == 0 || user.UID.Effective == 0 {
		permitted |= own & (c.Inheritable | ^c.Dropped)
	}
	if t.group.settings.NoNewPrivs {
		permitted &= c.Permitted
	}
	c.Permitted, c.Effective, c.Keep = permitted, c.Ambient|when(user.UID.Effective == 0, permitted), false
	user.UID.Saved, user.GID.Saved, t.fileUser = user.UID.Effective, user.GID.Effective, nil
}

// capHeader and capData are what capget and capset take: the low halves of the sets, and then the high ones.
type (
	capHeader struct{ Version, PID uint32 }
	capData   [2]struct{ Effective, Permitted, Inheritable uint32 }
)

const capVersion1, capVersion2, capVersion3 = 0x19980330, 0x20071026, 0x20080522

func (c capabilities) data() (d capData) {
	for i := range d {
		d[i].Effective, d[i].Permitted = uint32(c.Effective>>(32*i)), uint32(c.Permitted>>(32*i))
		d[i].Inheritable = uint32(c.Inheritable >> (32 * i))
	}
	return d
}

func (d capData) sets() (c capabilities) {
	for i, half := range d {
		c.Effective |= capset(half.Effective) << (32 * i) & allCapabilities
		c.Permitted |= capset(half.Permitted) << (32 * i) & allCapabilities
		c.Inheritable |= capset(half.Inheritable) << (32 * i) & allCapabilities
	}
	return c
}

// loadCapHeader returns how many halves go with a header, and the thread that it names.
func (t *thread) loadCapHeader(at addr) (halves int, tid int32, r result) {
	var header capHeader
	if r := t.load(at, &header); r < 0 {
		return 0, 0, r
	}
	halves = map[uint32]int{capVersion1: 1, capVersion2: 2, capVersion3: 2}[header.Version]
	if halves == 0 {
		r = t.store(at, uint32(capVersion3)).onSuccess(EINVAL)
	}
	return halves, cmp.Or(int32(header.PID), t.tid), r
}

func (t *thread) capget(headerAt, out addr) result {
	halves, tid, r := t.loadCapHeader(headerAt)
	switch {
	case r < 0 || out == 0: // which asks only for the version
		return when(r != EINVAL || out != 0, r)
	case t.isOutside(tid):
		data, r := hostCapabilities(tid)
		return r.onSuccess(t.store(out, data[:halves]))
	}
	return t.withThread(tid, func(target *thread) result {
		data := target.access().Caps.data()
		return t.store(out, data[:halves])
	})
}

func (t *thread) capset(headerAt, in addr) result {
	var data capData
	halves, tid, r := t.loadCapHeader(headerAt)
	if r == ok {
		r = t.load(in, data[:halves])
	}
	if r < 0 {
		return r
	}
	user, want := &t.group.user, data.sets()
	c := &user.Caps
	inheritable := c.Inheritable | c.Permitted&^c.Dropped
	if user.can(CAP_SETPCAP) {
		inheritable |= t.p.ids.user.Caps.Permitted &^ c.Dropped
	}
	if tid != t.tid || want.Permitted&^c.Permitted|want.Effective&^want.Permitted|want.Inheritable&^inheritable != 0 {
		return EPERM
	}
	c.Effective, c.Permitted, c.Inheritable = want.Effective, want.Permitted, want.Inheritable
	c.Ambient &= c.Permitted & c.Inheritable
	return ok
}

// The options of prctl for capabilities, and what PR_CAP_AMBIENT can do.
const (
	PR_GET_KEEPCAPS   = 7
	PR_SET_KEEPCAPS   = 8
	PR_CAPBSET_READ   = 23
	PR_CAPBSET_DROP   = 24
	PR_GET_SECUREBITS = 27
	PR_CAP_AMBIENT    = 47

	PR_CAP_AMBIENT_IS_SET    = 1
	PR_CAP_AMBIENT_RAISE     = 2
	PR_CAP_AMBIENT_LOWER     = 3
	PR_CAP_AMBIENT_CLEAR_ALL = 4
)

func (t *thread) controlCapabilities(option int32, arg, arg2 addr) result {
	const SECBIT_KEEP_CAPS = 0x10
	c := &t.group.user.Caps
	switch {
	case option == PR_GET_KEEPCAPS:
		return when(c.Keep, result(1))
	case option == PR_GET_SECUREBITS:
		return when(c.Keep, result(SECBIT_KEEP_CAPS))
	case option == PR_SET_KEEPCAPS && arg <= 1:
		c.Keep = arg == 1
	case option == PR_CAP_AMBIENT && arg2 <= lastCapability:
		return c.controlAmbient(arg, 1<<arg2)
	case option == PR_CAPBSET_READ && arg <= lastCapability:
		return when(t.boundingSet()&(1<<arg) != 0, result(1))
	case option == PR_CAPBSET_DROP && !t.group.user.can(CAP_SETPCAP):
		return EPERM
	case option == PR_CAPBSET_DROP && arg <= lastCapability:
		c.Dropped |= 1 << arg
	default:
		return EINVAL
	}
	return ok
}

func (c *capabilities) controlAmbient(operation addr, which capset) result {
	switch operation {
	case PR_CAP_AMBIENT_IS_SET:
		return when(c.Ambient&which != 0, result(1))
	case PR_CAP_AMBIENT_RAISE:
		if c.Permitted&c.Inheritable&which == 0 {
			return EPERM
		}
		c.Ambient |= which
	case PR_CAP_AMBIENT_LOWER:
		c.Ambient &^= which
	case PR_CAP_AMBIENT_CLEAR_ALL:
		c.Ambient = 0
	default:
		return EINVAL
	}
	return ok
}
