package libc_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/internal/oracle"
)

func TestEveryMemberCompilesAndLinks(t *testing.T) {
	text := ".globl main\nmain: ret\n.data\n.quad " + strings.Join(libc.Symbols(), ", ")
	_, err := new(compiler.Compiler).Build([]compiler.Source{{Name: "all.s", Text: []byte(text)}}, compiler.Options{})
	require.NoError(t, err)
}

func TestProgramsPrintWhatTheyDoWithGlibc(t *testing.T) {
	oracle.Need(t, oracle.Clang, oracle.QEMU)
	var cc compiler.Compiler
	opts := compiler.Options{ReadFile: os.ReadFile}
	for _, name := range []string{"math.c", "numbers.c", "printf.c", "text.c"} {
		t.Run(name, func(t *testing.T) {
			run := func(program string) oracle.Result { return oracle.Emulate(t, 128, program, t.TempDir()) }
			path := filepath.Join("testdata", name)
			want := run(oracle.Build(t, "-O0", "-fno-builtin", path, "-lm"))

			text, err := os.ReadFile(path)
			require.NoError(t, err)
			object, err := cc.Emit(compiler.Source{Name: path, Text: text}, compiler.Object, opts)
			require.NoError(t, err)
			elf, err := cc.Build([]compiler.Source{{Name: "program.o", Text: object}}, opts)
			require.NoError(t, err)
			requireSameOutput(t, want, run(oracle.File(t, "program", elf)))
			// Our headers must describe glibc too.
			requireSameOutput(t, want, run(oracle.Build(t, oracle.File(t, "program.o", object), "-lm")))
		})
	}
}

// requireSameOutput lets a line that ends in "~" and the bits of a number differ by two in those:
// glibc's tanh, for one, is more than an ulp from the true value.
func requireSameOutput(t *testing.T, want, got oracle.Result) {
	require.Equal(t, want.Status, got.Status, got.Stderr)
	wanted, lines := strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n")
	for i := range min(len(wanted), len(lines)) {
		a, x, _ := strings.Cut(wanted[i], " ~")
		b, y, _ := strings.Cut(lines[i], " ~")
		m, errM := strconv.ParseUint(x, 16, 64)
		n, errN := strconv.ParseUint(y, 16, 64)
		if a != b || errM != nil || errN != nil || max(m, n)-min(m, n) > 2 {
			require.Equal(t, wanted[i], lines[i], "line %d", i+1)
		}
	}
	require.Equal(t, len(wanted), len(lines), "lines")
}
