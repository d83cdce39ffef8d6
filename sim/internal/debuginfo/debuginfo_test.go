package debuginfo

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

func TestLinesNameTheFileHoweverItWasSpelled(t *testing.T) {
	oracle.Need(t, oracle.Clang)
	root := t.TempDir()
	source, header := filepath.Join(root, "src", "a.c"), filepath.Join(root, "src", "a.h")
	require.NoError(t, os.Mkdir(filepath.Dir(source), 0o755))
	require.NoError(t, os.WriteFile(source, []byte("#include \"a.h\"\nint main(void) { return helper(); }\n"), 0o644))
	require.NoError(t, os.WriteFile(header, []byte("int helper(void) { return 0; }\n"), 0o644))
	program := filepath.Join(root, "a.out")

	for _, c := range []struct{ dir, spelling string }{
		{root, source},
		{root, "src/a.c"},
		{filepath.Dir(source), "a.c"},
		{oracle.Sysroot, source}, // the two have no folder in common
	} {
		t.Chdir(c.dir)
		for _, command := range [][]string{
			{oracle.Clang, "--target=riscv64-linux-gnu", "-fuse-ld=lld", "-gdwarf-4"},
			{oracle.Clang, "--target=riscv64-linux-gnu", "-fuse-ld=lld", "-gdwarf-5"},
			{oracle.GCC, "-gdwarf-5"},
		} {
			oracle.Output(t, command[0], append(command[1:], "-o", program, c.spelling)...)
			data, err := os.ReadFile(program)
			require.NoError(t, err)
			info := New(data)
			for function, want := range map[string]Location{"main": {File: source, Line: 2}, "helper": {File: header, Line: 1}} {
				symbol, _ := info.Lookup(function)
				want.Function = function
				assert.Equal(t, want, info.Locate(symbol.Addr), "%v in %v", command, c)
			}
		}
	}
}
