package model

// plainHits holds the addresses of lines that a read would simply hit, and beside them those that a
// write would. The host mispredicts a search of the ways, but not this.
//
// Its first place stays zero, so the zero access always hits. The length spares a check of bounds.
type plainHits [hitPlaces + 1<<8]uint64

const (
	hitPlaces = 8192
	noLine    = block / 2 // lies within any line, and is aligned for any scalar
)

// side returns how much further on the lines of a direction are.
func side(write bool) uint8 {
	if write {
		return 2
	}
	return 1
}

func (h *plainHits) at(addr uint64, side uint8) *uint64 {
	const halfLine = 32 // of the usual size
	return &h[addr/halfLine%hitPlaces+uint64(side)]
}

func (h *plainHits) has(addr uint64, side uint8) bool { return *h.at(addr, side) == addr }

// doubt is zero if a scalar access is aligned, and a plain hit.
func (h *plainHits) doubt(addr uint64, a access) uint64 {
	addr &= uint64(int64(a.mask))
	return *h.at(addr, a.side) ^ addr
}

func (h *plainHits) note(addr uint64, side uint8) { *h.at(addr, side) = addr }

func (h *plainHits) forget(addr uint64) {
	for _, side := range [...]uint8{side(false), side(true)} {
		if h.has(addr, side) {
			*h.at(addr, side) = noLine
		}
	}
}

func (h *plainHits) empty() {
	for i := range h[1:] {
		h[1+i] = noLine
	}
}
