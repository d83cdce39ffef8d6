package sanitize

import "github.com/rvsim/rvsim/vstate"

// The methods in this file serve a body that starts at lane 0, without a branch for each lane.

// cleanActive reports whether the active lanes of a group are specified.
func (r *registers) cleanActive(g vstate.Group, body vstate.Body) bool {
	if r.clean(g, body.End) {
		return true
	} else if body.Mask == nil {
		return false
	}
	if g.Mask {
		var found uint64
		for w, bits := range r.maskWords(g, body) {
			active, _ := body.Word(w)
			found |= bits & active
		}
		return found == 0
	}
	switch bits := r.lanes(g, 0, body.End).bits; g.EEW {
	case vstate.E8:
		return noneActive[uint8](bits, body.Mask)
	case vstate.E16:
		return noneActive[uint16](bits, body.Mask)
	case vstate.E32:
		return noneActive[uint32](bits, body.Mask)
	default:
		return noneActive[uint64](bits, body.Mask)
	}
}

func (r *registers) maskWords(g vstate.Group, body vstate.Body) []uint64 {
	return vstate.View[uint64](r.detail(g.Reg).bits)[:(body.End+63)/64]
}

// selected returns all ones if lane i is active, and zero if not.
func selected[T vstate.Elem](mask vstate.Mask, i int) T { return -T(mask[i>>6] >> (i & 63) & 1) }

func noneActive[T vstate.Elem](bits []byte, mask vstate.Mask) bool {
	var found T
	for i, x := range vstate.View[T](bits) {
		found |= x & selected[T](mask, i)
	}
	return found == 0
}

// defineActive makes the active lanes of a group specified. The inactive ones come from a label,
// or if that is zero, stay as they are.
func (r *registers) defineActive(g vstate.Group, body vstate.Body, from label) {
	if from != 0 {
		r.mark(g, 0, body.End, from)
	} else if r.clean(g, body.End) {
		return
	}
	if g.Mask {
		words := r.maskWords(g, body)
		for w := range words {
			active, _ := body.Word(w)
			words[w] &^= active
		}
		return
	}
	switch bits := r.lanes(g, 0, body.End).bits; g.EEW {
	case vstate.E8:
		clearActive[uint8](bits, body.Mask)
	case vstate.E16:
		clearActive[uint16](bits, body.Mask)
	case vstate.E32:
		clearActive[uint32](bits, body.Mask)
	default:
		clearActive[uint64](bits, body.Mask)
	}
}

func clearActive[T vstate.Elem](bits []byte, mask vstate.Mask) {
	lanes := vstate.View[T](bits)
	for i := range lanes {
		lanes[i] &^= selected[T](mask, i)
	}
}
