package asm_test

import (
	"bytes"
	"debug/elf"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/isa/asm"
)

func assemble(t testing.TB, text string) *asm.Object {
	t.Helper()
	o, err := asm.Assemble("t.s", []byte(text), asm.Options{})
	require.NoError(t, err)
	return o
}

func link(t testing.TB, sources ...string) []byte {
	t.Helper()
	var objects []*asm.Object
	for _, text := range sources {
		objects = append(objects, assemble(t, text))
	}
	program, err := asm.Link(objects)
	require.NoError(t, err)
	return program
}

func parseELF(t testing.TB, data []byte) *elf.File {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(data))
	require.NoError(t, err)
	return f
}

// content returns a section's bytes, or nil if there are none.
func content(t testing.TB, file []byte, name string) []byte {
	t.Helper()
	s := parseELF(t, file).Section(name)
	if s == nil || s.Size == 0 {
		return nil
	}
	data, err := s.Data()
	require.NoError(t, err)
	return data
}

func code(t testing.TB, text string) []byte {
	t.Helper()
	return content(t, assemble(t, text).Bytes(), ".text")
}

func symbols(t testing.TB, file []byte) map[string]elf.Symbol {
	t.Helper()
	list, err := parseELF(t, file).Symbols()
	require.NoError(t, err)
	byName := map[string]elf.Symbol{}
	for _, s := range list {
		byName[s.Name] = s
	}
	return byName
}

// llvmObject assembles with llvm-mc for RV64GCV and any more features.
func llvmObject(t testing.TB, text, features string) []byte {
	t.Helper()
	r := oracle.Exec(t, []byte(text), oracle.LLVMMC,
		"-triple=riscv64", "-mattr=+m,+a,+f,+d,+c,+v"+features, "-target-abi=lp64d", "-filetype=obj")
	require.Zero(t, r.Status, r.Stderr)
	return []byte(r.Stdout)
}

// linkWithLLD links an object alone, with each section at a fixed address.
func linkWithLLD(t testing.TB, object []byte) []byte {
	t.Helper()
	return readFile(t, oracle.Build(t, oracle.File(t, "t.o", object), "-nostdlib",
		"-Wl,-e0,--no-relax,-Ttext=0x20000,--section-start=.rodata=0x400000,-Tdata=0x500000,-Tbss=0x600000,--section-start=.got=0x700000"))
}

func readFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

// samples returns the sources that both we and llvm-mc must take.
func samples(t testing.TB) map[string]string {
	t.Helper()
	names, err := filepath.Glob("testdata/*.s")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	texts := map[string]string{}
	for _, name := range names {
		texts[filepath.Base(name)] = string(readFile(t, name))
	}
	return texts
}

func includeFrom(files fs.FS) func(name, from string) (string, []byte, error) {
	return func(name, from string) (string, []byte, error) {
		name = path.Join(path.Dir(from), name)
		data, err := fs.ReadFile(files, name)
		return name, data, err
	}
}

func emulate(t testing.TB, program []byte) oracle.Result {
	t.Helper()
	return oracle.Emulate(t, 128, oracle.File(t, "program", program))
}
