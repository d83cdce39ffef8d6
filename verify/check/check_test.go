package check

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vsetvli"
)

func built(t *testing.T, name, source string) *sim.Program {
	t.Helper()
	return builtBy(t, new(compiler.Compiler), name, source)
}

func builtBy(t *testing.T, c *compiler.Compiler, name, source string) *sim.Program {
	t.Helper()
	executable, err := c.Build([]compiler.Source{{Name: name, Text: []byte(source)}}, compiler.Options{Debug: true, Vsetvli: vsetvli.Options{Naive: true}})
	require.NoError(t, err)
	p, err := sim.Parse(name, executable)
	require.NoError(t, err)
	return p
}

// kernel returns a program that runs some lines with the address of 1, 2, 3, 4 in s0, and then
// writes those 16 bytes out.
func kernel(lines ...string) string {
	return ".globl _start\n_start: la s0, data\n" + strings.Join(lines, "\n") + `
li a0, 1; mv a1, s0; li a2, 16; li a7, 64; ecall
li a0, 0; li a7, 93; ecall
.data
.balign 8
.zero 16
data: .word 1, 2, 3, 4
.zero 64
`
}

const (
	four    = "vsetivli zero, 4, e32, m1, ta, ma"
	load    = "vle32.v v8, (s0)"
	store   = "vse32.v v8, (s0)"
	yield   = "li a7, 124; ecall"
	culprit = " # CULPRIT"
)

var shortLoad = kernel("vsetivli zero, 3, e32, m1, ta, ma", load+culprit, four, store)

