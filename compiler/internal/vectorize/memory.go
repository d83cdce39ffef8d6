package vectorize

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/internal/isa"
)

// load returns the lanes of a load, and loads the other fields of its segment with them.
func (g *generator) load(a *access) *ssa.Value {
	op, operands := g.addressing(a.fields[0])
	args := ssa.VectorArgs{AVL: g.vl, Mask: g.blockMask(a.v.Block, g.loop.Header), Operands: operands}
	all := g.emitIn(g.body, op, a.elem, g.segmentOf(a), args)
	for i, field := range a.fields {
		lanes := all
		if len(a.fields) > 1 {
			lanes = g.body.Extract(all.Type.Field(), all, i)
		}
		g.values[laneKey{field.v, a.elem}] = lanes
	}
	return g.values[laneKey{a.v, a.elem}]
}

// store builds a store, or the whole segment that it completes.
func (g *generator) store(a *access) {
	// Loads are built when they are first needed, which must not be after a store over them.
	for _, earlier := range g.accesses[:a.index] {
		conflicts := func(field *access) bool { return g.mayConflict(earlier, field) }
		switch {
		case earlier.isStore() || !slices.ContainsFunc(a.fields, conflicts):
		case g.isUniform(earlier.v):
			g.scalar(earlier.v)
		default:
			g.lanes(earlier.v, earlier.elem)
		}
	}
	g.body.Pos = a.v.Pos
	data := g.lanes(a.fields[0].v.Args[1], a.elem)
	if len(a.fields) > 1 {
		data = g.body.Undef(g.segmentOf(a))
		for i, field := range a.fields {
			data = g.body.Insert(data, i, g.lanes(field.v.Args[1], a.elem))
		}
	}
	op, operands := g.addressing(a.fields[0])
	operands = slices.Insert(operands, 0, data)
	args := ssa.VectorArgs{AVL: g.vl, Mask: g.blockMask(a.v.Block, g.loop.Header), Operands: operands}
	g.emitIn(g.body, op, a.elem, ssa.Void, args)
}

func (g *generator) segmentOf(a *access) ssa.Type {
	t := ssa.Tuple(a.elem, g.vectorOf(a.elem).LMUL(), len(a.fields))
	g.tooWide = g.tooWide || t.Registers() > maxFields
	return t
}

// addressing returns the instruction and the address operands for a, the first field of its segment.
func (g *generator) addressing(a *access) (isa.Op, []*ssa.Value) {
	form := ssa.MemoryForm{Stores: a.isStore(), Lanes: isa.UnitStride, Fields: len(a.fields), Bits: a.elem.Bits()}
	if a.addr == nil {
		base, offsets := g.indices(a.v.Args[0])
		form.Lanes, form.Bits = isa.Indexed, offsets.Type.Bits()
		return form.Op(), []*ssa.Value{base, offsets}
	}
	first, step := g.acrossLanes(a.addr)
	operands := []*ssa.Value{first}
	if !step.IsConst(int64(len(a.fields)) * a.elem.Size()) {
		form.Lanes = isa.Strided
		operands = append(operands, g.scev.Expand(step))
	}
	return form.Op(), operands
}

// indices splits an address into a scalar and a vector of offsets, as narrow as they can be.
func (g *generator) indices(addr *ssa.Value) (base, offsets *ssa.Value) {
	sum, constant := addr.BaseAndOffset()
	if sum.Op != ssa.OpPtrAdd || g.loop.Defines(sum.Args[0]) {
		return g.setup.Const(ssa.I64, 0), g.lanes(addr, ssa.I64)
	}
	t, signed := g.intervalOf(sum.Args[1]).narrowest(ssa.I8)
	if signed { // the machine extends offsets with zeros
		t = ssa.I64
	}
	return g.setup.Offset(sum.Args[0], constant), g.lanes(sum.Args[1], t)
}
