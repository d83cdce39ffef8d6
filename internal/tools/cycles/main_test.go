package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/sim/timing"
)

// In source order, each flw stalls the vfmacc after it, and the kernel takes 1.6 times clang's cycles.
func TestAMatrixKernelKeepsUpWithClang(t *testing.T) {
	oracle.Need(t, oracle.Clang)
	sources, err := readSources([]string{"testdata/gemm.c"})
	require.NoError(t, err)
	for _, name := range timing.Cores() {
		core, err := timing.OpenCore(name)
		require.NoError(t, err)
		c := comparison{core: core, arch: "rv64gcv", peers: []string{clang}}
		runs, err := c.measure(sources[0])
		require.NoError(t, err)
		assert.Less(t, float64(runs[0].cycles), 1.1*float64(runs[1].cycles), name)
	}
}

func TestAKernelIsChargedForWhatItCalls(t *testing.T) {
	const source = `
__attribute__((noinline)) void work(int n) {
  for (int i = 0; i < n; i++) __asm__ volatile("vsetivli zero, 1, e8, m1, ta, ma");
}
__attribute__((noinline)) void kernel(int n) { work(n); }
int main(void) { work(50000); kernel(1000); work(50000); kernel(500); return 0; }`
	core, err := timing.OpenCore("x60")
	require.NoError(t, err)
	c := comparison{core: core, arch: "rv64gcv"}
	runs, err := c.measure(compiler.Source{Name: "calls.c", Text: []byte(source)})
	require.NoError(t, err)
	assert.EqualValues(t, 1500, runs[0].vsetvlis)
	assert.Greater(t, runs[0].cycles, uint64(1500))
	assert.Less(t, runs[0].cycles, uint64(15000))
}
