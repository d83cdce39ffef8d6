package codegen

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// hostRegs are the host registers that a layout gives to guest registers.
var hostRegs = [...]x86.Reg{x86.RBX, x86.RSI, x86.RDI, x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13}

// regSet is a set of registers.
type regSet uint32

func (s regSet) has(r uint8) bool { return (s>>(r&31))&1 != 0 }
func (s *regSet) add(r uint8)     { *s |= 1 << (r & 31) }
func (s *regSet) remove(r uint8)  { *s &^= 1 << (r & 31) }

// first returns the lowest member of a set that has one.
func (s regSet) first() uint8 { return uint8(bits.TrailingZeros32(uint32(s))) }

func (s regSet) all() iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// layout says which guest register each of hostRegs holds. The others are in the context.
type layout struct {
	guests [len(hostRegs)]uint8
	clean  regSet      // those whose copy in the context is current too
	hosts  [32]x86.Reg // by guest register; rax stands for none
}

// standardLayout holds between regions and in quick code: sp, s0, s1 and a0 to a5, which compilers
// favour because compressed instructions can name them.
var standardLayout = newLayout([...]uint8{2, 8, 9, 10, 11, 12, 13, 14, 15}, 0)

func newLayout(guests [len(hostRegs)]uint8, clean regSet) layout {
	l := layout{guests: guests, clean: clean}
	for i, r := range guests {
		l.hosts[r] = hostRegs[i]
	}
	return l
}

// host returns the register that the layout gives to r.
func (l *layout) host(r uint8) (host x86.Reg, ok bool) {
	host = l.hosts[r&31]
	return host, host != x86.RAX
}

func homeOfX(r uint8) x86.Mem { return field(atX + 8*int(r)) }

// usage is how some nodes use the x registers, by weight.
type usage struct {
	cost     [32]int // of leaving a register in the context
	asBase   [32]int
	written  regSet
	replaced regSet // written other than by adding a constant
	calls    int
	exits    int // including calls
}

// survey returns the usage of the nodes of a loop, or of the region if that is nil.
func (c *compiler) survey(nodes []*region.Node, loop *region.Node) *usage {
	u := new(usage)
	for _, n := range nodes {
		for i := range n.Insts {
			u.add(&n.Insts[i].Inst, n.Weight)
		}
		for i := range n.Arm.Insts {
			u.add(&n.Arm.Insts[i].Inst, n.Weight)
		}
		switch n.Flow {
		case region.Call:
			u.calls += n.Weight
			u.exits += n.Weight
		case region.Return, region.Indirect:
			u.exits += n.Weight
		}
		for i := range n.Edges {
			if e := &n.Edges[i]; e.To == nil || c.plans[e.To.Index].loop != loop {
				u.exits += e.Weight
			}
		}
	}
	u.cost[0] = 0
	return u
}

func (u *usage) add(in *isa.Inst, weight int) {
	operands := in.Op.Info().Operands
	for i := range operands {
		o := &operands[i]
		if o.Kind != isa.XReg {
			continue
		}
		r := uint8(in.Get(o.Slot))
		u.cost[r] += weight
		switch {
		case o.Base: // which cannot be read in place, as most operands can
			u.cost[r] += weight
			u.asBase[r] += weight
		case o.Write:
			u.cost[r] += weight
			u.written.add(r)
			if in.Op != isa.ADDI || in.Rs1 != r {
				u.replaced.add(r)
			}
		}
	}
}

// frequentBases returns the registers that are bases in at least half of so many runs.
func (u *usage) frequentBases(runs int) (bases regSet) {
	for r := range uint8(32) {
		if 2*u.asBase[r] >= runs {
			bases.add(r)
		}
	}
	return bases
}

// swapCost is that of two stores and two loads, and of the room that they take in the host's caches,
// in the units of usage.cost.
const swapCost = 12

// suiting returns the layout for code that is entered with l: the registers that it uses most take
// the places of those that it uses least, where that repays the moves.
func (l *layout) suiting(u *usage) *layout {
	guests, clean := l.guests, l.clean&^u.written
	for {
		var best uint8
		for r := range uint8(32) {
			if u.cost[r] > u.cost[best] && !slices.Contains(guests[:], r) {
				best = r
			}
		}
		worst := slices.MinFunc(guests[:], func(x, y uint8) int { return u.cost[x] - u.cost[y] })
		if u.cost[best] <= u.cost[worst]+swapCost*u.exits {
			break
		}
		guests[slices.Index(guests[:], worst)] = best
		clean.remove(worst)
		if !u.written.has(best) {
			clean.add(best)
		}
	}
	if guests == l.guests && clean == l.clean {
		return l
	}
	suited := newLayout(guests, clean)
	return &suited
}

// changeLayout moves registers, and leaves the flags and the scratch registers alone.
func changeLayout(a *x86.Assembler, from, to *layout) {
	if from == to {
		return
	}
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
