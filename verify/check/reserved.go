package check

import (
	"cmp"
	"fmt"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// This file has what rvsim executes, and another machine may answer with a trap.

const mayTrap = "a machine may raise SIGILL here"

// watchWidths finds the instructions that read one register at two widths.
func (i *inspection) watchWidths() {
	i.observe(sim.Observer{Watches: mayReadTwoWidths, Bind: func(uint64, isa.Inst) func(uint64, *isa.Inst) {
		judged := vstate.Vill
		return func(pc uint64, in *isa.Inst) {
			t := i.m.Vector().VType
			if t == judged {
				return
			}
			judged = t
			if note := twoWidths(in, t); note != "" && in.Check(t) == nil {
				i.add(ReservedEncoding, pc, note, mayTrap)
			}
		}
	}})
}

// mayReadTwoWidths reports whether some vtype would make an instruction do so.
func mayReadTwoWidths(_ uint64, in isa.Inst) bool {
	if in.Op.Info().Unit <= isa.VectorConfig || readsOneWidth(&in) {
		return false
	}
	for sew := vstate.E8; sew <= vstate.E64; sew++ {
		for lmul := vstate.M1; lmul <= vstate.M8; lmul++ { // a fraction occupies no more than M1 does
			if t := vstate.NewVType(sew, lmul, true, true); twoWidths(&in, t) != "" && in.Check(t) == nil {
				return true
			}
		}
	}
	return false
}

// readsOneWidth is a quick way to tell that the sources of an instruction have one width, but for a mask
// that overlaps none.
func readsOneWidth(in *isa.Inst) bool {
	r := in.Op.Info()
	var first *isa.Operand
	for n := range r.Operands {
		o := &r.Operands[n]
		if o.Kind != isa.VReg || !o.Read {
			continue
		}
		first = cmp.Or(first, o)
		if in.Get(o.Slot) == 0 || o.Shape != first.Shape || in.Group(o, 0).EEW != in.Group(first, 0).EEW {
			return false
		}
	}
	return true
}

// twoWidths names a register that an instruction reads at two widths under t, or returns "".
func twoWidths(in *isa.Inst, t vstate.VType) string {
	sources := vectorSources(in, t)
	for n, a := range sources {
		for _, b := range sources[:n] {
			first := max(a.Reg, b.Reg)
			overlap := int(first) < min(int(a.Reg)+a.Regs(), int(b.Reg)+b.Regs())
			if overlap && a.LaneBits() != b.LaneBits() {
				return fmt.Sprintf("reads v%d with EEW=%d and with EEW=%d", first, b.LaneBits(), a.LaneBits())
			}
		}
	}
	return ""
}

// vectorSources returns the groups that an instruction reads, with its mask.
func vectorSources(in *isa.Inst, t vstate.VType) (groups []vstate.Group) {
	r := in.Op.Info()
	if in.Masked || r.ReadsV0() {
		groups = append(groups, vstate.Group{Mask: true})
	}
	for n := range r.Operands {
		if o := &r.Operands[n]; o.Kind == isa.VReg && o.Read {
			groups = append(groups, in.Groups(o, t)...)
		}
	}
	return groups
}

// watchVStart finds a vstart that no trap could have left. Only a program that writes it has one.
func (i *inspection) watchVStart() {
	watching := false
	i.m.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return readsCSR(in, isa.VStart) },
		After: func(uint64, *isa.Inst) {
			if !watching && i.m.Vector().VStart != 0 {
				watching = true
				i.sampler.observeSoon(sim.Observer{Watches: worksOnLanes, Before: i.checkVStart})
			}
		},
	})
}

func worksOnLanes(_ uint64, in isa.Inst) bool { return in.Op.Info().Unit > isa.VectorConfig }

func (i *inspection) checkVStart(pc uint64, in *isa.Inst) {
	v, r := i.m.Vector(), in.Op.Info()
	elements := v.VLMax()
	if r.Lanes == isa.WholeMemory {
		elements = v.Lanes(in.Group(&r.Operands[0], v.VType))
	}
	switch {
	case v.VStart == 0 || in.Check(v.VType) != nil:
	case !movesData(r):
		i.add(NonzeroVStart, pc, fmt.Sprint("starts at lane ", v.VStart), mayTrap)
	case v.VStart >= uint64(elements):
		i.add(NonzeroVStart, pc, fmt.Sprintf("vstart is %d, past the last lane", v.VStart), mayTrap)
	}
}

// watchCounters finds the reads of the counters that Linux keeps from user programs.
func (i *inspection) watchCounters() {
	i.observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return readsCSR(in, isa.Cycle, isa.Instret) },
		Before: func(pc uint64, _ *isa.Inst) {
			if i.m.Privilege() == 0 {
				i.add(CounterRead, pc, "", "Linux 6.6 and later raise SIGILL here, unless kernel.perf_user_access is 2")
			}
		},
	})
}
