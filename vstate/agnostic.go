package vstate

import "math/bits"

// Settle gives the inactive and tail lanes of a destination what vtype and the configured fill
// call for. The tail of a mask is agnostic under either policy.
func (s *State) Settle(g Group, b Body) {
	if s.Config.Agnostic == FillUndisturbed || b.Empty() {
		return
	}
	s.SettleInactive(g, b)
	if g.Mask || s.VType.TailAgnostic() {
		s.FillTail(g, b.End)
	}
}

// SettleInactive is Settle without the tail, which a trap leaves untouched.
func (s *State) SettleInactive(g Group, b Body) {
	if b.Mask == nil || !s.VType.MaskAgnostic() || s.Config.Agnostic == FillUndisturbed {
		return
	}
	for w := b.Start >> 6; w<<6 < b.End; w++ {
		_, inactive := b.Word(w)
		s.fillWord(g, w, inactive)
	}
}

// FillTail treats the lanes of g from lane i on as agnostic.
func (s *State) FillTail(g Group, i int) {
	switch {
	case s.Config.Agnostic == FillUndisturbed:
	case s.Config.Agnostic == FillOnes && s.VLENB() >= 8:
		bit := uint(i)
		if !g.Mask {
			bit <<= 3 + g.EEW&3
		}
		words, ones := View[uint64](s.Bytes(g)), ^uint64(0)<<(bit&63)
		for w := bit >> 6; w < uint(len(words)); w++ {
			words[w] |= ones
			ones = ^uint64(0)
		}
	default:
		tail := Body{Start: i, End: s.Lanes(g)}
		for w := i >> 6; w<<6 < tail.End; w++ {
			lanes, _ := tail.Word(w)
			s.fillWord(g, w, lanes)
		}
	}
}

// fillWord treats the chosen ones among lanes 64w to 64w+63 as agnostic.
func (s *State) fillWord(g Group, w int, lanes uint64) {
	if s.Config.Agnostic == FillRandom && lanes != 0 {
		s.draws++
		lanes &= scramble(s.Config.Seed + s.draws*0x9e3779b97f4a7c15)
	}
	switch b := s.Bytes(g); {
	case g.Mask:
		s.Mask(g.Reg)[w] |= lanes
	case g.EEW == E8:
		setLanes(b[w<<6:], lanes)
	case g.EEW == E16:
		setLanes(View[uint16](b)[w<<6:], lanes)
	case g.EEW == E32:
		setLanes(View[uint32](b)[w<<6:], lanes)
	default:
		setLanes(View[uint64](b)[w<<6:], lanes)
	}
}

func setLanes[T Elem](d []T, lanes uint64) {
	for ; lanes != 0; lanes &= lanes - 1 {
		d[bits.TrailingZeros64(lanes)] = ^T(0)
	}
}
