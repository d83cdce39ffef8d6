package jit

import (
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// TestAtomicsLoseNoUpdateOfAnotherProcess has a goroutine count in the upper half of a word, while
// the guest adds to it or toggles its lowest bit. The code is first translated for private memory.
func TestAtomicsLoseNoUpdateOfAnotherProcess(t *testing.T) {
	const one, turns, old, rounds = 5, 6, 7, 1 << 20
	for name, test := range map[string]struct {
		body []isa.Inst
		want uint32
	}{
		"amoadd": {[]isa.Inst{{Op: isa.AMOADD_D, Rs1: a0, Rs2: one}}, rounds},
		"amoxor": {[]isa.Inst{{Op: isa.AMOXOR_D, Rs1: a0, Rs2: one}}, 0},
		"lr and sc": {[]isa.Inst{
			{Op: isa.LR_D, Rd: old, Rs1: a0}, {Op: isa.ADD, Rd: old, Rs1: old, Rs2: one},
			{Op: isa.SC_D, Rd: old, Rs1: a0, Rs2: old}, {Op: isa.BNE, Rs1: old, Imm: -12},
		}, rounds},
	} {
		t.Run(name, func(t *testing.T) {
			body := append(test.body, isa.Inst{Op: isa.ADDI, Rd: turns, Rs1: turns, Imm: -1})
			p := started(t, Options{Threshold: 1}, append(body, isa.Inst{Op: isa.BNE, Rs1: turns, Imm: -span(body)})...)
			h := p.jit.hart
			h.X[a0], h.X[one], h.X[turns] = dataStart, 1, 10
			require.Equal(t, hart.Breakpoint, p.jit.engine.Run(h, math.MaxUint64).Cause)

			h.PC, h.X[turns] = codeStart, rounds
			word := &vstate.View[uint64](sharePage(t, p.jit.memory, dataStart))[0]
			var done atomic.Bool
			added := make(chan uint64)
			go func() {
				var n uint64
				for ; !done.Load(); n++ {
					atomic.AddUint64(word, 1<<32)
				}
				added <- n
			}()
			stop := p.jit.engine.Run(h, math.MaxUint64)
			done.Store(true)
			n := <-added
			require.Equal(t, hart.Breakpoint, stop.Cause)
			assert.Equal(t, n<<32|uint64(test.want), *word)
		})
	}
}
