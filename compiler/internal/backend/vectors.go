package backend

import (
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/live"
	"github.com/rvsim/rvsim/compiler/internal/machine"
	"github.com/rvsim/rvsim/compiler/internal/regalloc"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// lowerVectorCalls moves vectors to and from where the calling convention has them.
func lowerVectorCalls(j *job) error {
	j.vectorConvention = followsVectorConvention(j.Func)
	for in := range j.Insts() {
		if err := cmp.Or(checkPhysical(in), checkVectorResults(in)); err != nil {
			return err
		}
	}
	j.Rewrite(func(b *mir.Block, in *mir.Inst) {
		c := builder{j.Func, b, in.Pos}
		switch in.Kind {
		case mir.Params:
			c.receiveVectors(in)
		case mir.Call:
			c.passVectors(in)
			switch known := j.callees[in.Args[0].Sym]; {
			case known == scalarCallee:
				in.KeepsVectorState = true
			case known == ourCallee && isVectorCall(in): // clang's callees do not keep these, though they should
				in.Clobbers[mir.BankV] = ^calleeSavedV
			default:
				in.Clobbers[mir.BankV] = ^mir.RegSet(0)
			}
			if destroyed, ok := j.destroys[in.Args[0].Sym]; ok {
				in.Clobbers[mir.BankV] &= destroyed
			}
			c.receiveVectors(in)
		case mir.Return:
			c.passVectors(in)
			b.Append(in)
		case mir.InlineAsm:
			setAsmClobbers(in)
			b.Append(in)
		default:
			b.Append(in)
		}
	})
	return nil
}

// checkPhysical refuses hand-allocated code that could be lowered only by moving registers about,
// which might overwrite others that its author is using.
func checkPhysical(in *mir.Inst) error {
	if in.Kind == mir.Machine {
		return nil
	}
	crosses := in.Kind == mir.Params || in.Kind == mir.Call || in.Kind == mir.Return
	for _, list := range [][]mir.Reg{argRegisters(in), in.Defs} {
		var p placer
		for _, r := range list {
			switch {
			case r.Bank() != mir.BankV || r.IsVirtual():
			case crosses && p.vector(r.Class()).Unit() != r.Unit():
				return mir.Errorf(in.Pos, "the calling convention does not put that vector in %v", r)
			case !crosses && in.Kind != mir.Undef && (in.Kind != mir.Copy || r.Class().Fields() > 1):
				return mir.Errorf(in.Pos, "this needs virtual vector registers, not %v", r)
			}
		}
	}
	return nil
}

// checkVectorResults refuses results that would go by reference, to a frame that is gone.
func checkVectorResults(in *mir.Inst) error {
	var results []mir.Reg
	switch in.Kind {
	case mir.Call:
		results = in.Defs
	case mir.Return:
		results = argRegisters(in)
	}
	var p placer
	for _, r := range results {
		if r.Bank() == mir.BankV && p.vector(r.Class()) == mir.NoReg {
			const format = "a function's vector results must fit in v%d to v%d"
			return mir.Errorf(in.Pos, format, firstVectorArg, endVectorArgs-1)
		}
	}
	return nil
}

func argRegisters(in *mir.Inst) (regs []mir.Reg) {
	for _, arg := range in.Args {
		regs = append(regs, arg.Reg)
	}
	return regs
}

func (c builder) passVectors(in *mir.Inst) {
	var p placer
	for i := range in.Args {
		r := &in.Args[i].Reg
		if r.Bank() != mir.BankV {
			continue
		}
		if i < len(in.Args)-in.Variadic {
			if to := p.vector(r.Class()); to != mir.NoReg {
				c.copy(to, *r)
				*r = to
				continue
			}
		}
		slot := machine.NewSlotFor(c.f, *r)
		c.store(*r, slot)
		*r = c.address(mir.InSlot(slot, 0))
	}
}

// receiveVectors appends in, and then takes its vector results from their places.
func (c builder) receiveVectors(in *mir.Inst) {
	var p placer
	c.add(in)
	for i, r := range in.Defs {
		if r.Bank() != mir.BankV {
			continue
		}
		in.Defs[i] = p.vector(r.Class())
		if in.Defs[i] != mir.NoReg {
			c.copy(r, in.Defs[i])
			continue
		}
		in.Defs[i] = c.f.NewReg(mir.Int)
		address, field := in.Defs[i], machine.GroupOf(r.Class().Align())
		for n := 0; n < r.Size(); n += field.Size() {
			if n > 0 {
				bytes := c.op(isa.MUL, mir.R(c.pseudo(mir.VLenB)), mir.R(c.constant(int64(field.Size()))))
				address = c.op(isa.ADD, mir.R(address), mir.R(bytes))
			}
			c.add(machine.Load(r.Part(n, field), mir.Mem(address, 0)))
		}
	}
}

func allocateVectors(j *job) error {
	opts := regalloc.Options{Policy: j.opts.Spill, Withheld: j.opts.Withheld}
	if j.vectorConvention && !j.Naked {
		opts.Costly[mir.BankV] = calleeSavedV
	}
	if err := regalloc.Run(j.Func, live.Vectors, opts); err != nil {
		return err
	}
	var written mir.RegSet
	for in := range j.Insts() {
		if in.Kind == mir.Copy && in.Def().Bank() == mir.BankV {
			*in = *machine.Move(in.Def(), in.Args[0].Reg).At(in.Pos)
		}
		written |= writtenBy(in, mir.BankV)
	}
	if j.opts.LookIntoCallees && j.callees[j.Name] == ourCallee && isTransparent(j.Func) {
		j.destroys[j.Name] = written
	}
	saveVectors(j.Func, written&opts.Costly[mir.BankV])
	return nil
}

// writtenBy returns the registers of a bank that an allocated instruction writes or destroys.
func writtenBy(in *mir.Inst, bank mir.Bank) mir.RegSet {
	set := in.Clobbers[bank]
	for _, r := range in.Defs {
		if r.Bank() == bank {
			set |= r.Set()
		}
	}
	return set
}

// saveVectors stores some registers on entry and reloads them before each return.
func saveVectors(f *mir.Func, set mir.RegSet) {
	for size := 8; size > 0; size /= 2 {
		for n := 0; n < 32; n += size {
			if r := mir.Physical(machine.GroupOf(size), n); set&r.Set() == r.Set() {
				saveGroup(f, r)
				set &^= r.Set()
			}
		}
	}
}

func saveGroup(f *mir.Func, r mir.Reg) {
	slot := machine.NewSlotFor(f, r)
	code := func(access func(mir.Reg, mir.Operand) *mir.Inst, pos mir.Pos) []*mir.Inst {
		c := builder{f, new(mir.Block), pos}
		c.transfer(access, r, slot)
		return c.b.Insts
	}
	entry, start := f.Entry(), 0
	if entry.Insts[0].Kind == mir.Params {
		start = 1
	}
	entry.Insts = slices.Insert(entry.Insts, start, code(machine.Store, f.Pos)...)
	for _, b := range f.Blocks {
		if b.Term().Kind == mir.Return {
			b.InsertBeforeTerm(code(machine.Load, b.Term().Pos)...)
		}
	}
}

func checkVectorsAllocated(f *mir.Func) error { return machine.CheckAllocated(f, mir.BankV) }
