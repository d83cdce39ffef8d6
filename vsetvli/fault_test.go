package vsetvli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/vsetvli"
)

func TestEachFaultBreaksItsProgram(t *testing.T) {
	var c compiler.Compiler
	require.Len(t, vsetvli.Faults(), 12)
	for _, fault := range vsetvli.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			assert.NotEmpty(t, fault.Summary())
			p, ok := programs.Find(strings.ReplaceAll(string(fault), "-", "_"))
			require.True(t, ok)
			verdict := func(opts vsetvli.Options) verify.Verdict {
				report, err := verify.Sources(t.Context(), []compiler.Source{{Name: p.Path, Text: p.Source()}},
					verify.Options{Compiler: &c, Build: compiler.Options{Vsetvli: opts}, MaxInsts: 1e6})
				require.NoError(t, err)
				return report.Verdict
			}
			assert.Equal(t, verify.Same, verdict(vsetvli.Options{}))
			assert.Equal(t, verify.StrictAssert, verdict(vsetvli.Options{Fault: fault}))
			assert.Equal(t, verify.Differs, verdict(vsetvli.Options{Fault: fault, NoStrict: true}))
		})
	}
}
