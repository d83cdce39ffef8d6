package sanitize

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// work is the vector instruction at hand.
type work struct {
	scratch
	body    vstate.Body // the lanes that it writes
	active  plane       // those of them that are active, once that has been needed
	inputs  []layer
	results []layer // kept until all is read, as the destination may overlap a source
}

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
	vl := int(t.v.VL)
	if p.direct && vl > 0 && t.v.VStart == 0 && t.dirty>>(p.Rs1&31)&1 == 0 && t.followOutlines(p, vl) {
		return
	}
	if t.v.VStart >= t.v.VL && !p.ignoresVL {
		return
	}
	switch t.body = t.v.Body(p.Masked); {
	case p.fixedEnd > 0 && t.v.VStart == 0:
		t.body = vstate.Body{End: p.fixedEnd}
	case p.fixedEnd > 0 || p.ownBody:
		t.body = in.Written(t.v, t.m.X(in.Rs1))
	}
	t.used, t.active, t.inputs, t.results = 0, nil, t.inputs[:0], t.results[:0]
	p.follow(t, p)
}

// followOutlines follows a direct instruction without planes, if it can: its sources are specified,
// or it fills its destination and runs on into the tail of one.
func (t *Tracker) followOutlines(p *plan, vl int) bool {
	if p.Unit == isa.VectorLoad && t.spread != inVectors {
		return false
	}
	end, tail := vl, p.tail
	for _, in := range p.sources {
		if t.vectors.clean(in.group.Reg, in.width.bits(vl)) {
			continue
		} else if !p.absorbs || vl < p.lanes {
			return false
		}
		edge, from := t.vectors.tail(in.group)
		if lane := edge >> (in.width & 7); from == 0 || in.width.bits(lane) != edge || lane < end && end < vl {
			return false
		} else if end == vl {
			end, tail = lane, from
		}
	}
	if end < vl {
		tail = t.read(p, end, tail)
	} else if vl < p.lanes {
		t.noteOrigin(tail)
	}
	t.vectors.define(p.Fields[0], p.width.bits(end), tail)
	return true
}

// layers returns those of the first lanes of an input, and adds them to t.inputs. A scalar is in
// every lane.
func (t *Tracker) layers(p *plan, in *input, lanes int) []layer {
	n := len(t.inputs)
	switch {
	case in.vector:
		if size := in.width.bits(lanes); t.vectors.clean(in.group.Reg, size) {
			return nil
		} else if edge, from := t.vectors.tail(in.group); from != 0 {
			t.inputs = append(t.inputs, layer{t.onesFrom(edge, (size+63)>>6), from})
		} else {
			t.inputs = t.vectors.appendLayers(t.inputs, in.group.Reg, size)
		}
	case t.dirty>>(p.Rs1&31)&1 != 0:
		if x := t.operand(&p.Inst, in.Operand).extended(p.vtype.SEW().Bits(), in.signed); x.bits != 0 {
			t.inputs = append(t.inputs, layer{t.splat(in, lanes, x.bits), x.from})
		}
	}
	return t.inputs[n:]
}

// scalarValue returns the integer scalar or the immediate. An instruction has only one, and the
// other is zero.
func (t *Tracker) scalarValue(p *plan) uint64 { return t.m.X(p.Rs1&31) | uint64(p.Imm) }

func (t *Tracker) splat(in *input, lanes int, x uint64) plane {
	return t.take(in.width.words(lanes)).fill(in.width.packing().splat(x))
}

// values returns the first lanes of an input.
func (t *Tracker) values(p *plan, in *input, lanes int) plane {
	if !in.vector {
		return t.splat(in, lanes, t.scalarValue(p)&low(p.vtype.SEW().Bits()))
	}
	return t.regs[int(in.group.Reg)*t.vectors.vlen>>6:][:in.width.words(lanes)]
}

// union returns the bits that any of some layers mark. The caller must not change them.
func (t *Tracker) union(layers []layer, words int) plane {
	if len(layers) == 0 {
		return t.zeros(words)
	}
	all := layers[0].bits
	for _, l := range layers[1:] {
		all = t.take(words).or(all, l.bits)
	}
	return all
}

