package vectorize

import (
	"errors"
	"math"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/vstate"
)

// reduction is a phi that accumulates with one operation, and is not otherwise looked at.
type reduction struct {
	phi, start, next *ssa.Value
	op               ssa.Op     // OpSelect for a flag: `if (c) found = K`, with one K that does not vary
	flag             *ssa.Value // that K
	// ordered is the one addition of a floating-point sum that must keep its order, or nil.
	ordered *ssa.Value
}

// reductionInsts name the instruction that combines the lanes of each kind of accumulator.
var reductionInsts = [...]string{
	ssa.OpAdd: "vredsum.vs", ssa.OpAnd: "vredand.vs", ssa.OpOr: "vredor.vs", ssa.OpXor: "vredxor.vs",
	ssa.OpMin: "vredmin.vs", ssa.OpMax: "vredmax.vs", ssa.OpMinU: "vredminu.vs", ssa.OpMaxU: "vredmaxu.vs",
	ssa.OpFAdd: "vfredusum.vs", ssa.OpFMin: "vfredmin.vs", ssa.OpFMax: "vfredmax.vs",
}

var errCarried = errors.New("a value is carried from one iteration to the next, and is no counter or reduction")

func (p *plan) findReductions() error {
	for _, phi := range p.loop.Header.Phis() {
		if p.isAffine(phi) {
			continue
		}
		r := &reduction{phi: phi}
		r.start, r.next = p.loop.Incoming(phi)
		chain := p.dependents(phi)
		if phi.Type == ssa.I1 || !slices.Contains(chain, r.next) || !p.accumulates(r, chain) {
			return errCarried
		}
		if r.op == ssa.OpFAdd && !r.findOrdered(chain) {
			return errors.New("it adds to a floating-point sum more than once; -ffast-math would allow reordering")
		}
		p.reductions = append(p.reductions, r)
	}
	if slices.ContainsFunc(p.liveOut, func(v *ssa.Value) bool { return v.Type == ssa.I1 }) {
		return errors.New("a condition of its last iteration is used afterwards")
	}
	return nil
}

// dependents returns phi and then all that is computed from it within an iteration.
func (p *plan) dependents(phi *ssa.Value) []*ssa.Value {
	chain := []*ssa.Value{phi}
	for _, v := range p.values()[len(p.loop.Header.Phis()):] {
		if slices.ContainsFunc(v.Args, func(a *ssa.Value) bool { return slices.Contains(chain, a) }) {
			chain = append(chain, v)
		}
	}
	return chain
}

// accumulates sets r.op, and reports whether each link of the chain only passes the accumulator
// on or applies that operation to it. Lanes can then accumulate apart.
func (p *plan) accumulates(r *reduction, chain []*ssa.Value) bool {
	inChain := func(v *ssa.Value) bool { return slices.Contains(chain, v) }
	resized := false
	for _, v := range chain[1:] {
		switch op := accumulation(v, inChain); {
		case v.Op == ssa.OpPhi:
			if !p.passesOn(r, v, inChain) {
				return false
			}
		case ssa.OpTrunc <= v.Op && v.Op <= ssa.OpZExt && v.Type >= r.phi.Type:
			resized = true
		case op != ssa.OpInvalid && (r.op == ssa.OpInvalid || r.op == op):
			r.op = op
		default:
			return false
		}
	}
	seenOutside := func(v *ssa.Value) bool { return v != r.next && inChain(v) }
	feedsOther := func(phi *ssa.Value) bool { return phi != r.phi && slices.ContainsFunc(phi.Args, inChain) }
	return r.op != ssa.OpInvalid && (!resized || !r.op.IsExtremum() && r.flag == nil) &&
		!slices.ContainsFunc(p.liveOut, seenOutside) && !slices.ContainsFunc(p.loop.Header.Phis(), feedsOther)
}

// passesOn reports whether phi chooses among values of the accumulator, or else sets it as a flag.
func (p *plan) passesOn(r *reduction, phi *ssa.Value, inChain func(*ssa.Value) bool) bool {
	for _, a := range phi.Args {
		switch {
		case inChain(a), a == r.flag:
		case r.op == ssa.OpInvalid && a.Type.IsInt() && !p.loop.Defines(a):
			r.op, r.flag = ssa.OpSelect, a
		default:
			return false
		}
	}
	return true
}

// accumulation returns the kind of reduction of which v could be a step, or OpInvalid.
func accumulation(v *ssa.Value, inChain func(*ssa.Value) bool) ssa.Op {
	at := slices.IndexFunc(v.Args, inChain)
	switch {
	case slices.ContainsFunc(v.Args[at+1:], inChain):
	case (v.Op == ssa.OpSub || v.Op == ssa.OpPtrAdd) && at == 0:
		return ssa.OpAdd
	case v.Op == ssa.OpFSub && at == 0, v.Op == ssa.OpFMA && at == 2:
		return ssa.OpFAdd
	case int(v.Op) < len(reductionInsts) && reductionInsts[v.Op] != "":
		return v.Op
	}
	return ssa.OpInvalid
}

