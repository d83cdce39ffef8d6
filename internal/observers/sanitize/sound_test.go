package sanitize

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// A judge checks one form of an instruction, and reports whether it could.
type judge func(*Tracker, *isa.Inst) bool

var effort = flag.Int("effort", 1, "try so many times as many forms of each instruction")

// eachInstruction has f judge some random forms of every vector instruction that is chosen, each
// under a random vl and vtype that make it legal. Accesses go to the stack.
func eachInstruction(t *testing.T, random *rand.Rand, forms int, chosen func(*isa.Info) bool, f judge) {
	p := loop(t, "nop")
	for _, vlen := range []int{32, 128, 256, 1024} {
		tracker := Attach(startAt(t, p, vlen))
		buffer := tracker.m.X(sp)&^(pageSize-1) - 2*pageSize - 40
		for op := range isa.Ops() {
			if op.Info().Lanes == isa.NoLanes || !chosen(op.Info()) {
				continue
			}
			if vlen == 32 && !fitsELEN32(op) {
				continue
			}
			for tries, done := 0, 0; done < forms**effort; tries++ {
				if tries == 5000**effort {
					t.Fatalf("too few forms of %v can be judged", op)
				}
				if in, ok := randomForm(tracker, random, op, buffer); ok && f(tracker, &in) {
					done++
				}
			}
		}
	}
}

// fitsELEN32 reports whether some vtype lets a machine with a VLEN of 32 run an instruction.
func fitsELEN32(op isa.Op) bool {
	in := isa.Inst{Op: op, Rd: 8, Rs1: 16, Rs2: 24}
	return op.Info().GroupSize == 0 && slices.ContainsFunc([]vstate.SEW{vstate.E8, vstate.E16, vstate.E32}, func(sew vstate.SEW) bool {
		return slices.ContainsFunc([]vstate.LMUL{vstate.MF4, vstate.MF2, vstate.M1}, func(lmul vstate.LMUL) bool {
			return suits(vstate.Config{Embedded: 32}, &in, vstate.NewVType(sew, lmul, true, true))
		})
	})
}

func suits(config vstate.Config, in *isa.Inst, t vstate.VType) bool {
	const needs64 = isa.Zve64x | isa.Zve64d | isa.V
	return config.Supports(t) && in.Check(t) == nil && (config.Embedded != 32 || in.Needs(t)&needs64 == 0)
}

func isAccess(r *isa.Info) bool { return r.Unit == isa.VectorLoad || r.Unit == isa.VectorStore }

// randomForm tries for a legal form of an instruction, and sets the machine up for it.
func randomForm(tracker *Tracker, random *rand.Rand, op isa.Op, buffer uint64) (isa.Inst, bool) {
	m, r := tracker.m, op.Info()
	in := isa.Decode(r.Match | random.Uint32()&^r.Mask)
	vtype := vstate.VType(random.IntN(256))
	if in.Op != op || !suits(m.Vector().Config, &in, vtype) {
		return in, false
	}
	m.Vector().SetVL(random.Uint64N(80)<<(5*random.IntN(2))&^uint64(max(r.GroupSize, 1)-1), vtype)
	if random.IntN(8) == 0 && !r.Has(isa.ZeroVStart) && r.GroupSize == 0 && r.Lanes != isa.WholeMove && r.Lanes != isa.ScalarInsert {
		m.Vector().VStart = random.Uint64N(4)
	}
	m.SetX(in.Rs1, random.Uint64N(12))
	if isAccess(r) {
		in.Rs1 |= 1 // not the zero register
		m.SetX(in.Rs2, uint64(8*r.Operands[0].Fields)+random.Uint64N(60))
		m.SetX(in.Rs1, buffer)
	}
	tracker.x, tracker.f, tracker.dirty = [32]taint{}, [32]taint{}, 0
	return in, true
}

// The interpreter is the oracle: two machines that differ only in unspecified bits must agree, after
// any vector instruction, on every bit that the shadow calls specified.
func TestEveryVectorInstructionIsFollowedSoundly(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	// The data of a store, an index, and the mask of an access are uses rather than operands.
	hasResult := func(r *isa.Info) bool { return r.Unit != isa.VectorStore && r.Lanes != isa.Indexed }
	eachInstruction(t, random, 5, hasResult, func(tracker *Tracker, in *isa.Inst) bool {
		v := tracker.v
		if isAccess(in.Op.Info()) && in.Masked {
			return false
		}
		shadow := scramble(random, tracker)
		a, b := v.Clone(), v.Clone()
		for i, bits := range shadow.Regs {
			b.Regs[i] ^= bits & byte(random.Uint32())
		}
		tracker.vector(uint64(in.Op), in)
		x, errA := tracker.m.Try(*in, &a)
		y, errB := tracker.m.Try(*in, &b)
		if errA == nil && errB == nil {
			wrong := (x.X^y.X)&^tracker.x[in.Rd].bits | (x.F^y.F)&^tracker.f[in.Rd].bits
			for i, bits := range shadowOf(tracker).Regs {
				wrong |= uint64((a.Regs[i] ^ b.Regs[i]) &^ bits)
			}
			assert.Zero(t, wrong, "%v under vl=%d %v", in, v.VL, v.VType)
		}
		return errA == nil && errB == nil
	})
}

