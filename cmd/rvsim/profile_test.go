package main

import (
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProfileWithoutACoreCountsInstructions(t *testing.T) {
	inFolderOfPrograms(t)
	require.Zero(t, typed(t, "run --profile p zero.s").Status)
	p, err := profile.ParseData(readFile(t, "p"))
	require.NoError(t, err)
	require.Len(t, p.Sample, 1)
	assert.Equal(t, "_start", p.Sample[0].Location[0].Line[0].Function.Name)
	assert.Equal(t, []int64{3, 0, 0}, p.Sample[0].Value)
}
