package jit

import (
	"testing"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/softfloat"
	"github.com/rvsim/rvsim/vstate"
)

// straightOps returns the instructions that go on to the next.
func straightOps() (ops []isa.Op) {
	for op := range isa.Ops() {
		if unit := op.Info().Unit; unit != isa.Branch && unit != isa.Jump && op != isa.EBREAK {
			ops = append(ops, op)
		}
	}
	return ops
}

// TestEveryInstruction runs each at enough values of vl to get the code for VLMAX, for a constant
// short vl, and for any vl.
func TestEveryInstruction(t *testing.T) {
	for _, op := range straightOps() {
		t.Run(op.String(), func(t *testing.T) {
			p, v := newPair(t, Options{Threshold: 1}), newValues(uint64(op))
			p.fillData(values{v.Rand, 0.5})
			for i := range pick(op.Info().Ext == isa.Zicsr, 80, 8) * *effort {
				if in, vtype, ok := v.legalAt(op, vstate.SEW(i%4)); ok {
					p.tryInstruction(v, in, vtype)
				}
			}
		})
	}
}

// legalAt tries for an instruction and a vtype of the given SEW that suit each other.
func (v values) legalAt(op isa.Op, sew vstate.SEW) (in isa.Inst, t vstate.VType, ok bool) {
	for try := 0; try < 40 && !ok; try++ {
		if t = v.vtype(); t.SEW() == sew {
			in, ok = v.legalInst(op, t)
		}
	}
	return in, t, ok
}

func (p *pair) tryInstruction(v values, in isa.Inst, vtype vstate.VType) {
	config, vxrm := v.config(), vstate.VXRM(v.IntN(4))
	program := []isa.Inst{in}
	if v.IntN(4) == 0 {
		// The translator does otherwise with a register whose value it knows.
		li := isa.Inst{Op: isa.ADDI, Rd: oneOf(v, in.Rs1, in.Rs2), Imm: oneOf(v, 1, 3, -1, v.Int64N(70), -v.Int64N(2048))}
		program = []isa.Inst{li, in}
	}
	if v.IntN(4) == 0 && in.Op.Info().Unit >= isa.FloatALU {
		program = append([]isa.Inst{{Op: isa.CSRRWI, Rs1: uint8(softfloat.RMM), Imm: int64(isa.FRM)}}, program...)
	}
	p.load(program...)
	lacks := v.hart(config).Lacks
	for range 8 {
		v = v.reroll()
		h := v.hart(config)
		vlmax := uint64(max(vtype.VLMax(config.VLEN), 1))
		h.V.SetVL(oneOf(v, vlmax, v.Uint64N(vlmax), v.Uint64N(vlmax)+1, v.Uint64N(vlmax)+1), vtype)
		h.V.VXRM, h.Lacks = vxrm, lacks
		if !h.V.VType.Ill() {
			v.setOperands(h, in)
		}
		p.start(h)
		p.run(10)
	}
}
