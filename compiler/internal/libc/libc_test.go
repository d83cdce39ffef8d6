package libc

import (
	"path/filepath"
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

func TestProgramsPrintWhatTheyDoWithGlibc(t *testing.T) {
	oracle.Need(t, oracle.Clang, oracle.QEMU)
	for _, program := range must(filepath.Glob("testdata/*.c")) {
		t.Run(filepath.Base(program), func(t *testing.T) {
			flags := []string{"-march=rv64gc", "-O1", "-fno-builtin", "-nostdlibinc", "-Iinclude", program}
			want := oracle.Emulate(t, 128, oracle.Build(t, append(flags, "-lm")...), t.TempDir())
			got := oracle.Emulate(t, 128, oracle.Build(t, append(append(flags, "-nostdlib"), must(filepath.Glob("src/*"))...)...), t.TempDir())
			require.Equal(t, strings.Split(want.Stdout, "\n"), strings.Split(got.Stdout, "\n"))
			assert.Equal(t, want.Status, got.Status)
		})
	}
}
