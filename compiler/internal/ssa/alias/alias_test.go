package alias_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
)

func TestOverlap(t *testing.T) {
	b := ssa.NewBuilder(ssa.NewFunc("f", ssa.Signature{Params: []ssa.Type{ssa.I64, ssa.I64, ssa.I64, ssa.I64}}))
	b.Restrict[2], b.Restrict[3] = true, true
	p, q, restricted, leaked := b.Params[0], b.Params[1], b.Params[2], b.Params[3]
	local, passed := b.NewSlot(ssa.Slot{Size: 8}), b.NewSlot(ssa.Slot{Size: 8})
	b.Store(p, leaked)
	b.Call(b.Global("g"), ssa.Signature{Params: []ssa.Type{ssa.I64}}, passed)
	call, loaded := b.Block.Values[1], b.Load(ssa.I64, q)
	p3, p4, indexed := b.Offset(p, 3), b.Offset(p, 4), b.Binary(ssa.OpPtrAdd, p, loaded)
	loop := b.NewBlock()
	b.Jump(loop)
	b.SetBlock(loop)
	walker, either := loop.NewPhi(ssa.I64, restricted), loop.NewPhi(ssa.I64, leaked, q)
	walker.Args = append(walker.Args, b.Offset(walker, 4))
	b.Jump(loop)
	x, y := b.Global("x"), b.Global("y")
	analysis := alias.New(b.Func)

	for name, c := range map[string]struct {
		x, y *ssa.Value
		want bool
	}{
		"two parameters":                   {p, q, true},
		"adjacent words":                   {p, p4, false},
		"words that share a byte":          {p, p3, true},
		"an unknown index":                 {p4, indexed, true},
		"two globals":                      {x, y, false},
		"a global and a parameter":         {x, p, true},
		"restrict and a parameter":         {restricted, p, false},
		"restrict through a phi":           {walker, loaded, false},
		"restrict and its own phi":         {walker, restricted, true},
		"restrict that was stored":         {leaked, loaded, true},
		"a phi of two objects":             {either, leaked, true},
		"a private slot":                   {local, loaded, false},
		"a slot that went to a call":       {passed, loaded, true},
		"a slot is newer than a parameter": {passed, p, false},
	} {
		x, y := alias.Location{Addr: c.x, Size: 4}, alias.Location{Addr: c.y, Size: 4}
		assert.Equal(t, c.want, analysis.MayOverlap(x, y), name)
		assert.Equal(t, c.want, analysis.MayOverlap(y, x), name)
	}
	assert.False(t, analysis.Clobbers(call, alias.Location{Addr: local}))
	assert.True(t, analysis.Clobbers(call, alias.Location{Addr: passed}))
}
