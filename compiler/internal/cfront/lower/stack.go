package lower

import (
	"github.com/rvsim/rvsim/compiler/internal/cfront/abi"
	"github.com/rvsim/rvsim/compiler/internal/cfront/tree"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// stackAlign is the alignment that an alloca has by itself.
const stackAlign = 16

func (f *function) allocate(s *tree.Allocate) {
	size, align := f.scalar(s.Size), max(s.Var.Symbol.Align, s.Var.Type.Align())
	if align <= stackAlign {
		f.Store(f.slot(s.Var), f.alloca(size, s.After, s.Var))
		return
	}
	f.Store(f.slot(s.Var), f.alignUp(f.alloca(f.BinaryConst(ssa.OpAdd, size, align), s.After, s.Var), align))
}

// alloca takes stack space that lasts as long as the array owner. It first frees all that came
// later than the array after, which has gone out of scope by now, so that no jump has to.
func (f *function) alloca(size *ssa.Value, after, owner *tree.Var) *ssa.Value {
	if !f.source.Func.HasVLA {
		return f.Emit(ssa.OpAlloca, ssa.I64, size)
	}
	f.Emit(ssa.OpStackRestore, ssa.Void, f.Load(ssa.I64, f.stackAfter[after]))
	p := f.Emit(ssa.OpAlloca, ssa.I64, size)
	f.saveStack(owner)
	return p
}

func (f *function) saveStack(after *tree.Var) {
	if f.stackAfter[after] == nil {
		f.stackAfter[after] = f.NewSlot(ssa.Slot{Size: abi.Word, Align: abi.Word})
	}
	f.Store(f.stackAfter[after], f.Emit(ssa.OpStackSave, ssa.I64))
}

func (f *function) alignUp(p *ssa.Value, align int64) *ssa.Value {
	return f.Binary(ssa.OpPtrAdd, p, f.BinaryConst(ssa.OpAnd, f.Binary(ssa.OpSub, f.long(0), p), align-1))
}
