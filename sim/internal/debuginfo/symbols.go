package debuginfo

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"

	"github.com/rvsim/rvsim/internal/disarm"
)

// Symbol is a named function, variable or label.
type Symbol struct {
	Name string
	Addr uint64
	Size uint64 // a label extends to the next symbol, or to the end of its section
	Code bool   // it lies in an executable section
}

type symbolTable struct {
	byAddr []Symbol // disjoint
	byName map[string]Symbol
}

// Symbols returns one symbol for each named range, in order. Aliases, and labels inside a
// function, are left out. The caller must not change the result.
func (in *Info) Symbols() []Symbol { return in.symbols().byAddr }

// Symbol returns the one of Symbols that holds addr.
func (in *Info) Symbol(addr uint64) (Symbol, bool) {
	all := in.Symbols()
	i := sort.Search(len(all), func(i int) bool { return all[i].Addr > addr }) - 1
	if i < 0 || addr-all[i].Addr >= all[i].Size {
		return Symbol{}, false
	}
	return all[i], true
}

// Lookup finds any symbol by name. A global one hides a local one.
func (in *Info) Lookup(name string) (Symbol, bool) {
	s, ok := in.symbols().byName[name]
	return s, ok
}

func readSymbols(f *elf.File) symbolTable {
	raw, err := f.Symbols()
	if err != nil {
		raw, _ = f.DynamicSymbols() // a stripped file may have neither
	}
	raw = slices.DeleteFunc(raw, func(s elf.Symbol) bool { return !namesAddress(f, s) })
	slices.SortFunc(raw, func(a, b elf.Symbol) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(b.Size, a.Size), preferName(a, b))
	})
	table := symbolTable{byName: make(map[string]Symbol, len(raw))}
	var covered uint64
	for i, r := range raw {
		section := f.Sections[r.Section]
		s := Symbol{Name: disarm.Line(r.Name), Addr: r.Value, Size: r.Size, Code: section.Flags&elf.SHF_EXECINSTR != 0}
		if s.Size == 0 {
			end, later := section.Addr+section.Size, raw[i:]
			if j := sort.Search(len(later), func(j int) bool { return later[j].Value > s.Addr }); j < len(later) {
				end = min(end, later[j].Value)
			}
			s.Size = max(end, s.Addr) - s.Addr
		}
		if _, seen := table.byName[s.Name]; !seen || elf.ST_BIND(r.Info) != elf.STB_LOCAL {
			table.byName[s.Name] = s
		}
		if s.Addr >= covered && s.Size > 0 {
			table.byAddr, covered = append(table.byAddr, s), s.Addr+s.Size
		}
	}
	return table
}

// namesAddress leaves out the assembler's own labels and the psABI's mapping symbols, such as $x.
func namesAddress(f *elf.File, s elf.Symbol) bool {
	switch elf.ST_TYPE(s.Info) {
	case elf.STT_FUNC, elf.STT_OBJECT, elf.STT_NOTYPE, elf.STT_GNU_IFUNC:
		return s.Section != elf.SHN_UNDEF && int(s.Section) < len(f.Sections) &&
			s.Name != "" && s.Name[0] != '$' && !strings.HasPrefix(s.Name, ".L")
	}
	return false
}

// preferName orders aliases so that the one that a programmer wrote comes first: printf before
// _IO_printf.
func preferName(a, b elf.Symbol) int {
	underscores := func(s string) int { return len(s) - len(strings.TrimLeft(s, "_")) }
	return cmp.Or(
		cmp.Compare(underscores(a.Name), underscores(b.Name)),
		cmp.Compare(len(a.Name), len(b.Name)),
		cmp.Compare(a.Name, b.Name))
}
