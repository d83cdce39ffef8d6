package sanitize

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/unspecified"
	"github.com/rvsim/rvsim/sim/vary"
	"github.com/rvsim/rvsim/vstate"
)

type planKey struct {
	in    isa.Inst
	pc    uint64
	vtype vstate.VType
}

// plan is what follows from an instruction and a vtype.
type plan struct {
	isa.Inst
	*isa.Info
	unspecified.Destination
	decoded *isa.Inst // the interpreter's copy, which is quicker to compare
	pc      uint64
	vtype   vstate.VType
	legal   bool
	// direct says that it is unmasked, and that lanes 0 to vl of its sources make those of its result.
	direct  bool
	sources []vstate.Group // its vector inputs

	data           []vstate.Group // the fields of a load or a store
	a, b, old      input          // vs2; vs1, a scalar or an immediate; vd if it is read
	rule           rule
	words          combination
	constant       bool // the sources cancel
	tail, inactive label
	lanes          int // of the destination, with its tail
}

// input is a source operand. Its Operand is nil if the instruction has none.
type input struct {
	*isa.Operand
	group  vstate.Group
	vector bool
}

var v0 = vstate.Group{Mask: true}

func (t *Tracker) plan(pc uint64, in *isa.Inst) *plan {
	key := planKey{*in, pc, t.v.VType}
	p := t.plans[key]
	if p == nil {
		p = t.newPlan(pc, in, t.v.VType)
		t.plans[key] = p
	}
	p.decoded = in
	return p
}

func (t *Tracker) newPlan(pc uint64, in *isa.Inst, vtype vstate.VType) *plan {
	p := &plan{Inst: *in, Info: in.Op.Info(), pc: pc, vtype: vtype, legal: in.Check(vtype) == nil}
	if !p.legal {
		return p
	}
	p.Destination, p.rule = unspecified.DestinationOf(in, vtype), rules[in.Op]
	if p.a, p.b = p.input(isa.SlotRs2), p.input(isa.SlotRs1); p.b.Operand == nil {
		p.b = p.input(isa.SlotImm)
	}
	if p.Unit == isa.VectorLoad || p.Unit == isa.VectorStore {
		p.data = in.Groups(&p.Operands[0], vtype)
	} else if p.Operands[0].Read {
		p.old = p.input(isa.SlotRd)
	}
	p.constant = p.a.vector && p.b.vector && p.Rs1 == p.Rs2 && cancels(p.Stem)
	p.words = p.combination()
	p.direct = p.Lanes == isa.Elementwise && !p.Masked
	for _, in := range []input{p.a, p.b, p.old, {group: v0, vector: p.ReadsV0()}} {
		if in.vector {
			p.sources = append(p.sources, in.group)
		}
	}
	if p.Tail && p.Fields[0].Mask {
		p.tail = t.label(vary.MaskTail, pc, pc)
	} else if p.Tail {
		p.tail = t.label(vary.Tail, pc, pc)
	}
	if p.Tail {
		p.lanes = t.v.Lanes(p.Fields[0])
	}
	if p.Inactive {
		p.inactive = t.label(vary.Inactive, pc, pc)
	}
	return p
}

func (p *plan) input(s isa.Slot) input {
	o := p.Operand(s)
	if o == nil || o.Kind != isa.VReg {
		return input{Operand: o}
	}
	return input{o, p.Group(o, p.vtype), true}
}
