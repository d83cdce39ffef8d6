package interp

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// plan is a lanes.Plan that is bound to its driver.
type plan struct {
	lanes.Plan
	packedPlan
	tailPlan
	vlenb int
	room  int // lanes in the data
	float bool
	// shortcuts lets drivers take a quicker way that must give the same result. plain says that
	// they may, and that the instruction is unmasked.
	shortcuts, plain bool

	run  driver
	next *plan
}

// tailPlan is the part of a plan that settlePlain reads.
type tailPlan struct {
	filled      uint64 // the lanes in the destination, if its tail is agnostic, and else zero
	words       int    // the size of the destination, if that is one group of whole words, and else zero
	logLaneBits uint8
}

func (p *plan) planTail() {
	if !p.Agnostic.Tail {
		return
	}
	p.filled = uint64(p.room)
	p.logLaneBits = pick(p.Data.Mask, 0, 3+uint8(p.Data.EEW))
	if p.vlenb >= 8 && p.NumFields <= 1 {
		p.words = p.Data.Regs() * p.vlenb / 8
	}
}

// driver executes a planned instruction. Drivers own vstart, the mask and the tail, so that no
// kernel can get them wrong.
//
// Small functions that return a closure are marked go:noinline, here and elsewhere in the package:
// when Go inlines one it copies the closure, and then inlines nothing into the copy.
type driver func(c *core) *hart.Stop

// ready reports whether p can run with none of the work in vector, which is the usual case.
func (c *core) ready(p *plan) bool {
	return p.VType == c.V.VType && c.V.VStart == 0 && c.FP.Rounding <= softfloat.RMM
}

// needsELEN64 holds what isa.Inst.Needs asks for 64-bit elements.
const needsELEN64 = isa.Zve64x | isa.Zve64d | isa.V | isa.Zvknhb

func vector(c *core, in *Inst) *hart.Stop {
	p := in.recall(c.V.VType)
	if p == nil {
		if stop := c.checkVector(&in.Inst); stop != nil {
			return stop
		}
		p = c.newPlan(&in.Inst)
		p.next, in.plans = in.plans, p
	}
	if c.V.VStart != 0 && p.Has(isa.ZeroVStart) {
		return illegal(fmt.Sprintf("%s needs vstart to be 0, and it is %d", p.Name, c.V.VStart))
	}
	if p.float {
		if stop := c.checkFRM(); stop != nil {
			return stop
		}
	}
	if c.ready(p) && c.packs(p) {
		c.executePacked(in.alone())
		return nil
	}
	stop := p.run(c)
	if stop == nil {
		c.V.VStart = 0
	}
	return stop
}

// recall returns the plan for a vtype, if there is one, and puts it first.
func (in *Inst) recall(t vstate.VType) *plan {
	for link := &in.plans; *link != nil; link = &(*link).next {
		if p := *link; p.VType == t {
			*link = p.next
			p.next, in.plans = in.plans, p
			return p
		}
	}
	return nil
}

// checkVector traps if an instruction is illegal under the present vtype, whatever vl and vstart are.
func (c *core) checkVector(in *isa.Inst) *hart.Stop {
	if err := in.Check(c.V.VType); err != nil {
		return illegal(pick(err == isa.ErrVill, c.VillCause.Explain(c.V.Config), err.Error()))
	}
	needs := in.Needs(c.V.VType)
	if stop := c.need(in, needs); stop != nil {
		return stop
	}
	if c.V.Config.Embedded == 32 && needs&needsELEN64 != 0 {
		return illegal(fmt.Sprintf("%v has 64-bit elements here, and ELEN is 32", in.Op))
	}
	return nil
}