func TestKindsAndOrigins(t *testing.T) {
	for name, c := range map[string]struct {
		kind   Kind
		source string
	}{
		"tail":                             {TailAgnostic, shortLoad},
		"the later of two tails":           {TailAgnostic, kernel("vsetivli zero, 3, e32, m1, ta, ma", load, "vadd.vi v8, v8, 1"+culprit, four, store)},
		"overlap under tu":                 {TailAgnostic, kernel(four, load, "vsetivli zero, 2, e16, mf2, tu, mu", "vnsrl.wi v8, v8, 0"+culprit, four, store)},
		"masked compare":                   {MaskAgnostic, kernel(four, load, "vmsgt.vi v0, v8, 1", "vmsle.vi v0, v8, 3, v0.t"+culprit, "vcpop.m t0, v0; sw t0, (s0)")},
		"stored mask":                      {MaskTail, kernel(four, load, "vmsgt.vi v0, v8, 1"+culprit, "vsm.v v0, (s0)")},
		"unwritten after a call":           {UninitializedRegister, kernel(four, yield, four, load, "vadd.vv v8, v8, v20"+culprit, store)},
		"register across a call":           {ClobberedState, kernel(four, load, yield+culprit, four, store)},
		"vtype across a call":              {Vill, kernel(four, yield, load+culprit, store)},
		"unsupported vtype":                {Vill, kernel("vsetivli zero, 1, e64, mf2, ta, ma"+culprit, load)},
		"changed ratio":                    {ReservedVsetvli, kernel(four, "vsetvli zero, zero, e8, m1, ta, ma"+culprit, load)},
		"vl after first fault":             {FaultOnlyFirst, kernel(four, "vle32ff.v v8, (s0)"+culprit, four, store)},
		"zero stride":                      {UnorderedScatter, kernel(four, load, "li t0, 0", "vsse32.v v8, (s0), t0"+culprit)},
		"misaligned":                       {Misaligned, kernel(four, "addi t0, s0, 1", "vle32.v v8, (t0)"+culprit, store)},
		"least VLEN":                       {VLENAssumption, kernel("vsetivli zero, 4, e64, m1, ta, ma"+culprit, "vid.v v8", "vredsum.vs v8, v8, v8", "vmv.x.s t0, v8; sd t0, (s0)")},
		"overrun buffer":                   {VLENAssumption, kernel("li t1, 8", "1: vsetvli t0, t1, e32, m1, ta, ma", "vmv.v.i v8, 0", "addi t2, s0, -16", "vse32.v v8, (t2)"+culprit, "sub t1, t1, t0; bnez t1, 1b")},
		"count that stops growing":         {VLENAssumption, kernel("li t1, 8; vsetvli t0, t1, e32, m1, ta, ma"+culprit, "vmset.m v0; vcpop.m t0, v0; addi t0, t0, 48; sw t0, (s0)")},
		"the reader that matters":          {UninitializedRegister, kernel(four, load, "vadd.vv v9, v8, v20", "vadd.vv v8, v8, v20"+culprit, store)},
		"unwritten, then moved":            {UninitializedRegister, kernel(four, "vmv1r.v v8, v20"+culprit, "vadd.vi v8, v8, 1", store)},
		"left by the caller":               {UninitializedRegister, kernel("vsetvli t0, zero, e32, m1, ta, ma; vmv.v.x v28, t0; vmv.x.s t0, v28", "jal 1f; j 2f", "1: "+four, "vadd.vi v8, v28, 1"+culprit, store, "ret; 2:")},
		"made ready for a callee":          {TailAgnostic, kernel("vsetivli zero, 3, e32, m1, ta, ma", "vid.v v28"+culprit, "jal 1f; j 2f", "1: "+four, "vadd.vi v8, v28, 1", store, "ret; 2:")},
		"spilt tail":                       {TailAgnostic, kernel("vsetivli zero, 3, e32, m1, ta, ma", load+culprit, "addi t0, sp, -1024; vs1r.v v8, (t0); vl1re32.v v9, (t0)", four, "vse32.v v9, (s0)")},
		"tail that never ends a loop":      {TailAgnostic, kernel("1: vsetivli zero, 3, e32, m1, ta, ma", "vmv.v.i v8, 0"+culprit, four, "vmsne.vi v0, v8, 0; vcpop.m t0, v0; bnez t0, 1b")},
		"vl across a call":                 {Vill, kernel(four, yield, "csrr t0, vl"+culprit, "sw t0, (s0)")},
		"changed ratio, no trap":           {ReservedVsetvli, kernel(four, "vsetvli zero, zero, e8, m1, ta, ma"+culprit, "csrr t0, vl; sw t0, (s0)")},
		"half of a group":                  {VLENAssumption, kernel("vsetivli zero, 8, e32, m2, ta, ma", "vid.v v8", four, "vadd.vv v8, v8, v9"+culprit, store)},
		"two halves as a group":            {VLENAssumption, kernel(four, load, "vmv.v.i v9, 5", "vsetivli zero, 8, e32, m2, ta, ma", "vredsum.vs v4, v8, v8"+culprit, "vmv.x.s t0, v4; sw t0, (s0)")},
		"unsupported vtype, no trap":       {Vill, kernel("vsetivli t0, 1, e32, mf4, ta, ma"+culprit, "beqz t0, 1f; vmv.v.i v8, 9", store, "1:")},
		"probe of a vtype":                 {"", kernel("vsetivli t0, 1, e32, mf4, ta, ma; csrr t0, vtype", "bltz t0, 1f; vmv.v.i v8, 9", store, "1:")},
		"misaligned at a greater VLEN":     {Misaligned, kernel(four, "csrr t0, vlenb; srli t0, t0, 5; add t0, s0, t0", "vle32.v v8, (t0)"+culprit)},
		"left before a call":               {UninitializedRegister, kernel(four, load, store, yield, "jal 1f; j 2f", "1: "+four, "vadd.vi v8, v8, 1"+culprit, store, "ret; 2:")},
		"kept for a callee":                {ClobberedState, kernel(four, load, "li s1, 2; 3: jal 1f", yield+culprit, "addi s1, s1, -1; bnez s1, 3b; j 2f", "1: "+four, "vadd.vi v9, v8, 1; vse32.v v9, (s0)", "ret; 2:")},
		"timed by rdtime":                  {"", kernel("rdtime s1; li t1, 16; vsetvli t0, t1, e32, m1, ta, ma; vmv.v.i v8, 0", "1: vsetvli t0, t1, e32, m1, ta, ma; vmv.x.s t2, v8", "sub t1, t1, t0; bnez t1, 1b; rdtime t0; sub t0, t0, s1; sw t0, (s0)")},
		"indices that are tail":            {TailAgnostic, kernel(four, load, "vmv.v.i v9, 0", "vsetivli zero, 1, e32, m1, ta, ma", "vid.v v9"+culprit, four, "vand.vi v9, v9, 4; vsuxei32.v v8, (s0), v9")},
		"shared by two callees":            {ClobberedState, kernel(four, load, "jal 1f", yield+culprit, "jal 3f; j 2f", "1: vmv.x.s t0, v8; ret", "3: "+four, store, "ret; 2:")},
		"overflow that is hidden at first": {VLENAssumption, kernel("vsetvli t0, zero, e8, m8, ta, ma; vmv.s.x v1, zero", "vid.v v8"+culprit, "vmseq.vi v0, v8, 0; vcpop.m t0, v0; sltiu t0, t0, 3; sw t0, (s0)")},
		"unwritten group":                  {UninitializedRegister, kernel("vsetivli zero, 8, e32, m2, tu, ma", "vadd.vi v20, v20, 1"+culprit, "vsetvli t0, zero, e32, m2, ta, ma; vmv.s.x v8, zero; vredor.vs v8, v20, v8", "vmv.x.s t0, v8; sw t0, (s0); vsetvli t0, zero, e32, m1, ta, ma; vredmaxu.vs v8, v21, v21; vmv.x.s t0, v8; srli t0, t0, 1; sw t0, 4(s0)")},
		"count of strips":                  {"", kernel("li t1, 16; li t3, 48", "1: vsetvli t0, t1, e32, m1, ta, ma", "sub t1, t1, t0; addi t3, t3, 1; bnez t1, 1b; sw t3, (s0)")},
		"indices that are the data":        {ReservedEncoding, kernel(four, "vmv.v.i v9, 0", "vrgatherei16.vv v8, v9, v9"+culprit, store)},
		"a mask that is the data":          {ReservedEncoding, kernel(four, "vmv.v.i v0, 5", "vmerge.vim v8, v0, 1, v0"+culprit, store)},
		"a source in the accumulator":      {ReservedEncoding, kernel("vsetivli zero, 4, e32, m2, ta, ma; vmv.v.i v8, 1", "vsetivli zero, 2, e16, m1, ta, ma", "vwmacc.vx v8, t0, v9"+culprit)},
		"a source in the wide source":      {ReservedEncoding, kernel("vsetivli zero, 4, e32, m2, ta, ma; vmv.v.i v8, 1", "vsetivli zero, 2, e16, m1, ta, ma", "vwadd.wv v4, v8, v9"+culprit)},
		"a source beside the wide source":  {"", kernel("vsetivli zero, 4, e32, m2, ta, ma; vmv.v.i v8, 1", "vsetivli zero, 2, e16, mf2, ta, ma", "vwadd.wv v4, v8, v9")},
		"arithmetic under vstart":          {NonzeroVStart, kernel(four, load, "csrwi vstart, 1", "vadd.vi v8, v8, 1"+culprit, store)},
		"vstart past the last lane":        {NonzeroVStart, kernel(four, load, "li t0, 100; csrw vstart, t0", store+culprit)},
		"a load under vstart":              {"", kernel(four, load, "csrwi vstart, 1", load, store)},
		"rounding that was never chosen":   {UnsetVXRM, kernel(four, load, "vssrl.vi v8, v8, 1"+culprit, store)},
		"rounding that was":                {"", kernel(four, load, "csrwi vxrm, 0", "vssrl.vi v8, v8, 1", store)},
		"rounding that cannot matter":      {"", kernel(four, load, "vssrl.vi v8, v8, 0", store)},
		"vstart past a whole register":     {NonzeroVStart, kernel(four, "li t0, 100; csrw vstart, t0", "vl1re32.v v8, (s0)"+culprit)},
		"strips of element groups":         {"", kernel("li t1, 20; vsetvli t0, zero, e32, m4, ta, ma; vmv.v.i v8, 0; vmv.v.i v4, 0", "1: vsetvli t0, t1, e32, m4, ta, ma", "vaesz.vs v8, v4; sub t1, t1, t0; bnez t1, 1b")},
		"a whole strip of element groups":  {VLAssumption, kernel("vsetvli t0, zero, e32, m4, ta, ma; vmv.v.i v8, 0; vmv.v.i v4, 0", "vsetivli t0, 20, e32, m4, ta, ma"+culprit, "vaesz.vs v8, v4; sltiu t0, t0, 16; sw t0, (s0)")},
		"undisturbed tail":                 {"", kernel(four, load, "vsetivli zero, 3, e32, m1, tu, ma", "vadd.vi v8, v8, 1", four, store)},
		"equal colliding elements":         {"", kernel(four, "vmv.v.i v8, 7", "li t0, 0", "vsse32.v v8, (s0), t0")},
	} {
		t.Run(name, func(t *testing.T) {
			r := checked(t, built(t, "k.s", c.source), Options{VLENs: []int{128, 256, 512, 1024}})
			assert.Equal(t, expected(c.kind, c.source), verdicts(r.Findings), r)
		})
	}
}

