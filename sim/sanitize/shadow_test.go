package sanitize

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/isa"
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

// Following an instruction by outlines or by words must leave the same bits unspecified as a lane at a time.
func TestShortcutsAgreeWithLanes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	ops := []isa.Op{isa.VADD_VV, isa.VAND_VV, isa.VOR_VX, isa.VAND_VI, isa.VMERGE_VVM, isa.VMERGE_VXM, isa.VMACC_VV, isa.VMAX_VV, isa.VMV_V_V}
	m := start(t, loop(t, "nop"))
	tracker, v := Attach(m), m.Vector()
	for range 3000 {
		in := isa.Inst{Op: ops[random.IntN(len(ops))], Rd: 2 + 2*uint8(random.IntN(3)), Rs1: 4, Rs2: 6, Imm: 5}
		in.Masked = in.Op.Info().Maskable() && random.IntN(2) == 0
		v.SetVL(1+random.Uint64N(20), vstate.NewVType(vstate.SEW(random.IntN(4)), vstate.M2, random.IntN(2) == 0, random.IntN(2) == 0))
		m.SetX(in.Rs1, random.Uint64())
		for i := range v.Regs {
			v.Regs[i] = byte(random.Uint32()) | byte(min(i/v.VLENB(), 1)) // no factor is zero
		}
		p, body, seed := tracker.plan(0, &in), v.Body(in.Masked), random.Uint64()
		after := func(write func()) []byte {
			lanes := rand.New(rand.NewPCG(seed, 0))
			all := vstate.Group{EEW: v.VType.SEW(), EMUL: vstate.M8}
			tracker.vectors.define(all, v.Lanes(all), 1)
			for reg := uint8(2); reg < 8; reg += 2 {
				g := vstate.Group{Reg: reg, EEW: all.EEW, EMUL: vstate.M2}
				tracker.vectors.define(g, lanes.IntN(v.Lanes(g)), 1)
				for i := 0; seed%2 == 0 && i < v.Lanes(g); i += 1 + lanes.IntN(5) {
					tracker.vectors.mark(g, i, i+1, label(lanes.IntN(2)))
				}
			}
			write()
			return slices.Clone(tracker.vectors.lanes(all, 0, v.Lanes(all)).bits)
		}
		want := after(func() { tracker.write(p, body) })
		require.Equal(t, want, after(func() { require.True(t, tracker.writeOutline(p, body) || tracker.writeWords(p, body)) }), "%v under %v", in, v.VType)
	}
}
