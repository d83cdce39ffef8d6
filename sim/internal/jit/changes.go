package jit

import (
	"encoding/binary"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// pages is what lets a change to the guest's code drop only the sites that it touches.
type pages struct {
	// isVolatile has the pages that hold sites, and says whether a store can change each.
	isVolatile map[uint64]bool
	// steady is one of those pages that no store can change. The next site is likely to be on it too.
	steady mem.Range
	// volatile lists the sites on such pages. Each fence compares them with memory.
	volatile []volatileSite
}

type volatileSite struct {
	*region.Site
	fences int
}

// maxFences is how many comparisons cost about as much as decoding and translating a block again.
// A site is dropped after so many, which keeps old code from making every fence slow.
const maxFences = 256

func (e *engine) notePages(s *region.Site) {
	if end := s.PC + uint64(s.Size); e.steady.Start <= s.PC && end <= e.steady.End {
		return
	}
	if e.isVolatile == nil {
		e.isVolatile = map[uint64]bool{}
	}
	isVolatile := false
	for page := mem.PageDown(s.PC); page < s.PC+uint64(s.Size); page += mem.PageSize {
		volatile, known := e.isVolatile[page]
		if !known {
			volatile = e.memory.Volatile(page)
			e.isVolatile[page] = volatile
		}
		isVolatile = isVolatile || volatile
	}
	if isVolatile {
		e.volatile = append(e.volatile, volatileSite{Site: s})
	} else {
		e.steady = mem.Range{Start: mem.PageDown(s.PC), End: mem.PageDown(s.PC) + mem.PageSize}
	}
}

func (e *engine) dropChangedCode() {
	fenced := false
	for changed := range e.memory.CodeChanges(e.codeVersion) {
		switch changed {
		case mem.Range{}:
			fenced = true
		case mem.Range{End: mem.Size}:
			e.flush()
		default:
			e.dropPages(changed)
		}
	}
	if fenced {
		e.dropOverwritten()
	}
	e.codeVersion = e.memory.CodeVersion()
}

func (e *engine) dropPages(r mem.Range) {
	e.steady = mem.Range{}
	drop := func(page uint64) {
		if _, known := e.isVolatile[page]; known && r.Start <= page && page < r.End {
			delete(e.isVolatile, page)
			e.dropBetween(page, page+mem.PageSize)
		}
	}
	if (r.End-r.Start)/mem.PageSize > uint64(len(e.isVolatile)) {
		for page := range e.isVolatile {
			drop(page)
		}
		return
	}
	for page := r.Start; page < r.End; page += mem.PageSize {
		drop(page)
	}
}

// dropBetween drops the sites whose blocks have any of the bytes from start up to end.
func (e *engine) dropBetween(start, end uint64) {
	for s := range e.sites.Between(start-min(start, interp.MaxBlockSize), end) {
		if s.PC+uint64(s.Size) > start {
			e.drop(s)
		}
	}
}

func (e *engine) dropOverwritten() {
	for i := range e.volatile {
		v := &e.volatile[i]
		v.fences++
		if v.Block != nil && (v.fences > maxFences || !e.matchesMemory(v.Site)) {
			e.drop(v.Site)
		}
	}
	e.volatile = slices.DeleteFunc(e.volatile, func(v volatileSite) bool { return v.Block == nil })
}

func (e *engine) matchesMemory(s *region.Site) bool {
	code := e.memory.Slice(s.PC, uint64(s.Size), mem.Exec)
	if code == nil {
		return false
	}
	for i := range s.Block.Len() {
		in, word := s.Block.At(i)
		if in.Size == 2 && binary.LittleEndian.Uint16(code) != uint16(word) {
			return false
		}
		if in.Size == 4 && binary.LittleEndian.Uint32(code) != word {
			return false
		}
		code = code[in.Size:]
	}
	return true
}

func (e *engine) drop(s *region.Site) {
	if e.cache != nil {
		e.cache.Drop(s)
	}
	e.interp.Settle(s.Block)
	e.sites.Remove(s)
}