// findOrdered reports whether a floating-point sum may be reordered, or else has one addition,
// at most under a condition, which it records.
func (r *reduction) findOrdered(chain []*ssa.Value) bool {
	inOrder := func(v *ssa.Value) bool { return v.Op != ssa.OpPhi && !v.Has(ssa.Reassoc) }
	if !slices.ContainsFunc(chain, inOrder) {
		return true
	}
	r.ordered = chain[1]
	return inOrder(r.ordered) && (len(chain) == 2 || len(chain) == 3 && r.next.Op == ssa.OpPhi)
}

// startReduction makes the phi of r's accumulator.
func (g *generator) startReduction(r *reduction) *ssa.Value {
	t := r.phi.Type
	var first *ssa.Value
	switch {
	case r.ordered != nil:
		first = g.inLaneZero(g.setup, r.start)
	case r.op == ssa.OpAdd || r.op == ssa.OpXor:
		first = g.splat(g.setup.Const(t, 0), t)
	case r.op == ssa.OpFAdd: // -0, which leaves every sum as it is
		first = g.splat(g.setup.Const(t, math.MinInt64>>(64-t.Bits())), t)
	default: // the others may take their start any number of times
		first = g.splat(r.start, t)
	}
	acc := g.body.Block.NewPhi(first.Type, first, first)
	g.values[laneKey{r.phi, t}] = acc
	return acc
}

// inLaneZero returns a register whose first lane is x.
func (g *generator) inLaneZero(b *ssa.Builder, x *ssa.Value) *ssa.Value {
	name := "vmv.s.x"
	if x.Type.IsFloat() {
		name = "vfmv.s.f"
	}
	return g.emitIn(b, name, x.Type, ssa.Vector(x.Type, vstate.M1), ssa.VectorArgs{Operands: []*ssa.Value{x}})
}

// stepReduction returns the accumulator after this strip. Its tail is undisturbed: those lanes
// hold what longer strips have added.
func (g *generator) stepReduction(r *reduction, acc *ssa.Value) *ssa.Value {
	if r.ordered != nil {
		return g.stepInOrder(r, acc)
	}
	v := g.lanes(r.next, r.phi.Type)
	if v.Op != ssa.OpVector || v.Args[ssa.ArgPassthru] != acc && v.Args[ssa.ArgPassthru].Op != ssa.OpUndef {
		v = g.emit("vmv.v.v", r.phi.Type, v)
	}
	inst := v.Vector()
	inst.TailUndisturbed = true
	v.Aux, v.Args[ssa.ArgPassthru] = inst, acc
	return v
}

func (g *generator) stepInOrder(r *reduction, acc *ssa.Value) *ssa.Value {
	t, add := r.phi.Type, r.ordered
	var addend *ssa.Value
	switch {
	case add.Op == ssa.OpFMA: // C lets a*b+c round twice, and no instruction fuses in order
		addend = g.binary(binaryInsts[ssa.OpFMul], t, g.vectorOf(t), add.Args[0], add.Args[1])
	case add.Op == ssa.OpFSub:
		x := g.lanes(add.Args[1], t)
		addend = g.emit("vfsgnjn.vv", t, x, x)
	default:
		addend = g.lanes(add.Args[1-slices.Index(add.Args, r.phi)], t)
	}
	args := ssa.VectorArgs{AVL: g.vl, Operands: []*ssa.Value{addend, acc}}
	if r.next != add {
		args.Mask = g.chooses(r.next, add)
	}
	return g.emitIn(g.body, "vfredosum.vs", t, acc.Type, args)
}

// finishReduction returns the scalar result, from the last accumulator.
func (g *generator) finishReduction(r *reduction, acc *ssa.Value) *ssa.Value {
	if r.flag != nil { // each lane is the start or the flag: find the bits in which any differs
		t, zero := r.phi.Type, g.inLaneZero(g.finish, g.finish.Const(r.phi.Type, 0))
		changed := g.emitIn(g.finish, "vxor.vx", t, acc.Type, ssa.VectorArgs{Operands: []*ssa.Value{acc, r.start}})
		changed = g.emitIn(g.finish, "vredor.vs", t, zero.Type, ssa.VectorArgs{Operands: []*ssa.Value{changed, zero}})
		return g.finish.Binary(ssa.OpXor, r.start, g.laneZero(changed))
	}
	if r.ordered == nil {
		start := g.inLaneZero(g.finish, r.start)
		acc = g.emitIn(g.finish, reductionInsts[r.op], r.phi.Type, start.Type, ssa.VectorArgs{Operands: []*ssa.Value{acc, start}})
	}
	return g.laneZero(acc)
}

func (g *generator) laneZero(v *ssa.Value) *ssa.Value {
	name, t := "vmv.x.s", v.Type.Elem()
	if t.IsFloat() {
		name = "vfmv.f.s"
	}
	return g.emitIn(g.finish, name, t, t, ssa.VectorArgs{Operands: []*ssa.Value{v}})
}
