package lockstep

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// execute runs the instruction at the PC as the core did, and compares.
func (c *Checker) execute(commit *Commit) *Mismatch {
	if mismatch := c.fetch(commit.Word); mismatch != nil {
		return mismatch
	}
	in := c.decode(commit.Word)
	r := in.Op.Info()
	var mismatch *Mismatch
	switch {
	case r.Unit == isa.VectorConfig:
		mismatch = c.configure(in, commit)
	case r.IsVector():
		mismatch = c.executeVector(in, commit)
	case r.Ext == isa.Zicsr:
		mismatch = c.accessCSR(in, commit)
	default:
		mismatch = c.executeScalar(in, commit)
	}
	if mismatch == nil && !r.IsVector() {
		mismatch = c.compareOtherVectors(commit, 0)
	}
	if mismatch == nil {
		mismatch = c.compareScalars(in, commit)
	}
	return mismatch
}

func mustTrap(stop *hart.Stop) *Mismatch {
	allowed := "a trap"
	if stop.Reason != "" {
		allowed += ": " + stop.Reason
	} else if stop.Addr != 0 {
		allowed += fmt.Sprintf(" for the address %#x", stop.Addr)
	}
	return &Mismatch{What: "the instruction", Allowed: allowed, Seen: "it retired"}
}

func (c *Checker) executeScalar(in *isa.Inst, commit *Commit) *Mismatch {
	h, r := c.h, in.Op.Info()
	if r.Stem == stem.SC && len(commit.Stores) == 0 {
		h.Reservation = hart.Reservation{} // any sc may fail
	}
	c.noteAccesses(in)
	// A device, or the host, may answer anything.
	free := c.bare != nil && len(c.accesses) > 0 && c.accesses[0].reads && c.bare.IsVolatile(c.accesses[0].addr)
	stop := c.step()
	switch {
	case stop != nil && in.Op == isa.EBREAK && c.bare != nil && c.bare.PassSemihosting():
		c.adoptScalars(commit)
	case stop != nil:
		return mustTrap(stop)
	case free:
		c.adoptScalars(commit)
	case in.Op == isa.FENCE_I:
		clear(c.code.ran)
	}
	return c.compareAccesses(in, commit)
}

// adoptScalars takes the core's word for the integer and floating-point registers that it wrote.
func (c *Checker) adoptScalars(commit *Commit) {
	for _, w := range commit.X {
		c.m.SetX(uint8(w.Number), w.Value)
	}
	for _, w := range commit.F {
		c.h.F[w.Number] = w.Value | c.floatPadding()
	}
}

// floatPadding returns the bits that rvsim's floating-point registers have, and the core's lack.
func (c *Checker) floatPadding() uint64 {
	if c.h.Lacks.Has(isa.D) {
		return 0xffffffff << 32
	}
	return 0
}

func (c *Checker) compareScalars(in *isa.Inst, commit *Commit) *Mismatch {
	h := c.h
	for _, w := range commit.X {
		if ours := h.XLEN.Unsigned(h.X[w.Number]); w.Value != ours && w.Number != 0 {
			return differs(isa.RegName(isa.XReg, uint8(w.Number)), ours, w.Value)
		}
	}
	for _, w := range commit.F {
		if ours := h.F[w.Number] &^ c.floatPadding(); w.Value != ours {
			return differs(isa.RegName(isa.FReg, uint8(w.Number)), ours, w.Value)
		}
	}
	if mismatch := c.checkResultIsLogged(in, commit); mismatch != nil {
		return mismatch
	}
	for _, w := range commit.CSRs {
		if mismatch := c.compareCSR(isa.CSR(w.Number), w.Value); mismatch != nil {
			return mismatch
		}
	}
	return nil
}

func (c *Checker) checkResultIsLogged(in *isa.Inst, commit *Commit) *Mismatch {
	dst := in.Op.Info().Operand(isa.SlotRd)
	writes, value := commit.X, c.h.XLEN.Unsigned(c.h.X[in.Rd])
	switch {
	case dst == nil || dst.Kind == isa.VReg || dst.Kind == isa.XReg && in.Rd == 0:
		return nil
	case dst.Kind == isa.FReg:
		writes, value = commit.F, c.h.F[in.Rd]
	}
	if _, logged := find(writes, int(in.Rd)); !logged {
		return &Mismatch{What: isa.RegName(dst.Kind, in.Rd), Allowed: fmt.Sprintf("%#x", value), Seen: "no write"}
	}
	return nil
}

