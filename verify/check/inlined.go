package check

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/sim"
)

// outOfHeaders returns the program's own line for an instruction that comes from an inline function
// of a library's header, as the call in glibc's putchar does.
func outOfHeaders(p *sim.Program, at sim.Location) (own sim.Location) {
	if !inHeader(at.File) {
		return at
	}
	// Package dwarf is documented to panic on some damaged files.
	defer func() {
		if recover() != nil {
			own = at
		}
	}()
	symbols := p.Symbols()
	i := slices.IndexFunc(symbols, func(s sim.Symbol) bool { return s.Name == at.Function && at.Offset < s.Size })
	if i < 0 {
		return at
	}
	for _, call := range slices.Backward(inlinedAt(p, symbols[i].Addr+at.Offset)) {
		if !inHeader(call.File) {
			at.File, at.Line = call.File, call.Line
			break
		}
	}
	return at
}

func inHeader(file string) bool {
	return strings.HasPrefix(file, "/usr/") && strings.Contains(file, "/include/")
}

// inlinedAt returns the lines of the inlined calls that an address of the file lies in, outermost first.
func inlinedAt(p *sim.Program, addr uint64) (calls []sim.Location) {
	f, err := elf.NewFile(bytes.NewReader(p.ELF()))
	if err != nil {
		return nil
	}
	data, err := f.DWARF()
	if err != nil {
		return nil
	}
	r := data.Reader()
	unit, err := r.SeekPC(addr)
	if err != nil {
		return nil
	}
	lines, err := data.LineReader(unit)
	if lines == nil || err != nil {
		return nil
	}
	for e, _ := r.Next(); e != nil && e.Tag != dwarf.TagCompileUnit; e, _ = r.Next() {
		if e.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := data.Ranges(e)
		file, _ := e.Val(dwarf.AttrCallFile).(int64)
		line, _ := e.Val(dwarf.AttrCallLine).(int64)
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= addr && addr < r[1] }) && line != 0 {
			calls = append(calls, sim.Location{File: lines.Files()[file].Name, Line: int(line)})
		}
	}
	return calls
}
