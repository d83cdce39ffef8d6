package lockstep

import (
	"fmt"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/interp"
)

// A log has no line for a trap. It shows only that the next instruction is a handler's.

// maxTraps is how many may come between two commits: a fault, another in its handler, an interrupt.
const maxTraps = 4

// reach takes the traps that lead to a commit's instruction.
func (c *Checker) reach(commit *Commit) *Mismatch {
	pc, mode := c.h.PC, c.h.Mode
	for range maxTraps {
		if c.h.PC == commit.PC && int(c.h.Mode) == commit.Mode && c.ended == nil {
			return nil
		}
		if !c.takeTrap(commit) {
			break
		}
		pc, mode = c.h.PC, c.h.Mode
	}
	switch {
	case c.ended != nil:
		return &Mismatch{What: "the PC", Allowed: "none: the program has ended", Seen: fmt.Sprintf("%#x", commit.PC)}
	case pc == commit.PC:
		return differs("the privilege mode", uint64(mode), uint64(commit.Mode))
	}
	return differs("the PC", pc, commit.PC)
}

// takeTrap reports whether there is one to take on the way to a commit.
func (c *Checker) takeTrap(commit *Commit) bool {
	h := c.h
	if c.bare == nil {
		if c.ended != nil || c.m.InstAt(h.PC).Op != isa.ECALL {
			return false
		}
		c.stepLinux()
		c.Forget()
		return true
	}
	word, _ := c.m.WordAt(h.PC)
	_ = c.fetch(word) // the log does not show the bits of what traps
	in := c.m.InstAt(h.PC)
	c.noteAccesses(&in)
	required := c.dryRun()
	possible := slices.Concat(c.interrupts(true), required, c.optionalExceptions(&in), c.breakpoints(),
		c.interrupts(false))
	possible = slices.DeleteFunc(possible, func(t hart.Trap) bool {
		mode, handler := h.Handler(t)
		return handler != commit.PC || int(mode) != commit.Mode
	})
	if len(possible) == 0 {
		possible = required // its handler may trap in turn
	}
	if len(possible) == 0 {
		return false
	}
	if slices.Contains(required, possible[0]) {
		c.bare.Step() // a vector access does its part
	} else if !possible[0].IsInterrupt {
		c.advanceTo(&in, possible[0].Value)
	}
	h.Enter(possible[0])
	c.latestTraps[h.Mode] = latestTrap{candidates: possible, causeIsOpen: true, valueIsOpen: true}
	return true
}

// dryRun returns the exception that the instruction at the PC must raise, if any, and changes nothing.
func (c *Checker) dryRun() (required []hart.Trap) {
	h := c.h
	saved, savedPriv, regs := *h, *h.Priv, slices.Clone(h.V.Regs)
	var undo []Store
	for _, a := range c.accesses {
		old := make([]byte, a.size)
		if a.writes && c.m.ReadMemory(a.addr, old) == nil {
			undo = append(undo, Store{a.addr, old})
		}
	}
	if stop := c.bare.Step(); stop != nil {
		required = append(required, c.bare.TrapOf(stop))
	}
	savedPriv.Epoch = h.Priv.Epoch + 1
	*h, *h.Priv = saved, savedPriv
	copy(h.V.Regs, regs)
	for _, s := range undo {
		_ = c.m.WriteMemory(s.Addr, s.Value) // what cannot be written has not changed
	}
	return required
}

// interrupts returns those that the hart would take. Either they are known to be pending, or the
// core's own timer and devices may have raised them.
func (c *Checker) interrupts(known bool) (traps []hart.Trap) {
	const bySoftware = 1 << hart.SupervisorSoftware
	ready := c.h.Takeable() &^ bySoftware
	if known {
		pending, _ := c.h.CSR(hart.MIP)
		ready = c.h.Takeable() & pending
	}
	// The timers are the likeliest, and the handler's read of the cause will settle it.
	for _, i := range slices.Concat([]hart.Interrupt{hart.MachineTimer, hart.SupervisorTimer}, hart.ByPriority[:]) {
		if ready&(1<<i) != 0 {
			traps = append(traps, hart.Trap{Code: uint64(i), IsInterrupt: true})
		}
	}
	return traps
}

