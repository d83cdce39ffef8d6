package sanitize

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

func start(t testing.TB, p *sim.Program) *sim.Machine { return startAt(t, p, 256) }

func startAt(t testing.TB, p *sim.Program, vlen int) *sim.Machine {
	config := vstate.Config{VLEN: vlen, Agnostic: vstate.FillUndisturbed}
	if vlen < vstate.MinVLEN {
		config.Embedded = vlen
	}
	m, err := sim.New(p, sim.Options{Args: []string{"a", "1000000"}, Engine: sim.Interpreter, Vector: config})
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

func open(t testing.TB, level, name string) *sim.Program {
	p, err := sim.Open(oracle.Build(t, level, "../../../programs/"+name, "-lm"))
	require.NoError(t, err)
	return p
}

// loop returns a program that repeats some assembly, with scratch space at a1. The data at a0 is its
// own code, which is as good as random.
func loop(t testing.TB, body string) *sim.Program {
	source := ".globl _start; _start: la a0, _start; addi a1, sp, -1024; 1:" + body + "; addi t3, t3, 1; j 1b\n"
	p, err := sim.Open(oracle.Build(t, "-nostdlib", oracle.File(t, "loop.s", []byte(source))))
	require.NoError(t, err)
	return p
}

// Replay would hide a rule that is too coarse, so these cases meet the shadow state alone.
func TestSuspects(t *testing.T) {
	for name, want := range map[string][]string{
		"clean_first_match": nil, "clean_group_spill": nil, "clean_mask_low_bits": nil, "clean_scrubbed_lanes": nil,
		"tail_set_first_lane": {"tail"}, "mask_to_upper": {"inactive"}, "masktail_sign_bits": {"mask-tail"},
		"uninit_accumulator": {"registers"}, "clobber_across_ecall": {"clobber"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tracker := Attach(start(t, open(t, "-O2", "portability/"+name+".c")))
			result, err := tracker.Run(t.Context(), sim.NoLimit)
			require.NoError(t, err)
			require.Equal(t, sim.Exited, result.Outcome)
			var points []string
			for _, s := range tracker.Suspects() {
				points = append(points, s.Site.Point.String())
			}
			assert.Equal(t, want, slices.Compact(points))
		})
	}
}

// A bit that a rule calls specified must be the same whatever the unspecified bits hold.
func TestRulesAreSound(t *testing.T) {
	bit := map[bool]uint64{true: 1}
	random := rand.New(rand.NewPCG(1, 2))
	for name, f := range map[string]func(a, b uint64) uint64{
		"and":       func(a, b uint64) uint64 { return a & b },
		"orn":       func(a, b uint64) uint64 { return a | ^b },
		"sub":       func(a, b uint64) uint64 { return a - b },
		"mul":       func(a, b uint64) uint64 { return a * b },
		"sra":       func(a, b uint64) uint64 { return uint64(int64(a) >> (b & 63)) },
		"beq":       func(a, b uint64) uint64 { return bit[a == b] },
		"slt":       func(a, b uint64) uint64 { return bit[int64(a) < int64(b)] },
		"ctz":       func(a, _ uint64) uint64 { return uint64(bits.TrailingZeros64(a)) },
		"czero.eqz": func(a, b uint64) uint64 { return a * bit[b != 0] },
	} {
		sparse := func() uint64 { return random.Uint64() & random.Uint64() & (1<<63 | 7) }
		for range 5000 {
			a, b := operand{sparse(), taint{sparse(), 1}}, operand{sparse(), taint{sparse(), 1}}
			changed := f(a.value, b.value) ^ f(a.value^a.bits&random.Uint64(), b.value^b.bits&random.Uint64())
			require.Zero(t, changed&^rules[isa.Lookup(name)](a, b, 64).bits, "%s %v %v", name, a, b)
		}
	}
}
