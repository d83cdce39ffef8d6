package interp

import (
	"fmt"
	"math"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/vstate"
)

// configurer returns the executor of one vsetvli, vsetivli or vsetvl. It remembers the last change
// of vtype that proved legal, since judging one costs more than most vector instructions.
//
//go:noinline
func configurer() func(*core, *Inst) *hart.Stop {
	var from, to vstate.VType
	var vlmax uint64 // zero until there is such a change
	return func(c *core, in *Inst) *hart.Stop {
		v, t, avl, keeps := &c.V, vstate.VType(in.Imm), c.X[in.Rs1&31], false
		if in.Op == isa.VSETVL {
			t = vstate.VType(c.X[in.Rs2&31])
		}
		switch {
		case in.Op == isa.VSETIVLI:
			avl = uint64(in.Rs1)
		case in.Rs1 != 0:
		case in.Rd != 0:
			avl = math.MaxUint64
		default:
			avl, keeps = v.VL, true
		}
		// Only between VLMAX and twice that has the machine a choice of vl.
		if t == to && vlmax != 0 && (!keeps || v.VType == from) && (avl <= vlmax || avl >= 2*vlmax) {
			v.VL, v.VType, v.VStart = min(avl, vlmax), t, 0
		} else if from, to, vlmax = v.VType, t, 0; c.configure(avl, t, keeps) {
			vlmax = uint64(v.VLMax())
		}
		c.X[in.Rd&31] = v.VL
		return nil
	}
}

// configure sets vl and vtype, and reports whether they are legal.
func (c *core) configure(avl uint64, t vstate.VType, keepsVL bool) bool {
	before := c.V.VType
	if keepsVL {
		c.V.KeepVL(t)
	} else {
		c.V.SetVL(avl, t)
	}
	if c.V.VType.Ill() {
		c.VillCause = hart.VillCause{PC: c.PC, Reason: whyVill(c.V.Config, before, t)}
	}
	return !c.V.VType.Ill()
}

func whyVill(config vstate.Config, before, asked vstate.VType) string {
	switch {
	case asked.Reserved():
		return fmt.Sprintf("vtype %#x is reserved", uint64(asked))
	case !asked.Supported():
		return fmt.Sprintf("%v, %v needs SEW <= LMUL*ELEN", asked.SEW(), asked.LMUL())
	case !config.Supports(asked):
		return fmt.Sprintf("%v, %v needs more than ELEN=%d", asked.SEW(), asked.LMUL(), config.Embedded)
	case before.Ill():
		return "vsetvli zero, zero keeps vl, and there was none to keep"
	}
	return fmt.Sprintf("vsetvli zero, zero must keep VLMAX, and going from %v, %v to %v, %v changes it",
		before.SEW(), before.LMUL(), asked.SEW(), asked.LMUL())
}
