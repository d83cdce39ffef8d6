package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/internal/isa"
)

func (s simplifier) vector(v *ssa.Value) *ssa.Value {
	switch v.Op {
	case ssa.OpVector:
		s.useVLMAX(v)
		useScalarForm(v)
		if v.Vector().Op == isa.VMV_V_V && v.Args[ssa.ArgPassthru].Op == ssa.OpUndef {
			return v.Args[ssa.ArgOperands]
		}
	case ssa.OpSetVL:
		return s.grantedVL(v)
	case ssa.OpExtract:
		return s.extracted(v)
	case ssa.OpInsert:
		part := v.Args[1]
		putsBack := part.Op == ssa.OpExtract && part.Args[0] == v.Args[0] && part.Int == v.Int
		if putsBack || part.Op == ssa.OpUndef {
			return v.Args[0]
		}
	case ssa.OpReinterpret:
		if v.Args[0].Op == ssa.OpReinterpret {
			v.Args[0] = v.Args[0].Args[0]
		}
		if v.Args[0].Type == v.Type {
			return v.Args[0]
		}
	}
	return nil
}

func ratio(v *ssa.Value) int { return v.Vector().VType().Ratio() }

// useVLMAX drops an AVL that is the instruction's own VLMAX.
func (s simplifier) useVLMAX(v *ssa.Value) {
	if avl := v.Args[ssa.ArgAVL]; avl.Op == ssa.OpSetVL && avl.Args[0].Op == ssa.OpNone && ratio(avl) == ratio(v) {
		v.Args[ssa.ArgAVL] = s.None()
	}
}

// grantedVL returns the AVL of a vsetvl if it cannot exceed VLMAX, for then all of it is granted.
func (s simplifier) grantedVL(v *ssa.Value) *ssa.Value {
	avl := v.Args[0]
	if avl.Op == ssa.OpConst && uint64(avl.Int) <= uint64(v.Vector().VType().VLMax(s.Target.MinVLEN())) ||
		avl.Op == ssa.OpSetVL && ratio(avl) >= ratio(v) {
		return avl
	}
	return nil
}

// extracted looks through insertions for the part that v takes.
func (s simplifier) extracted(v *ssa.Value) *ssa.Value {
	const maxParts = 8
	whole := v.Args[0]
	for i := 0; i < maxParts && whole.Op == ssa.OpInsert && whole.Args[1].Type == v.Type; i++ {
		if whole.Int == v.Int {
			return whole.Args[1]
		}
		whole = whole.Args[0]
	}
	if whole.Op == ssa.OpUndef {
		return s.Undef(v.Type)
	}
	v.Args[0] = whole
	return nil
}

// isSplat reports whether each lane of v is one scalar or undefined.
func isSplat(v *ssa.Value) bool {
	return v.Op == ssa.OpVector && v.Args[ssa.ArgPassthru].Op == ssa.OpUndef &&
		(v.Vector().Op == isa.VMV_V_X || v.Vector().Op == isa.VFMV_V_F)
}

// useScalarForm gives an elementwise instruction the scalar of a splat in place of the splat.
func useScalarForm(v *ssa.Value) {
	inst, sources := v.Vector(), v.Args[ssa.ArgOperands:]
	if len(sources) != 2 || inst.Op.Info().Lanes != isa.Elementwise {
		return
	}
	vs1 := 1
	if inst.Source(0).Slot == isa.SlotRs1 {
		vs1 = 0
	}
	commutes := inst.Op.Info().Has(isa.Commutes) && sources[vs1].Type.IsVector()
	if commutes && !isSplat(sources[vs1]) && isSplat(sources[1-vs1]) {
		slices.Reverse(sources)
	}
	if !isSplat(sources[vs1]) {
		return
	}
	inst.Op = ssa.Form(inst.Op, sources[vs1].Vector().Source(0).Kind)
	if inst.Op != isa.Invalid {
		v.Aux, sources[vs1] = inst, sources[vs1].Args[ssa.ArgOperands]
	}
}

// narrowSplats moves a scalar to lane 0 alone if only reductions read the splat, which then needs no vsetvli
// of its own.
func narrowSplats(f *ssa.Func) {
	otherUses := f.UseCounts()
	for v := range f.Values() {
		if v.Op == ssa.OpVector && v.Vector().Op.Info().Lanes == isa.Reduction {
			otherUses[v.Args[ssa.ArgOperands+1].ID]--
		}
	}
	for v := range f.Values() {
		if !isSplat(v) || otherUses[v.ID] > 0 {
			continue
		}
		avl := v.Args[ssa.ArgAVL]
		if avl.Op != ssa.OpNone && (avl.Op != ssa.OpConst || avl.Int == 0) {
			continue
		}
		inst := v.Vector()
		inst.Op = isa.VMV_S_X
		if v.Vector().Op == isa.VFMV_V_F {
			inst.Op = isa.VFMV_S_F
		}
		v.Aux, v.Args[ssa.ArgAVL] = inst, f.Const(ssa.I64, 1)
	}
}
