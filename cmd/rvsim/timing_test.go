package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

const timedSource = `#include <riscv_vector.h>
#include <stdio.h>
int data[1000];
int main(void) {
	for (size_t i = 0, vl; i < 1000; i += vl) {
		vl = __riscv_vsetvl_e32m1(1000 - i);
		__riscv_vse32(data + i, __riscv_vadd(__riscv_vle32_v_i32m1(data + i, vl), 7, vl), vl);
	}
	printf("%d %d\n", data[999], (int)__riscv_vlenb());
}`

func TestRunOnACore(t *testing.T) {
	dir, args := t.TempDir(), []string{"run", "--core", "x60"}
	for _, flag := range []string{"stats", "annotate", "profile", "timeline"} {
		args = append(args, "--"+flag, filepath.Join(dir, flag))
	}
	read := func(flag string) []byte {
		b, err := os.ReadFile(filepath.Join(dir, flag))
		require.NoError(t, err)
		return b
	}
	args = append(args, oracle.File(t, "a.c", []byte(timedSource)))
	r := rvsim(t, args...)
	assert.Equal(t, "7 32\n", r.Stdout)
	assert.Regexp(t, `^x60: \d+ cycles`, r.Stderr)
	assert.Equal(t, r, rvsim(t, args...), "a second run")

	type counts struct{ Instructions, Vsetvli, Cycles uint64 }
	var stats struct {
		counts
		Functions map[string]counts
	}
	require.NoError(t, json.Unmarshal(read("stats"), &stats))
	main := stats.Functions["main"]
	assert.Positive(t, main.Vsetvli)
	assert.Greater(t, main.Cycles, main.Instructions/2)
	assert.Greater(t, stats.Cycles, main.Cycles)
	assert.Greater(t, stats.Instructions, main.Instructions)
	assert.Contains(t, string(read("annotate")), "a.c:7  __riscv_vse32(")
	assert.Contains(t, string(read("timeline")), "vle32.v")
	assert.NotEmpty(t, read("profile"))
}

func TestVerifyShowsTheCyclesSaved(t *testing.T) {
	r := rvsim(t, "verify", "--core", "c908", "--vlen", "128", oracle.File(t, "a.c", []byte(timedSource)))
	assert.Regexp(t, `cycles on c908 +\d+ +\d+  [1-9]\d*\.\d% saved`, r.Stdout)
}

func TestTimingFlagsAreChecked(t *testing.T) {
	for want, flags := range map[string][]string{
		"neither a file nor one of x60, c908, x280": {"--core", "x61"},
		"x60 has VLEN 256, not 128":                 {"--core", "x60", "--vlen", "128"},
		"--profile needs --core":                    {"--profile", "p"},
		"--timeline-from needs --timeline":          {"--core", "x60", "--timeline-from", "main"},
		"mine.toml: line 2: unknown key speed":      {"--core", oracle.File(t, "mine.toml", []byte("format = 1\nspeed = 2"))},
	} {
		r := rvsim(t, append(append([]string{"run"}, flags...), "i_diamond")...)
		assert.Contains(t, r.Stderr, want)
		assert.Equal(t, 125, r.Status)
	}
}
