package jit

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// watchedLoop counts to 100 in a1, and then runs a watched xori with the rounds so far in a0.
func watchedLoop(t *testing.T, hook func(*hart.Hart, *interp.Observer)) *pair {
	var p *pair
	observer := new(interp.Observer)
	observer.Hooks = func(_ uint64, in isa.Inst) (hooks interp.Hooks) {
		if in.Op == isa.XORI {
			hooks.Before = func(uint64, *isa.Inst) { hook(p.jit.hart, observer) }
		}
		return hooks
	}
	p = started(t, Options{Threshold: 2, Count: true, Observer: observer}, forever(
		isa.Inst{Op: isa.ADDI, Rd: a1, Imm: 100},
		isa.Inst{Op: isa.ADDI, Rd: a1, Rs1: a1, Imm: -1},
		isa.Inst{Op: isa.BNE, Rs1: a1, Imm: -4},
		isa.Inst{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1},
		isa.Inst{Op: isa.XORI, Rd: 5, Rs1: 5, Imm: 1},
	)...)
	return p
}

const watchedLoopLength = 204

func TestOnlyWatchedCodeIsInterpreted(t *testing.T) {
	var calls uint64
	p := watchedLoop(t, func(h *hart.Hart, _ *interp.Observer) {
		calls++
		require.Equal(t, calls, h.X[a0])
	})
	require.Nil(t, p.run(1000*watchedLoopLength))
	assert.EqualValues(t, 1000, calls)
	assert.EqualValues(t, 1000*watchedLoopLength, p.jit.hart.Instret)
	assert.Less(t, p.interpreted(), p.jit.hart.Instret/10)
}

func TestAHookPausesTranslatedCode(t *testing.T) {
	p := watchedLoop(t, func(h *hart.Hart, o *interp.Observer) { o.Pause = h.X[a0] == 50 })
	assert.Equal(t, &hart.Stop{Cause: hart.Paused}, p.jit.engine.Run(p.jit.hart, 1_000_000))
	assert.EqualValues(t, 50*watchedLoopLength-1, p.jit.hart.Instret)
}

func TestAnAccessIsWatchedOnlyOutsideItsBounds(t *testing.T) {
	var bounds interp.Bounds
	var seen bool
	isAccess := func(op isa.Op) bool { return op.Info().Unit == isa.VectorLoad || op.Info().Unit == isa.VectorStore }
	observer := &interp.Observer{Hooks: func(_ uint64, in isa.Inst) (hooks interp.Hooks) {
		if isAccess(in.Op) {
			hooks = interp.Hooks{Before: func(uint64, *isa.Inst) { seen = true }, Within: &bounds}
		}
		return hooks
	}}
	p, v := newPair(t, Options{Threshold: 1, Observer: observer}), newValues(0)
	for _, op := range straightOps() {
		in, vtype, ok := v.legalAt(op, vstate.SEW(v.IntN(4)))
		if !ok || !isAccess(op) {
			continue
		}
		h := harmless(&in, vtype)
		h.X[a0] += mem.PageSize
		h.X[a1] = oneOf(v, uint64(8), 3, math.MaxUint64-7)
		p.load(in)
		for i := range 6 {
			h.V.SetVL(1+v.Uint64N(uint64(vtype.VLMax(256))), vtype)
			tight, aligned := tightBounds(h, &in)
			bounds, seen = tight, false
			switch i % 3 {
			case 1:
				bounds.Low++
			case 2:
				bounds.High--
			}
			p.start(h.Clone())
			p.run(hart.Overshoot)
			assert.Equal(t, bounds != tight || !aligned, seen, "%v under %v, vl=%d", in, vtype, h.V.VL)
		}
	}
}

// tightBounds returns the least that an access keeps to, if its elements are aligned.
func tightBounds(h *hart.Hart, in *isa.Inst) (b interp.Bounds, aligned bool) {
	p, base, stride := lanes.PlanOf(in, h.V.VType), h.X[in.Rs1], h.X[in.Rs2]
	b = interp.Bounds{Low: base, High: base, Misaligned: uint64(p.Data.EEW.Bytes() - 1)}
	aligned = p.Lanes != isa.Strided || stride&b.Misaligned == 0
	for i := range pick(p.Has(isa.FirstFault), 1, p.Elements(&h.V).End) {
		at := p.Address(&h.V, base, stride, i)
		b.Low, b.High = min(b.Low, at), max(b.High, at+uint64(p.SegmentSize()))
	}
	return b, aligned
}
