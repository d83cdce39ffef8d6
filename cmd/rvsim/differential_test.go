package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

func TestDiffNamesTheSettingThatMatters(t *testing.T) {
	build := func(policy string) string {
		return oracle.File(t, "t.c", fmt.Appendf(nil, `
			#include <riscv_vector.h>
			#include <stdio.h>
			int main(int argc, char **argv) {
				int a[4] = {1, 2, 3, getchar()};
				vint32m1_t v = __riscv_vle32_v_i32m1(a, 4);
				__riscv_vse32(a, __riscv_vmacc%s(v, v, v, argc), 4);
				printf("%%s\nlast %%d\n", argv[1], a[3]);
			}`, policy))
	}
	right, wrong := build("_tu"), build("")
	assert.Zero(t, rvsimWithInput(t, "A", "diff", "--vlen", "128", right, right, "x").Status)

	r := rvsimWithInput(t, "A", "diff", "--vlen=128,256", "--agnostic", "undisturbed,ones", right, wrong, "--x")
	assert.Equal(t, statusFound, r.Status)
	assert.Contains(t, r.Stdout, `the output differs at line 2: "last 65" against "last -1"`)
	assert.Contains(t, r.Stdout, "4 of 8 machines, exactly those where agnostic lanes become ones")

	assert.Equal(t, statusLimit, rvsim(t, "diff", "--max-insts", "10", right, wrong, "x").Status)
}

func TestDiffTakesADeadlockForAnAnswer(t *testing.T) {
	const exit = "li a0, 0; li a7, 93; ecall"
	const waitOnAFutex = "addi a0, sp, -8; sw zero, (a0); li a1, 128; li a2, 0; li a3, 0; li a7, 98; ecall; "
	ends := oracle.File(t, "a.s", []byte(".globl _start\n_start: "+exit))
	waits := oracle.File(t, "b.s", []byte(".globl _start\n_start: "+waitOnAFutex+exit))
	r := rvsim(t, "diff", "--vlen", "128", ends, waits)
	assert.Equal(t, statusFound, r.Status)
	assert.Contains(t, r.Stdout, "the first exits with status 0; the second deadlocks")
	assert.Equal(t, statusLimit, rvsim(t, "diff", "--vlen", "128", waits, waits).Status)
}

func TestFuzzSavesWhatReduceRepeats(t *testing.T) {
	out := filepath.Join(t.TempDir(), "a folder")
	r := rvsim(t, "fuzz", "--inject", "ignore-zero-vl", "--kind", "vmir", "--count", "100", "--out", out, "--json")
	require.Equal(t, statusFound, r.Status, r.Stderr)
	saved, err := filepath.Glob(filepath.Join(out, "*"))
	require.NoError(t, err)
	require.Len(t, saved, 1)
	program, err := os.ReadFile(saved[0])
	require.NoError(t, err)

	again := rvsim(t, "reduce", saved[0], "--inject", "ignore-zero-vl")
	assert.Zero(t, again.Status, again.Stderr)
	assert.LessOrEqual(t, strings.Count(again.Stdout, "\n"), strings.Count(string(program), "\n"))
	assert.Contains(t, again.Stderr, "strict-assert")
	assert.Contains(t, rvsim(t, "reduce", saved[0]).Stderr, "does not fail")

	shard := oracle.File(t, "shard.json", []byte(r.Stdout))
	merged := rvsim(t, "fuzz", "--merge", shard, shard)
	assert.Equal(t, statusFound, merged.Status)
	assert.Contains(t, merged.Stdout, "(2 programs)")
}

func TestFuzzRefusesWhatWouldCheckNothing(t *testing.T) {
	for _, args := range [][]string{
		{"--count", "0"}, {"--shard", "3/2"}, {"--shard", "1"}, {"--kind", "rust"}, {"--cc", " "}, {"--cc", "'"},
		{"--cc", filepath.Join(t.TempDir(), "absent")}, {"--merge"}, {"--merge", oracle.File(t, "x.json", []byte("{}"))},
	} {
		assert.Equal(t, statusCannotRun, rvsim(t, append([]string{"fuzz"}, args...)...).Status, args)
	}
}

func TestJoinedDefine(t *testing.T) {
	source := oracle.File(t, "t.c", []byte("int main(int argc, char **argv) { return N + argc; }"))
	assert.Equal(t, 7, rvsim(t, "run", "-DN=5", source, "-DN=50").Status)
}
