package sanitize

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/vstate"
)

// Outlines and whole words are only shortcuts: the registers must act as one flag for each bit does.
func TestRegistersAgreeWithAFlagForEachBit(t *testing.T) {
	const vlen = 128
	random, v := rand.New(rand.NewPCG(3, 4)), vstate.New(vstate.Config{VLEN: vlen})
	r, model := newRegisters(&v), make([]bool, 32*vlen)
	groups := []vstate.Group{{Mask: true}, {Reg: 1, Mask: true}, {Reg: 1}, {EEW: vstate.E16, EMUL: vstate.M2}, {EEW: vstate.E64, EMUL: vstate.M4}}
	fill(model, true)
	for range 20000 {
		g, from := groups[random.IntN(len(groups))], label(random.IntN(2))
		bits := func(lo, hi int) []bool { return model[int(g.Reg)*vlen:][width(g, lo):width(g, hi)] }
		body := vstate.Body{End: 1 + random.IntN(v.Lanes(g)), Mask: vstate.Mask{random.Uint64(), random.Uint64()}}
		clean, cleanActive := true, true
		for i := range body.End {
			for _, unspecified := range bits(i, i+1) {
				clean, cleanActive = clean && !unspecified, cleanActive && (!unspecified || !body.Mask.Bit(i))
			}
		}
		require.Equal(t, clean, r.clean(g, body.End))
		if random.IntN(4) == 0 { // it would leave no outline to test
			require.Equal(t, cleanActive, r.cleanActive(g, body))
		}
		switch lo := random.IntN(body.End); random.IntN(4) {
		case 0:
			r.mark(g, lo, body.End, from)
			fill(bits(lo, body.End), from != 0)
		case 1:
			r.defineActive(g, body, from)
			for i := range body.End {
				if body.Mask.Bit(i) || from != 0 {
					fill(bits(i, i+1), !body.Mask.Bit(i))
				}
			}
		default:
			r.define(g, body.End, from)
			if fill(bits(0, body.End), false); from != 0 {
				fill(bits(body.End, v.Lanes(g)), true)
			}
		}
	}
}

func TestMemoryKeepsLabelsAsManyComeAndGo(t *testing.T) {
	const base, slots = 5*pageSize - 203, 100
	m, want := memory{pages: map[uint64]*page{}}, [slots]taint{}
	random := rand.New(rand.NewPCG(5, 6))
	for l := range label(3000) {
		i := random.IntN(slots)
		want[i] = taint{uint64(random.Uint32() | 1), l + 1}
		m.set(base+4*uint64(i), 4, want[i])
		i = random.IntN(slots)
		require.Equal(t, want[i], m.get(base+4*uint64(i), 4))
	}
}
