package sanitize

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/unspecified"
	"github.com/rvsim/rvsim/sim/vary"
	"github.com/rvsim/rvsim/vstate"
)

// Vill describes the vsetvli that set vill.
type Vill struct {
	Step               // with the state before it; the PC is zero if there is none
	Asked vstate.VType // the vtype that it asked for
}

// Vill returns the latest vsetvli of the running thread, if that set vill.
func (t *Tracker) Vill() Vill { return t.vill }

func (t *Tracker) configure(pc uint64, in *isa.Inst) {
	if in.Op != isa.VSETIVLI {
		t.use(pc, t.x[in.Rs1], "an AVL")
	}
	asked, old := unspecified.Asked(in, t.m.X(in.Rs2)), t.v.VType
	switch keeps := unspecified.KeepsVL(in); {
	case keeps && old.Ill() && t.vill.PC != 0: // it only passes vill on
	case !t.v.Config.Supports(asked) || keeps && (old.Ill() || old.Ratio() != asked.Ratio()):
		t.vill = Vill{t.Step(pc), asked}
	default:
		t.vill = Vill{}
	}
	t.x[in.Rd], t.vsetvli = taint{}, pc
}

// plan is what follows from an instruction and a vtype.
type plan struct {
	isa.Inst
	*isa.Info
	unspecified.Destination
	pc    uint64
	vtype vstate.VType
	legal bool

	data           []vstate.Group // the fields of a load or a store
	a, b, old      input          // vs2; vs1, a scalar or an immediate; vd if it is read
	rule           rule
	constant       bool // the sources cancel
	tail, inactive label
}

// input is a source operand. Its Operand is nil if the instruction has none.
type input struct {
	*isa.Operand
	group  vstate.Group
	vector bool
}

var v0 = vstate.Group{Mask: true}

