// Package internal_test holds the tests of the tree as a whole.
package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/rvsim/rvsim/"

// mayImport gives the directions of docs/architecture.md, by top-level folder.
var mayImport = map[string][]string{
	"vstate":   {},
	"programs": {},
	"isa":      {"vstate"},
	"sim":      {"isa", "vstate"},
	"vsetvli":  {"isa", "vstate"},
	"compiler": {"vsetvli", "isa", "vstate"},
	"verify":   {"compiler", "sim", "vsetvli", "isa", "vstate"},
}

// anyMayImport lists the helpers that import nothing of ours.
var anyMayImport = []string{module + "internal/disarm", module + "internal/enum", module + "internal/lazy", module + "internal/randomc"}

func TestImportsFlowOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	require.NoError(t, err)
	top := func(path string) string { return strings.Split(strings.TrimPrefix(path, module), "/")[0] }
	checked := 0
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		allowed, constrained := mayImport[top(paths[0])]
		constrained = constrained && !slices.Contains(paths, "testing") // a helper of tests may reach further
		for _, path := range paths[1:] {
			if constrained && strings.HasPrefix(path, module) && !slices.Contains(anyMayImport, path) && top(path) != top(paths[0]) {
				assert.Contains(t, allowed, top(path), "%s imports %s", paths[0], path)
				checked++
			}
		}
	}
	assert.NotZero(t, checked)
}
