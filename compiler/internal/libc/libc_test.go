package libc

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

func TestMemberHoldsOnlyWhatItNeeds(t *testing.T) {
	const (
		head   = "#include <a.h>\n\n"
		inner  = "static int inner(void) { return 1; }\n\n"
		outer  = "// A comment (first).\nstatic int outer(void) {\n  inner();\n\n  return 2;\n}\n\n"
		first  = "int *first(void) { outer(); }\n\n"
		second = "int second[2] = {1, 2};\n"
	)
	src := split("a.c", head+inner+outer+first+second)
	assert.Equal(t, head+inner+outer+first, string(src.member("first")))
	assert.Equal(t, head+second, string(src.member("second")))
}

func TestEveryDeclaredFunctionIsDefined(t *testing.T) {
	macro := regexp.MustCompile(`(?m)^#(.*\\\n)*.*$`)
	function := regexp.MustCompile(`(\w+)\(`)
	for _, pattern := range []string{"*.h", "sys/*.h"} {
		for _, header := range must(fs.Glob(Headers(), pattern)) {
			text := macro.ReplaceAll(must(fs.ReadFile(Headers(), header)), nil)
			for _, m := range function.FindAllSubmatch(text, -1) {
				_, _, ok := Member(string(m[1]))
				assert.True(t, ok, "%s declares %s", header, m[1])
			}
		}
	}
}

// Both builds use our headers, so this also shows that they agree with glibc's ABI.
func TestProgramsPrintWhatTheyDoWithGlibc(t *testing.T) {
	oracle.Need(t, oracle.Clang, oracle.QEMU)
	flags := []string{"-march=rv64gc", "-O1", "-fno-builtin", "-nostdlibinc", "-Iinclude"}
	library := oracle.Build(t, slices.Concat(flags, []string{"-r", "-nostdlib"}, must(filepath.Glob("src/*")))...)
	for _, program := range must(filepath.Glob("testdata/*.c")) {
		t.Run(filepath.Base(program), func(t *testing.T) {
			run := func(libraries ...string) oracle.Result {
				return oracle.Emulate(t, 128, oracle.Build(t, slices.Concat(flags, []string{program}, libraries)...), t.TempDir())
			}
			requireSameOutput(t, run("-lm"), run("-nostdlib", library))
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
