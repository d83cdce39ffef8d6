package model

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
)

// Event is one execution of an instruction.
type Event struct {
	Op *Op
	PC uint64
	// Addr is where an access starts, or where a branch or jump goes on.
	Addr uint64
	VL   int
	// Scattered holds, for a strided or indexed access, an address in each block that it moves to.
	Scattered []uint64
}

// block is the smallest cache line that a profile can have.
const block = 16

// Capture describes the instruction that m is about to execute. It reuses e.Scattered.
func (e *Event) Capture(m *sim.Machine, pc uint64, op *Op) {
	in := &op.Inst
	e.Op, e.PC = op, pc
	switch op.unit {
	case isa.IntALU:
	case isa.Load, isa.Store:
		e.Addr = m.X(in.Rs1) + uint64(in.Imm)
	case isa.Atomic:
		e.Addr = m.X(in.Rs1)
	case isa.Branch:
		if e.Addr = pc + uint64(in.Size); taken(in.Op, m.X(in.Rs1), m.X(in.Rs2)) {
			e.Addr = pc + uint64(in.Imm)
		}
	case isa.Jump:
		if e.Addr = pc + uint64(in.Imm); in.Op == isa.JALR {
			e.Addr = (m.X(in.Rs1) + uint64(in.Imm)) &^ 1
		}
	default:
		if op.shape != nil {
			e.captureVector(m)
		}
	}
}

func (e *Event) captureVector(m *sim.Machine) {
	e.Addr, e.VL, e.Scattered = m.X(e.Op.Inst.Rs1), int(m.Vector().VL), e.Scattered[:0]
	if !e.Op.scatters() {
		return
	}
	for a := range m.Accesses(&e.Op.Inst) {
		if n := len(e.Scattered); n == 0 || e.Scattered[n-1]/block != a.Addr/block {
			e.Scattered = append(e.Scattered, a.Addr)
		}
	}
}

func (s *shape) scatters() bool { return s.lanes == isa.Strided || s.lanes == isa.Indexed }

// Next returns the address of the instruction that follows, barring a trap.
func (e *Event) Next() uint64 {
	if e.Op.unit == isa.Branch || e.Op.unit == isa.Jump {
		return e.Addr
	}
	return e.PC + uint64(e.Op.Inst.Size)
}

func taken(op isa.Op, a, b uint64) bool {
	switch op {
	case isa.BEQ:
		return a == b
	case isa.BNE:
		return a != b
	case isa.BLT:
		return int64(a) < int64(b)
	case isa.BGE:
		return int64(a) >= int64(b)
	case isa.BLTU:
		return a < b
	}
	return a >= b
}
