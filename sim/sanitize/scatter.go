package sanitize

import (
	"unsafe"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// This file follows the accesses whose lanes lie apart: strided, indexed and segment ones.

// walk is where the lanes of one field lie.
type walk struct {
	base, stride uint64
	offsets      plane // of each lane, in place of a stride
}

func (t *Tracker) walk(p *plan) walk {
	w := walk{base: t.m.X(p.Rs1), stride: p.segment}
	switch n := t.body.End; p.Lanes {
	case isa.Strided:
		w.stride = t.m.X(p.Rs2)
	case isa.Indexed:
		w.offsets = t.resize(t.values(p, &p.a, n), n, p.a.width, widthOf(vstate.Group{EEW: vstate.E64}), false)
	}
	return w
}

// row is some lanes of a walk that lie evenly within a page.
type row struct {
	page             *page // nil if it has no shadow
	at, stride, size int   // size counts lanes, and is zero if the first crosses into the next page
}

// rowAt returns the row of up to n lanes of some bytes each, from the one at addr.
func (m *memory) rowAt(addr, stride uint64, n, bytes int) row {
	r := row{page: m.page(addr), at: int(addr % pageSize), size: 1}
	switch room := pageSize - r.at - bytes; {
	case room < 0:
		r.size = 0
	case stride >= pageSize:
	case int(stride)*(n-1) <= room:
		r.stride, r.size = int(stride), n
	default:
		r.stride, r.size = int(stride), room/int(stride)+1
	}
	return r
}

// next returns the address of lane lo, and the row from there that ends by hi.
func (w *walk) next(m *memory, lo, hi, bytes int) (addr uint64, r row) {
	if w.offsets != nil {
		addr = w.base + w.offsets[lo]
		return addr, m.rowAt(addr, pageSize, 1, bytes)
	}
	addr = w.base + uint64(lo)*w.stride
	return addr, m.rowAt(addr, w.stride, hi-lo, bytes)
}

// element returns the one that starts at a byte of a page, where the caller knows it to fit.
func element[T vstate.Elem](page *[pageSize]byte, at int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(page), at))
}

func (t *Tracker) gatherMemory(p *plan) {
	t.useAddresses(p)
	w := t.walk(p)
	for _, g := range p.Fields {
		if t.spread != inVectors {
			laneLoaders[g.EEW](t, p, w)
		}
		t.settleLoaded(p, g)
		w.base += uint64(g.EEW.Bytes())
	}
}

func (t *Tracker) scatterMemory(p *plan) {
	t.useAddresses(p)
	w := t.walk(p)
	for i := range p.stored {
		eew := p.stored[i].group.EEW
		if layers := t.stored(p, &p.stored[i]); t.spread != inVectors {
			laneStorers[eew](t, w, layers)
		}
		w.base += uint64(eew.Bytes())
	}
}

// These hold a function for each EEW.
var (
	laneLoaders = [...]func(*Tracker, *plan, walk){loadLanes[uint8], loadLanes[uint16], loadLanes[uint32], loadLanes[uint64]}
	laneStorers = [...]func(*Tracker, walk, []layer){storeLanes[uint8], storeLanes[uint16], storeLanes[uint32], storeLanes[uint64]}
)

func loadLanes[T vstate.Elem](t *Tracker, p *plan, w walk) {
	bytes := int(unsafe.Sizeof(T(0)))
	var to []T
	var latest label
	for lo, n := 0, t.body.End; lo < n; {
		addr, r := w.next(&t.memory, lo, n, bytes)
		switch {
		case r.size == 0:
			if x := t.memory.get(addr, bytes); x.bits != 0 {
				lanesOf[T](t.loaded(p, x.from))[lo] = T(x.bits)
			}
		case r.page != nil:
			for i, at := lo, r.at; i < lo+r.size; i, at = i+1, at+r.stride {
				if x := *element[T](r.page.bits, at); x != 0 {
					if from := r.page.labelOf(at, uint64(x)); from != latest || to == nil {
						to, latest = lanesOf[T](t.loaded(p, from)), from
					}
					to[i] = x
				}
			}
		}
		lo += max(r.size, 1)
	}
}

func storeLanes[T vstate.Elem](t *Tracker, w walk, layers []layer) {
	bytes := int(unsafe.Sizeof(T(0)))
	all := lanesOf[T](t.union(layers, (t.body.End*bytes+7)>>3))
	for lo, hi := t.body.NextRun(t.body.Start); lo < hi; lo, hi = t.body.NextRun(hi) {
		for lo < hi {
			addr, r := w.next(&t.memory, lo, hi, bytes)
			lanes := all[lo:][:max(r.size, 1)]
			if r.size == 0 {
				t.memory.define(addr, bytes)
			} else if r.page != nil {
				for i, x := range lanes {
					*element[T](r.page.bits, r.at+i*r.stride) = x
				}
			}
			for _, l := range layers {
				markLanes(&t.memory, addr, r, lanes, lanesOf[T](l.bits)[lo:][:len(lanes)], l.from)
			}
			lo += len(lanes)
		}
	}
}

// markLanes gives a source those lanes of a row that it marks. all holds what any source does.
func markLanes[T vstate.Elem](m *memory, addr uint64, r row, all, marked []T, from label) {
	if r.size == 0 || r.page == nil {
		for i, x := range marked {
			if x != 0 {
				m.set(addr+uint64(i*r.stride), int(unsafe.Sizeof(x)), taint{uint64(all[i]), from})
			}
		}
		return
	}
	index := T(width(3).packing().splat(uint64(r.page.index(from))))
	for i := 0; r.page.which != nil && i < len(marked); i++ {
		if marked[i] != 0 {
			*element[T](r.page.which, r.at+i*r.stride) = index
		}
	}
}
