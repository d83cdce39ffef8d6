package sanitize

import (
	"github.com/rvsim/rvsim/isa"
)

// operand returns the scalar register or the immediate that an operand names. It may be nil.
func (t *Tracker) operand(in *isa.Inst, o *isa.Operand) operand {
	if o == nil {
		return operand{}
	}
	switch n := in.Get(o.Slot); o.Kind {
	case isa.XReg:
		return operand{t.m.X(uint8(n)), t.x[n]}
	case isa.FReg:
		return operand{t.m.F(uint8(n)), t.f[n]}
	default:
		return operand{value: uint64(n)}
	}
}

// setResult sets the taint of the scalar destination, if there is one.
func (t *Tracker) setResult(in *isa.Inst, r *isa.Info, x taint) {
	if x.bits != 0 {
		t.spreadTo(inScalars)
	}
	switch o := r.Operand(isa.SlotRd); {
	case o == nil:
	case o.Kind == isa.FReg:
		t.f[in.Rd] = x
	case in.Rd != 0:
		t.x[in.Rd] = x
	}
}

func accessesMemory(r *isa.Info) bool {
	return r.Unit == isa.Load || r.Unit == isa.Store || r.Unit == isa.Atomic
}

func (t *Tracker) scalar(pc uint64, in *isa.Inst, r *isa.Info) {
	switch {
	case accessesMemory(r):
		t.access(pc, in, r)
	case r.Unit <= isa.Branch && t.x[in.Rs1].bits|t.x[in.Rs2].bits == 0:
		t.x[in.Rd] = taint{}
	case r.Unit == isa.Branch:
		t.use(pc, t.compute(in, r), "a branch")
	case r.Unit == isa.System:
		t.setResult(in, r, taint{})
	default:
		t.setResult(in, r, t.compute(in, r))
	}
}

func (t *Tracker) compute(in *isa.Inst, r *isa.Info) taint {
	second := r.Operand(isa.SlotRs2)
	if second == nil {
		second = r.Operand(isa.SlotImm)
	} else if in.Rs1 == in.Rs2 && cancels(r.Stem) {
		return taint{}
	}
	a, b, c := t.operand(in, r.Operand(isa.SlotRs1)), t.operand(in, second), t.operand(in, r.Operand(isa.SlotRs3))
	if a.bits|b.bits|c.bits == 0 {
		return taint{}
	}
	rule := ruleOf(r.Name, r.Stem)
	if r.Unit <= isa.IntDiv && r.Name == r.Stem && r.Name[len(r.Name)-1] == 'w' {
		x := rule(a.extended(32, true), b.extended(32, true), 32)
		return taint{signExtend(x.bits, 32), x.from}
	}
	return either(rule(a, b, 64), all(c.taint))
}

func (t *Tracker) access(pc uint64, in *isa.Inst, r *isa.Info) {
	t.use(pc, t.x[in.Rs1], "an address")
	addr, size := t.m.X(in.Rs1), r.Width.Bytes()
	switch r.Unit {
	case isa.Load:
		signed := r.Operands[0].Kind == isa.XReg && in.Op != isa.LBU && in.Op != isa.LHU && in.Op != isa.LWU
		t.setResult(in, r, operand{taint: t.memory.get(addr+uint64(in.Imm), size)}.extended(8*size, signed).taint)
	case isa.Store:
		t.memory.set(addr+uint64(in.Imm), size, t.operand(in, &r.Operands[0]).taint)
	default:
		old, stored := all(t.memory.get(addr, size)), t.x[in.Rs2]
		switch r.Stem {
		case "sc":
			old = taint{}
		case "amoswap":
		default:
			stored = all(either(old, stored))
		}
		t.memory.set(addr, size, stored)
		t.setResult(in, r, old)
	}
}
