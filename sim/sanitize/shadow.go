package sanitize

import (
	"bytes"
	"slices"

	"github.com/rvsim/rvsim/vstate"
)

// shadow holds a bit for each bit, and a label for each byte, of some registers.
type shadow struct {
	bits []byte
	from []label
}

func (s shadow) slice(lo, hi int) shadow { return shadow{s.bits[lo:hi], s.from[lo:hi]} }

func allZero(b []byte) bool { return len(b) == 0 || b[0] == 0 && bytes.Equal(b[1:], b[:len(b)-1]) }

// fill sets every element of s to x.
func fill[T any](s []T, x T) {
	const byHand = 16
	for i := range min(len(s), byHand) {
		s[i] = x
	}
	for n := byHand; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

// get returns the taint of up to eight bytes.
func (s shadow) get() (x taint) {
	for i := len(s.bits) - 1; i >= 0; i-- {
		if x.bits = x.bits<<8 | uint64(s.bits[i]); s.bits[i] != 0 {
			x.from = s.from[i]
		}
	}
	return x
}

func (s shadow) set(x taint) {
	for i := range s.bits {
		s.bits[i], s.from[i] = byte(x.bits>>(8*i)), x.from
	}
}

// outline describes a register of the usual kind, a specified body and then an unspecified tail,
// so that most instructions cost the same whatever vl and VLEN are.
type outline struct {
	body int // in bits, or detailed
	tail label
}

// detailed is the body of a register that only its shadow describes.
const detailed = -1

// registers is the shadow of the vector registers. A register's bytes are stale unless it is detailed.
type registers struct {
	shadow
	outlines [32]outline
	vlen     int
}

func newRegisters(v *vstate.State) registers {
	bits := vstate.New(v.Config).Regs // aligned for any element
	return registers{shadow: shadow{bits, make([]label, len(bits))}, vlen: 8 * v.VLENB()}
}

// width returns how many bits n lanes of a group take.
func width(g vstate.Group, n int) int {
	if g.Mask {
		return n
	}
	return n << (3 + g.EEW&3)
}

// detail returns the shadow of a register, which takes over from its outline.
func (r *registers) detail(reg uint8) shadow {
	s := r.slice(int(reg)*r.vlen/8, int(reg+1)*r.vlen/8)
	if o := &r.outlines[reg]; o.body != detailed {
		clear(s.bits[:o.body/8])
		if tail := s.slice(o.body/8, len(s.bits)); len(tail.bits) > 0 {
			fill(tail.bits, 0xff)
			fill(tail.from, o.tail)
			tail.bits[0] <<= o.body & 7
		}
		o.body = detailed
	}
	return s
}

// replace returns the shadow of a group, all of which the caller is to write.
func (r *registers) replace(g vstate.Group) shadow {
	fill(r.outlines[g.Reg:][:g.Regs()], outline{body: detailed})
	return r.slice(int(g.Reg)*r.vlen/8, (int(g.Reg)+g.Regs())*r.vlen/8)
}

// lanes returns the bytes that hold lanes lo to hi of a group.
func (r *registers) lanes(g vstate.Group, lo, hi int) shadow {
	lo, hi = width(g, lo), width(g, hi)
	for reg, at := g.Reg, 0; at < hi; reg, at = reg+1, at+r.vlen {
		if r.outlines[reg].body != detailed && at+r.vlen > lo {
			r.detail(reg)
		}
	}
	base := int(g.Reg) * r.vlen
	return r.slice((base+lo)/8, (base+hi+7)/8)
}

func (r *registers) lane(g vstate.Group, i int) taint {
	if width(g, i+1) <= r.outlines[g.Reg].body {
		return taint{}
	}
	x := r.lanes(g, i, i+1).get()
	if g.Mask {
		x.bits = x.bits >> (i & 7) & 1
	}
	return x
}

func (r *registers) setLane(g vstate.Group, i int, x taint) {
	s := r.lanes(g, i, i+1)
	switch {
	case !g.Mask:
		s.set(x)
	case x.bits&1 != 0:
		s.bits[0], s.from[0] = s.bits[0]|1<<(i&7), x.from
	default:
		s.bits[0] &^= 1 << (i & 7)
	}
}

// clean reports whether the first n lanes of a group are specified.
func (r *registers) clean(g vstate.Group, n int) bool {
	return width(g, n) <= r.outlines[g.Reg&31].body || r.cleanBits(g.Reg, width(g, n))
}

func (r *registers) cleanBits(reg uint8, n int) bool {
	for ; n > 0; reg, n = reg+1, n-r.vlen {
		part := min(n, r.vlen)
		if body := r.outlines[reg].body; body >= part {
			continue
		} else if body != detailed {
			return false
		}
		if bits := r.bits[int(reg)*r.vlen/8:]; !allZero(bits[:part/8]) || part&7 != 0 && bits[part/8]<<(8-part&7) != 0 {
			return false
		}
	}
	return true
}

// tail returns the first lane of a group that is unspecified, if the outlines say that all of it
// and of the later ones is.
func (r *registers) tail(g vstate.Group) (lane int, from label, ok bool) {
	body := 0
	for i, o := range r.outlines[g.Reg:][:g.Regs()] {
		if o.body == detailed || o.body > 0 && body < i*r.vlen {
			return 0, 0, false
		} else if body == i*r.vlen {
			body, from = body+o.body, o.tail
		}
	}
	lane = body >> (3 + g.EEW&3)
	return lane, from, width(g, lane) == body
}

// define makes the first n lanes of a group specified. The others come from tail, or if that is
// zero, stay as they are.
func (r *registers) define(g vstate.Group, n int, tail label) {
	if tail == 0 {
		r.mark(g, 0, n, 0)
		return
	}
	n = width(g, n)
	for i := range uint8(g.Regs()) {
		r.outlines[(g.Reg+i)&31] = outline{min(n, r.vlen), tail}
		n = max(n-r.vlen, 0)
	}
}

// mark makes lanes lo to hi unspecified, or with no label, specified.
func (r *registers) mark(g vstate.Group, lo, hi int, from label) {
	lo, hi = width(g, lo), width(g, hi)
	for reg := g.Reg; hi > 0; reg, lo, hi = reg+1, max(lo-r.vlen, 0), hi-r.vlen {
		switch o, end := &r.outlines[reg], min(hi, r.vlen); {
		case lo >= end:
		case from == 0 && (lo <= o.body || lo == 0 && end == r.vlen):
			o.body = max(o.body, end)
		case from != 0 && end == r.vlen && lo <= max(o.body, 0):
			*o = outline{lo, from}
		default:
			r.detail(reg).mark(lo, end, from)
		}
	}
}

// mark does the same for bits lo to hi.
func (s shadow) mark(lo, hi int, from label) {
	s = s.slice(lo/8, (hi+7)/8)
	last := len(s.bits) - 1
	below, above := byte(1)<<(lo&7)-1, byte(0xff)<<((hi-1)&7+1)
	first, final := s.bits[0], s.bits[last]
	if from == 0 {
		clear(s.bits)
	} else {
		fill(s.bits, 0xff)
		fill(s.from, from)
	}
	s.bits[0] = s.bits[0]&^below | first&below
	s.bits[last] = s.bits[last]&^above | final&above
}

// move copies a whole register, and passes its labels through rename.
func (r *registers) move(to, from uint8, rename func(label) label) {
	if r.outlines[to] = r.outlines[from]; r.outlines[to].body != detailed {
		r.outlines[to].tail = rename(r.outlines[to].tail)
		return
	}
	d, s := r.detail(to), r.detail(from)
	copy(d.bits, s.bits)
	var old, renamed label
	for i, l := range s.from {
		if l != old && d.bits[i] != 0 {
			old, renamed = l, rename(l)
		}
		d.from[i] = renamed
	}
}

// discard makes all of a register unspecified. What is so already keeps its label if keeps says so.
func (r *registers) discard(reg uint8, from label, keeps func(label) bool) {
	o := &r.outlines[reg]
	switch {
	case o.body == 0 && keeps(o.tail):
	case o.body == r.vlen || o.body != detailed && !keeps(o.tail):
		*o = outline{0, from}
	default:
		s := r.detail(reg)
		for i, old := range s.from {
			if s.bits[i] == 0 || !keeps(old) {
				s.bits[i], s.from[i] = 0xff, from
			}
		}
		if slices.Min(s.from) == slices.Max(s.from) {
			*o = outline{0, s.from[0]}
		}
	}
}
