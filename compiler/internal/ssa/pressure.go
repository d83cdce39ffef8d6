package ssa

import "slices"

// VectorPressure estimates the most vector registers that are in use at once in a loop, given
// its blocks from the header on. It reads them as one straight line, around which whatever comes
// from outside stays alive.
func VectorPressure(blocks []*Block) int {
	p := pressure{inLoop: map[*Block]bool{}, live: map[*Value]bool{}}
	for _, b := range blocks {
		p.inLoop[b] = true
	}
	for _, phi := range blocks[0].Phis() {
		for _, a := range phi.Args {
			if p.inLoop[a.Block] {
				p.use(a)
			}
		}
	}
	for _, b := range slices.Backward(blocks) {
		for _, v := range slices.Backward(b.Values) {
			if v.Op != OpPhi || b != blocks[0] {
				p.stepBack(v)
			}
		}
	}
	return p.outside + p.peak
}

type pressure struct {
	inLoop                map[*Block]bool
	live                  map[*Value]bool
	outside, inside, peak int
}

func (p *pressure) use(v *Value) {
	switch {
	case !v.Type.IsVector() || v.Op == OpUndef || p.live[v]:
		return
	case p.inLoop[v.Block]:
		p.inside += v.Type.Registers()
	default:
		p.outside += v.Type.Registers()
	}
	p.live[v] = true
}

func (p *pressure) stepBack(v *Value) {
	p.peak = max(p.peak, p.inside)
	// A result can take the place of an operand only if their shapes agree.
	inPlace := slices.ContainsFunc(v.Args, func(a *Value) bool { return a.Type == v.Type && a.Op != OpUndef })
	for _, a := range v.Args {
		p.use(a)
	}
	if !inPlace {
		p.peak = max(p.peak, p.inside)
	}
	if p.live[v] {
		p.inside -= v.Type.Registers()
	}
}
