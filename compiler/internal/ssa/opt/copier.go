package opt

import "github.com/rvsim/rvsim/compiler/internal/ssa"

// copier copies a set of blocks into a function, which need not be their own.
type copier struct {
	into    *ssa.Func
	blocks  map[*ssa.Block]*ssa.Block
	values  map[*ssa.Value]*ssa.Value
	outside func(*ssa.Value) *ssa.Value // what stands for a value that the blocks do not define
}

func newCopier(into *ssa.Func, outside func(*ssa.Value) *ssa.Value) *copier {
	return &copier{into, map[*ssa.Block]*ssa.Block{}, map[*ssa.Value]*ssa.Value{}, outside}
}

// copyBlocks leaves nil for each edge to or from another block, for the caller to fill in.
func (c *copier) copyBlocks(blocks []*ssa.Block) {
	for _, b := range blocks {
		c.blocks[b] = c.into.NewBlock()
		for v := range b.All() {
			c.values[v] = cloneInto(c.blocks[b], v)
		}
	}
	for _, b := range blocks {
		copied := c.blocks[b]
		copied.Preds, copied.Succs = c.copiesOf(b.Preds), c.copiesOf(b.Succs)
		for v := range copied.All() {
			for i, a := range v.Args {
				v.Args[i] = c.translate(a)
			}
		}
	}
}

func (c *copier) copiesOf(blocks []*ssa.Block) []*ssa.Block {
	copies := make([]*ssa.Block, len(blocks))
	for i, b := range blocks {
		copies[i] = c.blocks[b]
	}
	return copies
}

func (c *copier) translate(v *ssa.Value) *ssa.Value {
	if c.values[v] == nil {
		c.values[v] = c.outside(v)
	}
	return c.values[v]
}

// cloneInto adds a copy of v to b, as its terminator if v is one.
func cloneInto(b *ssa.Block, v *ssa.Value) *ssa.Value {
	c := b.Func.Clone(v)
	if v != v.Block.Term {
		return b.Append(c)
	}
	b.Term, c.Block = c, b
	return c
}

// isAsm reports whether v is an asm statement, which may define labels and so is not duplicated
// within its function.
func isAsm(v *ssa.Value) bool { return v.Op == ssa.OpAsm }
