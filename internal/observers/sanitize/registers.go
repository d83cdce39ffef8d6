package sanitize

import (
	"iter"
	"math/bits"

	"github.com/rvsim/rvsim/internal/vstate"
)

// summary describes a register. The usual one has a specified body and then an unspecified tail,
// and needs no planes, so most instructions cost the same whatever vl and VLEN are.
type summary struct {
	body   int    // all bits below it are specified
	edge   int    // where the tail starts
	planes uint64 // a bit for each plane that marks more of the register; the others are stale there
	tail   label
}

// registers is the shadow of the vector registers.
type registers struct {
	summaries [32]summary
	vlen      int
	// layers holds a plane of all the registers for each source that has lately needed one.
	layers []layer
	hints  [256]uint8 // by the low bits of a label, where it may be in layers
}

const (
	// sparePlanes are made before one is reused, so that a loop keeps those that it needs.
	sparePlanes = 16
	maxPlanes   = 64
)

// planeFor returns the number of a source's plane. If all are in use, it is another's.
func (r *registers) planeFor(l label) int {
	if i := int(r.hints[uint8(l)]); i < len(r.layers) && r.layers[i].from == l {
		return i
	}
	var used uint64
	for i := range r.summaries {
		used |= r.summaries[i].planes
	}
	i := bits.TrailingZeros64(^used)
	if i == maxPlanes {
		return int(l) % maxPlanes
	}
	if i == len(r.layers) || len(r.layers) < sparePlanes {
		i, r.layers = len(r.layers), append(r.layers, layer{bits: make(plane, 32*r.words())})
	}
	r.layers[i].from, r.hints[uint8(l)] = l, uint8(i)
	return i
}

// words returns how many a register has in a plane. One of 32 bits has a word to itself, so the planes of
// its groups are split on the way in and joined on the way out.
func (r *registers) words() int { return (r.vlen + 63) >> 6 }

func (r *registers) narrow() bool { return r.vlen < 64 }

// split yields, for each register of a narrow group, its part of a plane if that is not empty.
func split(first uint8, p plane) iter.Seq2[uint8, plane] {
	return func(yield func(uint8, plane) bool) {
		for i, half := range vstate.View[uint32](p.bytes()) {
			if half != 0 && !yield(first+uint8(i), plane{uint64(half)}) {
				return
			}
		}
	}
}

// joined returns the plane of a narrow group, given a word for each register.
func joined(words plane) plane {
	p := make(plane, (len(words)+1)/2)
	for i, word := range words {
		p[i/2] |= word << (32 * (i % 2))
	}
	return p
}

// part returns a register's part of a plane.
func (r *registers) part(i int, reg uint8) plane {
	words := r.words()
	return r.layers[i].bits[int(reg)*words:][:words]
}

// clean is a quick way to learn that the first n bits of the group at a register are specified. It
// may miss that.
func (r *registers) clean(reg uint8, n int) bool {
	for ; n > r.summaries[reg&31].body; reg, n = reg+1, n-r.vlen {
		if r.summaries[reg&31].body < r.vlen {
			return false
		}
	}
	return true
}

// tail returns the bit at which a group becomes unspecified, and the source, if all the later bits
// have the same and the summaries say so. Otherwise the label is zero.
func (r *registers) tail(g vstate.Group) (edge int, from label) {
	for i := range uint8(g.Regs()) {
		o := &r.summaries[(g.Reg+i)&31]
		if o.body != o.edge || from != 0 && (o.edge > 0 || o.tail != from) {
			return 0, 0
		}
		edge += o.edge
		if o.edge < r.vlen {
			from = o.tail
		}
	}
	return edge, from
}

