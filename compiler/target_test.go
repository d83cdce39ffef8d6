package compiler_test

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// outputOn runs an executable on the least machine of an ISA string, which traps wherever it may.
func outputOn(t *testing.T, arch string, executable []byte) (string, sim.Stats) {
	t.Helper()
	target, err := isa.ParseArch(arch)
	require.NoError(t, err)
	p, err := sim.Parse("a.out", executable)
	require.NoError(t, err)
	vector := vstate.Config{VLEN: target.MinVLEN, TrapMisaligned: true}
	if target.MinVLEN != 0 && !target.Ext.Has(isa.V) {
		vector.Embedded = target.ELEN()
	}
	var out strings.Builder
	m, err := sim.New(p, sim.Options{ISA: target.Ext, Vector: vector, Stdout: &out, Stats: true})
	require.NoError(t, err)
	defer m.Close()
	result, err := m.Run(t.Context(), 1e9)
	require.NoError(t, err)
	require.Equal(t, sim.Result{Outcome: sim.Exited}, result, "%s: %s", arch, &out)
	return out.String(), m.Stats()
}

func TestCodeRunsOnTheLeastMachineOfItsArch(t *testing.T) {
	src := readSource(t, "testdata/c/targets.c")
	want := expected(t, src.Name)
	for _, arch := range []string{
		"rv64imfd", "rv64gc", "rv64gc_zve32x", "rv64gc_zve32f_zvl128b", "rv64gc_zve64x", "rv64gc_zve64f",
		"rv64gcv", "rv64gcv_zvfh_zvl512b", "rva23u64",
	} {
		for _, unoptimised := range []bool{false, true} {
			opts := compiler.Options{Arch: arch, NoOptimize: unoptimised, StrictAlign: unoptimised}
			got, stats := outputOn(t, arch, build(t, opts, src))
			assert.Equal(t, want, got, arch)
			assert.Equal(t, strings.Contains(arch[2:], "v") || arch == "rva23u64", stats.Vector > 0, arch)
		}
	}
}

func TestWhatTheArchLacksIsAnError(t *testing.T) {
	const include = "#include <riscv_vector.h>\n"
	for _, tt := range []struct {
		arch string
		src  compiler.Source
		want string
	}{
		{"rv64gc", c(include + "int f(void) { return __riscv_vsetvlmax_e8m1(); }"), "zve32x"},
		{"rv64gc_zve32x", c(include + "void f(long *p) { __riscv_vse64(p, __riscv_vmv_v_x_i64m1(0, 1), 1); }"), "zve64x"},
		{"rv64gc_zve32x", c(include + "vint8mf8_t f(vint8mf8_t v) { return __riscv_vadd(v, v, 1); }"), "zve64x"},
		{"rv64gcv", c(include + "vfloat16m1_t f(vfloat16m1_t v) { return __riscv_vfadd(v, v, 1); }"), "zvfh"},
		{"rv64gcv", c(include + "vuint8m1_t f(vuint8m1_t v) { return __riscv_vclz(v, 1); }"), "zvbb"},
		{"rv64gc", c("\n" + `void f(void) { asm("clz a0, a0"); }`), "zbb"},
		{"rv64gc", source("t.s", "\nvadd.vv v1, v2, v3"), "zve32x"},
	} {
		e := firstError(t, compiler.Options{Arch: tt.arch}, tt.src)
		assert.Contains(t, e.Message, "needs the extension "+tt.want)
		assert.Equal(t, 2, e.Line, e.Message)
	}
}

// recordedArch returns the ISA string in an ELF file's attributes.
func recordedArch(t *testing.T, file []byte) isa.Arch {
	f, err := elf.NewFile(bytes.NewReader(file))
	require.NoError(t, err)
	data, err := f.Section(".riscv.attributes").Data()
	require.NoError(t, err)
	arch, err := isa.ParseArch(string(regexp.MustCompile(`rv64\w+`).Find(data)))
	require.NoError(t, err)
	return arch
}