func (c *core) newPlan(in *isa.Inst) *plan {
	p := &plan{Plan: lanes.PlanOf(in, c.V.VType), vlenb: c.V.VLENB(), shortcuts: !c.noShortcuts}
	p.plain = p.shortcuts && !p.Masked
	p.room = c.V.Lanes(p.Data)
	p.packedPlan = newPackedPlan(p)
	p.planTail()
	p.float = slices.ContainsFunc(p.Operands, func(o isa.Operand) bool { return o.Type >= isa.Float })
	p.run = newDriver(p)
	if c.V.Config.TrapMisaligned && p.AccessesMemory() {
		p.run = alignedOnly(p, p.run)
	}
	c.scratch.fit(p.vlenb)
	return p
}

func newDriver(p *plan) driver {
	// An instruction computes at the width of its widest data.
	eew, signed := p.Data.EEW, false
	for i := range p.Operands {
		o := &p.Operands[i]
		signed = signed || o.Type == isa.Signed
		if o.Kind == isa.VReg && o.Shape == isa.Scaled {
			eew = max(eew, p.Group(o, p.VType).EEW)
		}
	}
	switch {
	case p.AccessesMemory():
		return memoryDriver(p)
	case p.Unit == isa.VectorMask:
		return maskDriver(p)
	case p.Unit == isa.VectorCrypto:
		return cryptoDriver(p)
	case p.Unit == isa.VectorPermute:
		return permuteDrivers[eew](p)
	case p.float:
		return floatDrivers[eew](p)
	case signed:
		return signedDrivers[eew](p)
	}
	return unsignedDrivers[eew](p)
}

// byWidth holds a driver's constructor for each EEW.
type byWidth [4]func(*plan) driver

var (
	unsignedDrivers = byWidth{integerDriver[uint8], integerDriver[uint16], integerDriver[uint32], integerDriver[uint64]}
	signedDrivers   = byWidth{integerDriver[int8], integerDriver[int16], integerDriver[int32], integerDriver[int64]}
	floatDrivers    = byWidth{nil, floatDriver[uint16], floatDriver[uint32], floatDriver[uint64]}
	permuteDrivers  = byWidth{permuteDriver[uint8], permuteDriver[uint16], permuteDriver[uint32], permuteDriver[uint64]}
	elementDrivers  = byWidth{elementAccess[uint8], elementAccess[uint16], elementAccess[uint32], elementAccess[uint64]}
)

// elements returns all the elements of a group.
func elements[T elem](c *core, g vstate.Group) []T {
	vlenb := uint(len(c.V.Regs)) / 32
	size := vlenb << (max(g.EMUL, 0) & 3)
	return at[T](c, int(uint(g.Reg)*vlenb), int(size/(width[T]()/8)))
}

// maxLanes is the size of eight registers of the greatest VLEN, in bytes.
const maxLanes = vstate.MaxVLEN

// at returns n elements from an offset into the register file. It checks no bounds, since a plan
// has only legal groups, and checks would cost more than the arithmetic of a short vector.
func at[T elem](c *core, offset, n int) []T {
	return (*[maxLanes]T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.V.Regs)), offset))[:n:n]
}

// plain reports whether all the lanes under vl are active, which drivers give a shorter path.
func (c *core) plain(p *plan) bool { return p.plain && c.V.VStart == 0 }

// settlePlain is Settle for that case.
func (c *core) settlePlain(p *plan) {
	if c.V.VL < p.filled {
		c.fillTail(p)
	}
}

// fillTail spells out the usual fill, since finding the registers costs FillTail more than filling them.
func (c *core) fillTail(p *plan) {
	switch vl := c.V.VL; {
	case vl == 0:
	case p.words == 0 || c.V.Config.Agnostic != vstate.FillOnes:
		p.FillTail(&c.V, lanes.FillerOf(&c.V), int(vl))
	default:
		lanes.SetBitsFrom(at[uint64](c, p.dAt, p.words), uint(vl)<<(p.logLaneBits&7))
	}
}

func (c *core) setX(n uint8, v uint64) { c.X[n&31], c.X[0] = v, 0 }

// scalarOrImmediate returns that operand uncut. An instruction has only one, and the other is zero.
func (c *core) scalarOrImmediate(p *plan) uint64 { return c.X[p.Rs1&31] | uint64(p.Imm) }