// choice says how much of a CSR is the implementation's to decide.
type choice uint8

const (
	fixed    choice = iota
	onWrite         // a write may leave another legal value, which then stays
	onAnyUse        // it may hold anything, or not exist
)

func choiceOf(csr isa.CSR) choice {
	const toMachine = 0x200
	if hart.ModeOf(csr) == hart.Supervisor && csr != hart.SATP {
		csr += toMachine
	}
	switch {
	case hart.UnitOf(csr) != 0, slices.Contains([]isa.CSR{hart.MStatus, hart.MScratch, hart.MEPC, hart.MCause,
		hart.MTVal}, csr):
		return fixed
	case csr == hart.MTVec, csr == hart.SATP:
		return onWrite
	}
	return onAnyUse
}

func (c *Checker) accessCSR(in *isa.Inst, commit *Commit) *Mismatch {
	h, csr := c.h, isa.CSR(in.Imm)
	c.accesses = c.accesses[:0]
	read, logged := find(commit.X, int(in.Rd))
	if logged && in.Rd != 0 {
		c.adoptRead(csr, read)
	}
	if in.WritesCSR() {
		c.latestTraps[hart.ModeOf(csr)].settle(csr)
	}
	_, exists := h.CSR(csr)
	stop := c.step()
	// The core may have a CSR that rvsim lacks.
	permitted := hart.ModeOf(csr) <= h.Mode && (!in.WritesCSR() || !hart.ReadOnly(csr)) && c.bare != nil
	if stop != nil && (exists || !permitted || hart.UnitOf(csr) != 0) {
		return mustTrap(stop)
	}
	if stop != nil {
		h.PC += uint64(in.Size)
	}
	if choiceOf(csr) == onAnyUse {
		c.adoptScalars(commit)
	}
	return c.compareAccesses(in, commit)
}

// adoptRead makes a CSR that is about to be read hold what the core saw, if that is legal.
func (c *Checker) adoptRead(csr isa.CSR, seen uint64) {
	h := c.h
	switch csr {
	case hart.MStatus, hart.SStatus:
		c.adoptUnitStates(seen)
	case isa.VL, isa.VType:
		c.adoptVectorType(csr, seen)
	case hart.MCause, hart.SCause:
		c.latestTraps[hart.ModeOf(csr)].adoptCause(h, csr, seen)
	case hart.MTVal, hart.STVal:
		c.latestTraps[hart.ModeOf(csr)].adoptValue(h, csr, seen)
	}
}

// adoptUnitStates takes FS and VS from a value of mstatus. A core may mark a unit that is on as Dirty
// at any time, and need not for an instruction that changes nothing.
func (c *Checker) adoptUnitStates(status uint64) {
	for _, field := range []uint64{hart.StatusFS, hart.StatusVS} {
		if p := c.h.Priv; p != nil && p.Status&field != 0 && status&field != 0 {
			p.Status = p.Status&^field | status&field
		}
	}
}

const tdata1 isa.CSR = 0x7a1

// compareCSR checks a value that the core says it has written.
func (c *Checker) compareCSR(csr isa.CSR, seen uint64) *Mismatch {
	switch {
	case csr == hart.MISA && c.bare != nil:
		c.bare.AdoptMISA(seen)
		return nil
	case csr == tdata1:
		c.hasTriggers = c.hasTriggers || seen != 0
		return nil
	case choiceOf(csr) != fixed:
		if !hart.IsCounter(csr) && csr != hart.MIP && csr != hart.SIP {
			c.h.SetCSR(csr, seen)
		}
		return nil
	case csr == hart.MStatus || csr == hart.SStatus:
		c.adoptUnitStates(seen)
	}
	if ours, exists := c.h.CSR(csr); ours != seen && exists {
		return differs(csr.String(), ours, seen)
	}
	return nil
}
