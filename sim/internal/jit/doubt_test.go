package jit

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
)

// TestAChainsNaNsAreMendedHoweverItEnds starts a chain with zero times infinity plus a quiet NaN, which
// the host takes for valid, and whose payload it keeps.
func TestAChainsNaNsAreMendedHoweverItEnds(t *testing.T) {
	const zero, infinity, quietNaN, first, second, other = 1, 2, 3, 4, 5, 6
	for name, end := range map[string]isa.Inst{
		"with its block":    {Op: isa.ADDI},
		"at a fault":        {Op: isa.LD, Rd: a1, Rs1: a1},
		"at a wild address": {Op: isa.LD, Rd: a1, Rs1: 5},
		"at a static mode":  {Op: isa.FADD_D, Rd: other, Rs1: other, Rs2: other, RM: uint8(softfloat.RUP)},
		"in a store":        {Op: isa.FSD, Rs2: first, Rs1: a0},
		"in a move":         {Op: isa.FMV_X_D, Rd: a1, Rs1: first},
		"in a negation":     {Op: isa.FSGNJN_D, Rd: other, Rs1: first, Rs2: first},
		"in a copy":         {Op: isa.FSGNJ_D, Rd: other, Rs1: first, Rs2: first},
		"in another width":  {Op: isa.FADD_S, Rd: other, Rs1: first, Rs2: first, RM: isa.Dyn},
		"overwritten":       {Op: isa.FLD, Rd: second, Rs1: a0},
	} {
		t.Run(name, func(t *testing.T) {
			p := started(t, Options{Threshold: 1},
				isa.Inst{Op: isa.FMADD_D, Rd: first, Rs1: zero, Rs2: infinity, Rs3: quietNaN, RM: isa.Dyn},
				isa.Inst{Op: isa.FMUL_D, Rd: second, Rs1: first, Rs2: first, RM: isa.Dyn},
				end)
			for _, m := range p.machines() {
				h := m.hart
				h.X[a0], h.X[a1], h.X[5] = dataStart, 8, 1<<50
				h.F[zero], h.F[infinity], h.F[quietNaN] = 0, math.Float64bits(math.Inf(1)), 0xffffffff_12345678
			}
			p.run(10)
			assert.Equal(t, softfloat.NV, p.jit.hart.FP.Flags)
			assert.EqualValues(t, 0x7ff80000_00000000, p.jit.hart.F[first])
		})
	}
}

func TestRandomChainsOfScalarArithmetic(t *testing.T) {
	opsAt := map[vstate.SEW][]isa.Op{
		vstate.E32: {isa.FADD_S, isa.FMUL_S, isa.FDIV_S, isa.FSQRT_S, isa.FMADD_S, isa.FNMSUB_S, isa.FSGNJ_S, isa.FLW, isa.FSW},
		vstate.E64: {isa.FSUB_D, isa.FMUL_D, isa.FDIV_D, isa.FSQRT_D, isa.FMSUB_D, isa.FNMADD_D, isa.FSGNJ_D, isa.FLD, isa.FSD},
	}
	onEachHost(t, func(t *testing.T, onlyAVX2 bool) {
		p := newPair(t, Options{Threshold: 1, hotRuns: 1, onlyAVX2: onlyAVX2})
		for i := range 150 * *effort {
			v := newValues(uint64(i)).reroll()
			e := oneOf(v, vstate.E32, vstate.E64)
			h := v.hart(vlen256)
			h.Lacks, h.X[a0] = 0, v.address()
			for r := range h.F {
				h.F[r] = v.boxedFloat(e)
			}
			var program []isa.Inst
			for range 1 + v.IntN(40) {
				in := v.inst(oneOf(v, opsAt[pick(v.IntN(20) > 0, e, vstate.E32+vstate.E64-e)]...))
				switch unit := in.Op.Info().Unit; {
				case unit == isa.Load || unit == isa.Store:
					in.Rs1 = a0
				case unit != isa.FloatALU && v.IntN(20) > 0:
					in.RM = isa.Dyn
				}
				program = append(program, in)
			}
			p.load(program...)
			p.fillData(v)
			p.start(h)
			p.finish(v.Rand, 1000)
		}
	})
}