func TestWordsAreAsPreciseAsLanes(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	computes := func(r *isa.Info) bool { return !isAccess(r) && r.Lanes != isa.WholeMove }
	eachInstruction(t, random, 8, computes, func(tracker *Tracker, in *isa.Inst) bool {
		p, v := tracker.plan(uint64(in.Op), in), tracker.v
		if int(v.VL) < max(p.GroupSize, int(v.VStart)+1) {
			return false
		}
		m := model{tracker, scramble(random, tracker)}
		if random.IntN(4) == 0 {
			tracker.f[in.Rs1] = taint{random.Uint64() & random.Uint64() & random.Uint64(), 1}
			tracker.setX(in.Rs1, tracker.f[in.Rs1])
			tracker.noteDirty(in.Rs1)
		}
		var want, got []uint64
		if p.Writes == 0 {
			want = []uint64{m.scalarResult(p).bits & onesIf(in.Rd != 0 || in.Op == isa.VFMV_F_S)}
			tracker.vector(p.pc, in)
			got = []uint64{tracker.operand(in, &p.Operands[0]).bits}
		} else {
			want = m.result(p)
			tracker.vector(p.pc, in)
			for i, shadow := 0, shadowOf(tracker); i < len(want); i++ {
				got = append(got, shadow.Lane(p.Data, i))
			}
		}
		assert.Equal(t, want, got, "%v under vl=%d %v", in, v.VL, v.VType)
		return true
	})
}

// Each element that the machine says an access moves must take its unspecified bits along.
func TestAccessesMoveUnspecifiedBits(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	eachInstruction(t, random, 2, isAccess, func(tracker *Tracker, in *isa.Inst) bool {
		p, v := tracker.plan(uint64(in.Op), in), tracker.v
		shadow, body := scramble(random, tracker), p.Elements(v)
		if p.Lanes == isa.Indexed { // segments may collide, but not overlap
			for offsets := v.Bytes(p.a.group); len(offsets) > 0; offsets = offsets[p.a.group.EEW.Bytes():] {
				offsets[0] &^= 63
			}
		}
		tracker.spread = inMemory
		for access := range tracker.m.Accesses(in) {
			tracker.memory.set(access.Addr, int(access.Size), taint{random.Uint64() & onesIf(random.IntN(2) == 0), label(1 + random.IntN(3))})
		}
		if tracker.vector(p.pc, in); p.Unit == isa.VectorLoad {
			shadow = shadowOf(tracker)
		}
		fields, want := in.Groups(&p.Operands[0], v.VType), map[uint64]uint64{}
		var elements []uint64
		for lane := body.Start; lane < body.End; lane++ {
			for i := 0; i < len(fields) && body.Mask.Bit(lane); i++ {
				fields[i].Mask = false // which moves as bytes
				elements = append(elements, shadow.Lane(fields[i], lane))
			}
		}
		for i, access := range slices.Collect(tracker.m.Accesses(in)) {
			for at := range access.Size {
				want[access.Addr+at] = elements[i] >> (8 * at) & 0xff
			}
		}
		for addr, bits := range want {
			require.Equal(t, bits, tracker.memory.get(addr, 1).bits, "%v under vl=%d %v", in, v.VL, v.VType)
		}
		return len(want) > 0
	})
}

// shadowOf returns registers that hold the unspecified bits.
func shadowOf(t *Tracker) vstate.State {
	shadow := vstate.New(t.v.Config)
	all := plane(vstate.View[uint64](shadow.Regs))
	for _, l := range t.vectors.appendLayers(nil, 0, 64*len(all)) {
		all.or(all, l.bits)
	}
	return shadow
}

// scramble gives the registers random values, often small, and returns their random unspecified bits.
func scramble(random *rand.Rand, t *Tracker) vstate.State {
	sparse := func(uint64, uint64) uint64 {
		return random.Uint64() & random.Uint64() & random.Uint64() & random.Uint64()
	}
	vlen, values := t.vectors.vlen, plane(vstate.View[uint64](t.v.Regs))
	if values.zip(values, values, sparse); random.IntN(2) == 0 {
		values.zip(values, values, func(uint64, uint64) uint64 { return random.Uint64() })
	}
	for reg := range uint8(32) {
		from := func() label { return label(1 + random.IntN(3)) }
		lo, hi := random.IntN(vlen)&^(63*random.IntN(2)), vlen
		t.vectors.define(vstate.Group{Reg: reg}, hi, from())
		switch d := make(plane, t.vectors.words()); random.IntN(5) {
		case 0:
			t.vectors.define(vstate.Group{Reg: reg}, lo, from())
		case 1:
			d.paint(lo, lo+random.IntN(hi-lo), ^uint64(0))
			t.vectors.add(reg, layer{d, from()})
		case 2:
			d.zip(d, d, sparse).paint(vlen, 64*len(d), 0)
			t.vectors.add(reg, layer{d, from()})
			t.vectors.leaveTail(vstate.Group{Reg: reg}, lo, from())
		}
	}
	summaries := t.vectors.summaries
	defer func() { t.vectors.summaries = summaries }() // looking spells out the tails
	return shadowOf(t)
}
