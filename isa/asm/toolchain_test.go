package asm_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/isa/asm"
	"github.com/rvsim/rvsim/programs"
)

// glibc returns what links objects with the cross C library, by our linker.
func glibc(t *testing.T) func(*testing.T, ...*asm.Object) []byte {
	find := func(name string) []byte {
		return readFile(t, strings.TrimSpace(oracle.Output(t, oracle.GCC, "-print-file-name="+name)))
	}
	var startFiles []*asm.Object
	for _, name := range []string{"crt1.o", "crti.o", "crtbeginT.o", "crtend.o"} {
		o, err := asm.ReadObject(name, find(name))
		require.NoError(t, err)
		startFiles = append(startFiles, o)
	}
	var libraries []asm.Library
	for _, name := range []string{"libc.a", "libm.a", "libgcc.a", "libgcc_eh.a"} {
		library, err := asm.ReadArchive(name, find(name))
		require.NoError(t, err)
		libraries = append(libraries, library)
	}
	return func(t *testing.T, objects ...*asm.Object) []byte {
		program, err := asm.Link(append(objects, startFiles...), libraries...)
		require.NoError(t, err)
		return program
	}
}

// compile returns what a compiler writes for a C source.
func compile(t *testing.T, compiler string, source []byte, flags ...string) string {
	if compiler == oracle.Clang {
		flags = append(flags, "--target=riscv64-linux-gnu", "-march=rv64gcv")
	}
	out := filepath.Join(t.TempDir(), "out")
	oracle.Output(t, compiler, append(flags, oracle.File(t, "t.c", source), "-o", out)...)
	return string(readFile(t, out))
}

func TestCorpusAsClangWritesIt(t *testing.T) {
	linkWithGlibc := glibc(t)
	expected, err := fs.ReadFile(programs.FS, "corpus/expected.tsv")
	require.NoError(t, err)
	for i, row := range strings.Split(strings.TrimSpace(string(expected)), "\n")[1:] {
		if i%6 != 0 && os.Getenv("CI") != "true" {
			continue // clang is slow
		}
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			source, err := fs.ReadFile(programs.FS, "corpus/"+fields[0])
			require.NoError(t, err)
			o := assemble(t, compile(t, oracle.Clang, source, "-S", "-O2", "-g"))
			assert.Equal(t, fields[1]+"\n", emulate(t, linkWithGlibc(t, o)).Stdout)
		})
	}
}

// varied has what makes compilers reach for their rarer directives and relocations.
const varied = `
#include <stdio.h>
__thread int counter = 5, cleared;
int tentative;
extern int absent __attribute__((weak));
static const char *names[] = {"zero", "one"};
__attribute__((constructor)) static void before(void) { tentative = 3; }
__attribute__((aligned(64))) int pick(int n) {
	switch (n) {
	case 0: return puts(names[counter & 1]);
	case 1: return counter++;
	case 2: return fputs("two\n", stdout);
	case 3: return cleared += 2;
	case 4: return putchar('4');
	case 5: return tentative *= 7;
	}
	return 0;
}
int alias(int) __attribute__((alias("pick")));
int main(int argc, char **argv) {
	for (int i = 0; i < 6 * argc; i++) alias(i);
	int (*volatile address)(int) = pick;
	printf(" %d %d %d %d %d %.2f\n", counter, cleared, tentative, &absent == 0, (int)((long)address % 64), argc * 0.37);
}
`

func TestMixingWithOtherToolchains(t *testing.T) {
	const want = "one\ntwo\n4 6 2 21 1 0 0.37\n"
	linkWithGlibc := glibc(t)
	for _, compiler := range []string{oracle.Clang, oracle.GCC} {
		for _, flags := range []string{"-O0 -fno-pic -fcommon", "-O2 -g -fPIC -ffunction-sections"} {
			t.Run(compiler+flags, func(t *testing.T) {
				build := func(stage string) string { return compile(t, compiler, []byte(varied), strings.Fields(stage+flags)...) }
				ours := assemble(t, build("-S "))
				assert.Equal(t, want, emulate(t, linkWithGlibc(t, ours)).Stdout, "our assembler and linker")

				byLLD := oracle.Build(t, oracle.File(t, "t.o", ours.Bytes()))
				assert.Equal(t, want, oracle.Emulate(t, 128, byLLD).Stdout, "our assembler and lld")

				theirs, err := asm.ReadObject("t.o", []byte(build("-c ")))
				require.NoError(t, err)
				assert.Equal(t, want, emulate(t, linkWithGlibc(t, theirs)).Stdout, "their assembler and our linker")
			})
		}
	}
}
