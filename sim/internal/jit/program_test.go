package jit

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// The registers that random instructions do not write.
const (
	regLink    = 1
	regCounter = 28 // and the next, for an inner loop
)

var pointerRegs = []uint8{2, 9, 30}

// generator writes programs of nested loops, branches and calls around random instructions.
type generator struct {
	values
	ops    []isa.Op
	vtype  vstate.VType // likely, at this point of the program
	depth  int
	called bool // the code is in a function, which makes no calls
}

func newGenerator(v values) *generator {
	g := &generator{values: v, vtype: v.vtype()}
	byUnit := map[isa.Unit][]isa.Op{}
	for _, op := range straightOps() {
		info := op.Info()
		// Segments and may-be-operations have so many rows that they would crowd out the rest, and
		// fence.i throws all code away.
		if (op == isa.FENCE_I || info.Ext == isa.Zimop || len(info.Operands) > 0 && info.Operands[0].Fields > 1) && v.IntN(8) > 0 {
			continue
		}
		byUnit[info.Unit] = append(byUnit[info.Unit], op)
	}
	if v.IntN(3) == 0 { // scalar code has the most to keep track of between instructions
		units := []isa.Unit{isa.IntALU, isa.IntALU, isa.IntALU, isa.IntALU, isa.IntMul, isa.Load, isa.Store}
		for _, unit := range units {
			for range 6 {
				g.ops = append(g.ops, oneOf(v, byUnit[unit]...))
			}
		}
		g.ops = append(g.ops, isa.ADDI, isa.ADDIW, isa.ADDW, isa.XOR, isa.ANDI, isa.SRAI, isa.SLTU, isa.LW, isa.DIVW)
		return g
	}
	// Each program has a few kinds of instruction, so that they meet often.
	for range 2 + v.IntN(8) {
		if ops := byUnit[oneOf(v, isa.IntALU, isa.Load, isa.Store, isa.VectorALU, isa.Unit(v.IntN(int(isa.VectorCrypto))), isa.Unit(v.IntN(int(isa.VectorCrypto))))]; ops != nil {
			for range 8 {
				g.ops = append(g.ops, oneOf(v, ops...))
			}
		}
	}
	g.ops = append(g.ops, isa.ADDI, oneOf(v, isa.LUI, isa.AUIPC, isa.ADDIW), isa.VMSLT_VV, isa.VMERGE_VVM)
	return g
}

func (g *generator) sequence(n int) (code []isa.Inst) {
	for range n {
		switch roll := g.IntN(40); {
		case roll < 2 && g.depth < 2:
			code = append(code, g.loop()...)
		case roll < 5:
			code = append(code, g.choice()...)
		case roll < 6:
			code = append(code, g.call()...)
		case roll < 9:
			code = append(code, g.setting()...)
		case roll < 11:
			code = append(code, g.movePointer()...)
		case roll < 13:
			code = append(code, g.idiom()...)
		case roll < 14:
			code = append(code, g.rotation()...)
		default:
			code = append(code, g.single()...)
		}
	}
	return code
}

func span(code []isa.Inst) int64 { return 4 * int64(len(code)) }

func (g *generator) loop() []isa.Inst {
	counter := uint8(regCounter + g.depth)
	g.depth++
	body := append(g.sequence(1+g.IntN(20)), isa.Inst{Op: isa.ADDI, Rd: counter, Rs1: counter, Imm: -1})
	g.depth--
	return slices.Concat([]isa.Inst{{Op: isa.ADDI, Rd: counter, Imm: 2 + g.Int64N(12)}}, body,
		[]isa.Inst{{Op: isa.BLT, Rs2: counter, Imm: -span(body)}})
}

func (g *generator) choice() []isa.Inst {
	yes, no := g.sequence(g.IntN(4)), g.sequence(g.IntN(3))
	flicker := g.IntN(2) == 0
	if flicker { // a branch round moves that goes each way in turn
		yes, no = nil, nil
		for range 1 + g.IntN(3) {
			yes = append(yes, g.writable(g.inst(oneOf(g.values, isa.ADD, isa.ADDW, isa.ADDI, isa.ADDIW, isa.LUI))))
		}
	}
	if len(no) > 0 {
		yes = append(yes, isa.Inst{Op: isa.JAL, Imm: 4 + span(no)})
	}
	branch := g.inst(oneOf(g.values, isa.BEQ, isa.BNE, isa.BLT, isa.BGE, isa.BLTU, isa.BGEU))
	branch.Rs1, branch.Imm = oneOf(g.values, branch.Rs1, regCounter), 4+span(yes)
	if flicker {
		branch.Rs1, branch.Rs2 = oneOf[uint8](g.values, a0, 5), 0
		parity := isa.Inst{Op: isa.ANDI, Rd: branch.Rs1, Rs1: regCounter, Imm: 1}
		return slices.Concat([]isa.Inst{parity, branch}, yes)
	}
	return slices.Concat([]isa.Inst{branch}, yes, no)
}

