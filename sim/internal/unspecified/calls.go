package unspecified

import (
	"slices"
	"strings"

	"github.com/rvsim/rvsim/sim"
)

// libraryFunctions are those that another C library, or a later one, may well write with vectors.
// Calls to other functions are left alone, since a compiler that sees both sides of one, or a
// vector calling convention, may rightly keep registers across it.
var libraryFunctions = strings.Fields(`memcpy memmove memset memcmp memchr memrchr mempcpy bcmp bzero
	strlen strnlen strcmp strncmp strcpy strncpy stpcpy strcat strncat strchr strrchr strstr strdup strspn strcspn
	strcasecmp strncasecmp strtol strtoul strtod malloc calloc realloc free qsort rand
	printf fprintf sprintf snprintf puts fputs putchar putc fputc fwrite fread fgets fflush
	sin cos tan exp log pow sinf cosf tanf expf logf powf`)

// Library recognises the entries of the C library's functions, which preserve no vector state.
type Library struct {
	m       *sim.Machine
	entries map[uint64]bool
}

// NewLibrary returns the library of a machine's program.
func NewLibrary(m *sim.Machine) *Library { return &Library{m, map[uint64]bool{}} }

// Enters reports whether pc is the first instruction of such a function.
func (l *Library) Enters(pc uint64) bool {
	entry, known := l.entries[pc]
	if !known {
		if s, ok := l.m.SymbolAt(pc); ok && s.Addr == pc {
			// glibc has several names for most functions.
			name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(s.Name, "_IO_"), "__libc_"), "__")
			entry = slices.Contains(libraryFunctions, name)
		}
		l.entries[pc] = entry
	}
	return entry
}
