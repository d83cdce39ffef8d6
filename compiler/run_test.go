package compiler_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
)

var update = flag.Bool("update", false, "rewrite testdata's .out files with what clang and QEMU give")

// clangFlags make clang's target ours.
var clangFlags = []string{"--target=riscv64-linux-gnu", "-march=rv64gcv_zfh_zvfh_zvbb", "-w"}

// expectation is a row of a bundled folder's expected.tsv.
type expectation struct {
	file, stdout string
	clangInsts   int // executed in the kernels, for the corpus
}

func expectations(t *testing.T, folder string) (rows []expectation) {
	table, err := fs.ReadFile(programs.FS, folder+"/expected.tsv")
	require.NoError(t, err)
	for _, line := range strings.Split(strings.TrimSpace(strings.ReplaceAll(string(table), "\r", "")), "\n")[1:] {
		cells := strings.Split(line, "\t")
		insts, _ := strconv.Atoi(cells[len(cells)-1])
		rows = append(rows, expectation{cells[0], cells[1] + "\n", insts})
	}
	return rows
}

func TestCorpus(t *testing.T) {
	for _, row := range expectations(t, "corpus") {
		t.Run(row.file, func(t *testing.T) {
			t.Parallel()
			src := bundled(t, row.file)
			assert.Equal(t, row.stdout, output(t, build(t, levels["O0"], src)))

			stdout, _, stats := execute(t, build(t, levels["O2"], src))
			assert.Equal(t, row.stdout, stdout)
			var insts uint64
			for name, counts := range stats.Functions {
				if strings.HasPrefix(name, "kernel") {
					insts += counts.Instructions
				}
			}
			if require.NotZero(t, insts); strings.HasPrefix(row.file, "i_") {
				assert.LessOrEqual(t, float64(insts), 1.15*float64(row.clangInsts), "instructions in the kernels, beside clang's")
			}
		})
	}
}

func TestBenchmarkPrograms(t *testing.T) {
	for _, row := range expectations(t, "bench") {
		t.Run(row.file, func(t *testing.T) {
			t.Parallel()
			// The published line needs seconds of repeats, so clang's build gives that of a short run.
			src := bundled(t, row.file)
			want := oracle.Emulate(t, 128, oracle.Build(t, "-O1", oracle.File(t, src.Name, src.Text), "-lm"), "1").Stdout
			require.NotEmpty(t, want)
			for level, opts := range levels {
				assert.Equal(t, want, output(t, build(t, opts, src), "1"), level)
			}
		})
	}
}

func readSource(t *testing.T, name string) compiler.Source {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return compiler.Source{Name: name, Text: text}
}

// expected returns what a test program prints when clang builds it and QEMU runs it.
func expected(t *testing.T, files ...string) string {
	golden := strings.TrimSuffix(files[0], ".c") + ".out"
	if *update {
		result := oracle.Emulate(t, 128, oracle.Build(t, append(append(files, "-O0", "-lm"), clangFlags...)...))
		require.Zero(t, result.Status)
		require.NoError(t, os.WriteFile(golden, []byte(result.Stdout), 0o666))
	}
	return strings.ReplaceAll(string(readSource(t, golden).Text), "\r\n", "\n")
}

func conformancePrograms(t *testing.T) []string {
	names, err := filepath.Glob("testdata/c/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

func TestConformance(t *testing.T) {
	for _, name := range conformancePrograms(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			want := expected(t, name)
			for level, opts := range levels {
				opts.Debug = true
				assert.Equal(t, want, output(t, build(t, opts, readSource(t, name))), level)
			}
		})
	}
}

func TestClangAssemblesOurOutputForGlibc(t *testing.T) {
	check := func(src compiler.Source, want string) {
		t.Run(filepath.Base(src.Name), func(t *testing.T) {
			t.Parallel()
			assembly := oracle.File(t, "t.s", emit(t, src, compiler.Assembly, compiler.Options{Debug: true}))
			assert.Equal(t, want, oracle.Emulate(t, 256, oracle.Build(t, assembly, "-lm")).Stdout)
		})
	}
	for _, row := range expectations(t, "corpus") {
		check(bundled(t, row.file), row.stdout)
	}
	for _, name := range conformancePrograms(t) {
		check(readSource(t, name), expected(t, name))
	}
}

func TestCallingConvention(t *testing.T) {
	const caller, callee = "testdata/abi/caller.c", "testdata/abi/callee.c"
	want := expected(t, caller, callee)
	for level, opts := range levels {
		opts.ReadFile = os.ReadFile
		assert.Equal(t, want, output(t, build(t, opts, readSource(t, caller), readSource(t, callee))), level)
	}
	for ours, clangs := range map[string]string{caller: callee, callee: caller} {
		t.Run("clang compiles "+filepath.Base(clangs), func(t *testing.T) {
			t.Parallel()
			theirs := filepath.Join(t.TempDir(), "theirs.o")
			oracle.Output(t, oracle.Clang, append(clangFlags, "-O1", "-c", "-o", theirs, clangs)...)
			object := emit(t, readSource(t, ours), compiler.Object, compiler.Options{ReadFile: os.ReadFile})
			assert.Equal(t, want, oracle.Emulate(t, 128, oracle.Build(t, theirs, oracle.File(t, "ours.o", object))).Stdout, "with lld and glibc")
			assert.Equal(t, want, output(t, build(t, compiler.Options{}, readSource(t, theirs), compiler.Source{Name: "ours.o", Text: object})), "with our linker")
		})
	}
}

// The psABI has such a function keep v1-v7 and v24-v31, even if what it calls does not.
func TestVectorCCAttributeKeepsRegisters(t *testing.T) {
	src := compiler.Source{Name: "t.c", Text: []byte(`#include <stdio.h>
__attribute__((noinline)) void spoil(void) { asm("vsetivli zero, 1, e32, m1, ta, ma; vmv.v.i v1, 0; vmv.v.i v24, 0" ::: "v1", "v24"); }
__attribute__((riscv_vector_cc)) void keeps(void);
void keeps(void) { spoil(); }
__attribute__((naked)) int caller(void) {
  asm("addi sp, sp, -16; sd ra, 0(sp); vsetivli zero, 1, e32, m1, ta, ma; vmv.v.i v1, 3; vmv.v.i v24, 4; call keeps;"
      "vsetivli zero, 1, e32, m1, ta, ma; vadd.vv v8, v1, v24; vmv.x.s a0, v8; ld ra, 0(sp); addi sp, sp, 16; ret");
}
int main(void) { printf("%d", caller()); }`)}
	for level, opts := range levels {
		assert.Equal(t, "7", output(t, build(t, opts, src)), level)
	}
}
