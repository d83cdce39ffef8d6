package sanitize

import (
	"bytes"

	"github.com/rvsim/rvsim/vstate"
)

// shadow holds a bit for each bit, and a label for each byte, of some storage.
type shadow struct {
	bits []byte
	from []label
}

func (s shadow) slice(lo, hi int) shadow { return shadow{s.bits[lo:hi], s.from[lo:hi]} }

func (s shadow) clean() bool { return bytes.Count(s.bits, []byte{0}) == len(s.bits) }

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

func (s shadow) copyFrom(other shadow) {
	copy(s.bits, other.bits)
	copy(s.from, other.from)
}

func (s shadow) fill(from label) {
	if len(s.bits) == 0 {
		return
	}
	s.bits[0], s.from[0] = 0xff, from
	for n := 1; n < len(s.bits); n *= 2 {
		s.slice(n, len(s.bits)).copyFrom(s.slice(0, n))
	}
}

// registers is the shadow of the vector registers.
type registers struct {
	shadow
	vlenb int
}

func newRegisters(c vstate.Config) registers {
	bits := vstate.New(c).Regs
	return registers{shadow{bits, make([]label, len(bits))}, len(bits) / 32}
}

// lanes returns the bytes that hold lanes lo to hi of a group.
func (r *registers) lanes(g vstate.Group, lo, hi int) shadow {
	at := int(g.Reg) * r.vlenb
	if g.Mask {
		return r.slice(at+lo/8, at+(hi+7)/8)
	}
	return r.slice(at+lo<<g.EEW, at+hi<<g.EEW)
}

func (r *registers) lane(g vstate.Group, i int) taint {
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
	if g.Mask && n&7 != 0 {
		return r.lanes(g, 0, n&^7).clean() && r.lanes(g, n-1, n).bits[0]&(1<<(n&7)-1) == 0
	}
	return r.lanes(g, 0, n).clean()
}

// mark makes lanes lo to hi unspecified, or with no label, specified.
func (r *registers) mark(g vstate.Group, lo, hi int, from label) {
	x := all(taint{uint64(from), from})
	for ; g.Mask && lo < hi && lo&7 != 0; lo++ {
		r.setLane(g, lo, x)
	}
	for ; g.Mask && lo < hi && hi&7 != 0; hi-- {
		r.setLane(g, hi-1, x)
	}
	switch {
	case lo >= hi:
	case from == 0:
		clear(r.lanes(g, lo, hi).bits)
	default:
		r.lanes(g, lo, hi).fill(from)
	}
}

const pageSize = 4096

// memory is the shadow of those pages that have ever held unspecified bits.
type memory map[uint64]shadow

// pieces calls f with each part of a range that lies in one page: its offset in the range, its
// size, and its shadow, which is empty if the page has none and create is false.
func (m memory) pieces(addr uint64, size int, create bool, f func(at, n int, s shadow)) {
	for at := 0; at < size; {
		number, offset := (addr+uint64(at))/pageSize, int((addr+uint64(at))%pageSize)
		page, ok := m[number]
		if !ok && create {
			page, ok = shadow{make([]byte, pageSize), make([]label, pageSize)}, true
			m[number] = page
		}
		n := min(size-at, pageSize-offset)
		if ok {
			page = page.slice(offset, offset+n)
		}
		f(at, n, page)
		at += n
	}
}

func (m memory) load(addr uint64, to shadow) {
	clear(to.bits)
	m.pieces(addr, len(to.bits), false, func(at, n int, s shadow) { to.slice(at, at+n).copyFrom(s) })
}

func (m memory) store(addr uint64, from shadow) {
	m.pieces(addr, len(from.bits), !from.clean(), func(at, n int, s shadow) { s.copyFrom(from.slice(at, at+n)) })
}

// get returns the taint of up to eight bytes.
func (m memory) get(addr uint64, size int) (x taint) {
	m.pieces(addr, size, false, func(at, _ int, s shadow) {
		part := s.get()
		x = either(x, taint{part.bits << (8 * at), part.from})
	})
	return x
}

func (m memory) set(addr uint64, size int, x taint) {
	m.pieces(addr, size, x.bits != 0, func(at, _ int, s shadow) { s.set(taint{x.bits >> (8 * at), x.from}) })
}
