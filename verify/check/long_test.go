package check

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// countTo spends twice so many instructions.
func countTo(n string) string { return "li t0, " + n + "; 9: addi t0, t0, -1; bnez t0, 9b" }

// checkedAndCounted also returns how many instructions the check has run.
func checkedAndCounted(t *testing.T, source string, opts Options) (r *Report, instructions uint64) {
	t.Helper()
	opts.Progress = func(p Progress) { instructions = p.Instructions }
	r = checked(t, built(t, "k.s", source), opts)
	return r, instructions
}

func TestTheOpeningRunsOnce(t *testing.T) {
	source := kernel(countTo("5000000"), "vsetivli zero, 3, e32, m1, ta, ma", load+culprit, four, store)
	r, instructions := checkedAndCounted(t, source, Options{VLENs: []int{128, 256}})
	assert.Equal(t, expected(TailAgnostic, source), verdicts(r.Findings), r)
	assert.Less(t, instructions, uint64(10_100_000))
}

func TestTheOpeningCountsTowardsMaxInsts(t *testing.T) {
	p := built(t, "k.s", kernel(countTo("400"), four, countTo("400")))
	assert.Equal(t, Limit, checked(t, p, Options{VLENs: []int{128}, MaxInsts: 1500}).Verdict)
	assert.Equal(t, Portable, checked(t, p, Options{VLENs: []int{128}, MaxInsts: 1700}).Verdict)
}

func TestTracingStopsWhereTheOutputStrays(t *testing.T) {
	const line = "addi t0, t0, 'a'; sb t0, (s0); li t0, 10; sb t0, 1(s0); li a0, 1; mv a1, s0; li a2, 2; li a7, 64; ecall"
	innocent := strings.Repeat("vsetivli zero, 6, e32, m1, ta, ma\n", 30)
	source := kernel(innocent+"vsetivli t0, 5, e32, m1, ta, ma"+culprit, line, yield, countTo("10000000"))
	r, instructions := checkedAndCounted(t, source, Options{VLENs: []int{128}, Quick: true})
	assert.Equal(t, expected(VLAssumption, source), verdicts(r.Findings), r)
	assert.Greater(t, r.Runs, 8)
	assert.Less(t, instructions, uint64(7*20_000_000))
}

func TestAFaultOfVLInALongProgramHidesNoOther(t *testing.T) {
	source := kernel(busy, "jal first; jal second; j 2f",
		"first: vsetivli t0, 5, e32, m1, ta, ma", "sb t0, (s0)", "vsetivli t0, 9, e16, m1, ta, ma", "sb t0, 1(s0); ret",
		"second: vsetivli t0, 5, e32, m1, ta, ma", "sb t0, 2(s0); ret", "2:")
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}, Quick: true})
	assert.Equal(t, []verdict{{VLAssumption, 5}, {VLAssumption, 7}, {VLAssumption, 9}}, verdicts(r.Findings), r)
}

func TestALongProgramIsBlamedForTakingLeftovers(t *testing.T) {
	source := kernel(busy, "vsetivli t0, 5, e32, m1, ta, ma; vmv.v.x v28, t0; vmv.x.s t0, v28", "jal reader; j 2f",
		"reader: "+four, "vadd.vi v8, v28, 1"+culprit, store, "ret; 2:")
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}, Quick: true})
	assert.Equal(t, expected(UninitializedRegister, source), verdicts(r.Findings), r)
}

// The shape of a kernel of OpenBLAS. With one strip it is right, so its result also varies with VLEN.
func TestLostMaskedOffLanesAreBlamedAndNotVLEN(t *testing.T) {
	source := `#include <riscv_vector.h>
		#include <stdio.h>
		int x[64];
		__attribute__((noinline)) unsigned least(size_t n) { size_t vl = __riscv_vsetvl_e32m4(n);
			vint32m4_t best = __riscv_vle32_v_i32m4(x, vl);
			vuint32m4_t at = __riscv_vid_v_u32m4(vl);
			for (size_t i = vl; i + vl <= n; i += vl) { vint32m4_t v = __riscv_vle32_v_i32m4(x + i, vl);
				vbool8_t less = __riscv_vmslt(v, best, vl);
				at = __riscv_vadd_vx_u32m4_m(less, __riscv_vid_v_u32m4(vl), i, vl); // CULPRIT
				best = __riscv_vmin(best, v, vl); }
			return __riscv_vmv_x(__riscv_vcompress(at, __riscv_vmseq(best, 0, vl), vl)); }
		int main(void) { for (int i = 0; i < 64; i++) ((volatile int *)x)[i] = i != 21;
			return least(64) != 21; }`
	r := checked(t, built(t, "p.c", source), Options{VLENs: []int{128, 256, 512}})
	assert.Equal(t, expected(MaskAgnostic, source), verdicts(r.Findings), r)
}

