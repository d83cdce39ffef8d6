package compiler_test

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
)

// shared spares each test the compilation of the C library.
var shared compiler.Compiler

var levels = map[string]compiler.Options{"O0": {NoOptimize: true}, "O2": {}}

func source(name, text string) compiler.Source {
	return compiler.Source{Name: name, Text: []byte(text)}
}

func c(text string) compiler.Source { return source("t.c", text) }

func bundled(t testing.TB, name string) compiler.Source {
	t.Helper()
	p, ok := programs.Find(name)
	require.True(t, ok, name)
	return compiler.Source{Name: path.Base(p.Path), Text: p.Source()}
}

// files serves headers from memory.
func files(byName map[string]string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		if text, ok := byName[filepath.ToSlash(name)]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

func build(t testing.TB, opts compiler.Options, sources ...compiler.Source) []byte {
	t.Helper()
	executable, err := shared.Build(sources, opts)
	require.NoError(t, err)
	return executable
}

func emit(t testing.TB, src compiler.Source, stage compiler.Stage, opts compiler.Options) []byte {
	t.Helper()
	out, err := shared.Emit(src, stage, opts)
	require.NoError(t, err)
	return out
}

// execute runs an executable that must exit by itself.
func execute(t testing.TB, executable []byte, args ...string) (stdout string, status int, stats sim.Stats) {
	t.Helper()
	p, err := sim.Parse("a.out", executable)
	require.NoError(t, err)
	var out strings.Builder
	m, err := sim.New(p, sim.Options{Args: append([]string{"a.out"}, args...), Stdout: &out, Stats: true})
	require.NoError(t, err)
	defer m.Close()
	result, err := m.Run(t.Context(), 1e9)
	require.NoError(t, err)
	require.Equal(t, sim.Exited, result.Outcome, "%v\n%s", result, &out)
	return out.String(), result.Status, m.Stats()
}

// output runs an executable that must succeed.
func output(t testing.TB, executable []byte, args ...string) string {
	t.Helper()
	stdout, status, _ := execute(t, executable, args...)
	require.Zero(t, status, stdout)
	return stdout
}
