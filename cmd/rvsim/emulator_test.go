//go:build linux

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

// TestAsAnEmulator runs the real command, as other tools do.
func TestAsAnEmulator(t *testing.T) {
	oracle.Need(t, oracle.GCC)
	rvsim, err := os.Executable()
	require.NoError(t, err)

	t.Run("for CMake", func(t *testing.T) {
		build := t.TempDir()
		oracle.Output(t, "cmake", "-S", "testdata/cmake", "-B", build, "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER="+oracle.GCC,
			"-DCMAKE_C_FLAGS=-march=rv64gcv", "-DCMAKE_CROSSCOMPILING_EMULATOR="+rvsim+";run;--vlen;256;-L;"+oracle.Sysroot)
		oracle.Output(t, "cmake", "--build", build)
		assert.Contains(t, oracle.Output(t, "ctest", "--test-dir", build), "0 tests failed out of 4")
	})
	t.Run("for go test", func(t *testing.T) {
		if os.Getenv("CI") != "true" {
			t.Skip("compiling Go's library for riscv64 takes a minute; set CI=true")
		}
		t.Setenv("GOARCH", "riscv64")
		t.Setenv("GORISCV64", "rva23u64")
		oracle.Output(t, "go", "test", "-short", "-vet=off", "-count=1", "-exec", rvsim+" run", "sort", "sync", "hash/crc32")
	})
	t.Run("passes descriptors on", func(t *testing.T) {
		source := oracle.File(t, "cat.c", []byte(`#include <stdio.h>
			int main(int argc, char **argv) { putchar(getc(fopen(argv[1], "r"))); }`))
		assert.Equal(t, "x", oracle.Output(t, "bash", "-c", `"$0" run "$1" <(echo x)`, rvsim, oracle.Build(t, source)))
	})
	t.Run("passes signals on", func(t *testing.T) {
		source := oracle.File(t, "term.c", []byte(`#include <signal.h>
			#include <unistd.h>
			int main(void) { signal(SIGTERM, _exit); write(1, "ready\n", 6); for (;;) pause(); }`))
		cmd := exec.CommandContext(t.Context(), rvsim, "run", oracle.Build(t, source))
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		require.True(t, bufio.NewScanner(stdout).Scan())
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		assert.EqualError(t, cmd.Wait(), "exit status 15")
	})
	t.Run("for GDB", func(t *testing.T) {
		oracle.Need(t, oracle.GDB)
		source := oracle.File(t, "three.c", []byte("int main(void) { return 3; }"))
		cmd := exec.CommandContext(t.Context(), rvsim, "run", "--gdb", "0", source)
		stderr, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		lines := bufio.NewScanner(stderr)
		require.True(t, lines.Scan())
		connect := strings.TrimPrefix(lines.Text(), "rvsim: waiting for the debugger: ")
		require.Contains(t, connect, "target remote 127.0.0.1:")
		assert.Contains(t, oracle.Output(t, oracle.GDB, "-nx", "-batch", "-ex", connect, "-ex", "break *main", "-ex", "c", "-ex", "c"), "Breakpoint 1, ")
		assert.EqualError(t, cmd.Wait(), "exit status 3")
	})
}
