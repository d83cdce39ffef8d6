package interp

import (
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// change is a change of vtype that has proved legal.
type change struct {
	from, to vstate.VType
	vlmax    uint64 // zero if there has been none
}

// configurer returns the executor of one vsetvli, vsetivli or vsetvl. It remembers its last change,
// since judging one costs more than most vector instructions.
//
//go:noinline
func configurer() func(*core, *Inst) *hart.Stop {
	var last change
	return func(c *core, in *Inst) *hart.Stop {
		v, form := &c.V, lanes.FormOf(&in.Inst)
		t := lanes.AskedType(&in.Inst, c.X[in.Rs2&31])
		avl := form.AVL(&in.Inst, c.X[in.Rs1&31], v.VL)
		repeats := last.vlmax != 0 && t == last.to && (form != lanes.KeepsVL || v.VType == last.from)
		if repeats && !lanes.VLIsOpen(avl, last.vlmax) {
			v.VL = min(avl, last.vlmax)
			v.VType, v.VStart = t, 0
		} else {
			last = change{from: v.VType, to: t}
			c.configure(avl, t, form == lanes.KeepsVL)
			if !v.VType.Ill() && !c.noShortcuts {
				last.vlmax = uint64(v.VLMax())
			}
		}
		c.X[in.Rd&31] = v.VL
		return nil
	}
}

func (c *core) configure(avl uint64, t vstate.VType, keepsVL bool) {
	before := c.V.VType
	if keepsVL {
		c.V.KeepVL(t)
	} else {
		c.V.SetVL(avl, t)
	}
	if c.V.VType.Ill() {
		c.VillCause.Refuse(c.PC, before, t)
	}
}