// activeLanes returns a plane in which the active lanes of a body are set.
func (t *Tracker) activeLanes(body vstate.Body, w width) plane {
	if body.Mask == nil {
		return t.span(w, body.End, body.Start, body.End)
	}
	mask := t.take(width(0).words(body.End))
	for i := range mask {
		mask[i], _ = body.Word(i)
	}
	return t.resize(mask, body.End, 0, w, true)
}

// activeResults is activeLanes for the destination.
func (t *Tracker) activeResults(p *plan) plane {
	if t.active == nil {
		t.active = t.activeLanes(t.body, p.width)
	}
	return t.active
}

// restrict clears all but the active lanes of a plane that is laid out like the destination.
func (t *Tracker) restrict(p *plan, d plane) plane {
	if t.body.Mask != nil || t.body.Start > 0 {
		return d.and(d, t.activeResults(p))
	}
	if end := p.width.bits(t.body.End); end&63 != 0 {
		d[end>>6] &= 1<<(end&63) - 1
	}
	return d
}

// yield adds to the result what it gets from the same lanes of a source.
func (t *Tracker) yield(p *plan, d plane, from label) {
	if t.unread(from) {
		first := d.first()
		if first == none {
			return
		}
		from = t.read(p, first>>p.width, from)
	}
	t.results = append(t.results, layer{d, from})
}

// yieldWhole spoils each active lane of the result that has unspecified bits in an input.
func (t *Tracker) yieldWhole(p *plan, in *input) {
	for _, l := range t.layers(p, in, t.body.End) {
		t.yield(p, t.restrict(p, t.whole(l.bits, t.body.End, in.width, p.width)), l.from)
	}
}

// write gives the destination the results.
func (t *Tracker) write(p *plan) {
	if t.body.Mask != nil {
		t.yieldUnsure(p)
	}
	t.settle(p, p.Fields[0])
}

// yieldUnsure spoils each lane that v0 may or may not enable.
func (t *Tracker) yieldUnsure(p *plan) {
	for _, l := range t.layers(p, &p.v0, t.body.End) {
		lanes := t.span(0, t.body.End, t.body.Start, t.body.End)
		t.yield(p, t.resize(lanes.and(lanes, l.bits), t.body.End, 0, p.width, true), l.from)
	}
}

// settle gives one field of the destination the results, and the agnostic lanes their source.
func (t *Tracker) settle(p *plan, g vstate.Group) {
	r, body := &t.vectors, &t.body
	if body.End < p.lanes {
		t.noteOrigin(p.tail)
	}
	if len(t.results) == 1 && body.Mask == nil && body.Start == 0 && (p.tail != 0 || body.End == p.lanes) {
		r.replace(g, p.width.bits(body.End), t.results[0], p.tail)
		return
	}
	switch lo, hi := p.width.bits(body.Start), p.width.bits(body.End); {
	case body.Mask != nil && p.inactive == 0:
		if !r.clean(g.Reg, hi) {
			r.remove(g.Reg, t.activeResults(p))
		}
		r.leaveTail(g, hi, p.tail)
	case lo > 0:
		r.erase(g.Reg, lo, hi)
		r.leaveTail(g, hi, p.tail)
	default:
		r.define(g, hi, p.tail)
	}
	if p.inactive != 0 {
		lanes := t.span(p.width, body.End, body.Start, body.End)
		r.add(g.Reg, layer{lanes.andNot(lanes, t.activeResults(p)), p.inactive})
		t.noteOrigin(p.inactive)
	}
	for _, l := range t.results {
		r.add(g.Reg, l)
	}
}

// noteOrigin keeps a source's latest execution before its bits are first read.
func (t *Tracker) noteOrigin(l label) {
	if s := &t.sources[l]; s.Read.PC == 0 {
		s.Origin.VL, s.Origin.VType, s.Origin.Vsetvli = t.v.VL, t.v.VType, t.vsetvli
	}
}