// call makes a function, jumps over it, and calls it in one of the ways that compilers do.
func (g *generator) call() []isa.Inst {
	if g.called {
		return nil
	}
	g.called = true
	body := g.sequence(1 + g.IntN(4))
	g.called = false
	// The translator cannot know the link after xori. A return may be odd, or go to somewhere unexpected.
	hide := isa.Inst{Op: isa.XORI, Rd: regLink, Rs1: regLink}
	body = append(body, oneOf(g.values, nil, []isa.Inst{hide})...)
	body = append(body, isa.Inst{Op: isa.JALR, Rs1: regLink, Imm: oneOf[int64](g.values, 0, 0, 0, 1, 4)})
	if g.IntN(4) == 0 { // a stub that jumps on
		const t1 = 6
		body = slices.Concat([]isa.Inst{
			{Op: isa.AUIPC, Rd: t1}, {Op: isa.XORI, Rd: t1, Rs1: t1}, {Op: isa.JALR, Rd: t1, Rs1: t1, Imm: 12},
		}, body)
	}
	call := oneOf(g.values,
		[]isa.Inst{{Op: isa.JAL, Rd: regLink, Imm: 12}},
		[]isa.Inst{{Op: isa.AUIPC, Rd: regLink}, {Op: isa.JALR, Rd: regLink, Rs1: regLink, Imm: 16}},
		[]isa.Inst{{Op: isa.AUIPC, Rd: regLink}, hide, {Op: isa.JALR, Rd: regLink, Rs1: regLink, Imm: 20}})
	after := []isa.Inst{{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}, {Op: isa.JAL, Imm: 4 + span(body)}}
	return slices.Concat(call, after, body)
}

// idiom makes two instructions that are translated as one, or nearly are.
func (g *generator) idiom() []isa.Inst {
	ops := oneOf(g.values,
		[2]isa.Op{isa.SLLI, isa.SRLI}, [2]isa.Op{isa.SLLI, isa.SRAI}, [2]isa.Op{isa.SLLI, isa.ADD},
		[2]isa.Op{isa.SLLIW, isa.SRLIW}, [2]isa.Op{isa.SLLIW, isa.SRAIW},
		[2]isa.Op{isa.LUI, isa.ADDIW}, [2]isa.Op{isa.AUIPC, isa.ADDI},
		[2]isa.Op{isa.ADD, isa.SLTU}, [2]isa.Op{isa.MULHU, isa.MUL}, [2]isa.Op{isa.MUL, isa.MULH})
	first, second := g.writable(g.inst(ops[0])), g.writable(g.inst(ops[1]))
	switch {
	case first.Op.Info().Unit == isa.IntMul:
		second.Rs1, second.Rs2 = first.Rs2, first.Rs1
		return []isa.Inst{first, second}
	case second.Op == isa.SLTU:
		second.Rs2 = oneOf(g.values, first.Rs1, first.Rs2)
	case second.Op == isa.ADD:
		first.Imm = g.Int64N(5)
	case first.Op == isa.SLLI:
		first.Imm = oneOf[int64](g.values, 32, 32, 48, 56, 40)
		second.Imm = first.Imm - oneOf[int64](g.values, 0, 0, 2, -1)
		if g.IntN(3) == 0 {
			first.Imm, second.Imm = g.Int64N(64), 30+g.Int64N(34)
		}
	case first.Op == isa.SLLIW:
		first.Imm = oneOf[int64](g.values, 16, 24, 8)
		second.Imm = first.Imm - oneOf[int64](g.values, 0, 0, 1)
	}
	second.Rs1, second.Rd = first.Rd, oneOf(g.values, first.Rd, first.Rd, second.Rd)
	code := []isa.Inst{first}
	for range oneOf(g.values, 0, 0, 1, 3) { // a scheduler has come between them
		between := g.writable(g.inst(oneOf(g.values, isa.ADD, isa.ADDIW, isa.SLLI, isa.AUIPC, isa.LW)))
		between.Rs1 = oneOf(g.values, between.Rs1, between.Rs1, first.Rd, pointerRegs[0])
		code = append(code, between)
	}
	return append(code, second)
}

