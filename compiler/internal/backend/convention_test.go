package backend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/compiler/internal/backend"
	"github.com/rvsim/rvsim/internal/oracle"
)

// Each side is compiled by us and the other by clang, which also assembles our text and links it
// with glibc.
func TestCallsAgreeWithClang(t *testing.T) {
	const caller, callee = "testdata/caller.c", "testdata/callee.c"
	const flags = "-march=rv64gcv_zfh"
	want := oracle.Emulate(t, 256, oracle.Build(t, flags, caller, callee))
	assert.Zero(t, want.Status)
	for ours, theirs := range map[string]string{caller: callee, callee: caller} {
		out := compile(t, module(t, ours, read(t, ours)), backend.Options{Debug: true})
		program := oracle.Build(t, flags, oracle.File(t, "ours.s", []byte(out.Assembly)), theirs)
		assert.Equal(t, want, oracle.Emulate(t, 256, program), ours)
	}
}
