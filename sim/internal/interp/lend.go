package interp

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Block is a decoded run of instructions, of which only the last may jump. It is lent to the
// translator, which keeps a table of its own and decides when the code is stale.
type Block = block

// Decode returns the block at h.PC, or the trap of its first instruction.
func (e *Engine) Decode(h *hart.Hart) (*Block, *hart.Stop) {
	e.Hart = h
	return e.decode(h.PC)
}

// RunDecoded executes a block from Decode, which starts at h.PC, but nothing past limit. The hart
// must be Direct.
func (e *Engine) RunDecoded(h *hart.Hart, b *Block, limit uint64) *hart.Stop {
	e.Hart = h
	return e.runBlock(b, limit)
}

// Settle makes Counts include the runs of a block from Decode so far.
func (e *Engine) Settle(b *Block) { e.settleCount(b) }

// Len returns how many instructions the block has.
func (b *block) Len() int { return len(b.insts) }

// Size returns how many bytes they take.
func (b *block) Size() uint16 { return b.size }

// UsesVectors reports whether any belongs to the vector unit.
func (b *block) UsesVectors() bool { return b.vectors }

// HasHooks reports whether any is Watched.
func (b *block) HasHooks() bool { return b.watched }

// At returns an instruction of the block, and its encoding.
func (b *block) At(i int) (*isa.Inst, uint32) { return b.inst(i), b.words[i] }

// Watched reports whether an observer has a hook on an instruction of the block.
func (b *block) Watched(i int) bool {
	if b.brackets != nil && (b.brackets[i].breaks != nil || b.brackets[i].after != nil) {
		return true
	}
	return b.insts[i].before != nil && (b.hooked == nil || b.hooked[i])
}

// Bounds returns those within which a watched instruction may be translated, or nil.
func (b *block) Bounds(i int) *Bounds {
	if i >= len(b.bounds) {
		return nil
	}
	return b.bounds[i]
}

// MaxBlockSize bounds the bytes of a block.
const MaxBlockSize = 4 * maxBlockLength
