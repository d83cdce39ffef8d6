package timing_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/sim/timing"
)

// Pieces of a loop. s1 is a random number, s2 moves through the buffer, and s3 lies in it at random.
var pieces = []string{
	"add a1, a2, a3", "mul a2, a1, a1", "div a3, a2, a1", "ld a1, 8(s0)", "sd a2, 8(s0)", "sw a3, 12(s0)", "lw a2, 1(s0)",
	"ld a3, (s2)", "sd a1, (s2)", "lbu a1, (s3)", "sh a2, (s3)", "amoadd.d a1, a2, (s0)", "fcvt.d.l fa0, a1",
	"fdiv.d fa1, fa0, fa0", "fsd fa1, 16(s0)", "bltz s1, 2f; mul a1, a1, a1\n2:", "jal leaf", "rdcycle a4", "csrr a1, vl",
	"vsetvli a2, x0, e8, m2, ta, ma", "srli t0, s1, 61; vsetvli a1, t0, e32, m1, ta, ma", "vsetivli x0, 9, e16, m2, ta, ma",
	"vle8.v v8, (s2)", "vle8ff.v v16, (s0)", "vse8.v v8, (s2)", "vse8.v v16, (s0)", "vse8.v v8, (s3)", "vlse8.v v8, (s0), s4",
	"vsse8.v v16, (s2), s4", "vsseg3e8.v v8, (s2)", "vid.v v24; vsuxei8.v v8, (s0), v24", "vadd.vx v8, v16, a1", "vmul.vv v16, v8, v8, v0.t",
	"vrgather.vv v24, v8, v16", "vmseq.vv v0, v8, v16", "vcpop.m a3, v0", "vredsum.vs v16, v8, v16", "vmv.x.s a2, v16",
}

func randomLoop(random *rand.Rand) string {
	var b strings.Builder
	b.WriteString(`li s1, 1; mv s2, s0; li s4, 24; li s5, 6364136223846793005; li s6, 400; vsetivli x0, 8, e8, m1, ta, ma
		1: mul s1, s1, s5; addi s1, s1, 1; srli s3, s1, 47; add s3, s3, s0; addi s2, s2, 40` + "\n")
	for range 2 + random.IntN(10) {
		fmt.Fprintln(&b, pieces[random.IntN(len(pieces))])
	}
	return b.String() + "addi s6, s6, -1; bnez s6, 1b\n---\nleaf: ret"
}

// With call stacks, every instruction goes through the pipeline. Without, most are looked up.
func requireSameWithoutShortCuts(t *testing.T, core *timing.Core, code string) {
	var listings [2]strings.Builder
	_, quick := run(t, core, timing.Options{}, code)
	_, plain := run(t, core, timing.Options{Stacks: true}, code)
	require.NoError(t, quick.WriteListing(&listings[0], nil))
	require.NoError(t, plain.WriteListing(&listings[1], nil))
	require.Equal(t, listings[1].String(), listings[0].String(), core.Name())
	require.Equal(t, plain.Report(), quick.Report(), core.Name())
}

func TestRememberedRunsTakeTheSameCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	cores := []*timing.Core{toy(t, "line = 64", "line = 16"), toy(t, "line = 64", "line = 256"), outOfOrder(t, "size", 12)}
	for _, name := range timing.Cores() {
		core, err := timing.OpenCore(name)
		require.NoError(t, err)
		cores = append(cores, core)
	}
	for _, core := range cores {
		for range 25 {
			requireSameWithoutShortCuts(t, core, randomLoop(random))
		}
	}
}

// The middle of a run becomes a multiplication, and then an addition again.
func TestRewrittenCodeIsTimedAsItNowIs(t *testing.T) {
	const code = `la s1, 2f; srli a0, s1, 12; slli a0, a0, 12; li a1, 4096; li a2, 7; li a7, 226; ecall # mprotect
		li s2, 3; li s3, 1 << 25
		1: li a1, 100
		3: addi a1, a1, -1
		2: .word 0x00d60633 # add a2, a2, a3
		bnez a1, 3b
		lwu a0, (s1); xor a0, a0, s3; sw a0, (s1); fence.i
		addi s2, s2, -1; bnez s2, 1b`
	_, timer := run(t, toy(t), timing.Options{}, code)
	require.Greater(t, timer.Cycles(), uint64(100*(1.5+5+1.5)))
	requireSameWithoutShortCuts(t, toy(t), code)
}
