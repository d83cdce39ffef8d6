// Package libc recognises calls to the C library. The package that varies what they leave of the
// vector state and the one that tracks it must agree on which those are.
package libc

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/symbols"
	"github.com/rvsim/rvsim/sim"
)

// libraryFunctions are those that another C library, or a later one, may well write with vectors.
// Calls to other functions are left alone, since a compiler that sees both sides of one, or a
// vector calling convention, may rightly keep registers across it.
var libraryFunctions = strings.Fields(`memcpy memmove memset memcmp memchr memrchr mempcpy bcmp bzero
	strlen strnlen strcmp strncmp strcpy strncpy stpcpy strcat strncat strchr strrchr strstr strdup strspn strcspn
	strcasecmp strncasecmp strpbrk strtok memmem wcslen strtol strtoul strtoll strtoull strtod strtof atoi atol atof
	malloc calloc realloc free aligned_alloc posix_memalign qsort bsearch rand random getenv strftime
	printf fprintf sprintf snprintf vprintf vfprintf vsnprintf sscanf perror
	printf_chk fprintf_chk sprintf_chk snprintf_chk memcpy_chk memmove_chk memset_chk
	puts fputs putchar putc fputc fwrite fread fgets fgetc getc getchar fflush fopen fclose
	clock_gettime gettimeofday pthread_mutex_lock pthread_mutex_unlock`)

// mathFunctions are more of them, which also come with a suffix for their type.
var mathFunctions = strings.Fields(`sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 expm1 log log2 log10 log1p
	pow cbrt hypot fmod erf`)

var typeSuffixes = []string{"", "f", "l", "f32", "f32x", "f64"}

func inLibrary(name string) bool {
	// glibc has several names for most functions.
	for _, prefix := range []string{"_IO_", "__libc_", "__isoc99_", "__isoc23_", "__"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return slices.Contains(libraryFunctions, name) || slices.ContainsFunc(typeSuffixes, func(suffix string) bool {
		stem, ok := strings.CutSuffix(name, suffix)
		return ok && slices.Contains(mathFunctions, stem)
	})
}

// Library recognises the entries of the C library's functions, which preserve no vector state.
type Library struct{ symbols symbols.Cursor }

// New returns the library of a machine's program.
func New(m *sim.Machine) *Library { return &Library{symbols.NewCursor(m)} }

// Enters reports whether an instruction is the first of such a function.
func (l *Library) Enters(pc uint64, in isa.Inst) bool {
	function := l.symbols.At(pc, in)
	return pc == function.Addr && inLibrary(function.Name)
}

// Callee returns the entry of such a function, if a direct call leads to one. If it goes by way of the PLT,
// the function must have been bound, as it is once anything has called it.
func Callee(m *sim.Machine, pc uint64, call isa.Inst) (entry uint64, ok bool) {
	upper := func(at uint64, in isa.Inst) uint64 { return at + uint64(int32(in.Imm<<12)) }
	entry = pc + uint64(call.Imm)
	if call.Op == isa.JALR {
		before := m.InstAt(pc - 4)
		if before.Op != isa.AUIPC || before.Rd != call.Rs1 {
			return 0, false
		}
		entry = upper(pc-4, before) + uint64(call.Imm)
	}
	if first := m.InstAt(entry); first.Op == isa.AUIPC {
		var slot [8]byte
		load, jump := m.InstAt(entry+4), m.InstAt(entry+8)
		isStub := load.Op == isa.LD && load.Rs1 == first.Rd && jump.Op == isa.JALR && jump.Rs1 == load.Rd
		if isStub && m.ReadMemory(upper(entry, first)+uint64(load.Imm), slot[:]) == nil {
			entry = binary.LittleEndian.Uint64(slot[:])
		}
	}
	function, _ := m.SymbolAt(entry)
	return entry, function.Addr == entry && inLibrary(function.Name)
}

// Holds reports whether pc lies in such a function, in a variant of one for some processors, or in
// code of the shared C library that has no name.
func Holds(m *sim.Machine, pc uint64) bool {
	name := m.CodeName(pc)
	if strings.HasPrefix(name, "(libc.so") || strings.HasPrefix(name, "(ld-") {
		return true
	}
	if strings.HasPrefix(name, "__") {
		for _, suffix := range []string{"_vector", "_rvv", "_v"} {
			name = strings.TrimSuffix(name, suffix)
		}
	}
	return inLibrary(name)
}