// optionalExceptions returns those that a core may raise for an instruction that rvsim executes.
func (c *Checker) optionalExceptions(in *isa.Inst) (traps []hart.Trap) {
	r, csr := in.Op.Info(), isa.CSR(in.Imm)
	lacksCSR := r.Ext == isa.Zicsr && hart.UnitOf(csr) == 0 && (hart.IsCounter(csr) || choiceOf(csr) != fixed)
	refusesVStart := r.Lanes != isa.NoLanes && c.h.V.VStart != 0 && len(c.accesses) == 0
	if lacksCSR || refusesVStart || r.Ext&(isa.Zicbom|isa.Zicboz) != 0 && c.h.Mode != hart.Machine ||
		c.readsTwoWidths(in) {
		word, _ := c.m.WordAt(c.h.PC)
		traps = append(traps, hart.Trap{Code: uint64(hart.IllegalInstruction), Value: uint64(word)})
	}
	for _, a := range c.accesses {
		misaligned, refused := hart.LoadMisaligned, hart.LoadAccessFault
		if a.writes {
			misaligned, refused = hart.StoreMisaligned, hart.StoreAccessFault
		}
		switch {
		case a.addr%uint64(a.size) != 0:
			return append(traps, hart.Trap{Code: uint64(misaligned), Value: a.addr},
				hart.Trap{Code: uint64(refused), Value: a.addr})
		case !c.bare.IsRAM(a.addr):
			return append(traps, hart.Trap{Code: uint64(refused), Value: a.addr})
		}
	}
	return traps
}

// breakpoints returns those that the core's triggers may raise. rvsim has none, so it cannot tell when.
func (c *Checker) breakpoints() (traps []hart.Trap) {
	if !c.hasTriggers {
		return nil
	}
	traps = append(traps, hart.Trap{Code: uint64(hart.Breakpoint), Value: c.h.PC})
	for _, a := range c.accesses {
		traps = append(traps, hart.Trap{Code: uint64(hart.Breakpoint), Value: a.addr})
	}
	return traps
}

// readsTwoWidths reports whether a vector instruction reads one register at two widths, which is reserved.
func (c *Checker) readsTwoWidths(in *isa.Inst) bool {
	r, vtype := in.Op.Info(), c.h.V.VType
	if r.Lanes == isa.NoLanes || in.Check(vtype) != nil {
		return false
	}
	var widths [32]int
	if in.Masked {
		widths[0] = 1
	}
	for i := range r.Operands {
		o := &r.Operands[i]
		if !o.Read || o.Kind != isa.VReg && o.Kind != isa.V0 {
			continue
		}
		g := in.Group(o, vtype)
		for reg := int(g.Reg); reg < int(g.Reg)+o.Fields*g.Regs(); reg++ {
			if widths[reg] != 0 && widths[reg] != g.LaneBits() {
				return true
			}
			widths[reg] = g.LaneBits()
		}
	}
	return false
}

// advanceTo does the part of a vector access that comes before an address.
func (c *Checker) advanceTo(in *isa.Inst, addr uint64) {
	h := c.h
	if len(c.accesses) == 0 || !interp.CanPause(in) {
		return
	}
	p := lanes.PlanOf(in, h.V.VType)
	body := p.Elements(&h.V)
	for lane := body.Start; lane < body.End; lane++ {
		start := h.XLEN.Unsigned(p.Address(&h.V, h.X[in.Rs1], h.X[in.Rs2], lane))
		if body.Mask.Bit(lane) && addr-start < uint64(p.SegmentSize()) {
			interp.Partly(h, uint64(lane), c.bare.Step)
			return
		}
	}
}