func (t *Tracker) plan(pc uint64, in *isa.Inst) *plan {
	p, vtype := t.plans[pc], t.v.VType
	if p != nil && p.vtype == vtype && p.Inst == *in {
		return p
	}
	p = &plan{Inst: *in, Info: in.Op.Info(), pc: pc, vtype: vtype, legal: in.Check(vtype) == nil}
	if t.plans[pc] = p; !p.legal {
		return p
	}
	p.Destination, p.rule = unspecified.DestinationOf(in, vtype), ruleOf(p.Name, p.Stem)
	if p.a, p.b = p.input(isa.SlotRs2), p.input(isa.SlotRs1); p.b.Operand == nil {
		p.b = p.input(isa.SlotImm)
	}
	if p.Unit == isa.VectorLoad || p.Unit == isa.VectorStore {
		p.data = unspecified.Fields(in, &p.Operands[0], vtype)
	} else if p.Operands[0].Read {
		p.old = p.input(isa.SlotRd)
	}
	p.constant = p.a.vector && p.b.vector && p.Rs1 == p.Rs2 && cancels(p.Stem)
	if p.Tail && p.Fields[0].Mask {
		p.tail = t.label(vary.MaskTail, pc, pc)
	} else if p.Tail {
		p.tail = t.label(vary.Tail, pc, pc)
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

func (t *Tracker) vector(pc uint64, in *isa.Inst) {
	p := t.plan(pc, in)
	if !p.legal {
		return
	}
	t.written, t.holder = true, len(t.calls)
	body := in.Written(t.v, t.m.X(in.Rs1))
	switch {
	case p.Lanes == isa.WholeMove:
		t.vectors.lanes(p.Fields[0], 0, body.End).copyFrom(t.vectors.lanes(p.a.group, 0, t.v.Lanes(p.a.group)))
	case p.Lanes == isa.ScalarExtract || p.Lanes == isa.MaskCount:
		t.setResult(in, p.Info, t.scalarResult(p))
	case t.v.Body(false).Empty() && p.Lanes != isa.WholeMemory:
	case p.data != nil:
		t.transfer(p, body)
		t.leaveAgnostic(p, body)
	default:
		t.write(p, body)
	}
}

// write gives a destination the taint of its new value.
func (t *Tracker) write(p *plan, body vstate.Body) {
	d := p.Fields[0]
	if t.cleanInputs(p) {
		t.leaveAgnostic(p, body)
		for lo, hi := body.NextRun(body.Start); lo < hi; lo, hi = body.NextRun(hi) {
			t.vectors.mark(d, lo, hi, 0)
		}
		return
	}
	// The destination may overlap a source, so all is read before anything is written.
	t.results = append(t.results[:0], make([]taint, body.End)...)
	t.computeLanes(p, body, t.results)
	unsure := body.Mask != nil && !t.vectors.clean(v0, body.End)
	for i := body.Start; unsure && i < body.End; i++ {
		t.results[i] = either(all(t.read(p.pc, i, t.vectors.lane(v0, i))), t.results[i])
	}
	t.leaveAgnostic(p, body)
	for i := body.Start; i < body.End; i++ {
		if body.Mask.Bit(i) || t.results[i].bits != 0 {
			t.vectors.setLane(d, i, t.results[i])
		}
	}
}

// cleanInputs reports whether all that an instruction could read is specified.
func (t *Tracker) cleanInputs(p *plan) bool {
	vl := int(t.v.VL)
	if (p.Masked || p.ReadsV0()) && !t.vectors.clean(v0, vl) {
		return false
	}
	for _, in := range [...]*input{&p.a, &p.b, &p.old} {
		n := vl
		switch {
		case !in.vector:
			if t.operand(&p.Inst, in.Operand).bits != 0 {
				return false
			}
			continue
		case in.Shape == isa.Element0:
			n = 1
		case in == &p.a && (p.Lanes == isa.Gather || p.Lanes == isa.SlideDown):
			n = t.v.VLMax()
		}
		if !p.constant && !t.vectors.clean(in.group, min(n, t.v.Lanes(in.group))) {
			return false
		}
	}
	return true
}

// leaveAgnostic marks the tail and the inactive lanes, where they are agnostic.
func (t *Tracker) leaveAgnostic(p *plan, body vstate.Body) {
	for _, g := range p.Fields {
		if end := t.v.Lanes(g); p.Tail && body.End < end {
			t.vectors.mark(g, body.End, end, p.tail)
			t.noteOrigin(p, p.tail)
		}
		for at := body.Start; p.Inactive && at < body.End; {
			lo, hi := body.NextRun(at)
			t.vectors.mark(g, at, lo, p.inactive)
			at = hi
		}
	}
	if p.Inactive {
		t.noteOrigin(p, p.inactive)
	}
}

// noteOrigin keeps a source's latest execution before its bits are first read.
func (t *Tracker) noteOrigin(p *plan, l label) {
	if s := &t.sources[l]; s.Read.PC == 0 {
		s.Origin = t.Step(p.pc)
	}
}

// transfer moves taint between registers and memory.
func (t *Tracker) transfer(p *plan, body vstate.Body) {
	t.use(p.pc, t.x[p.Rs1], "an address")
	if p.Lanes == isa.Strided {
		t.use(p.pc, t.x[p.Rs2], "a stride")
	}
	if p.Masked {
		t.useLanes(p, v0, vstate.Body{End: body.End}, "the mask of a memory access")
	}
	if p.Lanes == isa.Indexed {
		t.useLanes(p, p.a.group, body, "an address")
	}
	move, clean := t.memory.load, true
	if p.Unit == isa.VectorStore {
		move = t.memory.store
		for _, g := range p.data {
			clean = t.storeLanes(p, g, body) && clean
		}
	}
	base, data := t.m.X(p.Rs1), p.data[0]
	size, fields := uint64(data.EEW.Bytes()), uint64(len(p.data))
	for lo, hi := body.NextRun(body.Start); lo < hi; lo, hi = body.NextRun(hi) {
		switch {
		case clean && len(t.memory) == 0:
			for _, g := range p.Fields {
				t.vectors.mark(g, lo, hi, 0)
			}
		case p.Lanes != isa.Strided && p.Lanes != isa.Indexed && fields == 1:
			move(base+uint64(lo)*size, t.vectors.lanes(data, lo, hi))
		default:
			for i := lo; i < hi; i++ {
				for f, g := range p.data {
					move(base+t.offset(p, i, fields*size)+uint64(f)*size, t.vectors.lanes(g, i, i+1))
				}
			}
		}
	}
}

func (t *Tracker) offset(p *plan, lane int, size uint64) uint64 {
	switch p.Lanes {
	case isa.Indexed:
		return t.v.Lane(p.a.group, lane)
	case isa.Strided:
		return uint64(lane) * t.m.X(p.Rs2)
	}
	return uint64(lane) * size
}

// storeLanes notes the lanes that a store reads, and reports whether all are specified.
func (t *Tracker) storeLanes(p *plan, g vstate.Group, body vstate.Body) bool {
	if t.vectors.clean(g, body.End) {
		return true
	}
	t.spreadTo(inMemory)
	for i := body.Start; i < body.End && p.Lanes != isa.WholeMemory; i++ {
		if body.Mask.Bit(i) {
			t.read(p.pc, i, t.vectors.lane(g, i))
		}
	}
	return false
}

func (t *Tracker) useLanes(p *plan, g vstate.Group, body vstate.Body, what string) {
	if t.vectors.clean(g, body.End) {
		return
	}
	for i := body.Start; i < body.End; i++ {
		if body.Mask.Bit(i) {
			t.use(p.pc, t.read(p.pc, i, t.vectors.lane(g, i)), what)
		}
	}
}
