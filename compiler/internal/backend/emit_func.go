package backend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rvsim/rvsim/compiler/internal/debuginfo"
	"github.com/rvsim/rvsim/compiler/internal/machine"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// funcEmitter prints one finished function.
type funcEmitter struct {
	*emitter
	layout
	job *job
}

func (e *emitter) function(j *job) error {
	fe := funcEmitter{e, j.layOut(), j}
	if j.Target != e.opts.Target {
		e.line(".option push")
		e.line(".option arch, %v", j.Target)
		defer e.line(".option pop")
	}
	e.define(j.Symbol, "function", ".text", "ax", 2)
	if j.vectorConvention {
		e.markVariantCC(j.Name)
	}
	e.pos, e.spans = mir.Pos{}, nil
	e.locate(j.Pos)
	unwinds := e.opts.Debug && !j.Naked
	if unwinds {
		e.line(".cfi_startproc")
	}
	for i, b := range fe.order {
		var next *mir.Block
		if i+1 < len(fe.order) {
			next = fe.order[i+1]
		}
		if i > 0 {
			e.label(fe.target(b))
		}
		if err := fe.block(b, next); err != nil {
			return err
		}
	}
	if unwinds {
		e.line(".cfi_endproc")
	}
	if e.described != nil && e.spans != nil {
		e.startSpan()
		function := debuginfo.Function{Name: j.Name, Spans: e.spans, Slots: j.variableSlots()}
		e.described.AddFunction(function, e.files[j.Pos.File])
	}
	e.line(".size %s, .-%[1]s", machine.Symbol(j.Name, 0))
	for _, b := range fe.order {
		if b.Term().Kind == mir.Switch {
			fe.jumpTable(b)
		}
	}
	return nil
}

// target returns the label at which a jump to b ends up.
func (e funcEmitter) target(b *mir.Block) string {
	return ".L" + strconv.Itoa(e.job.number) + "_" + strconv.Itoa(e.dest[b.ID].ID)
}

func (e funcEmitter) jumpTable(b *mir.Block) {
	e.line(".section %s", relocatedReadOnly)
	e.line(".p2align 3")
	e.label(e.job.tableLabel(b))
	for _, i := range b.Term().Table {
		e.line(".dword %s", e.target(b.Succs[i]))
	}
}

func (e funcEmitter) block(b, next *mir.Block) error {
	for _, in := range b.Insts {
		if in.Kind != mir.Jump {
			e.locate(in.Pos)
		}
		switch {
		case in.Kind == mir.InlineAsm:
			if err := e.inlineAsm(in); err != nil {
				return err
			}
		case in.Kind == mir.Jump:
			if err := e.jumpOrRepeat(in, b, next); err != nil {
				return err
			}
		case in.IsBranch():
			e.branch(in, b, next)
		default:
			e.instInFrame(in)
		}
	}
	return nil
}

var opposites = map[isa.Op]isa.Op{
	isa.BEQ: isa.BNE, isa.BNE: isa.BEQ, isa.BLT: isa.BGE, isa.BGE: isa.BLT, isa.BLTU: isa.BGEU, isa.BGEU: isa.BLTU,
}

func (e funcEmitter) branch(in *mir.Inst, b, next *mir.Block) {
	code := in.Encodable()
	taken := e.dest[b.Succs[0].ID]
	other := e.dest[b.Succs[1].ID]
	// If both ways need an instruction, the branch takes the one that stays in a loop.
	if taken == next || other != next && e.rank[other.ID] <= e.rank[b.ID] && e.rank[taken.ID] > e.rank[b.ID] {
		code.Op, taken, other = opposites[code.Op], other, taken
	}
	if taken != other {
		e.line("%s", code.Text(func(int64) string { return e.target(taken) }))
	}
	e.jump(in, other, next)
}

// jumpOrRepeat ends b, which jumps. If it goes to the short end of a loop, that is repeated instead.
func (e funcEmitter) jumpOrRepeat(in *mir.Inst, b, next *mir.Block) error {
	to := e.dest[b.Succs[0].ID]
	goesBack := func(succ *mir.Block) bool { return e.rank[e.dest[succ.ID].ID] <= e.rank[b.ID] }
	if to != next && to.Term().IsBranch() && slices.ContainsFunc(to.Succs, goesBack) && canRepeat(to) {
		return e.block(to, next)
	}
	e.jump(in, to, next)
	return nil
}

