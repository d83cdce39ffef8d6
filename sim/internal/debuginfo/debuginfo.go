// Package debuginfo names the addresses of an ELF file from its symbols and DWARF line tables.
//
// Nothing is read until it is asked for. A program runs without this information, so tables that
// are missing or damaged give no answers rather than errors.
package debuginfo

import (
	"bytes"
	"debug/elf"
	"fmt"
	"sync"
)

// Info answers questions about one file, in the file's own addresses. It is safe for concurrent
// use.
type Info struct {
	symbols func() symbolTable
	units   func() []unitRange
}

// New returns the information in an ELF file. It keeps data, which must not change.
func New(data []byte) *Info {
	return &Info{symbols: lazily(data, readSymbols), units: lazily(data, readUnits)}
}

// maxExpansion bounds a compressed section by the size of its file.
const maxExpansion = 32

func lazily[T any](data []byte, read func(*elf.File) T) func() T {
	return once(func() (none T) {
		f, err := elf.NewFile(bytes.NewReader(data))
		if err != nil {
			return none
		}
		for _, s := range f.Sections {
			if s.Type != elf.SHT_NOBITS && s.Size > maxExpansion*uint64(len(data)) {
				return none
			}
		}
		return read(f)
	})
}

// once is sync.OnceValue, but yields the zero value if read panics, as debug/elf and debug/dwarf
// are documented to do on some malformed files.
func once[T any](read func() T) func() T {
	return sync.OnceValue(func() T {
		defer func() { _ = recover() }()
		return read()
	})
}

// Location is what is known of an address. What is not known is zero.
type Location struct {
	Function string
	Offset   uint64 // from the start of Function
	File     string
	Line     int
}

// Locate returns the function and source line of addr.
func (in *Info) Locate(addr uint64) Location {
	var loc Location
	if s, ok := in.Symbol(addr); ok {
		loc.Function, loc.Offset = s.Name, addr-s.Addr
	}
	loc.File, loc.Line = in.Line(addr)
	return loc
}

// String returns as much of "main+0x1c (sum.c:14)" as is known.
func (l Location) String() string {
	s := l.Function
	if l.Offset != 0 {
		s += fmt.Sprintf("+%#x", l.Offset)
	}
	switch {
	case l.File == "":
		return s
	case s == "":
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s (%s:%d)", s, l.File, l.Line)
}
