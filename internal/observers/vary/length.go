package vary

import (
	"math/rand/v2"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
)

// request is all that vl may depend on.
type request struct{ avl, vlmax uint64 }

// answer returns the vl that a choice gives for a request that leaves the machine one.
func (r request) answer(c Choice, seed uint64) uint64 {
	unit := max(c.Multiple, 1)
	vl := vstate.Config{VLPolicy: vlPolicies[c.Style], Seed: seed}.VL(r.avl, r.vlmax)
	if c.Style == Less {
		vl = max(r.vlmax-min(unit, r.vlmax), (r.avl+1)/2)
	}
	return min((vl+unit-1)/unit*unit, r.vlmax)
}

// watchesSetting reports whether a choice can come up at a vsetvli.
func (v *Variation) watchesSetting(pc uint64, in *isa.Inst) bool {
	form, asked := lanes.FormOf(in), vstate.VType(in.Imm)
	switch {
	case v.varies(SmallLMUL) && (in.Op == isa.VSETVL || !asked.Supported()):
		return true
	case v.varies(KeepVL) && form == lanes.KeepsVL:
		return true
	case !v.varies(VL) || !form.Explicit():
		return false
	case form == lanes.ImmediateAVL && !lanes.VLIsOpen(uint64(in.Rs1), uint64(asked.VLMax(v.m.Vector().Config.VLEN))):
		return false
	case v.amends:
		function, named := v.m.SymbolAt(pc)
		holds := func(spared uint64) bool { return spared-function.Addr < function.Size }
		return !named || slices.ContainsFunc(v.choices[VL].Except, holds)
	}
	return true
}

// configure changes what a vsetvli has just done.
func (v *Variation) configure(pc uint64, in *isa.Inst, s *vstate.State) {
	p := &v.pending
	if s.VType.Ill() {
		v.clearVill(pc, in, s)
		return
	}
	if form := lanes.FormOf(in); form.Explicit() && v.varies(VL) {
		r, usual := request{form.AVL(in, p.rs1, p.vl), uint64(s.VLMax())}, s.VL
		if v.amends {
			usual = min(r.avl, r.vlmax)
		}
		s.VL = v.grant(pc, in, r, usual)
		v.m.SetX(in.Rd, s.VL)
	}
}

// clearVill accepts what a vsetvli asked for, where a machine may.
func (v *Variation) clearVill(pc uint64, in *isa.Inst, s *vstate.State) {
	p, form := &v.pending, lanes.FormOf(in)
	asked, keeps := lanes.AskedType(in, p.rs2), form == lanes.KeepsVL
	if asked.Reserved() || keeps && p.vtype.Ill() {
		return
	}
	vl := uint64(asked.VLMax(s.Config.VLEN))
	switch {
	case vl == 0, s.Config.Embedded != 0 && !s.Config.Supports(asked):
		return
	case !asked.Supported() && v.take(SmallLMUL, pc) == nil:
		return
	case keeps && asked.Ratio() != p.vtype.Ratio() && v.take(KeepVL, pc) == nil:
		return
	}
	vl = min(vl, form.AVL(in, p.rs1, p.vl))
	s.VL, s.VType = vl, asked
	v.m.SetX(in.Rd, vl)
}

// shorten makes a fault-only-first load stop early.
func (v *Variation) shorten(pc uint64, s *vstate.State) {
	if s.VL < 2 || s.VStart != 0 {
		return
	}
	random, full := v.take(FirstFault, pc), s.VL
	if random == nil {
		return
	}
	switch v.choices[FirstFault].Style {
	case One:
		s.VL = 1
	case Less:
		s.VL--
	default:
		s.VL = 1 + random.Uint64N(full)
		v.pending.finish = func() { v.spoilTrimmed(s, int(full), random) }
	}
}

// spoilTrimmed writes to the active lanes that a load gave up, which may hold anything.
func (v *Variation) spoilTrimmed(s *vstate.State, full int, random *rand.Rand) {
	trimmed := vstate.Body{End: full, Mask: v.pending.body.Mask}
	for g := range v.pending.plan.Fields() {
		for lo, hi := trimmed.NextRun(int(s.VL)); lo < hi; lo, hi = trimmed.NextRun(hi) {
			spoilt := s.Bytes(g)[lo<<g.EEW : hi<<g.EEW]
			for i := range spoilt {
				spoilt[i] = byte(random.Uint32())
			}
		}
	}
}
