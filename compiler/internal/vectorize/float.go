package vectorize

import "github.com/rvsim/rvsim/compiler/internal/ssa"

// float builds floating-point arithmetic or a conversion. An integer result may be wider than v.
func (g *generator) float(v *ssa.Value) *ssa.Value {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ssa.OpFNeg:
		return g.emit("vfsgnjn.vv", t, g.lanes(x, t), g.lanes(x, t))
	case ssa.OpFAbs:
		return g.emit("vfsgnjx.vv", t, g.lanes(x, t), g.lanes(x, t))
	case ssa.OpSqrt:
		return g.emit("vfsqrt.v", t, g.lanes(x, t))
	case ssa.OpFMA:
		return g.multiplyAdd(v)
	case ssa.OpBitcast:
		return g.body.Reinterpret(g.vectorOf(t), g.lanes(x, x.Type))
	case ssa.OpFConvert:
		return g.convert("f.f", t, g.lanes(x, x.Type))
	case ssa.OpFloatToInt:
		return g.convert("rtz.x.f", max(t, ssa.Int(x.Type.Bits())-1), g.lanes(x, x.Type))
	case ssa.OpFloatToUint:
		return g.convert("rtz.xu.f", max(t, ssa.Int(x.Type.Bits())-1), g.lanes(x, x.Type))
	case ssa.OpIntToFloat:
		half := ssa.Int(t.Bits() / 2)
		at, signed := g.intervalOf(x).narrowest(half)
		if signed {
			return g.convert("f.x", t, g.exactly(x, at, true))
		}
		return g.convert("f.xu", t, g.exactly(x, at, false))
	case ssa.OpUintToFloat:
		return g.convert("f.xu", t, g.exactly(x, max(x.Type, ssa.Int(t.Bits()/2)), false))
	}
	return g.binary(binaryInsts[v.Op], t, g.vectorOf(t), x, v.Args[1])
}

// convert builds the conversion of a kind to type t, which is half, once or twice as wide.
func (g *generator) convert(kind string, t ssa.Type, lanes *ssa.Value) *ssa.Value {
	switch from := lanes.Type.Elem(); {
	case t.Bits() > from.Bits():
		return g.emitAs("vfwcvt."+kind+".v", from, g.vectorOf(t), lanes)
	case t.Bits() < from.Bits():
		return g.emit("vfncvt."+kind+".w", t, lanes)
	}
	return g.emit("vfcvt."+kind+".v", t, lanes)
}

// multiplyAdd builds a*b + c in the form that overwrites c, unless every strip needs c.
func (g *generator) multiplyAdd(v *ssa.Value) *ssa.Value {
	t, a, b, c := v.Type, v.Args[0], v.Args[1], v.Args[2]
	if !g.loop.Defines(b) {
		a, b = b, a
	}
	stem, form := "vfmacc", ".vf"
	if !g.loop.Defines(c) {
		stem, b, c = "vfmadd", c, b
	}
	if g.loop.Defines(a) {
		a, form = g.lanes(a, t), ".vv"
	}
	args := ssa.VectorArgs{AVL: g.vl, Operands: []*ssa.Value{a, g.lanes(b, t)}, Passthru: g.lanes(c, t)}
	return g.emitIn(g.body, stem+form, t, g.vectorOf(t), args)
}
