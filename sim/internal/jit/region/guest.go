package region

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// Guest is the machine that code is translated for.
type Guest struct {
	Memory *mem.Memory
	Config vstate.Config
	Shared bool    // other processes may write some of Memory
	Lacks  isa.Ext // see hart.Hart, and its Withheld
}

// Inst is an instruction in the guest's memory.
type Inst struct {
	isa.Inst
	PC   uint64
	Word uint32
	// Bounds, unless it is nil, says when an observer need not see the instruction.
	Bounds *interp.Bounds
}

// Next returns the address of the instruction that follows.
func (in *Inst) Next() uint64 { return in.PC + uint64(in.Size) }

// Admits reports whether instruction i of a site's block may be in a region. It may not if it is
// always watched, or if only the interpreter knows whether this machine has it.
func (g *Guest) Admits(s *Site, i int) bool {
	if s.Watched && s.Block.Watched(i) && s.Block.Bounds(i) == nil {
		return false
	}
	if g.Lacks == 0 && g.Config.Embedded == 0 {
		return true
	}
	in, word := s.Block.At(i)
	switch info := in.Op.Info(); {
	case isa.RV64.Missing(word, g.Lacks) != 0:
		return false
	case info.Ext == isa.Zicsr:
		return g.Lacks&(isa.F|isa.Zve32x) == 0
	case info.IsVector():
		return g.Config.Embedded == 0
	}
	return true
}
