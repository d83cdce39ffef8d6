package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
	"sort"
	"sync"

	"github.com/rvsim/rvsim/internal/disarm"
)

// unitRange is one of the address ranges of a compilation unit.
type unitRange struct {
	start, end uint64
	rows       func() []row
}

// row gives the source line of the addresses from start to end.
type row struct {
	start, end uint64
	file       string
	line       int
}

// Line returns the source line of addr, or "" and 0. Code that the compiler attributed to no line
// gets the one before it.
func (in *Info) Line(addr uint64) (file string, line int) {
	units := in.units()
	u := sort.Search(len(units), func(i int) bool { return units[i].start > addr }) - 1
	if u < 0 || addr >= units[u].end {
		return "", 0
	}
	rows := units[u].rows()
	r := sort.Search(len(rows), func(i int) bool { return rows[i].start > addr }) - 1
	if r < 0 || addr >= rows[r].end {
		return "", 0
	}
	return rows[r].file, rows[r].line
}

func readUnits(f *elf.File) []unitRange {
	data, err := f.DWARF()
	if err != nil {
		return nil
	}
	var units []unitRange
	var mu sync.Mutex // dwarf.Data is not safe for concurrent use
	for r := data.Reader(); ; r.SkipChildren() {
		unit, err := r.Next()
		if unit == nil || err != nil {
			break
		}
		rows := once(func() []row {
			mu.Lock()
			defer mu.Unlock()
			return readRows(data, unit)
		})
		ranges, _ := data.Ranges(unit) // a unit without them answers nothing
		for _, span := range ranges {
			// Linkers move the code that they discard to address zero.
			if span[0] != 0 && span[0] < span[1] {
				units = append(units, unitRange{start: span[0], end: span[1], rows: rows})
			}
		}
	}
	slices.SortFunc(units, func(a, b unitRange) int { return cmp.Compare(a.start, b.start) })
	return units
}

// filePath mends a name that debug/dwarf read from a version 5 table. There it puts a directory
// before a file's name even if that is absolute, and leaves a relative directory as it is.
func filePath(unit *dwarf.Entry, name string) string {
	dir, _ := unit.Val(dwarf.AttrCompDir).(string)
	primary, _ := unit.Val(dwarf.AttrName).(string)
	switch {
	case path.IsAbs(primary) && name == path.Join(dir, primary):
		return primary
	case path.IsAbs(dir) && !path.IsAbs(name):
		return path.Join(dir, name)
	}
	return name
}

func readRows(data *dwarf.Data, unit *dwarf.Entry) []row {
	lines, err := data.LineReader(unit)
	if lines == nil || err != nil {
		return nil
	}
	var rows []row
	var open row
	paths := map[*dwarf.LineFile]string{}
	for entry := new(dwarf.LineEntry); lines.Next(entry) == nil; {
		if open.line != 0 && open.start < entry.Address {
			open.end = entry.Address
			rows = append(rows, open)
		}
		open.start = entry.Address
		if entry.EndSequence {
			open = row{}
		} else if entry.Line != 0 && entry.File != nil {
			if paths[entry.File] == "" {
				paths[entry.File] = disarm.Line(filePath(unit, entry.File.Name))
			}
			open.file, open.line = paths[entry.File], entry.Line
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.start, b.start) })
	return rows
}
