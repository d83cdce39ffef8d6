package ssa

import "slices"

// VectorPressure estimates the most vector registers that are in use at once within l. It reads
// the blocks as one straight line, around which whatever comes from outside stays alive.
func (l *Loop) VectorPressure() int {
	live := map[*Value]bool{}
	outside, inside, peak := 0, 0, 0
	use := func(v *Value) {
		if !v.Type.IsVector() || v.Op == OpUndef || live[v] {
			return
		}
		live[v] = true
		if l.Defines(v) {
			inside += v.Type.Registers()
		} else {
			outside += v.Type.Registers()
		}
	}
	for _, phi := range l.Header.Phis() {
		_, next := l.Incoming(phi)
		use(next)
	}
	for _, b := range slices.Backward(l.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			peak = max(peak, inside)
			if live[v] {
				inside -= v.Type.Registers()
			}
			if v.Op == OpPhi && b == l.Header {
				continue
			}
			for _, a := range v.Args {
				use(a)
			}
		}
	}
	return outside + peak
}
