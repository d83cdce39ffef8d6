package vectorize

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/internal/isa"
)

// laneKey names a scalar value's lanes, with elements of some type.
type laneKey struct {
	v    *ssa.Value
	elem ssa.Type
}

// binaryInst is the .vv form of an instruction, and the scalar form that takes the operands the
// other way round, if there is one that the table does not imply: only the second operand can be a scalar.
type binaryInst struct{ vv, swapped isa.Op }

var binaryInsts = [...]binaryInst{
	ssa.OpAdd: {vv: isa.VADD_VV}, ssa.OpPtrAdd: {vv: isa.VADD_VV}, ssa.OpSub: {isa.VSUB_VV, isa.VRSUB_VX},
	ssa.OpMul: {vv: isa.VMUL_VV}, ssa.OpMulH: {isa.VMULH_VV, isa.VMULH_VX}, ssa.OpMulHU: {isa.VMULHU_VV, isa.VMULHU_VX},
	ssa.OpDiv: {vv: isa.VDIV_VV}, ssa.OpDivU: {vv: isa.VDIVU_VV},
	ssa.OpRem: {vv: isa.VREM_VV}, ssa.OpRemU: {vv: isa.VREMU_VV},
	ssa.OpMin: {vv: isa.VMIN_VV}, ssa.OpMax: {vv: isa.VMAX_VV},
	ssa.OpMinU: {vv: isa.VMINU_VV}, ssa.OpMaxU: {vv: isa.VMAXU_VV},
	ssa.OpAnd: {vv: isa.VAND_VV}, ssa.OpOr: {vv: isa.VOR_VV}, ssa.OpXor: {vv: isa.VXOR_VV},
	ssa.OpShl: {vv: isa.VSLL_VV}, ssa.OpShr: {vv: isa.VSRA_VV}, ssa.OpShrU: {vv: isa.VSRL_VV},

	ssa.OpEq: {vv: isa.VMSEQ_VV}, ssa.OpNe: {vv: isa.VMSNE_VV},
	ssa.OpLt: {isa.VMSLT_VV, isa.VMSGT_VX}, ssa.OpLe: {vv: isa.VMSLE_VV},
	ssa.OpLtU: {isa.VMSLTU_VV, isa.VMSGTU_VX}, ssa.OpLeU: {vv: isa.VMSLEU_VV},
	ssa.OpFEq: {vv: isa.VMFEQ_VV}, ssa.OpFLt: {isa.VMFLT_VV, isa.VMFGT_VF}, ssa.OpFLe: {isa.VMFLE_VV, isa.VMFGE_VF},

	ssa.OpFAdd: {vv: isa.VFADD_VV}, ssa.OpFSub: {isa.VFSUB_VV, isa.VFRSUB_VF},
	ssa.OpFMul: {vv: isa.VFMUL_VV}, ssa.OpFDiv: {isa.VFDIV_VV, isa.VFRDIV_VF},
	ssa.OpFMin: {vv: isa.VFMIN_VV}, ssa.OpFMax: {vv: isa.VFMAX_VV}, ssa.OpCopySign: {vv: isa.VFSGNJ_VV},
}

