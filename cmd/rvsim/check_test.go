package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestCheckAtALimit(t *testing.T) {
	assert.Equal(t, statusLimit, rvsim(t, "check", "--max-insts", "10", "tail_dot_product").Status)
}
