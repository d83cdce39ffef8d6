package sim

import (
	"fmt"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/mmu"
)

// The methods in this file describe the thread that is running, or that ran last.

// PC returns the address of the next instruction.
func (m *Machine) PC() uint64 { return m.current.PC }

// SetPC sets the address of the next instruction. An observer must not call it.
func (m *Machine) SetPC(pc uint64) { m.current.PC = m.XLEN().Unsigned(pc) &^ 1 }

// XLEN returns the width of the integer registers.
func (m *Machine) XLEN() isa.XLEN { return m.current.XLEN }

// Privilege returns the hart's mode: 0 for user, 1 for supervisor or 3 for machine.
func (m *Machine) Privilege() int { return int(m.current.Mode) }

// X returns integer register n, sign-extended on RV32.
func (m *Machine) X(n uint8) uint64 { return m.current.X[n] }

// SetX sets integer register n, unless n is 0.
func (m *Machine) SetX(n uint8, v uint64) {
	if n != 0 {
		m.current.X[n] = m.XLEN().Signed(v)
	}
}

// F returns the bits of floating-point register n.
func (m *Machine) F(n uint8) uint64 { return m.current.F[n] }

// SetF sets the bits of floating-point register n.
func (m *Machine) SetF(n uint8, v uint64) { m.current.F[n] = v }

// CSR returns a control and status register, if there is one of that number.
func (m *Machine) CSR(csr isa.CSR) (v uint64, ok bool) { return m.current.CSR(csr) }

// SetCSR sets a control and status register, if there is a writable one of that number.
func (m *Machine) SetCSR(csr isa.CSR, v uint64) (ok bool) { return m.current.SetCSR(csr, v) }

// Vector returns the vector unit itself, not a copy. Change vl and vtype only through its methods,
// and leave its Config alone.
func (m *Machine) Vector() *vstate.State { return &m.current.V }

// SetPolicies gives every thread the Agnostic, VLPolicy and Seed of a configuration, from now on. It must
// not be called from an observer.
func (m *Machine) SetPolicies(c vstate.Config) {
	m.policies = &c
	m.applyPolicies(m.current)
}

func (m *Machine) applyPolicies(h *hart.Hart) {
	if c, own := m.policies, &h.V.Config; c != nil {
		own.Agnostic, own.VLPolicy, own.Seed = c.Agnostic, c.VLPolicy, c.Seed
	}
}

// SetVill sets vill. The reason completes "vill was set at PC because", should that cause a trap.
func (m *Machine) SetVill(reason string) {
	h := m.current
	h.V.SetVL(0, vstate.Vill)
	h.VillCause = hart.VillCause{PC: h.PC, Reason: reason}
}

// ReadMemory fills b from the guest's memory. If the hart's addresses are translated, so is this one.
func (m *Machine) ReadMemory(addr uint64, b []byte) error { return m.copyMemory(addr, b, mem.Read) }

// WriteMemory copies b to the guest's memory.
func (m *Machine) WriteMemory(addr uint64, b []byte) error { return m.copyMemory(addr, b, mem.Write) }

// copyMemory reads into b for mem.Read, and otherwise writes it. It copies nothing unless all is permitted.
func (m *Machine) copyMemory(addr uint64, b []byte, perm mem.Perm) error {
	memory := m.process.Memory()
	parts := make([][]byte, 0, 2)
	for at, end := addr, addr+uint64(len(b)); at != end; {
		n := min(end-at, mem.PageSize-at%mem.PageSize)
		physical, mapped := mmu.Peek(m.current, memory, at, false)
		part := memory.Slice(physical, n, perm)
		if !mapped || part == nil {
			need := map[mem.Perm]string{mem.Read: "readable", mem.Write: "writable", mem.Backed: "mapped"}
			return fmt.Errorf("guest address %#x is not %s", at, need[perm])
		}
		parts = append(parts, part)
		at += n
	}
	for _, part := range parts {
		dst, src := part, b
		if perm == mem.Read {
			dst, src = b, part
		}
		if !mem.Copy(dst, src) {
			return fmt.Errorf("guest address %#x maps a file that is too short or read-only", addr)
		}
		b = b[len(part):]
	}
	return nil
}

// Region is a mapped range of the guest's memory.
type Region struct {
	Start, End        uint64
	Read, Write, Exec bool
}

// Regions returns the guest's mappings in order.
func (m *Machine) Regions() []Region {
	var all []Region
	for _, r := range m.process.Memory().Regions(0, mem.Size) {
		all = append(all, Region{r.Start, r.End, r.Perm&mem.Read != 0, r.Perm&mem.Write != 0, r.Perm&mem.Exec != 0})
	}
	return all
}

// InstAt decodes the instruction at an address. If there is none, its Op is isa.Invalid.
func (m *Machine) InstAt(addr uint64) isa.Inst {
	word, ok := m.WordAt(addr)
	if !ok {
		return isa.Inst{}
	}
	return m.XLEN().Decode(word)
}

// WordAt returns the 16 or 32 bits of the instruction at an address, if that is executable.
func (m *Machine) WordAt(addr uint64) (uint32, bool) {
	return mmu.PeekCode(m.current, m.process.Memory(), addr)
}
