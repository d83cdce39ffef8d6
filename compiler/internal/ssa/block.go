package ssa

import (
	"iter"
	"slices"
)

// Block is a basic block. At most one edge joins one block to another.
type Block struct {
	ID     int // unique in its function, below Func.NumBlocks
	Func   *Func
	Values []*Value // phis first
	Term   *Value
	Preds  []*Block
	Succs  []*Block
}

// All yields b's values and then its terminator.
func (b *Block) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
		if b.Term != nil {
			yield(b.Term)
		}
	}
}

// Phis returns the phis with which b starts.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == OpPhi {
		n++
	}
	return b.Values[:n:n]
}

// Append puts v last in b, before the terminator, and returns it.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// NewPhi adds a phi to b.
func (b *Block) NewPhi(t Type, args ...*Value) *Value {
	v := b.Func.NewValue(OpPhi, t, args...)
	v.Block = b
	b.Values = slices.Insert(b.Values, len(b.Phis()), v)
	return v
}

// PredIndex returns the position of pred among b's predecessors and its phis' operands, or -1.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// AddEdge makes succ the next successor of b. The caller extends succ's phis.
func (b *Block) AddEdge(succ *Block) {
	b.Succs = append(b.Succs, succ)
	succ.Preds = append(succ.Preds, b)
}
