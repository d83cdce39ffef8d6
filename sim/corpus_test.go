package sim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// The machines that no bundled program's output may depend on.
var machines = []vstate.Config{
	{VLEN: 128},
	{VLEN: 256, Agnostic: vstate.FillUndisturbed, VLPolicy: vstate.VLHalf},
	{VLEN: 1024, Agnostic: vstate.FillRandom, VLPolicy: vstate.VLRandom},
}

func assertOutput(t *testing.T, executable, want string, args ...string) {
	p, err := sim.Open(executable)
	require.NoError(t, err)
	onEachEngine(t, func(t *testing.T, engine sim.Engine) {
		for _, config := range machines {
			var out strings.Builder
			m := start(t, p, sim.Options{Args: append([]string{"a.out"}, args...), Engine: engine, Vector: config, Stdout: &out})
			assert.Equal(t, sim.Result{Outcome: sim.Exited}, run(t, m, sim.NoLimit), config)
			assert.Equal(t, want, out.String(), config)
		}
	})
}

func TestClangBuildsOfTheCorpus(t *testing.T) {
	table, err := programs.FS.ReadFile("corpus/expected.tsv")
	require.NoError(t, err)
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		columns := strings.Split(row, "\t")
		t.Run(columns[0], func(t *testing.T) {
			t.Parallel()
			assertOutput(t, oracle.Build(t, "../programs/corpus/"+columns[0]), columns[1]+"\n")
		})
	}
}

// The recorded checksums are for runs of seconds, so QEMU supplies those of short ones.
func TestClangBuildsOfTheBenchmarks(t *testing.T) {
	for _, p := range programs.All() {
		if strings.HasPrefix(p.Path, "bench/") {
			t.Run(p.Name, func(t *testing.T) {
				t.Parallel()
				executable := oracle.Build(t, "-O3", "../programs/"+p.Path, "-lm")
				assertOutput(t, executable, oracle.Emulate(t, 256, executable, "1").Stdout, "1")
			})
		}
	}
}