// either returns the first instruction if a condition holds, and otherwise the second.
func either(condition bool, ifTrue, ifFalse isa.Op) isa.Op {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// lanes returns a vector with v's value for each iteration of the strip. If t is a narrower
// integer than v, it holds only the low bits, and as much as can be is computed that narrow.
func (g *generator) lanes(v *ssa.Value, t ssa.Type) *ssa.Value {
	key := laneKey{v, t}
	if g.values[key] == nil {
		outer := g.body.Pos
		if g.loop.Defines(v) && v.Pos.Line != 0 {
			g.body.Pos = v.Pos
		}
		g.values[key] = g.build(v, t)
		g.body.Pos = outer
	}
	return g.values[key]
}

func (g *generator) build(v *ssa.Value, t ssa.Type) *ssa.Value {
	switch {
	case t == ssa.I1:
		return g.truthValue(v)
	case !g.loop.Defines(v):
		return g.splat(v, t)
	case g.isUniform(v):
		return g.emit(either(t.IsFloat(), isa.VFMV_V_F, isa.VMV_V_X), t, g.scalar(v))
	case v.Op == ssa.OpLoad && t == v.Type:
		return g.load(g.accessOf[v])
	case v.Op == ssa.OpPhi && v.Block == g.loop.Header && g.isAffine(v):
		return g.induction(v, t)
	case slices.Contains(g.delayedPhis, v) && t == v.Type:
		return g.delayed(v)
	case v.Op == ssa.OpLoad, v.Op == ssa.OpPhi && v.Block == g.loop.Header:
		return g.narrow(g.lanes(v, v.Type), t)
	case t.IsInt():
		if fit, signed := g.intervalOf(v).narrowest(ssa.I8); fit < t {
			return g.extend(g.lanes(v, fit), t, signed)
		}
	}
	switch {
	case v.Op == ssa.OpPhi:
		return g.merge(v, t)
	case v.Op == ssa.OpSelect:
		return g.choose(g.condition(v.Args[0]), v.Args[1], g.lanes(v.Args[2], t))
	case ssa.OpFAdd <= v.Op && v.Op <= ssa.OpFMA, ssa.OpFConvert <= v.Op && v.Op <= ssa.OpBitcast:
		return g.narrow(g.float(v), t)
	}
	return g.integer(v, t)
}

func (g *generator) splat(x *ssa.Value, t ssa.Type) *ssa.Value {
	return g.emitOnce(either(t.IsFloat(), isa.VFMV_V_F, isa.VMV_V_X), t, x)
}

// induction returns first + step*(0, 1, 2, ...).
func (g *generator) induction(phi *ssa.Value, t ssa.Type) *ssa.Value {
	e := g.scev.Resize(g.scev.Expr(phi), t, scev.Trunc)
	steps := g.emitOnce(isa.VID_V, t)
	first, step := g.acrossLanes(e)
	if !step.IsConst(1) {
		steps = g.emitOnce(isa.VMUL_VX, t, steps, g.scev.Expand(step))
	}
	return g.emit(isa.VADD_VX, t, steps, first)
}

// binary applies inst to x and y at the SEW of t, in the scalar form if one does not vary.
func (g *generator) binary(inst binaryInst, t, result ssa.Type, x, y *ssa.Value) *ssa.Value {
	kind := isa.XReg
	if t.IsFloat() {
		kind = isa.FReg
	}
	scalarForm := ssa.Form(inst.vv, kind)
	swapped := either(inst.vv.Info().Has(isa.Commutes), scalarForm, inst.swapped)
	switch {
	case g.isUniform(y):
		return g.emitAs(scalarForm, t, result, g.lanes(x, t), g.scalar(y))
	case g.isUniform(x) && swapped != isa.Invalid:
		return g.emitAs(swapped, t, result, g.lanes(y, t), g.scalar(x))
	}
	return g.emitAs(inst.vv, t, result, g.lanes(x, t), g.exactly(y, t, false))
}

// exactly is lanes for a t that may be wider than v, which is then extended.
func (g *generator) exactly(v *ssa.Value, t ssa.Type, signed bool) *ssa.Value {
	if v.Type < t {
		return g.extend(g.lanes(v, v.Type), t, signed)
	}
	return g.lanes(v, t)
}

func (g *generator) extend(lanes *ssa.Value, t ssa.Type, signed bool) *ssa.Value {
	var op isa.Op
	switch t.Bits() / lanes.Type.Bits() {
	case 2:
		op = either(signed, isa.VSEXT_VF2, isa.VZEXT_VF2)
	case 4:
		op = either(signed, isa.VSEXT_VF4, isa.VZEXT_VF4)
	case 8:
		op = either(signed, isa.VSEXT_VF8, isa.VZEXT_VF8)
	}
	return g.emit(op, t, lanes)
}

func (g *generator) narrow(lanes *ssa.Value, t ssa.Type) *ssa.Value {
	for lanes.Type.Elem() != t {
		lanes = g.emit(isa.VNSRL_WX, lanes.Type.Elem()-1, lanes, g.body.Const(ssa.I64, 0))
	}
	return lanes
}
