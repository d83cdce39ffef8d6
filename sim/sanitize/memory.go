package sanitize

import (
	"encoding/binary"
	"math"
	"slices"
)

const pageSize = 4096

// page is the shadow of a page. It is as large as the page, or twice that once sources mix in it.
type page struct {
	bits   []byte
	labels []label
	which  []uint8 // for each byte, an index into labels; nil while there is one
}

func (p *page) label(i int) label {
	if p.which == nil {
		return p.labels[0]
	}
	return p.labels[p.which[i]]
}

// setLabel gives bytes lo to hi a label.
func (p *page) setLabel(lo, hi int, l label) {
	i := slices.Index(p.labels, l)
	if i < 0 {
		if len(p.labels) > math.MaxUint8 {
			p.dropLabels()
		}
		i, p.labels = len(p.labels), append(p.labels, l)
	}
	if i > 0 && p.which == nil {
		p.which = make([]uint8, pageSize)
	}
	if p.which != nil {
		fill(p.which[lo:hi], uint8(i))
	}
}

// dropLabels frees at least half of the indices. If more are in use, some bytes take another's label.
func (p *page) dropLabels() {
	var kept []label
	for i, bits := range p.bits {
		at := 0
		if bits != 0 {
			if at = slices.Index(kept, p.label(i)); at < 0 && len(kept) <= math.MaxInt8 {
				at, kept = len(kept), append(kept, p.label(i))
			}
		}
		p.which[i] = uint8(max(at, 0))
	}
	p.labels = kept
}

// memory is the shadow of those pages that have ever held unspecified bits.
type memory struct {
	pages  map[uint64]*page
	recent [256]lookup
}

// lookup is an entry of pages, or the lack of one.
type lookup struct {
	number uint64
	page   *page
}

// page returns the shadow of the page at addr, or nil.
func (m *memory) page(addr uint64) *page {
	l := &m.recent[uint8(addr/pageSize)]
	if l.number != addr/pageSize {
		*l = lookup{addr / pageSize, m.pages[addr/pageSize]}
	}
	return l.page
}

// cleanWord is a quick way to learn that the eight bytes at addr are specified. It may miss that.
func (m *memory) cleanWord(addr uint64) bool {
	p, at := m.page(addr), addr%pageSize
	return at <= pageSize-8 && (p == nil || binary.LittleEndian.Uint64(p.bits[at:]) == 0)
}

// pieces calls f with each part of a range that lies in a page with a shadow, which it first makes
// if create is set. at is the part's offset in the range, and lo and hi are its bounds in the page.
func (m *memory) pieces(addr uint64, size int, create bool, f func(at int, p *page, lo, hi int)) {
	for at := 0; at < size; {
		a := addr + uint64(at)
		p, lo := m.page(a), int(a%pageSize)
		if p == nil && create {
			p = &page{bits: make([]byte, pageSize)}
			m.pages[a/pageSize], m.recent[uint8(a/pageSize)].page = p, p
		}
		hi := min(lo+size-at, pageSize)
		if p != nil {
			f(at, p, lo, hi)
		}
		at += hi - lo
	}
}

func (m *memory) clean(addr uint64, size int) bool {
	clean := true
	m.pieces(addr, size, false, func(_ int, p *page, lo, hi int) { clean = clean && allZero(p.bits[lo:hi]) })
	return clean
}

func (m *memory) define(addr uint64, size int) {
	m.pieces(addr, size, false, func(_ int, p *page, lo, hi int) { clear(p.bits[lo:hi]) })
}

func (m *memory) load(addr uint64, to shadow) {
	clear(to.bits)
	m.pieces(addr, len(to.bits), false, func(at int, p *page, lo, hi int) {
		copy(to.bits[at:], p.bits[lo:hi])
		from := to.from[at:][:hi-lo]
		if p.which == nil {
			fill(from, p.labels[0])
			return
		}
		for i, which := range p.which[lo:hi] {
			from[i] = p.labels[which]
		}
	})
}

func (m *memory) store(addr uint64, s shadow) {
	m.pieces(addr, len(s.bits), true, func(at int, p *page, lo, hi int) {
		part := s.slice(at, at+hi-lo)
		clear(p.bits[lo:hi])
		for i := 0; i < len(part.bits); i++ {
			if part.bits[i] == 0 {
				continue
			}
			start, l := i, part.from[i]
			for i+1 < len(part.from) && (part.from[i+1] == l || part.bits[i+1] == 0) {
				i++
			}
			p.setLabel(lo+start, lo+i+1, l)
			copy(p.bits[lo+start:], part.bits[start:i+1])
		}
		if len(p.labels) == 0 {
			p.labels = []label{0}
		}
	})
}

// get returns the taint of up to eight bytes.
func (m *memory) get(addr uint64, size int) taint {
	var bits [8]byte
	var from [8]label
	s := shadow{bits[:size], from[:size]}
	m.load(addr, s)
	return s.get()
}

func (m *memory) set(addr uint64, size int, x taint) {
	if x.bits&low(8*size) == 0 {
		m.define(addr, size)
		return
	}
	var bits [8]byte
	var from [8]label
	s := shadow{bits[:size], from[:size]}
	s.set(x)
	m.store(addr, s)
}
