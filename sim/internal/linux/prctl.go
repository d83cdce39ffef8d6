package linux

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// The options of prctl, from linux/prctl.h.
const (
	PR_SET_PDEATHSIG       = 1
	PR_GET_PDEATHSIG       = 2
	PR_GET_DUMPABLE        = 3
	PR_SET_DUMPABLE        = 4
	PR_SET_NAME            = 15
	PR_GET_NAME            = 16
	PR_GET_SECCOMP         = 21
	PR_SET_TIMERSLACK      = 29
	PR_GET_TIMERSLACK      = 30
	PR_SET_CHILD_SUBREAPER = 36
	PR_GET_CHILD_SUBREAPER = 37
	PR_SET_NO_NEW_PRIVS    = 38
	PR_GET_NO_NEW_PRIVS    = 39
	PR_GET_TID_ADDRESS     = 40
	PR_RISCV_V_SET_CONTROL = 69
	PR_RISCV_V_GET_CONTROL = 70
	PR_SET_PTRACER         = 0x59616d61
)

// settings holds what prctl and personality set for a process and its children.
type settings struct {
	Undumpable  bool   // no process dumps core in any case
	NoNewPrivs  bool   // only the host's programs could gain any
	TimerSlack  uint64 // zero for the default; timers may always be sooner than it allows
	Personality uint32
}

const taskNameSize = 16

func (t *thread) setName(name string) { t.name = name[:min(len(name), taskNameSize-1)] }

func (t *thread) prctl(option int32, arg, arg2 addr) result {
	const defaultSlack = 50_000
	g := t.group
	switch option {
	case PR_SET_PDEATHSIG:
		if arg > maxSignal {
			return EINVAL
		}
		g.deathSignal = Signal(arg)
		if t.p.onHost(g) {
			return g.hostPrctl(option, arg)
		}
	case PR_GET_PDEATHSIG:
		return t.store(arg, g.deathSignal)
	case PR_SET_DUMPABLE:
		if arg > 1 {
			return EINVAL
		}
		g.settings.Undumpable = arg == 0
	case PR_GET_DUMPABLE:
		return when(!g.settings.Undumpable, result(1))
	case PR_SET_NAME:
		b, r := t.buffer(arg, taskNameSize, mem.Read)
		if name, _, _ := bytes.Cut(b, []byte{0}); r == ok {
			t.setName(string(name))
		}
		return r
	case PR_GET_NAME:
		var name [taskNameSize]byte
		copy(name[:], t.name)
		return t.store(arg, name)
	case PR_SET_TIMERSLACK:
		g.settings.TimerSlack = min(uint64(arg), math.MaxInt64)
	case PR_GET_TIMERSLACK:
		return result(cmp.Or(g.settings.TimerSlack, defaultSlack))
	case PR_SET_CHILD_SUBREAPER:
		g.subreaper = arg != 0
		if t.p.onHost(g) {
			return g.hostPrctl(option, arg)
		}
	case PR_GET_CHILD_SUBREAPER:
		return t.store(arg, when(g.subreaper, uint32(1)))
	case PR_SET_NO_NEW_PRIVS:
		if arg != 1 {
			return EINVAL
		}
		g.settings.NoNewPrivs = true
	case PR_GET_NO_NEW_PRIVS:
		return when(g.settings.NoNewPrivs, result(1))
	case PR_GET_TID_ADDRESS:
		return t.store(arg, t.clearTID)
	case PR_RISCV_V_SET_CONTROL, PR_RISCV_V_GET_CONTROL:
		return t.controlVectors(option, arg)
	case PR_GET_SECCOMP, PR_SET_PTRACER: // there is no filter, and the guest's processes may trace each other
	default:
		return t.controlCapabilities(option, arg, arg2)
	}
	return ok
}

func (t *thread) personality(persona uint32) result {
	const ADDR_NO_RANDOMIZE = 0x40000
	old := t.group.settings.Personality
	switch {
	case persona == math.MaxUint32:
	case persona&^ADDR_NO_RANDOMIZE != 0:
		return t.p.refuse(EINVAL, "the personality %#x", persona)
	default:
		t.group.settings.Personality = persona
	}
	return result(old)
}

// vectorControl says whether a thread may use the vector unit, now and after execve. Its fields are
// those of the kernel's vector.rst.
type vectorControl struct {
	Now, Next uint8
	Inherit   bool // Next holds for every later execve
}

// The values of its fields.
const (
	vectorsDefault = 0
	vectorsOff     = 1
	vectorsOn      = 2
)

func (c vectorControl) off() bool { return c.Now == vectorsOff }

func (c vectorControl) afterExec() vectorControl {
	c.Now = cmp.Or(c.Next, vectorsOn)
	if !c.Inherit {
		c.Next = vectorsDefault
	}
	return c
}

func (t *thread) controlVectors(option int32, arg addr) result {
	const fieldMask, nextShift, inheritFlag = 3, 2, 1 << 4
	old := t.vectorControl
	want := vectorControl{
		Now:     uint8(arg & fieldMask),
		Next:    uint8((arg >> nextShift) & fieldMask),
		Inherit: arg&inheritFlag != 0,
	}
	switch {
	case !slices.Contains(t.p.opts.Extensions, "zve32x"):
		return EINVAL
	case option == PR_RISCV_V_GET_CONTROL:
		return result(old.Now|(old.Next<<nextShift)) | when(old.Inherit, result(inheritFlag))
	case arg >= 2*inheritFlag, want.Now > vectorsOn, want.Next > vectorsOn:
		return EINVAL
	case want.off() && !old.off():
		return EPERM
	}
	want.Now = cmp.Or(want.Now, old.Now)
	t.setVectorControl(want)
	return ok
}

func (t *thread) setVectorControl(c vectorControl) {
	t.vectorControl = c
	if t.hart.VectorsOff != c.off() {
		t.hart.VectorsOff = c.off()
		t.mem().InvalidateCode()
	}
}
