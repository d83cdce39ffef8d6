package interp

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/softfloat"
	"github.com/rvsim/rvsim/vstate"
)

// plan is a vector instruction under one vtype, found legal and bound to its driver.
type plan struct {
	isa.Inst
	*isa.Info
	vtype vstate.VType
	d     vstate.Group // the destination, or the data of a store
	vlenb int
	room  int // lanes in d
	float bool
	run   driver
	next  *plan
}

// driver executes a planned instruction. Drivers own vstart, the mask and the tail, so that no
// kernel can get them wrong.
type driver func(c *core) *hart.Stop

// ready reports whether p can run with none of the work in vector, which is the usual case.
func (c *core) ready(p *plan) bool {
	return p.vtype == c.V.VType && c.V.VStart == 0 && c.FP.Rounding <= softfloat.RMM
}

func vector(c *core, in *Inst) *hart.Stop {
	p := in.plans
	for p != nil && p.vtype != c.V.VType {
		p = p.next
	}
	if p == nil {
		if err := in.Check(c.V.VType); err != nil {
			return illegal(pick(err == isa.ErrVill, c.VillCause.String(), err.Error()))
		}
		if stop := c.need(&in.Inst, in.Needs(c.V.VType)); stop != nil {
			return stop
		}
		p = newPlan(in.Inst, &c.V)
		c.scratch.fit(p.vlenb)
		if c.V.Config.TrapMisaligned && (p.Unit == isa.VectorLoad || p.Unit == isa.VectorStore) {
			p.run = alignedOnly(p, p.run)
		}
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
	stop := p.run(c)
	if stop == nil {
		c.V.VStart = 0
	}
	return stop
}

func newPlan(in isa.Inst, v *vstate.State) *plan {
	t := v.VType
	p := &plan{Inst: in, Info: in.Op.Info(), vtype: t, vlenb: v.VLENB()}
	p.d = p.Group(&p.Operands[0], t)
	p.room = v.Lanes(p.d)

	// An instruction computes at the width of its widest data.
	eew, signed := p.d.EEW, false
	for i := range p.Operands {
		o := &p.Operands[i]
		p.float = p.float || o.Type >= isa.Float
		signed = signed || o.Type == isa.Signed
		if o.Kind == isa.VReg && o.Shape == isa.Scaled {
			eew = max(eew, p.Group(o, t).EEW)
		}
	}
	switch {
	case p.Unit == isa.VectorLoad || p.Unit == isa.VectorStore:
		p.run = memoryDriver(p)
	case p.Unit == isa.VectorMask:
		p.run = maskDriver(p)
	case p.Unit == isa.VectorCrypto:
		p.run = cryptoDriver(p)
	case p.Unit == isa.VectorPermute:
		p.run = permuteDrivers[eew](p)
	case p.float:
		p.run = floatDrivers[eew](p)
	case signed:
		p.run = signedDrivers[eew](p)
	default:
		p.run = unsignedDrivers[eew](p)
	}
	return p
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

// group returns the registers of the operand in a slot.
func (p *plan) group(s isa.Slot) vstate.Group { return p.Group(p.Operand(s), p.vtype) }

// lanes returns all the elements of a group.
func lanes[T elem](c *core, g vstate.Group) []T {
	vlenb := uint(len(c.V.Regs)) / 32
	return at[T](c, int(uint(g.Reg)*vlenb), int(vlenb<<(max(g.EMUL, 0)&3)/(width[T]()/8)))
}

// at returns n elements from an offset into the register file. It checks no bounds, since a plan
// has only legal groups, and checks would cost more than the arithmetic of a short vector.
func at[T elem](c *core, offset, n int) []T {
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.V.Regs)), offset)), n)
}

// plain reports whether all the lanes under vl are active, which drivers give a shorter path.
func (c *core) plain(p *plan) bool { return !p.Masked && c.V.VStart == 0 }

// settlePlain is Settle for that case.
func (c *core) settlePlain(p *plan) {
	if uint(c.V.VL-1) < uint(p.room-1) && p.vtype.TailAgnostic() {
		c.V.FillTail(p.d, int(c.V.VL))
	}
}

func vsetvl(c *core, in *Inst) *hart.Stop {
	t, before := vstate.VType(in.Imm), c.V.VType
	if in.Op == isa.VSETVL {
		t = vstate.VType(c.X[in.Rs2])
	}
	switch {
	case in.Op == isa.VSETIVLI:
		c.V.SetVL(uint64(in.Rs1), t)
	case in.Rs1 != 0:
		c.V.SetVL(c.X[in.Rs1], t)
	case in.Rd != 0:
		c.V.SetVL(math.MaxUint64, t)
	default:
		c.V.KeepVL(t)
	}
	if c.V.VType.Ill() {
		c.VillCause = hart.VillCause{PC: c.PC, Reason: whyVill(c.V.Config, before, t)}
	}
	c.X[in.Rd] = c.V.VL
	return nil
}

func whyVill(config vstate.Config, before, asked vstate.VType) string {
	switch {
	case asked.Reserved():
		return fmt.Sprintf("vtype %#x is reserved", uint64(asked))
	case !asked.Supported():
		return fmt.Sprintf("%v,%v needs SEW <= LMUL*ELEN", asked.SEW(), asked.LMUL())
	case !config.Supports(asked):
		return fmt.Sprintf("%v,%v needs more than ELEN=%d", asked.SEW(), asked.LMUL(), config.Embedded)
	case before.Ill():
		return "vsetvli zero, zero keeps vl, and there was none to keep"
	}
	return fmt.Sprintf("vsetvli zero, zero must keep VLMAX, and going from %v,%v to %v,%v changes it",
		before.SEW(), before.LMUL(), asked.SEW(), asked.LMUL())
}
