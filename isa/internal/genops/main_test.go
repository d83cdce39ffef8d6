package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConstantsMatchTheTable(t *testing.T) {
	have, err := os.ReadFile("../../ops_gen.go")
	require.NoError(t, err)
	require.Equal(t, string(source()), string(have), "run go generate ./isa")
}
