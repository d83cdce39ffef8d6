package sanitize

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// transfer moves taint between registers and memory.
func (t *Tracker) transfer(p *plan, body vstate.Body) {
	if t.dirty != 0 {
		t.use(p.pc, t.x[p.Rs1], "an address")
		if p.Lanes == isa.Strided {
			t.use(p.pc, t.x[p.Rs2], "a stride")
		}
	}
	if p.Masked {
		t.useLanes(p, v0, vstate.Body{End: body.End}, "the mask of a memory access")
	}
	if p.Lanes == isa.Indexed {
		t.useLanes(p, p.a.group, body, "an address")
	}
	if p.Unit == isa.VectorLoad {
		t.load(p, body)
	} else {
		t.store(p, body)
	}
}

func (t *Tracker) useLanes(p *plan, g vstate.Group, body vstate.Body, what string) {
	if t.vectors.cleanActive(g, body) {
		return
	}
	for i := body.Start; i < body.End; i++ {
		if body.Mask.Bit(i) {
			t.use(p.pc, t.read(p.pc, i, t.vectors.lane(g, i)), what)
		}
	}
}

func (t *Tracker) load(p *plan, body vstate.Body) {
	if p.Lanes == isa.WholeMemory && body.Start == 0 && !t.cleanMemory(p, body) {
		t.memory.load(t.m.X(p.Rs1), t.vectors.replace(p.data[0]))
		return
	}
	if t.define(p, body); t.cleanMemory(p, body) {
		return
	}
	t.eachRun(p, body, func(addr uint64, g vstate.Group, lo, hi int) { t.memory.load(addr, t.vectors.lanes(g, lo, hi)) })
}

func (t *Tracker) store(p *plan, body vstate.Body) {
	clean := true
	for _, g := range p.data {
		clean = clean && t.vectors.cleanActive(g, body)
	}
	if clean && t.cleanMemory(p, body) {
		return
	}
	t.eachRun(p, body, func(addr uint64, g vstate.Group, lo, hi int) {
		s := t.vectors.lanes(g, lo, hi)
		if allZero(s.bits) {
			t.memory.define(addr, len(s.bits))
			return
		}
		t.spreadTo(inMemory)
		if p.Lanes != isa.WholeMemory { // a spill is no read
			s = t.readAll(p.pc, g, lo, s)
		}
		t.memory.store(addr, s)
	})
}

// readAll is read for the lanes in s, of which the first is lane lo of g. The result lasts until the next.
func (t *Tracker) readAll(pc uint64, g vstate.Group, lo int, s shadow) shadow {
	t.relabelled = append(t.relabelled[:0], s.from...)
	var old, renamed label
	for i, bits := range s.bits {
		if bits == 0 {
			continue
		}
		if s.from[i] != old {
			lane := lo + 8*i/width(g, 1)
			for g.Mask && bits>>(lane&7)&1 == 0 {
				lane++
			}
			old, renamed = s.from[i], t.read(pc, lane, taint{uint64(bits), s.from[i]}).from
		}
		t.relabelled[i] = renamed
	}
	return shadow{s.bits, t.relabelled}
}

// cleanMemory reports whether all the memory that an access could touch is specified.
func (t *Tracker) cleanMemory(p *plan, body vstate.Body) bool {
	if t.spread == inVectors {
		return true
	}
	base, size := t.m.X(p.Rs1), (width(p.data[0], 1)*len(p.data)+7)/8
	if p.Lanes != isa.Strided && p.Lanes != isa.Indexed {
		return t.memory.clean(base, width(p.data[0], body.End)*len(p.data)/8)
	}
	for i := range body.End {
		if addr := base + t.offset(p, i); (size > 8 || !t.memory.cleanWord(addr)) && !t.memory.clean(addr, size) {
			return false
		}
	}
	return true
}

// eachRun calls f with each run of active lanes that are adjacent in memory too.
func (t *Tracker) eachRun(p *plan, body vstate.Body, f func(addr uint64, g vstate.Group, lo, hi int)) {
	base, adjacent := t.m.X(p.Rs1), p.Lanes != isa.Strided && p.Lanes != isa.Indexed && len(p.data) == 1
	if adjacent && body.Mask == nil && body.Start == 0 {
		f(base, p.data[0], 0, body.End)
		return
	}
	for lo, hi := body.NextRun(body.Start); lo < hi; lo, hi = body.NextRun(hi) {
		if adjacent {
			f(base+t.offset(p, lo), p.data[0], lo, hi)
			continue
		}
		for i := lo; i < hi; i++ {
			for field, g := range p.data {
				f(base+t.offset(p, i)+uint64(field*g.EEW.Bytes()), g, i, i+1)
			}
		}
	}
}

// offset returns where a lane lies from the base address.
func (t *Tracker) offset(p *plan, lane int) uint64 {
	switch p.Lanes {
	case isa.Indexed:
		return t.v.Lane(p.a.group, lane)
	case isa.Strided:
		return uint64(lane) * t.m.X(p.Rs2)
	}
	return uint64(width(p.data[0], lane) * len(p.data) / 8)
}
