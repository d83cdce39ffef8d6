package jit

import (
	"maps"

	"github.com/rvsim/rvsim/sim/internal/jit/region"
)

// counted is an instruction whose retirements are counted.
type counted struct {
	pc   uint64
	word uint32
}

// addCounts adds what the code in the cache has counted.
func (e *engine) addCounts(counts map[counted]uint64) {
	if e.cache != nil {
		e.cache.Counts(func(in *region.Inst, change uint64) { counts[counted{in.PC, in.Word}] += change })
	}
}

// Counts implements hart.Engine.
func (e *engine) Counts(yield func(pc uint64, word uint32, n uint64)) {
	e.interp.Counts(yield)
	for in, n := range e.singleCounts {
		yield(in.pc, in.word, n)
	}
	counts := maps.Clone(e.flushedCounts)
	e.addCounts(counts)
	for in, n := range counts {
		if n != 0 {
			yield(in.pc, in.word, n)
		}
	}
}
