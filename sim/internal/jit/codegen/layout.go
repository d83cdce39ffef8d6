package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// hostRegs are the host registers that hold guest registers.
var hostRegs = [...]x86.Reg{x86.RBX, x86.RSI, x86.RDI, x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13}

// regSet is a set of guest registers.
type regSet uint32

func (s regSet) has(r uint8) bool { return s>>r&1 != 0 }

// layout says which guest register each host register holds. The others are in the context.
type layout struct {
	guests [len(hostRegs)]uint8
	clean  regSet // those whose copy in the context is current too
}

// standardLayout holds between regions and outside loops: sp, s0, s1 and a0 to a5, which compilers
// favour because compressed instructions can name them.
var standardLayout = layout{guests: [...]uint8{2, 8, 9, 10, 11, 12, 13, 14, 15}}

func homeOfX(r uint8) x86.Mem { return field(atX + 8*int(r)) }

// place returns where a guest register is.
func (l *layout) place(r uint8) x86.Operand {
	if i := slices.Index(l.guests[:], r); i >= 0 {
		return hostRegs[i]
	}
	return homeOfX(r)
}

// forLoop returns the layout for a loop entered with l: the registers that it uses most take the
// places of those that it uses least.
func (l layout) forLoop(loop []*region.Node) layout {
	uses, written := registerUse(loop)
	l.clean &^= written
	// A register must be used about once a turn to repay its moves.
	gain := loop[0].Weight / 2
	for {
		var best uint8
		for r := range uint8(32) {
			if uses[r] > uses[best] && !slices.Contains(l.guests[:], r) {
				best = r
			}
		}
		worst := slices.MinFunc(l.guests[:], func(x, y uint8) int { return uses[x] - uses[y] })
		if uses[best] <= uses[worst]+gain {
			return l
		}
		l.guests[slices.Index(l.guests[:], worst)] = best
		l.clean = l.clean&^(1<<worst) | 1<<best&^written
	}
}

// registerUse weighs how much each register other than x0 is used, and finds those written.
func registerUse(nodes []*region.Node) (uses [32]int, written regSet) {
	for _, n := range nodes {
		for i := range n.Insts {
			in := &n.Insts[i]
			operands := in.Op.Info().Operands
			for j := range operands {
				if o := &operands[j]; o.Kind == isa.XReg {
					r := in.Get(o.Slot)
					uses[r] += n.Weight
					if o.Write {
						written |= 1 << r
					}
				}
			}
		}
	}
	uses[0] = 0
	return uses, written
}

// changeLayout moves registers, and leaves the flags and the scratch registers alone.
func changeLayout(a *x86.Assembler, from, to *layout) {
	for i, r := range from.guests {
		if !from.clean.has(r) && (to.guests[i] != r || to.clean.has(r)) {
			a.Mov(qword, homeOfX(r), hostRegs[i])
		}
	}
	for i, r := range to.guests {
		if from.guests[i] != r {
			a.Mov(qword, hostRegs[i], homeOfX(r))
		}
	}
}

// sameCode reports whether changeLayout would emit nothing.
func sameCode(from, to *layout) bool { return from.guests == to.guests && to.clean&^from.clean == 0 }