func TestALoopThatWatchesTheClockGoesRoundAsItWouldOnTheHost(t *testing.T) {
	// Its status is how many rounds of three million instructions it starts in 40 ms.
	const now = "li a0, 1; addi a1, s0, 16; li a7, 113; ecall; ld t1, 24(s0)"
	source := kernel("1: li t0, 1000000; 2: vsetvli t1, t0, e8, mf8, ta, ma; addi t0, t0, -1; bnez t0, 2b",
		"csrr t0, vlenb; 3: addi t0, t0, -1; bnez t0, 3b", now, "addi s1, s1, 1; li t0, 40000000; blt t1, t0, 1b",
		"mv a0, s1; li a7, 93; ecall")
	r := checked(t, built(t, "k.s", source), Options{Quick: true, ExpectStatus: 4})
	assert.Equal(t, Portable, r.Verdict, r)
}

func TestAFaultOfLanesInALongProgramHidesNoneAtAnotherVLEN(t *testing.T) {
	source := kernel(busy, "vsetvli t0, zero, e32, m1, ta, ma; vmv.v.i v9, 0; vsetivli zero, 3, e32, m1, ta, ma", load, four, store,
		"vmv.v.i v9, 0", "vsetvli t0, zero, e32, m1, ta, ma; vredor.vs v9, v9, v9; vmv.x.s t0, v9; sw t0, (s0)")
	r := checked(t, built(t, "k.s", source), Options{Quick: true})
	assert.Equal(t, []verdict{{TailAgnostic, 5}, {TailAgnostic, 8}}, verdicts(r.Findings), r)
}

func TestALongProgramIsWatchedOnlyWhereItGoesWrong(t *testing.T) {
	const hot = "li s1, 1100000; 8: " + four + "; vmv.v.i v4, 0; addi s1, s1, -1; bnez s1, 8b"
	for kind, fault := range map[Kind]string{
		TailAgnostic: "vsetivli zero, 3, e32, m1, ta, ma\n" + load + culprit + "\n" + four + "; " + store,
		VLAssumption: "vsetivli t0, 5, e32, m1, ta, ma" + culprit + "\nsb t0, (s0)",
	} {
		source := kernel(hot, "li s2, 10; 7: "+four+"; vmv.v.i v8, 0", fault, "addi s2, s2, -1; bnez s2, 7b", hot)
		c := &checker{Options: Options{VLENs: []int{128}, Quick: true, NoScope: true}, program: built(t, "k.s", source), input: outcome.NewInput(nil)}
		require.NoError(t, c.setDefaults())
		c.ctx, c.fail = context.WithCancelCause(t.Context())
		s := c.startBase()
		w := s.locate(s.tryScreen(0))
		assert.True(t, w.from < 4_400_100 && 4_400_000 < w.to && w.to-w.from <= leastWindow, w)
		s.finish()
		assert.False(t, s.tracked)
		assert.Equal(t, expected(kind, source), verdicts(c.report([]*survey{s}, nil).Findings))
	}
}

func TestAStoppedCheckStartsNoMoreRuns(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(nil)
	c := &checker{ctx: ctx, fail: cancel}
	assert.True(t, c.run(machine{vlen: 128}, 1, observing(func(*sim.Machine) { t.Error("it was loaded") })).cut)
}

func TestVLENsAreLeftOutOnlyBesideAFinding(t *testing.T) {
	const notShort = "csrr t0, vlenb; li t0, 600000; 9: addi t0, t0, -1; bnez t0, 9b"
	// Its output changes from VLEN 128 to 256, and then only at 8192.
	source := kernel(notShort, "csrr t0, vlenb; sltiu t1, t0, 32; sb t1, (s0); addi t0, t0, -1024; seqz a0, t0", "beqz a0, 1f; li a7, 93; ecall; 1:")
	r := checked(t, built(t, "k.s", source), Options{})
	require.Len(t, r.Findings, 1, r)
	assert.Equal(t, 8192, r.Findings[0].VLEN)

	source = kernel(notShort, "vsetivli zero, 3, e32, m1, ta, ma", load, four, store)
	assert.Contains(t, checked(t, built(t, "k.s", source), Options{}).String(), "not checked: VLEN 512, 2048, 4096, 8192, 16384, 32768, until")
}
