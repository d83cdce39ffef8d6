package vectorize

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// laneKey names a scalar value's lanes, with elements of some type.
type laneKey struct {
	v    *ssa.Value
	elem ssa.Type
}

// binaryInst is the stem of an instruction, and of the one that takes its operands the other way
// round, if any: only the second operand can be a scalar.
type binaryInst struct{ stem, swapped string }

var binaryInsts = [...]binaryInst{
	ssa.OpAdd: {"vadd", "vadd"}, ssa.OpPtrAdd: {"vadd", "vadd"}, ssa.OpSub: {"vsub", "vrsub"},
	ssa.OpMul: {"vmul", "vmul"}, ssa.OpMulH: {"vmulh", "vmulh"}, ssa.OpMulHU: {"vmulhu", "vmulhu"},
	ssa.OpDiv: {stem: "vdiv"}, ssa.OpDivU: {stem: "vdivu"}, ssa.OpRem: {stem: "vrem"}, ssa.OpRemU: {stem: "vremu"},
	ssa.OpMin: {"vmin", "vmin"}, ssa.OpMax: {"vmax", "vmax"}, ssa.OpMinU: {"vminu", "vminu"}, ssa.OpMaxU: {"vmaxu", "vmaxu"},
	ssa.OpAnd: {"vand", "vand"}, ssa.OpOr: {"vor", "vor"}, ssa.OpXor: {"vxor", "vxor"},
	ssa.OpShl: {stem: "vsll"}, ssa.OpShr: {stem: "vsra"}, ssa.OpShrU: {stem: "vsrl"},
	ssa.OpEq: {"vmseq", "vmseq"}, ssa.OpNe: {"vmsne", "vmsne"},
	ssa.OpLt: {"vmslt", "vmsgt"}, ssa.OpLe: {stem: "vmsle"}, ssa.OpLtU: {"vmsltu", "vmsgtu"}, ssa.OpLeU: {stem: "vmsleu"},
	ssa.OpFEq: {"vmfeq", "vmfeq"}, ssa.OpFLt: {"vmflt", "vmfgt"}, ssa.OpFLe: {"vmfle", "vmfge"},
	ssa.OpFAdd: {"vfadd", "vfadd"}, ssa.OpFSub: {"vfsub", "vfrsub"}, ssa.OpFMul: {"vfmul", "vfmul"}, ssa.OpFDiv: {"vfdiv", "vfrdiv"},
	ssa.OpFMin: {"vfmin", "vfmin"}, ssa.OpFMax: {"vfmax", "vfmax"}, ssa.OpCopySign: {stem: "vfsgnj"},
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
	if t.IsFloat() {
		return g.emitOnce("vfmv.v.f", t, x)
	}
	return g.emitOnce("vmv.v.x", t, x)
}

// induction returns first + step*(0, 1, 2, ...).
func (g *generator) induction(phi *ssa.Value, t ssa.Type) *ssa.Value {
	e := g.scev.Resize(g.scev.Expr(phi), t, scev.Trunc)
	steps := g.emitOnce("vid.v", t)
	if _, step, _ := g.scev.Affine(e); !step.IsConst(1) {
		steps = g.emitOnce("vmul.vx", t, steps, g.scev.Expand(step))
	}
	return g.emit("vadd.vx", t, steps, g.counterFor(e))
}

// binary applies inst to x and y at the SEW of t, in the scalar form if one does not vary.
func (g *generator) binary(inst binaryInst, t, result ssa.Type, x, y *ssa.Value) *ssa.Value {
	scalarForm := ".vx"
	if t.IsFloat() {
		scalarForm = ".vf"
	}
	switch {
	case !g.loop.Defines(y):
		return g.emitAs(inst.stem+scalarForm, t, result, g.lanes(x, t), y)
	case !g.loop.Defines(x) && inst.swapped != "":
		return g.emitAs(inst.swapped+scalarForm, t, result, g.lanes(y, t), x)
	}
	return g.emitAs(inst.stem+".vv", t, result, g.lanes(x, t), g.exactly(y, t, false))
}

// exactly is lanes for a t that may be wider than v, which is then extended.
func (g *generator) exactly(v *ssa.Value, t ssa.Type, signed bool) *ssa.Value {
	if v.Type < t {
		return g.extend(g.lanes(v, v.Type), t, signed)
	}
	return g.lanes(v, t)
}

func (g *generator) extend(lanes *ssa.Value, t ssa.Type, signed bool) *ssa.Value {
	stem := "vzext"
	if signed {
		stem = "vsext"
	}
	return g.emit(fmt.Sprintf("%s.vf%d", stem, t.Bits()/lanes.Type.Bits()), t, lanes)
}

func (g *generator) narrow(lanes *ssa.Value, t ssa.Type) *ssa.Value {
	for lanes.Type.Elem() != t {
		lanes = g.emit("vnsrl.wx", lanes.Type.Elem()-1, lanes, g.body.Const(ssa.I64, 0))
	}
	return lanes
}
