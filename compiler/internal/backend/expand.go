package backend

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/machine"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// expand spells out the pseudo-instructions that need registers of their own.
func expand(j *job) error {
	j.frame.dynamic = slices.ContainsFunc(j.Slots, func(s *mir.Slot) bool { return s.Vector })
	var switches []*mir.Block
	// Reading the vl that a fault-only-first load leaves waits for the load, so it comes as late as it can.
	unread := mir.NoReg
	j.Rewrite(func(b *mir.Block, in *mir.Inst) {
		c := builder{j.Func, b, in.Pos}
		if in.Kind == mir.Machine && in.Vec != nil {
			in.Vec.AVL = mir.AVL{} // placement has served it, so its register may die
		}
		if unread != mir.NoReg && !canPrecedeReading(in, unread) {
			c.readCSR(unread, isa.VL)
			unread = mir.NoReg
		}
		if in.Kind == mir.Machine && len(in.Defs) == 2 {
			unread, in.Defs = in.Defs[1], in.Defs[:1]
		}
		switch in.Kind {
		case mir.SetVL:
			expandSetVL(c, in)
		case mir.Alloca:
			j.frame.dynamic = true
			size := c.op(isa.ANDI, mir.R(c.op(isa.ADDI, in.Args[0], mir.Imm(stackAlign-1))), mir.Imm(-stackAlign))
			c.set(isa.SUB, mir.SP, mir.R(mir.SP), mir.R(size))
			c.offset(in.Def(), mir.SP, j.frame.outgoing.Size, j.NewReg(mir.Int))
		case mir.StackSave:
			c.add(machine.Move(in.Def(), mir.SP))
		case mir.StackRestore:
			c.add(machine.Move(mir.SP, in.Args[0].Reg))
		case mir.VAStart:
			c.add(mir.Pseudo(mir.Address, in.Def(), mir.InSlot(j.frame.incoming, j.frame.firstVariadic)))
		case mir.Switch:
			switches = append(switches, b)
			b.Append(in)
		default:
			expandOther(c, in)
		}
	})
	if len(switches) > 0 {
		flow := mir.Analyze(j.Func)
		for _, b := range switches {
			j.expandSwitch(flow, b)
		}
	}
	return nil
}

// maxImmediateAVL is the most that vsetivli can ask for.
const maxImmediateAVL = 31

func expandSetVL(c builder, in *mir.Inst) {
	switch avl := in.Vec.AVL; {
	case avl.Kind == mir.AVLImm && avl.Imm > maxImmediateAVL:
		in.Vec.AVL = mir.RegAVL(c.constant(int64(avl.Imm)))
	case avl.Kind == mir.AVLMax && !in.Def().IsVirtual():
		in.Defs = []mir.Reg{c.f.NewReg(mir.Int)} // with x0 for a result it would keep vl instead
	}
	c.add(in)
}

func expandOther(c builder, in *mir.Inst) {
	for i := range in.Args {
		if arg := &in.Args[i]; arg.Slot != nil && arg.Slot.Align > stackAlign {
			address := alignedAddress(c, *arg)
			*arg = mir.R(address)
			if in.Kind == mir.Address {
				in.Kind = mir.Copy
			}
		}
	}
	c.add(in)
}

// canPrecedeReading reports whether an instruction leaves vl alone, and has no need of the register for it.
func canPrecedeReading(in *mir.Inst, vl mir.Reg) bool {
	for r := range in.Regs() {
		if *r == vl {
			return false
		}
	}
	row := in.Op.Info()
	changesVL := row.Has(isa.FirstFault) || row.Unit == isa.VectorConfig || row.Unit == isa.System
	return in.Kind == mir.Machine && !in.IsTerminator() && !changesVL
}

// alignedAddress rounds up into a slot that wants more alignment than the stack has. The frame
// gives such a slot room to spare.
func alignedAddress(c builder, arg mir.Operand) mir.Reg {
	rounded := c.address(mir.InSlot(arg.Slot, arg.Slot.Align-stackAlign))
	address := c.op(isa.AND, mir.R(rounded), mir.R(c.constant(-arg.Slot.Align)))
	c.offset(address, address, arg.Imm, c.f.NewReg(mir.Int))
	return address
}

// expandSwitch makes the operand of b's switch the address to go to.
func (j *job) expandSwitch(flow *mir.Flow, b *mir.Block) {
	in, home := b.Term(), b
	if l := flow.Outermost(b, nil); l != nil {
		home = flow.Idom(l.Header())
	}
	table := j.NewReg(mir.Int)
	home.InsertBeforeTerm(mir.Pseudo(mir.Address, table, mir.Sym(j.tableLabel(b), 0)).At(home.Term().Pos))
	c := builder{j.Func, new(mir.Block), in.Pos}
	entry := c.op(isa.ADD, mir.R(table), mir.R(c.op(isa.SLLI, in.Args[0], mir.Imm(3))))
	// Cores take a jump through ra or t0 for a return, so the allocator has no say.
	in.Args[0].Reg = mir.ParseReg("t1")
	c.copy(in.Args[0].Reg, c.op(isa.LD, mir.Mem(entry, 0)))
	b.InsertBeforeTerm(c.b.Insts...)
}

func (j *job) tableLabel(b *mir.Block) string { return fmt.Sprintf(".Ltable%d_%d", j.number, b.ID) }