func TestFindingsComeInTheOrderOfTheirLines(t *testing.T) {
	source := kernel(four, load, "j 2f", "1: vmsgt.vi v0, v8, 1", "vsm.v v0, (s0); j 3f", "2: li t0, 0; addi t1, s0, 8", "vsse32.v v8, (t1), t0; j 1b", "3:")
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
	assert.Equal(t, []verdict{{MaskTail, 6}, {UnorderedScatter, 9}}, verdicts(r.Findings))
	assert.Equal(t, Unportable, r.Verdict)
}

func TestAProgramWithoutVectorsRunsOnceAtEachVLEN(t *testing.T) {
	r := checked(t, built(t, "k.s", kernel()), Options{})
	assert.Equal(t, Portable, r.Verdict)
	assert.LessOrEqual(t, r.Runs, len(r.VLENs)+2)
}

func TestBitsThatCancelAreOnlyPossible(t *testing.T) {
	source := kernel(four, "vmv.v.i v0, 0", load, "vmsgt.vi v0, v8, 1"+culprit, "vmv.x.s t0, v0", "mv t1, t0; xor t0, t0, t1; sw t0, (s0)")
	p := built(t, "k.s", source)
	r := checked(t, p, Options{VLENs: []int{128}, Possible: true})
	assert.Empty(t, r.Findings)
	assert.Equal(t, expected(MaskTail, source), verdicts(r.Possible))
	assert.Empty(t, checked(t, p, Options{VLENs: []int{128}}).Possible)
}