// appendLayers appends the layers of the first n bits of a group. They share the registers' memory,
// and their last word may mark later bits too.
func (r *registers) appendLayers(to []layer, first uint8, n int) []layer {
	some, every := uint64(0), ^uint64(0) // the planes that mark some of its registers, and every one
	end := first
	for rest := n; rest > 0; end, rest = end+1, rest-r.vlen {
		o := &r.summaries[end&31]
		if o.edge < min(rest, r.vlen) {
			r.tailToPlane(end)
		}
		some, every = some|o.planes, every&o.planes
	}
	for ; some != 0; some &= some - 1 {
		i := bits.TrailingZeros64(some)
		for reg := first; every&some&-some == 0 && reg < end; reg++ {
			r.open(i, reg)
		}
		l := &r.layers[i]
		if r.narrow() {
			to = append(to, layer{joined(l.bits[first:end]), l.from})
		} else {
			to = append(to, layer{l.bits[int(first)*r.vlen>>6:][:(n+63)>>6], l.from})
		}
	}
	return to
}

// open makes a register's part of a plane count, empty if it was stale.
func (r *registers) open(i int, reg uint8) {
	if o := &r.summaries[reg&31]; (o.planes>>(i&63))&1 == 0 {
		o.planes |= 1 << (i & 63)
		r.part(i, reg).fill(0)
	}
}

// tailToPlane moves a register's tail, if it has one, from its summary to a plane.
func (r *registers) tailToPlane(reg uint8) {
	o := &r.summaries[reg&31]
	if o.edge == r.vlen {
		return
	}
	i := r.planeFor(o.tail)
	r.open(i, reg)
	r.part(i, reg).paint(o.edge, r.vlen, ^uint64(0))
	o.edge = r.vlen
}

// add makes more bits of the group at a register unspecified.
func (r *registers) add(reg uint8, l layer) {
	if !r.narrow() {
		r.addWords(reg, l)
		return
	}
	for reg, part := range split(reg, l.bits) {
		r.addWords(reg, layer{part, l.from})
	}
}

func (r *registers) addWords(reg uint8, l layer) {
	first := l.bits.first()
	if first == none {
		return
	}
	i, words := r.planeFor(l.from), r.words()
	for ; first >= r.vlen; first -= r.vlen {
		reg, l.bits = reg+1, l.bits[words:]
	}
	d, stale := r.layers[i].bits[int(reg)*words:], true
	end := 0
	for at := reg; end < len(l.bits); at, end = at+1, end+words {
		stale = stale && (r.summaries[at&31].planes>>(i&63))&1 == 0
	}
	for at := 0; at < end; at, reg, first = at+words, reg+1, max(first-r.vlen, 0) {
		if !stale {
			r.open(i, reg)
		}
		o := &r.summaries[reg&31]
		o.body, o.planes = min(o.body, first), o.planes|1<<(i&63)
	}
	if n := len(l.bits); stale {
		d[copy(d, l.bits):end].fill(0)
	} else {
		d[:n].or(d, l.bits)
	}
}

// edit has f clear bits in each plane of a register.
func (r *registers) edit(reg uint8, f func(plane)) {
	o := &r.summaries[reg&31]
	o.body = o.edge
	for planes := o.planes; planes != 0; planes &= planes - 1 {
		i := bits.TrailingZeros64(planes)
		p := r.part(i, reg)
		f(p)
		first := p.first()
		o.body = min(o.body, first)
		if first >= o.edge {
			o.planes &^= 1 << i
		}
	}
}

// remove makes the bits of a group specified that are set in a plane.
func (r *registers) remove(reg uint8, specified plane) {
	if !r.narrow() {
		r.removeWords(reg, specified)
		return
	}
	for reg, part := range split(reg, specified) {
		r.removeWords(reg, part)
	}
}

func (r *registers) removeWords(reg uint8, specified plane) {
	for ; len(specified) > 0; reg++ {
		p := specified[:min(len(specified), r.words())]
		if o := &r.summaries[reg&31]; o.body < len(p)<<6 {
			if o.edge < len(p)<<6 {
				r.tailToPlane(reg)
			}
			r.edit(reg, func(d plane) { d[:len(p)].andNot(d, p) })
		}
		specified = specified[len(p):]
	}
}