func TestExecutablesRecordTheirArch(t *testing.T) {
	src := c(`#include <riscv_vector.h>
		__attribute__((target("arch=+v,+zbb"))) int chosen_at_run_time(void) { asm("clz a0, a0"); return __riscv_vlenb(); }
		int main(void) { __builtin_printf("%d", 1); }`)
	for _, arch := range []string{"rv64imfd", "rv64gc", "rv64gc_zve32x_zvl64b", "rv64gcv_zvl256b"} {
		want, err := isa.ParseArch(arch)
		require.NoError(t, err)
		assert.Equal(t, want, recordedArch(t, build(t, compiler.Options{Arch: arch}, src, source("t.s", "nop"))), arch)
	}
	half := c("#include <riscv_vector.h>\nvfloat16m1_t f(vfloat16m1_t v) { return __riscv_vfadd(v, v, 1); }")
	want, err := isa.ParseArch("rv64gcv_zvfh")
	require.NoError(t, err)
	assert.Equal(t, want, recordedArch(t, emit(t, half, compiler.Object, compiler.Options{})))
}

func TestFeatureMacrosAreClangs(t *testing.T) {
	oracle.Need(t, oracle.Clang)
	names := strings.Fields("vector v_min_vlen v_elen v_elen_fp flen compressed atomic mul fdiv zvl64b zvl256b")
	var text string
	for _, name := range append(names, isa.All.Names()...) {
		text += name + " __riscv_" + name + "\n"
	}
	file := oracle.File(t, "macros.c", []byte(text))
	for _, arch := range []string{"rv64imfd", "rv64gc_zve32x", "rv64gc_zve64f_zvl256b", "rv64gcv_zvfh_zvksg", "rva23u64_zifencei"} {
		want := oracle.Output(t, oracle.Clang, "--target=riscv64-linux-gnu", "-march="+arch, "-E", "-P", file)
		assert.Equal(t, want, string(emit(t, c(text), compiler.Preprocessed, compiler.Options{Arch: arch})), arch)
	}
}

func TestSignedChar(t *testing.T) {
	src := c(`#include <limits.h>
		volatile char c = -3;
		int main(void) { return (c < 0) + ('\xff' < 0) + ("\xff"[0] < 0) + (CHAR_MIN < 0) + _Generic(c, signed char: 9, char: 1); }`)
	assert.Equal(t, 5, status(t, compiler.Options{SignedChar: true}, src))
	assert.Equal(t, 1, status(t, compiler.Options{}, src))
}

func TestLineTablesRecordTheDirectory(t *testing.T) {
	for _, src := range []compiler.Source{c("int main(void) {}"), source("t.s", "nop")} {
		f, err := elf.NewFile(bytes.NewReader(build(t, compiler.Options{Debug: true, Directory: "/home/me"}, src, source("m.s", ".weak main\nmain:"))))
		require.NoError(t, err)
		data, err := f.DWARF()
		require.NoError(t, err)
		unit, err := data.Reader().Next()
		require.NoError(t, err)
		assert.Equal(t, "/home/me", unit.Val(dwarf.AttrCompDir), src.Name)
	}
}

