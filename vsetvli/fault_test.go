package vsetvli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vsetvli"
	"github.com/rvsim/rvsim/vstate"
)

func status(t *testing.T, elf []byte, config vstate.Config) int {
	t.Helper()
	program, err := sim.Parse("program", elf)
	require.NoError(t, err)
	m, err := sim.New(program, sim.Options{Vector: config})
	require.NoError(t, err)
	defer m.Close()
	result, err := m.Run(t.Context(), 1e6)
	require.NoError(t, err)
	require.NotEqual(t, sim.LimitReached, result.Outcome)
	return result.Status
}

func TestEachFaultBreaksItsProgram(t *testing.T) {
	var c compiler.Compiler
	for _, fault := range vsetvli.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			assert.NotEmpty(t, fault.Summary())
			p, ok := programs.Find(strings.ReplaceAll(string(fault), "-", "_"))
			require.True(t, ok)
			build := func(opts vsetvli.Options) ([]byte, error) {
				return c.Build([]compiler.Source{{Name: p.Path, Text: p.Source()}}, compiler.Options{Vsetvli: opts})
			}

			for _, naive := range []bool{true, false} {
				elf, err := build(vsetvli.Options{Naive: naive})
				require.NoError(t, err)
				assert.Zero(t, status(t, elf, vstate.Config{}))
				assert.Zero(t, status(t, elf, vstate.Config{VLEN: 512, Agnostic: vstate.FillUndisturbed, VLPolicy: vstate.VLHalf}))
			}

			_, err := build(vsetvli.Options{Fault: fault})
			var strict *vsetvli.StrictError
			require.ErrorAs(t, err, &strict)
			assert.NotEqual(t, strict.Want, strict.Got)

			elf, err := build(vsetvli.Options{Fault: fault, NoStrict: true})
			require.NoError(t, err)
			// This fault spoils only a lane that no correct program looks at.
			hidden := fault == "agnostic-as-undefined"
			assert.Equal(t, hidden, status(t, elf, vstate.Config{}) == 0)
		})
	}
}