func TestAProgramThatAlwaysFailsIsToldOfItsSuspects(t *testing.T) {
	source := kernel("vsetivli zero, 3, e32, m1, ta, ma", load, four, store, "lw a0, 12(s0); addi a0, a0, -4; snez a0, a0; li a7, 93; ecall")
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
	assert.Empty(t, r.Findings)
	assert.Contains(t, r.String(), "--possible lists them")
}

func TestOutputThatVariesByDesignIsANote(t *testing.T) {
	const head = "#include <riscv_vector.h>\n#include <stdio.h>\n"
	for kind, source := range map[Kind]string{
		PrintsVLEN: `int main(void) { printf("%zu lanes\n", __riscv_vsetvlmax_e32m1()); }`,
		Rounding: `int main(void) {
			float sum = 0, strip = 0;
			size_t lanes = __riscv_vsetvlmax_e32m1();
			for (size_t i = 1; i <= 4096; i++)
				if (strip += 1.0f / i, i % lanes == 0) sum += strip, strip = 0;
			printf("%.7f\n", sum);
		}`,
	} {
		r := checked(t, built(t, "p.c", head+source), Options{VLENs: []int{128, 256, 1024}})
		assert.Empty(t, r.Findings)
		require.Len(t, r.Notes, 1)
		assert.Equal(t, kind, r.Notes[0].Kind)
	}
}