// erase makes bits lo to hi of a group specified.
func (r *registers) erase(reg uint8, lo, hi int) {
	for ; hi > 0; reg, lo, hi = reg+1, max(lo-r.vlen, 0), hi-r.vlen {
		switch o, end := &r.summaries[reg&31], min(hi, r.vlen); {
		case end <= max(lo, o.body):
		case lo <= o.body && end >= o.edge:
			o.body, o.edge, o.planes = end, end, 0
		default:
			if lo > o.edge {
				r.tailToPlane(reg)
			}
			o.edge = max(o.edge, end)
			r.edit(reg, func(d plane) { d.paint(lo, end, 0) })
		}
	}
}

// define makes the first n bits of a group specified. The others come from tail, or if that is
// zero, stay as they are.
func (r *registers) define(g vstate.Group, n int, tail label) {
	if tail == 0 {
		r.erase(g.Reg, 0, n)
		return
	}
	for i := range uint8(g.Regs()) {
		body := min(n, r.vlen)
		r.summaries[(g.Reg+i)&31] = summary{body: body, edge: body, tail: tail}
		n -= body
	}
}

// replace is a quicker define and then add, where they leave nothing of the group as it was.
func (r *registers) replace(g vstate.Group, n int, l layer, tail label) {
	if r.narrow() {
		r.define(g, n, tail)
		r.add(g.Reg, l)
		return
	}
	first, planes := l.bits.first(), uint64(0)
	if n == g.Regs()*r.vlen && l.bits.fullFrom(first) {
		n, tail = first, l.from
	} else if first != none {
		i, words := r.planeFor(l.from), r.vlen>>6
		d := r.layers[i].bits[int(g.Reg)*words:]
		d[copy(d, l.bits) : (len(l.bits)+words-1)&-words].fill(0) // to the end of a register
		planes = 1 << (i & 63)
	}
	for reg, end := g.Reg, g.Reg+uint8(g.Regs()); reg < end; reg, n, first = reg+1, n-r.vlen, first-r.vlen {
		if n <= 0 {
			n, planes = 0, 0
		}
		edge := min(n, r.vlen)
		r.summaries[reg&31] = summary{body: max(min(first, edge), 0), edge: edge, planes: planes, tail: tail}
	}
}

// leaveTail makes a group unspecified from bit n on, unless tail is zero.
func (r *registers) leaveTail(g vstate.Group, n int, tail label) {
	if tail == 0 || n == g.Regs()*r.vlen {
		return
	}
	for reg := g.Reg; int(reg-g.Reg) < g.Regs(); reg, n = reg+1, max(n-r.vlen, 0) {
		if o := &r.summaries[reg&31]; n < r.vlen {
			if o.edge < n {
				r.tailToPlane(reg)
			}
			o.edge, o.tail = n, tail
			r.edit(reg, func(d plane) { d.paint(n, r.vlen, 0) })
		}
	}
}

// move copies a whole register to another, and passes its labels through rename.
func (r *registers) move(to, from uint8, rename func(label) label) {
	o := r.summaries[from]
	r.summaries[to] = (summary{body: o.body, edge: o.edge})
	if o.edge < r.vlen {
		r.summaries[to].tail = rename(o.tail)
	}
	for ; o.planes != 0; o.planes &= o.planes - 1 {
		i := bits.TrailingZeros64(o.planes)
		if p := r.part(i, from); p.first() != none {
			r.add(to, layer{p, rename(r.layers[i].from)})
		}
	}
}

// discard makes all of a register unspecified. What is so already keeps its label if keeps says so.
func (r *registers) discard(reg uint8, from label, keeps func(label) bool, s *scratch) {
	o := &r.summaries[reg]
	if o.edge == r.vlen || !keeps(o.tail) {
		o.edge = r.vlen
	} else if o.edge == 0 {
		return
	}
	for planes := o.planes; planes != 0; planes &= planes - 1 {
		if i := bits.TrailingZeros64(planes); !keeps(r.layers[i].from) {
			o.planes &^= 1 << i
		}
	}
	if o.edge == r.vlen && (o.planes == 0 || o.body == r.vlen) {
		*o = summary{tail: from}
		return
	}
	rest := s.span(bitWide, o.edge, 0, o.edge)
	for planes := o.planes; planes != 0; planes &= planes - 1 {
		rest.andNot(rest, r.part(bits.TrailingZeros64(planes), reg))
	}
	r.add(reg, layer{rest, from})
}