func TestRVVTypesWithASize(t *testing.T) {
	src := c(`#include <riscv_vector.h>
		#include <stdio.h>
		typedef vint32m1_t eight __attribute__((riscv_rvv_vector_bits(__riscv_v_fixed_vlen)));
		typedef vint32mf2_t four __attribute__((riscv_rvv_vector_bits(128)));
		typedef int gnu __attribute__((vector_size(32)));
		struct { eight lo, hi; four half; int guard; } p = {.lo = {1, 2, 3, 4, 5, 6, 7, 8}, .guard = 77};
		__attribute__((noinline)) eight twice(eight v) { return v + v; }
		int main(void) {
			for (int i = 0; i < 3; i++) p.hi = __riscv_vadd(p.hi, twice(p.lo), 8);
			p.half = __riscv_vlmul_trunc_i32mf2(p.hi);
			gnu g = __riscv_vadd_vx_i32m1(p.hi, 1, 8);
			vint32m1_t back = g * 2;
			printf("%zu %d %d %d %d", sizeof p, p.hi[7], p.half[3], p.guard, __riscv_vmv_x(back));
		}`)
	for level, opts := range levels {
		opts.Arch, opts.VectorBits = "rv64gcv_zvl256b", compiler.ArchVectorBits
		got, _ := outputOn(t, opts.Arch, build(t, opts, src))
		assert.Equal(t, "88 48 24 77 14", got, level)
	}
	assert.Contains(t, firstError(t, compiler.Options{}, c(`#include <riscv_vector.h>
		typedef vint8m1_t v __attribute__((riscv_rvv_vector_bits(128)));`)).Message, "-mrvv-vector-bits")
}

func TestPositionIndependentCodeLinksIntoASharedLibrary(t *testing.T) {
	oracle.Need(t, oracle.Clang)
	src := c(`extern int theirs[9], maybe __attribute__((weak));
		__attribute__((visibility("default"))) int ours = 2;
		int secret(int i) { return theirs[1000] + ours + (&maybe != 0); }`)
	object := oracle.File(t, "t.o", emit(t, src, compiler.Object, compiler.Options{PIC: true, Hidden: true}))
	library := filepath.Join(t.TempDir(), "t.so")
	oracle.Output(t, oracle.Clang, "--target=riscv64-linux-gnu", "-fuse-ld=lld", "-shared", "-nostdlib", object, "-o", library)
	f, err := elf.Open(library)
	require.NoError(t, err)
	defer f.Close()
	symbols, err := f.DynamicSymbols()
	require.NoError(t, err)
	var names []string
	for _, s := range symbols {
		names = append(names, s.Name)
	}
	assert.ElementsMatch(t, []string{"theirs", "maybe", "ours"}, names)
}

func TestGlibcsOwnHeaders(t *testing.T) {
	oracle.Need(t, oracle.Clang, oracle.QEMU)
	var text string
	for name := range strings.FieldsSeq(`assert complex ctype dirent dlfcn errno fcntl fenv inttypes limits locale math
		pthread sched setjmp signal stdint stdio stdlib string sys/auxv sys/mman sys/stat sys/syscall time unistd wchar`) {
		text += "#include <" + name + ".h>\n"
	}
	text += `void *work(void *p) { return (char *)p + toupper('a'); }
		int kinds(float x, double y) { return !!isnan(y) + 2 * !!signbit(x) + 4 * isnormal(x) + 8 * !!isinf(y) + 16 * issignaling(x); }
		int main(void) {
			pthread_t t; void *r;
			pthread_create(&t, 0, work, 0); pthread_join(t, &r);
			printf("%" PRIdPTR " %d", r, kinds(-1, NAN));
		}`
	const root = "/usr/riscv64-linux-gnu"
	for flag, opts := range map[string]compiler.Options{
		"--sysroot": {Sysroot: root},
		"-isystem":  {SystemDirs: []string{root + "/include"}},
		"-I":        {IncludeDirs: []string{root + "/include"}},
	} {
		opts.ReadFile, opts.Defines = os.ReadFile, []string{"_GNU_SOURCE"}
		object := oracle.File(t, "t.o", emit(t, c(text), compiler.Object, opts))
		assert.Equal(t, "65 7", oracle.Emulate(t, 128, oracle.Build(t, object, "-lm")).Stdout, flag)
	}
}

// Through float, this would first round to the tie and then down to 1.
func TestADoubleRoundsOnceToBfloat16(t *testing.T) {
	src := c(`#include <stdio.h>
		int main(void) { volatile double x = 1 + 0x1p-8 + 0x1p-40; printf("%a", (double)(__bf16)x); }`)
	assert.Equal(t, "0x1.02p+0", output(t, build(t, compiler.Options{}, src)))
}
