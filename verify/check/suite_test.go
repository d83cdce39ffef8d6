package check

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
)

func TestHeapOverruns(t *testing.T) {
	const file = "testdata/heap.c"
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	want := map[string][]verdict{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, mark, ok := strings.Cut(line, "/* CULPRIT "); ok {
			want[strings.Fields(mark)[0]] = []verdict{{HeapOverrun, i + 1}}
		}
	}
	path := filepath.Join(t.TempDir(), "dynamic")
	oracle.Output(t, oracle.Clang, "--target=riscv64-linux-gnu", "-march=rv64gcv", "-fuse-ld=lld", "-O1", "-g", file, "-o", path)
	dynamic, err := sim.Open(path)
	require.NoError(t, err)
	cases := regexp.MustCompile(`(?m)^CASE\((\w+)\)`).FindAllStringSubmatch(string(source), -1)
	require.Greater(t, len(cases), len(want))
	for _, p := range []*sim.Program{clang(t, "-g", file), dynamic} {
		for _, c := range cases {
			r := checked(t, p, Options{Args: []string{"heap", c[1]}, VLENs: []int{128}, Sysroot: oracle.Sysroot, Quick: true, NoScope: true})
			assert.Equal(t, want[c[1]], verdicts(r.Findings), "%s: %v", c[1], r)
			assert.Equal(t, "exits with status 0", r.Ending, c[1])
		}
	}
}

func kindsIn(findings []Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.Origin.Function+" "+string(f.Kind))
	}
	return all
}

func TestKernelsThatShareADriverGetTheirOwnBlame(t *testing.T) {
	p := clang(t, "-g", "-march=rv64gcv_zvl256b", "testdata/hidden_finding.c")
	for _, opts := range []Options{{VLENs: []int{256}}, {VLENs: []int{256, 512, 4096}}, {Quick: true, Args: []string{"p", "long"}}} {
		found := kindsIn(checked(t, p, opts).Findings)
		assert.Contains(t, found, "argmin vl-assumption", opts)
		assert.NotContains(t, strings.Join(found, " "), "first", opts)
	}
}

func TestOneFaultOfVLENHidesNoOther(t *testing.T) {
	p := built(t, "p.c", `#include <riscv_vector.h>
		#include <stdio.h>
		uint8_t ones[1000];
		__attribute__((noinline)) int sum(size_t n) { int total = 0;
			for (size_t i = 0, vl; i < n; i += vl) { vl = __riscv_vsetvl_e8m8(n - i);
				total += __riscv_vmv_x(__riscv_vredsum(__riscv_vle8_v_u8m8(ones + i, vl), __riscv_vmv_s_x_u8m1(0, 1), vl)); }
			return total; }
		__attribute__((noinline)) int last(size_t n) { int most = 0;
			for (size_t i = 0, vl; i < n; i += vl) { vl = __riscv_vsetvl_e8m1(n - i);
				most = i + __riscv_vmv_x(__riscv_vredmaxu(__riscv_vid_v_u8m1(vl), __riscv_vmv_s_x_u8m1(0, 1), vl)); }
			return most; }
		__attribute__((noinline)) int clean(size_t n) { int total = 0;
			for (size_t i = 0, vl; i < n; i += vl) { vl = __riscv_vsetvl_e8m1(n - i);
				total += __riscv_vcpop(__riscv_vmseq(__riscv_vle8_v_u8m1(ones + i, vl), 1, vl), vl); }
			return total; }
		int main(void) { for (int i = 0; i < 1000; i++) ((volatile uint8_t *)ones)[i] = 1;
			if (clean(1000) != 1000) return 1;
			if (sum(1000) != 1000) return 2;
			if (last(1000) != 999) return 3; }`)
	r := checked(t, p, Options{VLENs: []int{128, 256, 8192}})
	assert.Equal(t, []string{"sum vlen-assumption", "last vlen-assumption"}, kindsIn(r.Findings), r)
}

func TestEachMisalignedAccessIsNamed(t *testing.T) {
	source := kernel(four, "addi t0, s0, 1", "vle32.v v8, (t0)", "li t1, 6; vlse32.v v8, (s0), t1")
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
	assert.Equal(t, []verdict{{Misaligned, 5}, {Misaligned, 6}}, verdicts(r.Findings))
}