// rotation makes two shifts and an or, which most often amount to one, with anything between them.
func (g *generator) rotation() []isa.Inst {
	reg := func() uint8 { return uint8(8 * g.IntN(4)) }
	source, left, right, by := reg(), reg(), reg(), 1+g.Int64N(31)
	return slices.Concat(
		[]isa.Inst{{Op: isa.VSLL_VI, Rd: left, Rs2: source, Imm: by}},
		oneOf(g.values, nil, nil, g.single()),
		[]isa.Inst{
			{Op: isa.ADDI, Rd: a0, Imm: oneOf(g.values, -by, -by, -by, by)},
			{Op: isa.VSRL_VX, Rd: right, Rs2: source, Rs1: a0},
		},
		oneOf(g.values, nil, nil, g.single()),
		[]isa.Inst{{Op: isa.VOR_VV, Rd: 8 + reg()%24, Rs2: left, Rs1: right, Masked: g.IntN(8) == 0}})
}

func (g *generator) setting() []isa.Inst {
	if g.IntN(5) == 0 {
		return []isa.Inst{{Op: isa.CSRRWI, Rs1: uint8(g.IntN(5)), Imm: int64(oneOf(g.values, isa.VXRM, isa.FRM, isa.FFlags))}}
	}
	if g.IntN(8) == 0 {
		return []isa.Inst{{Op: isa.CSRRS, Rd: a0, Imm: int64(oneOf(g.values, isa.VL, isa.VLENB, isa.FFlags))}}
	}
	in := g.writable(g.inst(oneOf(g.values, isa.VSETVLI, isa.VSETVLI, isa.VSETIVLI, isa.VSETVL)))
	in.Rs1 = oneOf(g.values, in.Rs1, regCounter, regCounter+1, 0)
	t := g.values.vtype()
	for keep := in.Op == isa.VSETVLI && in.Rs1 == 0 && g.IntN(2) == 0; keep; t = g.values.vtype() {
		if in.Rd = 0; t.Ratio() == g.vtype.Ratio() {
			break
		}
	}
	g.vtype = t
	if in.Op == isa.VSETVL {
		in.Rs2 = oneOf[uint8](g.values, a1, 5)
		asked := oneOf(g.values, int64(t), int64(t), int64(t), g.Int64N(512), -1)
		return []isa.Inst{{Op: isa.XORI, Rd: in.Rs2, Imm: asked}, in}
	}
	in.Imm = int64(t)
	return []isa.Inst{in}
}

func (g *generator) movePointer() []isa.Inst {
	r := oneOf(g.values, pointerRegs...)
	nudge := isa.Inst{Op: isa.ADDI, Rd: r, Rs1: oneOf(g.values, pointerRegs...), Imm: 8*g.Int64N(64) - 256}
	if g.IntN(3) > 0 {
		return []isa.Inst{nudge}
	}
	nudge.Rs1 = r
	return []isa.Inst{{Op: isa.LUI, Rd: r, Imm: dataStart/mem.PageSize + g.Int64N(5)}, nudge}
}

func (g *generator) single() []isa.Inst {
	in, _ := g.legalInst(oneOf(g.values, g.ops...), g.vtype)
	if o := in.Op.Info().Operand(isa.SlotRs1); o != nil && o.Base {
		in.Rs1 = oneOf(g.values, pointerRegs...)
	}
	return []isa.Inst{g.writable(in)}
}

// writable keeps an instruction from writing a register that the program's structure needs.
func (g *generator) writable(in isa.Inst) isa.Inst {
	reserved := in.Rd == regLink || in.Rd == regCounter || in.Rd == regCounter+1 || slices.Contains(pointerRegs, in.Rd)
	if o := in.Op.Info().Operand(isa.SlotRd); o != nil && o.Kind == isa.XReg && reserved {
		in.Rd = 10
	}
	return in
}

func TestRandomPrograms(t *testing.T) { onEachHost(t, randomPrograms) }

