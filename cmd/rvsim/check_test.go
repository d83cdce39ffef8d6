package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/verify/check"
)

func TestTheRerunOfAFindingShowsIt(t *testing.T) {
	for name, right := range map[string]string{
		"tail_dot_product": "dot=26677\n", "vl_even_pairs": "hash=13d3c27a\n", "reduction_running_total": "total=19.25\n",
		"scatter_last_position": "i=10 m=0 p=9 s=6\n", "ff_short_means_end": "length=55\n",
	} {
		r := rvsim(t, "check", "--json", "--vlen", "128", name)
		require.Equal(t, statusFound, r.Status, r.Stderr)
		var report check.Report
		require.NoError(t, json.Unmarshal([]byte(r.Stdout), &report))
		require.Len(t, report.Findings, 1)

		rerun := rvsim(t, strings.Fields(report.Findings[0].Rerun)[1:]...)
		assert.Zero(t, rerun.Status, rerun.Stderr)
		assert.NotEqual(t, right, rerun.Stdout)
		assert.Zero(t, rvsim(t, "check", "--vlen", "128", "-D", "FIXED", name).Status)
	}
}

func TestRunSelectsTheChoicesThatDecideATrap(t *testing.T) {
	const sigill, sigbus = 128 + 4, 128 + 7
	program := func(lines string) string {
		return oracle.File(t, "k.s", []byte(".globl _start\n_start: vsetivli zero, 4, e32, m1, ta, ma\n"+lines+"\nli a0, 0; li a7, 93; ecall\n"))
	}
	reserved, misaligned := program("vsetvli zero, zero, e8, m1, ta, ma; vid.v v1"), program("addi t0, sp, 1; vle32.v v1, (t0)")
	assert.Equal(t, sigill, rvsim(t, "run", reserved).Status)
	assert.Zero(t, rvsim(t, "run", "--vary", "keep-vl=clamp", reserved).Status)
	small := program("vsetivli zero, 1, e64, mf2, ta, ma; vid.v v1")
	assert.Equal(t, sigill, rvsim(t, "run", small).Status)
	assert.Zero(t, rvsim(t, "run", "--vary", "small-lmul=accept", small).Status)
	assert.Zero(t, rvsim(t, "run", misaligned).Status)
	assert.Equal(t, sigbus, rvsim(t, "run", "--trap-misaligned", misaligned).Status)
}

func TestCheckKeepsThePolicyOfEachIntrinsic(t *testing.T) {
	source := oracle.File(t, "k.c", []byte(`#include <riscv_vector.h>
		int main(int three) {
			three += 2;
			vint32m1_t kept = __riscv_vmv_v_x_i32m1(0, 4), lost = kept;
			kept = __riscv_vadd_tu(kept, kept, 1, three);
			lost = __riscv_vadd(lost, kept, three);
			return __riscv_vmv_x(__riscv_vredsum(lost, kept, 4));
		}`))
	r := rvsim(t, "check", "--vlen", "128", source)
	assert.Contains(t, r.Stdout, "k.c:6: tail-agnostic")
	assert.Contains(t, r.Stdout, "--vsetvli naive")
}

func TestCheckAtALimit(t *testing.T) {
	assert.Equal(t, statusLimit, rvsim(t, "check", "--max-insts", "10", "tail_dot_product").Status)
}