func TestEveryRunReadsTheInputAndWritesItsOwnFiles(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	source := kernel(
		"li a0, 0; mv a1, s0; li a2, 16; li a7, 63; ecall",
		"vsetvli zero, a0, e8, m1, ta, ma", "vle8.v v8, (s0)"+culprit, four, "addi s1, s0, 32; vse32.v v8, (s1)",
		"li a0, -100; ld a1, 16(sp); li a2, 0101; li a3, 0600; li a7, 56; ecall",
		"mv a1, s1; li a2, 16; li a7, 64; ecall")
	for input, want := range map[string][]verdict{"short": expected(TailAgnostic, source), "all sixteen here": nil} {
		r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}, Files: true, Args: []string{"k", out}, Stdin: strings.NewReader(input)})
		assert.Equal(t, want, verdicts(r.Findings), r)
		assert.NoFileExists(t, out)
	}
}

func TestTheGuestGetsOnlyWhatItIsGranted(t *testing.T) {
	const failed = "srli a0, a0, 63; li a7, 93; ecall"
	open := built(t, "k.s", kernel("li a0, -100; ld a1, 16(sp); li a2, 0; li a7, 56; ecall", failed))
	mmap := built(t, "k.s", kernel("li a0, 0; li a1, 1<<27; li a2, 3; li a3, 0x22; li a4, -1; li a5, 0; li a7, 222; ecall", failed))
	ending := func(p *sim.Program, opts Options) string {
		opts.VLENs, opts.Args = []int{128}, []string{"k", "check.go"}
		return checked(t, p, opts).Ending
	}
	assert.Equal(t, "exits with status 1", ending(open, Options{}))
	assert.Equal(t, "exits with status 0", ending(open, Options{Files: true}))
	assert.Equal(t, "exits with status 1", ending(mmap, Options{MaxMemory: 64 << 20}))
	assert.Equal(t, "exits with status 0", ending(mmap, Options{}))
}

func TestTheContextEndsACheck(t *testing.T) {
	for _, loop := range []string{
		"j .",
		"vsetvli t0, zero, e8, m8, ta, ma; 1: vrgather.vv v8, v16, v24; j 1b",
		"li s1, 1<<20; 1: li a0, 1; sub a1, sp, s1; mv a2, s1; li a7, 64; ecall; j 1b",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := Run(ctx, built(t, "k.s", kernel(loop)), Options{VLENs: []int{1024}})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		cancel()
	}
}

func TestNoAnswer(t *testing.T) {
	r := checked(t, built(t, "k.s", kernel("j .")), Options{MaxInsts: 1000})
	assert.True(t, r.Incomplete)
	assert.Equal(t, Limit, r.Verdict)
	assert.Empty(t, r.Findings)

	r = checked(t, built(t, "k.s", kernel("ld t0, (zero)")), Options{VLENs: []int{128, 256}})
	assert.Equal(t, Fails, r.Verdict)
	assert.Contains(t, r.Message, "fails on every machine: at VLEN 128 it dies of segmentation fault")
}

func TestAnErrorThatATestHasMeasuredMayVary(t *testing.T) {
	noLengths := func(float64, float64) bool { return false }
	for _, c := range []struct {
		a, b string
		want degree
	}{
		{"rvv | 3.10x | 1.4e-04 |", "rvv | 3.10x | 1.8e-04 |", margins},
		{"rvv | 0.0e+00 |", "rvv | 1.2e-02 |", margins},
		{"error 0", "error 0.012", different},
		{"max error 0", "max error 1.19209e-07", margins},
		{"diff=0.000312", "diff=0.001207", margins},
		{"rvv | 1.4e-07 |", "rvv | 1.8e-03 |", different},
		{"error 0.25", "error 0.5", different},
		{"sum=0.000312", "sum=0.001207", different},
		{"sum=1.402e-04", "sum=1.811e-04", different},
		{"errors: 0", "errors: 1", different},
		{"error 1e-06\nsum 0.0001", "error 2e-06\nsum 0.0002", different},
	} {
		assert.Equal(t, c.want, compareLines([]byte(c.a), []byte(c.b), noLengths), c)
	}
}