func randomPrograms(t *testing.T, onlyAVX2 bool) {
	for i := range 800 * *effort {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			v := newValues(uint64(i)).reroll()
			p := newPair(t, Options{
				Threshold: oneOf(v, 1, 1, 2, 5), Count: v.IntN(4) == 0, WarmUp: oneOf[uint64](v, 0, 0, 0, 7),
				cacheSize: oneOf(v, 0, 0, 0, 0, 0, 8*mem.PageSize), hotRuns: oneOf(v, 1, 1, 3, 8, 0),
				unguarded: v.IntN(6) == 0, Observer: oneOf(v, nil, nil, nil, new(interp.Observer), recording()),
				onlyAVX2: onlyAVX2,
			})
			if i%8 == 0 { // which changes atomics and masked stores everywhere
				sharePage(t, p.jit.memory, mem.Size-mem.PageSize)
				sharePage(t, p.want.memory, mem.Size-mem.PageSize)
			}
			g := newGenerator(v)
			h := v.hart(v.config())
			h.V.SetVL(v.Uint64N(40), g.vtype)
			v.fill(h.V.Regs, g.vtype.SEW(), v.IntN(2) == 0)
			for _, r := range pointerRegs {
				h.X[r] = v.address()
			}
			p.load(g.loop()...)
			p.fillData(v)
			p.start(h)
			p.finish(v.Rand, oneOf(v, 5, 50, 1000))
			require.Equal(t, counts(p.want.engine), counts(p.jit.engine))
		})
	}
}

// TestRareMeetings has sequences that random programs seldom make.
func TestRareMeetings(t *testing.T) {
	e32 := int64(vstate.NewVType(vstate.E32, vstate.M1, true, true))
	setVL := func(vl uint8) isa.Inst { return isa.Inst{Op: isa.VSETIVLI, Rs1: vl, Imm: e32} }
	move := func(to, from uint8) isa.Inst { return isa.Inst{Op: isa.VMV_V_V, Rd: to, Rs1: from} }
	increment := isa.Inst{Op: isa.VADD_VI, Rd: 1, Rs2: 1, Imm: 1}
	tests := map[string][]isa.Inst{
		"a mask is used past the vl that made it": {
			setVL(3), {Op: isa.VMSEQ_VV, Rs2: 1, Rs1: 2}, setVL(8), {Op: isa.VMERGE_VIM, Rd: 3, Rs2: 2, Imm: 1},
		},
		"two varying values of vl follow each other": {
			{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}, {Op: isa.ANDI, Rd: a0, Rs1: a0, Imm: 7},
			{Op: isa.XORI, Rd: a1, Rs1: a0, Imm: 7},
			{Op: isa.VSETVLI, Rs1: a0, Imm: e32}, {Op: isa.VID_V, Rd: 1},
			{Op: isa.VSETVLI, Rs1: a1, Imm: e32}, {Op: isa.VID_V, Rd: 2},
		},
		"flags are saved, raised and restored": {
			{Op: isa.CSRRS, Rd: a1, Imm: int64(isa.FFlags)}, {Op: isa.FDIV_D, Rd: 1, Rs1: 2, Rs2: 3, RM: isa.Dyn},
			{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}, {Op: isa.CSRRW, Rd: 5, Rs1: a0, Imm: int64(isa.FFlags)},
			{Op: isa.FSQRT_D, Rd: 4, Rs1: 5, RM: isa.Dyn}, {Op: isa.CSRRSI, Rs1: 8, Imm: int64(isa.FFlags)},
		},
		"shifts make a rotation, and are read too": {
			setVL(8), {Op: isa.VSLL_VI, Rd: 2, Rs2: 1, Imm: 7}, {Op: isa.VSRL_VI, Rd: 3, Rs2: 1, Imm: 25},
			{Op: isa.VOR_VV, Rd: 1, Rs2: 3, Rs1: 2}, {Op: isa.VADD_VV, Rd: 1, Rs2: 1, Rs1: 3},
		},
		"accumulators change places": {setVL(8), move(4, 2), move(2, 3), move(3, 4), increment},
	}
	for name, body := range tests {
		t.Run(name, func(t *testing.T) {
			p, v := newPair(t, Options{Threshold: 16}), newValues(0)
			h := v.hart(vlen256)
			h.Lacks = 0
			p.load(forever(body...)...)
			p.start(h)
			for range 200 {
				require.Nil(t, p.run(1+v.Uint64N(50)))
			}
		})
	}
}
