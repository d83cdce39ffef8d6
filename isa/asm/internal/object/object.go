// Package object is the relocatable object that the assembler makes and the linker takes,
// with its form as an ELF file.
package object

import (
	"debug/elf"

	"github.com/rvsim/rvsim/isa/asm/internal/source"
)

// MaxContent limits the bytes of code and initialised data in an object or a program.
const MaxContent = 256 << 20

// MaxSize limits a section that takes no room in the file, such as .bss.
const MaxSize = 1 << 36

// MaxAlign limits alignment.
const MaxAlign = 1 << 24

// MaxSections keeps sections and their relocation tables within ELF's 16-bit numbering.
const MaxSections = 32000

// Object is one translation unit. Nothing changes it once it is made, so links may share it.
type Object struct {
	Name       string
	Sections   []Section
	Symbols    []Symbol
	Attributes Attributes
}

// Section is a run of code or data.
type Section struct {
	Name      string
	Type      elf.SectionType
	Flags     elf.SectionFlag
	Align     uint64
	EntrySize uint64
	Size      uint64
	Data      []byte // nil for SHT_NOBITS
	Relocs    []Reloc
}

// Values of Symbol.Section that name no section.
const (
	Undefined = -1 - iota
	Absolute
	Common // Value holds the alignment
)

// Symbol is a name for an address or a number.
type Symbol struct {
	Name        string
	Bind        elf.SymBind
	Type        elf.SymType
	Other       uint8 // visibility, and VariantCC
	Section     int   // index in Object.Sections
	Value, Size uint64
	Pos         *source.Pos // of a global's definition or first use, if known
}

// VariantCC is STO_RISCV_VARIANT_CC: the function follows the vector calling convention.
const VariantCC = 0x80

// NoSymbol in Reloc.Symbol makes the addend the whole value.
const NoSymbol = -1

// Reloc asks the linker to put an address into a section's bytes.
type Reloc struct {
	Offset uint64
	Type   elf.R_RISCV
	Symbol int // index in Object.Symbols
	Addend int64
}

// AlignUp rounds n up to a multiple of align, a power of two.
func AlignUp(n, align uint64) uint64 { return (n + align - 1) &^ (align - 1) }
