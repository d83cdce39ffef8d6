package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCorpusExecutesFewerVsetvlisThanUnderClang(t *testing.T) {
	rows, err := measureAll(nil)
	require.NoError(t, err)
	for _, r := range rows {
		assert.LessOrEqual(t, ratio(r.ours.Vsetvli, r.clang.Vsetvli), 1.05, r.name)
		assert.Less(t, r.ours.Instructions, r.naive.Instructions, r.name)
	}
	sum := total(rows)
	require.EqualValues(t, 8951, sum.clang.Vsetvli)
	assert.LessOrEqual(t, ratio(sum.ours.Vsetvli, sum.clang.Vsetvli), 0.80)
	assert.LessOrEqual(t, sum.ours.Instructions, sum.clang.Instructions)
}
