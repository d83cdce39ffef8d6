package sanitize

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

func (t *Tracker) configure(pc uint64, in *isa.Inst) {
	if t.follow(); t.dirty != 0 {
		if in.Op != isa.VSETIVLI {
			t.use(pc, t.x[in.Rs1], "an AVL")
		}
		t.setX(in.Rd, taint{})
	}
	t.vsetvli = pc
}

func (t *Tracker) vector(pc uint64, in *isa.Inst) {
	t.follow()
	slot := &t.recent[pc/4%uint64(len(t.recent))]
	p := *slot
	if p == nil || p.decoded != in || p.vtype != t.v.VType {
		p = t.plan(pc, in)
		*slot = p
	}
	if !p.legal {
		return
	}
	t.written, t.holder = true, len(t.calls)
	if vl := int(t.v.VL); p.direct && vl > 0 && t.v.VStart == 0 && t.cleanSources(p, vl) {
		if t.vectors.define(p.Fields[0], vl, p.tail); vl < p.lanes {
			t.noteOrigin(p.tail)
		}
		return
	}
	body := in.Written(t.v, t.m.X(in.Rs1))
	switch {
	case p.Lanes == isa.WholeMove:
		for i := range uint8(p.a.group.Regs()) {
			t.vectors.move(p.Rd+i, p.Rs2+i, func(l label) label { return t.readBy(pc, l) })
		}
	case p.Lanes == isa.ScalarExtract || p.Lanes == isa.MaskCount:
		t.setResult(in, p.Info, t.scalarResult(p))
	case t.v.VStart >= t.v.VL && p.Lanes != isa.WholeMemory:
	case p.data != nil:
		t.transfer(p, body)
	case t.cleanInputs(p):
		t.define(p, body)
	case !t.writeOutline(p, body) && !t.writeWords(p, body):
		t.write(p, body)
	}
}

// cleanSources is a quicker cleanInputs for a direct instruction.
func (t *Tracker) cleanSources(p *plan, vl int) bool {
	for _, g := range p.sources {
		if !t.vectors.clean(g, vl) {
			return false
		}
	}
	return t.dirty>>(p.Rs1&31)&1 == 0
}

// define notes that an instruction writes only specified bits.
func (t *Tracker) define(p *plan, body vstate.Body) {
	for _, g := range p.Fields {
		switch {
		case body.Start > 0:
			for lo, hi := body.NextRun(body.Start); lo < hi; lo, hi = body.NextRun(hi) {
				t.vectors.mark(g, lo, hi, 0)
			}
			t.leaveAgnostic(p, g, body)
		case body.Mask == nil:
			t.vectors.define(g, body.End, p.tail)
		default:
			t.vectors.defineActive(g, body, p.inactive)
			t.leaveTail(p, g, body)
		}
	}
	if body.End < p.lanes {
		t.noteOrigin(p.tail)
	}
	t.noteOrigin(p.inactive)
}

// writeOutline is a quicker write for an instruction that runs on into the tails of its sources.
func (t *Tracker) writeOutline(p *plan, body vstate.Body) bool {
	if !p.direct || p.words != absorbing || p.ReadsV0() || body.Start > 0 || t.dirty>>(p.Rs1&31)&1 != 0 {
		return false
	}
	first, from := body.End, label(0)
	for _, g := range p.sources {
		lane, tail, ok := t.vectors.tail(g)
		if !ok {
			return false
		} else if lane < first {
			first, from = lane, tail
		}
	}
	if t.define(p, body); from != 0 {
		from = t.read(p.pc, first, taint{1, from}).from
	}
	t.vectors.mark(p.Fields[0], first, body.End, from)
	return true
}

// write gives a destination the taint of its new value.
func (t *Tracker) write(p *plan, body vstate.Body) {
	d := p.Fields[0]
	// The destination may overlap a source, so all is read before anything is written.
	t.results = append(t.results[:0], make([]taint, body.End)...)
	t.computeLanes(p, body, t.results)
	unsure := body.Mask != nil && !t.vectors.clean(v0, body.End)
	for i := body.Start; unsure && i < body.End; i++ {
		t.results[i] = either(all(t.read(p.pc, i, t.vectors.lane(v0, i))), t.results[i])
	}
	t.define(p, body)
	for i := body.Start; i < body.End; i++ {
		if t.results[i].bits != 0 {
			t.vectors.setLane(d, i, t.results[i])
		}
	}
	if p.Lanes == isa.Compress && !t.vectors.clean(p.b.group, int(t.v.VL)) {
		t.spoilUnpacked(p, body.End)
	}
}

// spoilUnpacked marks the lanes that a vcompress would fill if its mask, which is unspecified, chose more.
func (t *Tracker) spoilUnpacked(p *plan, packed int) {
	var x taint
	for i := 0; x.bits == 0; i++ {
		x = t.lane(p, &p.b, i).taint
	}
	t.vectors.mark(p.Fields[0], packed, int(t.v.VL), x.from)
}

// cleanInputs reports whether all that an instruction could read is specified.
func (t *Tracker) cleanInputs(p *plan) bool {
	body := t.v.Body(p.Masked)
	if (p.Masked || p.ReadsV0()) && !t.vectors.clean(v0, body.End) {
		return false
	}
	for _, in := range [...]*input{&p.a, &p.b, &p.old} {
		read := body
		switch {
		case !in.vector:
			if t.dirty != 0 && t.operand(&p.Inst, in.Operand).bits != 0 {
				return false
			}
			continue
		case in.Shape == isa.Element0:
			read = vstate.Body{End: max(p.GroupSize, 1)}
		case in == &p.a && p.Unit == isa.VectorPermute:
			read = vstate.Body{End: t.permuted(p)}
		}
		if !p.constant && !t.vectors.cleanActive(in.group, read) {
			return false
		}
	}
	return true
}

// permuted returns how many of the first lanes of vs2 hold all that a permutation reads of it.
func (t *Tracker) permuted(p *plan) int {
	vl, by, vlmax := t.v.VL, t.operand(&p.Inst, p.b.Operand).value, uint64(t.v.VLMax())
	switch {
	case p.Stem == "vslidedown":
		return int(min(vl+min(by, vlmax), vlmax))
	case p.Stem == "vslideup":
		return int(vl - min(by, vl))
	case p.Lanes != isa.Gather:
		return int(vl)
	case !p.b.vector:
		return int(min(by, vlmax-1) + 1)
	case t.vectors.clean(p.a.group, int(vlmax)):
		return 0
	}
	var end uint64
	for i := range int(vl) {
		if index := t.v.Lane(p.b.group, i); index < vlmax {
			end = max(end, index+1)
		}
	}
	return int(end)
}

func (t *Tracker) leaveTail(p *plan, g vstate.Group, body vstate.Body) {
	if p.tail != 0 {
		t.vectors.mark(g, body.End, t.v.Lanes(g), p.tail)
	}
}

// leaveAgnostic marks the tail and the inactive lanes, where they are agnostic.
func (t *Tracker) leaveAgnostic(p *plan, g vstate.Group, body vstate.Body) {
	t.leaveTail(p, g, body)
	for at := body.Start; p.inactive != 0 && at < body.End; {
		lo, hi := body.NextRun(at)
		t.vectors.mark(g, at, lo, p.inactive)
		at = hi
	}
}

// noteOrigin keeps a source's latest execution before its bits are first read.
func (t *Tracker) noteOrigin(l label) {
	if s := &t.sources[l]; s.Read.PC == 0 {
		s.Origin.VL, s.Origin.VType, s.Origin.Vsetvli = t.v.VL, t.v.VType, t.vsetvli
	}
}