func canRepeat(b *mir.Block) bool {
	const longest = 4
	return len(b.Insts) <= longest && !slices.ContainsFunc(b.Insts, mustBeUnique)
}

// jump goes to a block, unless it comes next. A short block that returns is repeated instead.
func (e funcEmitter) jump(in *mir.Inst, to, next *mir.Block) {
	to = e.dest[to.ID]
	switch {
	case to == next:
	case to.Term().Kind == mir.Return && canRepeat(to):
		for _, in := range to.Insts {
			e.locate(in.Pos)
			e.instInFrame(in)
		}
	default:
		e.locate(in.Pos)
		e.line("j %s", e.target(to))
	}
}

// instInFrame prints an instruction, and what it does to the frame.
func (e funcEmitter) instInFrame(in *mir.Inst) {
	e.out.WriteString(e.job.before[in])
	e.inst(in)
	e.out.WriteString(e.job.after[in])
}

// inst prints an instruction that names no block.
func (e *emitter) inst(in *mir.Inst) {
	switch in.Kind {
	case mir.Machine:
		e.machine(in)
	case mir.SetVL:
		e.setVL(in)
	case mir.Const:
		e.line("li %v, %d", in.Def(), in.Args[0].Imm)
	case mir.Address:
		e.address(in.Def(), in.Args[0])
	case mir.Call:
		e.call(in)
	case mir.Switch:
		e.line("jr %v", in.Args[0].Reg)
	case mir.Return:
		e.line("ret")
	case mir.Unreachable:
		e.line("unimp")
	default:
		panic(fmt.Sprintf("backend: %v was not lowered", in))
	}
}

func (e *emitter) machine(in *mir.Inst) {
	if in.Site != 0 && e.opts.SiteTable != "" {
		e.label(siteLabel(in.Site))
	}
	e.used |= needs(in)
	if len(in.Args) == 0 || in.Args[len(in.Args)-1].Sym == "" {
		e.line("%s", in.Encodable().Text(nil))
		return
	}
	last, first := in.Args[len(in.Args)-1], in.Def()
	if first == mir.NoReg {
		first = in.Args[0].Reg
	}
	switch address := machine.Symbol(last.Sym, last.Imm); in.Op {
	case isa.LUI:
		e.line("lui %v, %%hi(%s)", first, address)
	case isa.ADDI:
		e.line("addi %v, %v, %%lo(%s)", first, in.Args[0].Reg, address)
	default:
		e.line("%v %v, %%lo(%s)(%v)", in.Op, first, address, last.Reg)
	}
}

func (e *emitter) setVL(in *mir.Inst) {
	vl := max(in.Def(), mir.Zero)
	if avl := in.Vec.AVL; avl.Kind == mir.AVLImm {
		e.line("vsetivli %v, %d, %v", vl, avl.Imm, in.Vec.Type)
	} else {
		e.line("vsetvli %v, %v, %v", vl, max(avl.Reg, mir.Zero), in.Vec.Type)
	}
}

func (e *emitter) address(to mir.Reg, of mir.Operand) {
	address := machine.Symbol(of.Sym, of.Imm)
	if e.opts.PIC && !e.local[of.Sym] && !strings.HasPrefix(of.Sym, ".L") {
		e.line("la %v, %s", to, machine.Symbol(of.Sym, 0))
		if of.Imm != 0 {
			e.line("addi %v, %[1]v, %d", to, of.Imm)
		}
		return
	}
	if slices.Contains(e.module.Weak, of.Sym) { // may be 0, which is not near any pc
		e.line("lui %v, %%hi(%s)", to, address)
		e.line("addi %v, %[1]v, %%lo(%s)", to, address)
		return
	}
	e.line("lla %v, %s", to, address)
}

func (e *emitter) call(in *mir.Inst) {
	callee := in.Args[0]
	if callee.Sym == "" {
		e.line("jalr %v", callee.Reg)
		return
	}
	if isVectorCall(in) {
		e.markVariantCC(callee.Sym)
	}
	e.line("call %s", machine.Symbol(callee.Sym, 0))
}

// mustBeUnique reports whether in is counted, or may define a label, and so cannot be printed twice.
func mustBeUnique(in *mir.Inst) bool {
	return in.Site != 0 || in.Kind == mir.InlineAsm || in.Kind == mir.SetVL
}
