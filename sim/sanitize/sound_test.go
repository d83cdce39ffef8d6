package sanitize

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// The interpreter is the oracle: two machines that differ only in unspecified bits must agree, after
// any vector instruction, on every bit that the shadow calls specified.
func TestEveryVectorInstructionIsFollowedSoundly(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	m := start(t, loop(t, "nop"))
	tracker, v := Attach(m), m.Vector()
	for op := range isa.Ops() {
		r := op.Info()
		for tries, done := 0, 0; r.Unit > isa.VectorConfig && r.Unit != isa.VectorStore && tries < 1000 && done < 15; tries++ {
			in := isa.Decode(r.Match | random.Uint32()&^r.Mask)
			vtype := vstate.NewVType(vstate.SEW(random.IntN(4)), vstate.LMUL(random.IntN(5)-2), random.IntN(2) == 0, random.IntN(2) == 0)
			if in.Op != op || !vtype.Supported() || in.Check(vtype) != nil {
				continue
			}
			done++
			v.SetVL(random.Uint64N(40), vtype)
			m.SetX(in.Rs1, random.Uint64N(12))
			if r.Unit == isa.VectorLoad {
				m.SetX(in.Rs2, 8)
				m.SetX(in.Rs1, m.PC())
			}
			a, b := twins(random, tracker)
			tracker.vector(uint64(op), &in)
			x, errA := m.Try(in, &a)
			y, errB := m.Try(in, &b)
			if errA == nil && errB == nil && r.Lanes != isa.Indexed && (r.Unit != isa.VectorLoad || !in.Masked) { // those are uses
				wrong := (x.X^y.X)&^tracker.x[in.Rd].bits | (x.F^y.F)&^tracker.f[in.Rd].bits
				for i, bits := range shadowOf(tracker) {
					wrong |= uint64((a.Regs[i] ^ b.Regs[i]) &^ bits)
				}
				assert.Zero(t, wrong, "%v under vl=%d %v", in, v.VL, vtype)
			}
			tracker.x, tracker.f, tracker.dirty = [32]taint{}, [32]taint{}, 0
		}
	}
}

func shadowOf(t *Tracker) []byte {
	for reg := range uint8(32) {
		t.vectors.detail(reg)
	}
	return t.vectors.bits
}

// twins gives the registers random values and taint, and returns two states that differ only in that.
func twins(random *rand.Rand, t *Tracker) (a, b vstate.State) {
	for i, words := 0, vstate.View[uint64](t.v.Regs); i < len(words); i++ {
		words[i] = random.Uint64()
	}
	a, b = t.v.Clone(), t.v.Clone()
	for reg := range uint8(32) {
		g, vlenb := vstate.Group{Reg: reg}, t.v.VLENB()
		lo, hi := vlenb, vlenb
		if kind := random.IntN(4); kind < 2 {
			lo = random.IntN(vlenb) &^ (7 * random.IntN(2))
			hi -= kind * random.IntN(vlenb-lo)
		}
		t.vectors.define(g, vlenb, 1)
		t.vectors.mark(g, lo, hi, 1)
		for i := lo; i < hi; i++ {
			b.Bytes(g)[i] = byte(random.Uint32())
		}
	}
	return a, b
}
