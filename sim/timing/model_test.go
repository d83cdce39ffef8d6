package timing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/isa/asm"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
)

// toy returns the toy core, with pairs of old and new text replaced.
func toy(t testing.TB, changes ...string) *timing.Core {
	text, err := os.ReadFile("testdata/toy.toml")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "toy.toml")
	require.NoError(t, os.WriteFile(path, []byte(strings.NewReplacer(changes...).Replace(string(text))), 0o666))
	core, err := timing.OpenCore(path)
	require.NoError(t, err)
	return core
}

// load returns a machine that runs code with s0 at a buffer and then exits. Functions follow "---".
func load(t testing.TB, vlen int, code string) *sim.Machine {
	code, functions, _ := strings.Cut(code, "---")
	text := ".globl _start\n_start: la s0, buffer\n" + code + "\nli a0, 0; li a7, 93; ecall\n" + functions +
		"\n.bss\n.balign 4096\nbuffer: .zero 1 << 20\n"
	return machine(t, vlen, text)
}

func machine(t testing.TB, vlen int, text string) *sim.Machine {
	object, err := asm.Assemble("test.s", []byte(text), asm.Options{})
	require.NoError(t, err)
	file, err := asm.Link([]*asm.Object{object})
	require.NoError(t, err)
	program, err := sim.Parse("test", file)
	require.NoError(t, err)
	m, err := sim.New(program, sim.Options{Vector: vstate.Config{VLEN: vlen}})
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

func run(t testing.TB, core *timing.Core, opts timing.Options, code string) (*sim.Machine, *timing.Timer) {
	m := load(t, core.VLEN(), code)
	timer, err := timing.Attach(m, core, opts)
	require.NoError(t, err)
	_, err = m.Run(t.Context(), sim.NoLimit)
	require.NoError(t, err)
	return m, timer
}

// each returns the cycles that one more copy of body adds to a long run of them.
func each(t *testing.T, core *timing.Core, setUp, body string) float64 {
	const copies = 40
	_, short := run(t, core, timing.Options{}, setUp+strings.Repeat("\n"+body, copies))
	_, long := run(t, core, timing.Options{}, setUp+strings.Repeat("\n"+body, 2*copies))
	return float64(long.Cycles()-short.Cycles()) / copies
}

func TestCyclesFollowFromTheProfile(t *testing.T) {
	const m1, m4 = "vsetvli t0, x0, e32, m1, ta, ma", "vsetvli t0, x0, e32, m4, ta, ma"
	const oneLane, roundTrip = "vsetivli x0, 1, e32, m4, ta, ma", "vadd.vv v8, v8, v8"
	followVL, unchained := []string{"chaining", "cost_follows_vl"}, []string{"chaining = true", ""}
	vector := func(key string) []string { return []string{"queue = 8", "queue = 8\n" + key} }
	l1 := func(key string) []string { return []string{"line = 64", "line = 64\n" + key} }
	slowVsetvli := append(vector("avl_stalls = true"), "latency = 1\n", "latency = 4\n")
	for name, c := range map[string]struct {
		setUp, body string
		changes     []string
		want        float64
	}{
		"two issue at once":                   {"", "addi a1, a1, 1; addi a2, a2, 1", nil, 1},
		"a result takes its latency":          {"", "mul a1, a1, a1", nil, 5},
		"a pipe takes one at a time":          {"", "mul a1, s0, s0; mul a2, s0, s0; mul a3, s0, s0", nil, 6},
		"a load that hits":                    {"sd s0, (s0)", "ld s0, (s0)", nil, 3},
		"a load that misses":                  {"", "ld a1, (s0); add s0, s0, a1; addi s0, s0, 1024", nil, 100 + 3 + 1 + 1},
		"a stream is prefetched":              {"", "ld a1, (s0); addi s0, s0, 64", nil, 16},
		"cost follows LMUL":                   {oneLane, "vadd.vv v8, v16, v24", nil, 8},
		"cost follows vl":                     {oneLane, "vadd.vv v8, v16, v24", followVL, 1},
		"widening moves twice as far":         {m4, "vwadd.vv v8, v16, v24", nil, 16},
		"a gather is quadratic":               {m4, "vrgather.vv v8, v16, v24", nil, 8 * 8},
		"vector latency":                      {m1, roundTrip, nil, 6},
		"chaining hides it":                   {m4, roundTrip, nil, 8},
		"without chaining":                    {m4, roundTrip, unchained, 7 + 6},
		"through a scalar register":           {m1, "vmv.x.s a1, v8; vmv.s.x v8, a1", nil, 6 + 6},
		"pipes overlap":                       {m4, "vle32.v v4, (s0); vadd.vv v8, v16, v24", nil, 8},
		"misaligned":                          {m4 + "; addi s0, s0, 4", "vle32.v v4, (s0)", nil, 8 + 3},
		"strided":                             {m4 + "; li a1, 8", "vlse32.v v4, (s0), a1", nil, 16},
		"indexed":                             {m4, "vluxei32.v v4, (s0), v8", nil, 16},
		"vsetvli delays what follows":         {m1, "vsetvli x0, x0, e32, m1, ta, ma; vmv.x.s a1, v8; add a1, a1, a1; add a1, a1, a1", []string{"queue = 8", "queue = 8\nvtype_latency = 4"}, 4 + 6 + 1 + 0.5},
		"a short queue delays the next pipe":  {m4, "vle32.v v4, (s0); vadd.vv v8, v16, v24", []string{"pipe_queue = 256", "pipe_queue = 2"}, 6 + 6},
		"no queue holds up scalars":           {m4, "vadd.vv v8, v16, v24; mul a1, a1, a1; add a1, a1, a1", []string{"queue = 8", "per_register = 2"}, 8 + 5 + 0.5},
		"an index is needed whole and early":  {m4, "vadd.vv v8, v4, v4; vluxei32.v v4, (s0), v8", []string{"queue = 8", "queue = 8\nscatter_latency = 10"}, 6 + 6 + 10 + 15},
		"stores get in the way of loads":      {m4, "vle32.v v4, (s0); vse32.v v8, (s0)", []string{"line = 64", "line = 64\nstore_conflict = 3"}, 8 + 8 + 3},
		"a store waits for its data":          {m1, "vadd.vv v8, v8, v8; vse32.v v8, (s0); vle32.v v8, (s0)", nil, 6 + 2 + 2},
		"less its lead":                       {m1, "vadd.vv v8, v8, v8; vse32.v v8, (s0); vle32.v v8, (s0)", []string{"queue = 8", "queue = 8\nstore_lead = 3"}, 6 + 2 + 2 - 3},
		"a load may wait longer to overwrite": {m1, "vadd.vv v8, v8, v8; vse32.v v8, (s0); vle32.v v8, (s0)", vector("overwrite_latency = 7"), 6 + 7 + 2},
		"vl is late after a first-fault load": {m4, "vle32ff.v v4, (s0); csrr a1, vl", vector("first_fault_latency = 9"), 8 + 9 + 0.5},
		"working out vl holds up all":         {"", "vsetvli a1, s0, e8, m1, ta, ma; nop; nop", slowVsetvli, 4 + 1},
		"but setting vtype does not":          {"", "vsetvli x0, s0, e8, m1, ta, ma; vsetvli a1, x0, e8, m2, ta, ma", slowVsetvli, 1},
		"the late ALU hides a load":           {"", "ld a1, (s0); add a2, a1, a1", []string{"mispredict = 10", "late_alu = 3"}, 1 + 2},
		"but not from an address":             {"sd s0, (s0)", "ld s0, (s0)", []string{"mispredict = 10", "late_alu = 3"}, 3},
		"a scatter comes back to a line":      {m1 + "; vid.v v8; vand.vi v8, v8, 1; vsll.vi v8, v8, 6", "vsuxei32.v v4, (s0), v8", l1("scatter_conflict = 10"), 2 + 2*10},
		"or does not":                         {m1 + "; vid.v v8; vsll.vi v8, v8, 5", "vsuxei32.v v4, (s0), v8", l1("scatter_conflict = 10"), 2},
		"part of a word":                      {m4 + "; addi s0, s0, 4", "vse32.v v4, (s0)", l1("partial_hit = 5"), 8 + 3 + 5},
		"a wide port sets the alignment":      {m4 + "; addi s0, s0, 8", "vle32.v v4, (s0)", l1("width = 128"), 8 + 3},
		"a tail takes longer":                 {oneLane, "vadd.vv v8, v16, v24", []string{"latency = 6", "latency = 6\ntail_share = 1"}, 8 + 7},
		"a mask takes longer":                 {m4, "vadd.vv v8, v16, v24, v0.t", []string{"latency = 6", "latency = 6\nmasked_share = 0.5"}, 12},
		"long pieces make the queue deep":     {m4, "vle32.v v4, (s0); vadd.vv v8, v16, v24", []string{"pipe_queue = 256", "pipe_queue = 2", "latency = 6", "latency = 6\npiece = 4"}, 8},
		"a load waits for a store's address":  {m1, "vle32.v v4, (s0); vse32.v v8, (s0)", vector("order_latency = 9"), 1 + 9},
		"but stores do not collide":           {m4, "vse32.v v8, (s0)", []string{"line = 64", "line = 64\nstore_conflict = 3"}, 8},
	} {
		t.Run(name, func(t *testing.T) { assert.InDelta(t, c.want, each(t, toy(t, c.changes...), c.setUp, c.body), 0.05) })
	}
}

// The figures are rvv-bench's.
func TestBundledCoresMatchSilicon(t *testing.T) {
	for _, c := range []struct {
		core, vtype, body string
		want              float64
	}{
		{"x60", "e32, m8", "vadd.vv v8, v16, v24", 8},
		{"x60", "e32, m8", "vadd.vv v8, v16, v24, v0.t", 16},
		{"x60", "e8, m8", "vrgather.vv v8, v16, v24", 256},
		{"x60", "e32, m8", "vredsum.vs v8, v16, v24", 35},
		{"c908", "e8, m8", "vcompress.vm v8, v16, v24", 139},
		{"c908", "e64, m8", "vmul.vv v8, v16, v24", 33},
		{"x280", "e8, m8", "vrgather.vv v8, v16, v24", 517},
		{"x280", "e32, m8", "vmseq.vv v8, v16, v24", 18},
		{"x100", "e8, m8", "vrgather.vv v8, v16, v24", 128},
		{"x100", "e8, m1", "vcpop.m a1, v16", 6},
		{"x100", "e8, m2", "vsseg4e8.v v8, (s0)", 32},
		{"a100", "e8, m8", "vcompress.vm v8, v16, v24", 2080},
		{"a100", "e64, m4", "vmul.vv v8, v16, v24", 64},
	} {
		core, err := timing.OpenCore(c.core)
		require.NoError(t, err)
		assert.InEpsilon(t, c.want, each(t, core, "vsetvli t0, x0, "+c.vtype+", ta, ma", c.body), 0.05, "%v", c)
	}
}

func TestOnlyIrregularBranchesAreMispredicted(t *testing.T) {
	loop := func(next string) uint64 {
		_, timer := run(t, toy(t), timing.Options{}, `li a1, 1000; li a2, 1; li a3, 6364136223846793005
			1: `+next+`; bltz a2, 2f; nop
			2: addi a1, a1, -1; bnez a1, 1b`)
		return timer.Report().Mispredicts
	}
	assert.Less(t, loop("neg a2, a2"), uint64(20))
	assert.InDelta(t, 500, loop("mul a2, a2, a3; addi a2, a2, 1"), 100)
}

func TestCountersReadTheModel(t *testing.T) {
	m, _ := run(t, toy(t), timing.Options{}, "rdtime s4; rdcycle s1"+strings.Repeat("; mul a1, a1, a1", 201)+"; rdcycle s2; rdtime s3")
	const s1, s2, s3, s4 = 9, 18, 19, 20
	assert.InDelta(t, 1000, m.X(s2)-m.X(s1), 2)
	assert.EqualValues(t, 10, m.X(s3)-m.X(s4), "a microsecond at 10 MHz")
}

func TestSystemClocksReadTheModelAndAddSleep(t *testing.T) {
	now := func(reg string) string { return "li a0, 1; mv a1, s0; li a7, 113; ecall; ld " + reg + ", 8(s0)\n" }
	const sleep = "li a0, 5000; sd a0, 24(s0); addi a0, s0, 16; li a1, 0; li a7, 101; ecall\n"
	m, _ := run(t, toy(t), timing.Options{}, "ld a0, (s0); mv a1, a0\n"+now("s1")+strings.Repeat("mul a3, a3, a3\n", 200)+now("s2")+sleep+now("s3"))
	const s1, s2, s3 = 9, 18, 19
	assert.InDelta(t, 1000, m.X(s2)-m.X(s1), 10, "nanoseconds at 1 GHz")
	assert.InDelta(t, 5000, m.X(s3)-m.X(s2), 20)
}

func TestIllegalVectorInstructionsOnlyTrap(t *testing.T) {
	for _, code := range []string{
		"vadd.vv v1, v2, v3",
		"vsetvli t0, x0, e8, m8, ta, ma; vadd.vv v31, v31, v31",
		"vsetvli t0, x0, e8, m8, ta, ma; li a1, -8; vle8.v v8, (a1)",
		".word 0",
	} {
		assert.NotPanics(t, func() { run(t, toy(t), timing.Options{Stacks: true}, code) }, code)
	}
}

// BenchmarkScalar gives the time for an instruction, beside that of an observer that does nothing.
func BenchmarkScalar(b *testing.B) {
	core, err := timing.OpenCore("x60")
	require.NoError(b, err)
	for name, timed := range map[string]bool{"timed": true, "observed": false} {
		b.Run(name, func(b *testing.B) {
			m := load(b, core.VLEN(), `1: andi a1, a0, 2040; add a1, a1, s0; ld a2, (a1); xor a2, a2, a0
				slli a3, a2, 3; add a2, a2, a3; sd a2, (a1); addi a0, a0, 8; bnez a0, 1b`)
			if timed {
				_, err = timing.Attach(m, core, timing.Options{})
				require.NoError(b, err)
			} else {
				m.Observe(sim.Observer{Before: func(uint64, *isa.Inst) {}})
			}
			b.ResetTimer()
			_, err = m.Run(b.Context(), uint64(b.N))
			require.NoError(b, err)
		})
	}
}
