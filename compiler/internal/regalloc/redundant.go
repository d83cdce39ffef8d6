package regalloc

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/live"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// contents says which physical registers are known to hold the same bits: those with equal entries.
type contents [mir.PhysicalUnits]content

// A content is a constant, or else whatever one write produced.
type content struct {
	write    int // counted from 1; 0 for a constant
	constant int64
}

type tracker struct {
	file   live.File
	writes int
}

// dropRedundant removes the copies and constants that put in a register what it holds already, such
// as a mask that is still in v0. A block with one predecessor starts with what that one knew.
func dropRedundant(flow *mir.Flow, file live.File) {
	t := tracker{file: file}
	for _, b := range flow.Order {
		if len(b.Preds) != 1 {
			var unknown contents
			for unit := range unknown {
				unknown[unit] = t.fresh()
			}
			unknown[mir.Zero.Unit()] = content{}
			t.visit(b, unknown)
		}
	}
}

func (t *tracker) visit(b *mir.Block, held contents) {
	for b != nil {
		b.Insts = slices.DeleteFunc(b.Insts, func(in *mir.Inst) bool { return t.isRedundant(in, &held) })
		var next *mir.Block // the last is not visited by recursion, so long chains need no stack
		for _, succ := range b.Succs {
			if len(succ.Preds) > 1 {
				continue
			}
			if next != nil {
				t.visit(next, held)
			}
			next = succ
		}
		b = next
	}
}

func (t *tracker) fresh() content {
	t.writes++
	return content{write: t.writes}
}

// readOriginal has an instruction that overwrites a value read it in place, rather than wait for the copy that
// was made to keep it.
func readOriginal(in *mir.Inst, held *contents) {
	if in.Kind != mir.Machine || in.Vec == nil || in.Vec.Passthru == mir.NoReg || in.Vec.Mask != mir.NoReg {
		return
	}
	original, row := in.Vec.Passthru, in.Op.Info()
	differs := func(o isa.Operand) bool { return o.Kind == isa.VReg && (o.Shape != isa.Scaled || o.Scale != 0) }
	if row.Lanes != isa.Elementwise || row.Has(isa.NoOverlap) || slices.ContainsFunc(row.Operands, differs) {
		return
	}
	contentsOf := func(r mir.Reg) []content { return held[r.Unit():][:r.Size()] }
	for i := range in.Args {
		r := &in.Args[i].Reg
		if r.Class() == original.Class() && slices.Equal(contentsOf(*r), contentsOf(original)) {
			*r = original
		}
	}
}

// isRedundant applies an instruction to what registers hold, and reports whether it changes nothing.
func (t *tracker) isRedundant(in *mir.Inst, held *contents) bool {
	if d := in.Def(); t.file.Has(d) && (in.Kind == mir.Copy || in.Kind == mir.Const) {
		to, from := held[d.Unit():][:d.Size()], []content{{constant: in.Args[0].Imm}}
		if in.Kind == mir.Copy {
			from = held[in.Args[0].Reg.Unit():][:d.Size()]
		}
		if slices.Equal(to, from) {
			return true
		}
		copy(to, from)
		return false
	}
	if t.file == live.Vectors {
		readOriginal(in, held)
	}
	for _, r := range in.Defs {
		if !r.IsVirtual() && r != mir.Zero {
			for i := range r.Size() {
				held[r.Unit()+i] = t.fresh()
			}
		}
	}
	for r := range destroyedBy(in) {
		held[r.Unit()] = t.fresh()
	}
	return false
}