func TestAProgramForZveStartsAtItsELEN(t *testing.T) {
	source := oracle.File(t, "zve.c", []byte(`#include <riscv_vector.h>
		int a[4] = {1, 2, 3, 4};
		int main(void) { return __riscv_vmv_x(__riscv_vredsum(__riscv_vle32_v_i32m2(a, N), __riscv_vmv_s_x_i32m1(0, 1), N)) != 10; }`))
	r := checked(t, clang(t, "-march=rv64gc_zve64x", "-DN=4", source), Options{Quick: true})
	assert.Equal(t, []int{64, 128, 512}, r.VLENs)
	assert.Empty(t, r.Findings)
	r = checked(t, clang(t, "-march=rv64gc_zve32x", "-DN=4", source), Options{Quick: true})
	assert.Equal(t, []int{32, 64, 256}, r.VLENs)
	assert.Equal(t, []string{"main vlen-assumption"}, kindsIn(r.Findings), r)
}

func TestLanesAreFollowedAtVLEN32(t *testing.T) {
	source := kernel("vsetivli zero, 3, e32, m4, ta, ma", load, "vadd.vi v8, v8, 1"+culprit, "vsetivli zero, 4, e32, m4, ta, ma", store)
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{32}, ISA: isa.I | isa.Zicsr | isa.C | isa.Zve32x})
	require.Equal(t, expected(TailAgnostic, source), verdicts(r.Findings), r)
	assert.Equal(t, 3, *r.Findings[0].Lane)
}

func TestAStrippedStaticProgramIsToldWhatWasNotChecked(t *testing.T) {
	source := oracle.File(t, "p.c", []byte(`int main(void) { asm volatile("vsetivli zero, 1, e8, m1, ta, ma"); }`))
	r := checked(t, clang(t, "-s", source), Options{Quick: true})
	assert.Contains(t, r.String(), "not checked: heap blocks")
	assert.Empty(t, checked(t, built(t, "k.s", kernel(four)), Options{Quick: true}).Skipped)
}

func TestACallIsCheckedThoughTheDriverHasMadeManyLikeIt(t *testing.T) {
	source := oracle.File(t, "p.c", []byte(`#include <stdlib.h>
		__attribute__((noinline)) int keeps(void) { int x;
			asm volatile("vsetivli zero, 1, e32, m1, ta, ma; vmv.v.i v8, 0");
			rand();
			asm volatile("vsetivli zero, 1, e32, m1, ta, ma; vmv.x.s %0, v8" : "=r"(x)); return x; }
		int main(void) { asm volatile("csrr zero, vlenb"); for (int i = 0; i < 2000; i++) rand(); return keeps(); }`))
	path := filepath.Join(t.TempDir(), "dynamic")
	oracle.Output(t, oracle.Clang, "--target=riscv64-linux-gnu", "-march=rv64gcv", "-fuse-ld=lld", "-O1", source, "-o", path)
	dynamic, err := sim.Open(path)
	require.NoError(t, err)
	for _, p := range []*sim.Program{clang(t, source), dynamic} {
		r := checked(t, p, Options{Quick: true, Sysroot: oracle.Sysroot, NoScope: true})
		assert.Equal(t, []string{"keeps clobbered-state"}, kindsIn(r.Findings), r)
	}
}

func TestTheQuickCheckFindsThePortabilityCases(t *testing.T) {
	table, err := programs.FS.ReadFile("portability/cases.tsv")
	require.NoError(t, err)
	ours := new(compiler.Compiler)
	var missed []string
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		source, err := programs.FS.ReadFile("portability/" + fields[0])
		require.NoError(t, err)
		r := checked(t, builtBy(t, ours, fields[0], string(source)), Options{Quick: true, NoScope: true})
		if want := expected(Kind(fields[1]), string(source)); want != nil && r.Verdict == Portable {
			missed = append(missed, fields[0])
		} else {
			assert.Equal(t, want, verdicts(r.Findings), r)
		}
		if fields[1] == "clean" {
			assert.LessOrEqual(t, r.Runs, 4, fields[0])
		}
	}
	assert.Equal(t, []string{"vlen_byte_index.c"}, missed, "which needs VLEN 2048")
}

// busy spends enough instructions, after its opening, to make a program a long one.
const busy = "csrr t0, vlenb; li t0, 10000000; 9: addi t0, t0, -1; bnez t0, 9b"

func TestALongProgramIsScreenedAndThenTraced(t *testing.T) {
	for kind, source := range map[Kind]string{
		TailAgnostic: kernel(busy, "vsetivli zero, 3, e32, m1, ta, ma", load+culprit, four, store),
		VLAssumption: kernel(busy, "vsetivli zero, 5, e32, m1, ta, ma"+culprit, "vmv.v.i v8, 0", "li t0, 0; vse32.v v8, (s0)"),
		Vill:         kernel(busy, four, yield, load+culprit, store),
		UnsetVXRM:    kernel(busy, four, load, "vssrl.vi v8, v8, 1"+culprit, store),
		"":           kernel(busy, four, load, store),
	} {
		r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
		assert.Equal(t, expected(kind, source), verdicts(r.Findings), r)
	}
}

func TestAColdInstructionIsWatchedBesideAHotOne(t *testing.T) {
	source := kernel(four, "li t0, 200000; 1: "+load+"; addi t0, t0, -1; bnez t0, 1b", "addi t0, s0, 1; vle32.v v9, (t0)"+culprit)
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}, Quick: true})
	assert.Equal(t, expected(Misaligned, source), verdicts(r.Findings))
}

func TestAStoppedCheckSaysWhatItFoundAndLeft(t *testing.T) {
	p := built(t, "k.s", kernel(four, "vmv.v.i v9, 0", "vrgatherei16.vv v8, v9, v9"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var latest Progress
	r, err := Run(ctx, p, Options{VLENs: []int{128, 256, 512}, Workers: 1, Progress: func(p Progress) {
		latest = p
		if p.VLEN == 512 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []verdict{{ReservedEncoding, 5}}, verdicts(r.Findings))
	assert.Equal(t, []int{128, 256}, r.VLENs)
	assert.Contains(t, r.Left, "a plain run at VLEN 512")
	assert.Contains(t, r.Left, "the other legal choices at VLEN 128, 256, 512")
	assert.Equal(t, []int{3, 9}, []int{latest.Done, latest.Steps})

	r = checked(t, built(t, "k.s", kernel("j .")), Options{TimeLimit: 10 * time.Millisecond})
	assert.Equal(t, Limit, r.Verdict)
	assert.Contains(t, r.Message, "time limit")
}

const scoped = `.globl _start
_start: li a0, 4; jal strips
	li a0, 4; jal strips
	li a0, AVL; jal strips
	li a0, 0; li a7, 93; ecall
strips: vsetvli t0, a0, e32, m1, ta, mu
	vid.v v8
	vmsleu.vi v0, v8, 3
	vadd.vi v8, v8, 1, v0.t
	sub a0, a0, t0; bnez a0, strips
	ret
unused: vsetivli zero, 1, e8, m1, ta, ma
	ret
`

func TestScope(t *testing.T) {
	report := func(avl string, vlen int) *Report {
		return checked(t, built(t, "k.s", strings.Replace(scoped, "AVL", avl, 1)), Options{VLENs: []int{vlen}})
	}
	whole := report("4", 128)
	assert.Contains(t, whole.String(), `scope: 4 of 5 vector instructions ran, in 1 of 2 functions
  functions that never ran      unused
  never saw a tail              strips (3)
  never saw a masked-off lane   strips (1)
  never saw a second strip      strips (3)
`)
	summary := NewSummary()
	summary.Add(whole, nil)
	summary.Add(report("5", 128), nil)
	assert.Contains(t, summary.String(), "unused\n  never saw a masked-off lane   strips (1)\n2 reports: portable")

	var lcov strings.Builder
	require.NoError(t, summary.Scope.WriteLcov(&lcov))
	for _, record := range []string{"k.s\nFN:6,strips\nFNDA:1,strips", "DA:12,0", "BRDA:9,0,1,1\nBRDA:9,0,2,0\nBRDA:9,0,3,1", "LF:5\nLH:4"} {
		assert.Contains(t, lcov.String(), record+"\n")
	}
	summary.Add(report("5", 256), nil)
	assert.NotContains(t, summary.String(), "never saw")
}

func TestWhatFollowsARefusedVTypeIsChecked(t *testing.T) {
	source := kernel("vsetivli zero, 1, e64, mf2, ta, ma", "vid.v v4", "vsetivli zero, 3, e32, m1, ta, ma", load, four, store)
	r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
	assert.Equal(t, []verdict{{Vill, 3}, {TailAgnostic, 6}}, verdicts(r.Findings), r)
	assert.Contains(t, r.Findings[1].Machine.Vary, "small-lmul=accept")
}

func TestAFaultOfLanesHidesNoFaultOfVLENElsewhere(t *testing.T) {
	p := built(t, "p.c", `#include <riscv_vector.h>
		#include <stdio.h>
		uint8_t ones[1000];
		__attribute__((noinline)) int count(size_t n) { size_t most = __riscv_vsetvlmax_e32m1();
			vint32m1_t all = __riscv_vmv_v_x_i32m1(0, most);
			for (size_t i = 0, vl; i < n; i += vl) vl = __riscv_vsetvl_e32m1(n - i), all = __riscv_vadd(all, 1, vl);
			return __riscv_vmv_x(__riscv_vredsum(all, __riscv_vmv_s_x_i32m1(0, 1), most)); }
		__attribute__((noinline)) int sum(size_t n) { int total = 0;
			for (size_t i = 0, vl; i < n; i += vl) { vl = __riscv_vsetvl_e8m8(n - i);
				total += __riscv_vmv_x(__riscv_vredsum(__riscv_vle8_v_u8m8(ones + i, vl), __riscv_vmv_s_x_u8m1(0, 1), vl)); }
			return total; }
		int main(void) { for (int i = 0; i < 1000; i++) ((volatile uint8_t *)ones)[i] = 1;
			printf("%d %d\n", count(103), sum(1000)); }`)
	r := checked(t, p, Options{VLENs: []int{128, 256}})
	assert.Equal(t, []string{"count tail-agnostic", "sum vlen-assumption"}, kindsIn(r.Findings), r)
}

func TestAFaultInAChildsProgramIsPlacedThere(t *testing.T) {
	child := oracle.File(t, "child", built(t, "child.s", shortLoad).ELF())
	parent := oracle.File(t, "parent.c", []byte(`#include <sys/wait.h>
		#include <unistd.h>
		int main(int argc, char **argv) { if (fork() == 0) execv(argv[1], argv + 1); wait(0); }`))
	r := checked(t, clang(t, "-g", parent), Options{Args: []string{"parent", child}, Files: true, VLENs: []int{128}})
	require.Equal(t, expected(TailAgnostic, shortLoad), verdicts(r.Findings), r)
	assert.Equal(t, "child.s", filepath.Base(r.Findings[0].Origin.File))
}

func TestACallerThatAskedForTheSameLengthIsNotBlamed(t *testing.T) {
	const frame, ask = "addi sp, sp, -512", "vsetivli t0, 5, e32, m1, ta, ma"
	for _, source := range []string{
		kernel(frame, ask, "jal callee; j 2f", "callee:", ask+culprit, "sb t0, (s0); ret; 2:"),
		kernel(frame, ask, "li t0, 3; sw t0, (sp); jal callee; j 2f", "callee:", ask+culprit, "sb t0, (s0); ret; 2:"),
		kernel(ask, "vmv.v.i v8, 0", ask+culprit, "sb t0, (s0)"),
		// One that keeps its answer may count on the callee's being the same.
		kernel(frame, ask, "mv s5, t0; jal callee; sub t0, t0, s5; sb t0, (s0); jal other; j 2f",
			"callee:", ask, "ret", "other:", "vsetivli t0, 9, e16, m1, ta, ma"+culprit, "sb t0, 1(s0); ret; 2:"),
	} {
		r := checked(t, built(t, "k.s", source), Options{VLENs: []int{128}})
		assert.Equal(t, expected(VLAssumption, source), verdicts(r.Findings), r)
	}
}

func TestAFindingHidesNoFaultOfVLThatOneVLENShows(t *testing.T) {
	source := kernel("vsetivli zero, 3, e32, m1, ta, ma", load, four, store, "other: li t1, 100; vsetvli t0, t1, e8, m1, ta, ma",
		"sltiu t0, t0, 64; csrr t1, vlenb; sltiu t1, t1, 64; sub t0, t0, t1; sb t0, (s0)")
	r := checked(t, built(t, "k.s", source), Options{})
	assert.Equal(t, []verdict{{TailAgnostic, 4}, {VLAssumption, 7}}, verdicts(r.Findings), r)
}
