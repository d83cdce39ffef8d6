package codegen

import (
	"encoding/binary"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// configure translates vsetvl, and the forms of vsetvli whose vl does not come from a register.
func (c *compiler) configure() bool {
	if c.in.Op == isa.VSETVL {
		c.configureFromRegisters()
		return true
	}
	t := vstate.VType(c.in.Imm)
	if !t.Supported() {
		return false
	}
	if lanes.FormOf(&c.in.Inst) == lanes.KeepsVL {
		if old := c.shape.VType; old.Ill() || old.Ratio() != t.Ratio() {
			return false
		}
		c.setVType(t)
		return true
	}
	c.setVType(t)
	c.setVLTo(c.shape.After(&c.in.Inst, c.cache.Config).MaxVL)
	return true
}

func (c *compiler) setVType(t vstate.VType) {
	if c.shape.Known&region.VType == 0 || c.shape.VType != t {
		c.StoreImm(qword, field(atVType), int64(t))
	}
}

func (c *compiler) setVLTo(vl int) {
	if s := c.shape; s.Known&region.VL == 0 || s.MinVL != vl || s.MaxVL != vl {
		c.StoreImm(qword, field(atVL), int64(vl))
		c.forgetVL()
	}
	c.setRdTo(uint64(vl))
}

// configureFromAVL branches on the AVL, so that the usual path has a constant vl.
func (c *compiler) configureFromAVL() {
	t, config := vstate.VType(c.in.Imm), c.cache.Config
	vlmax := int64(t.VLMax(config.VLEN))
	enough := vlmax
	if config.VLPolicy != vstate.VLMax {
		enough *= 2
	}
	full, short := c.node.Edges[0], c.node.Edges[1]
	var bail x86.Label
	if config.VLPolicy == vstate.VLRandom {
		bail = c.bail()
	}
	c.forgetVL()
	c.unpaid++

	c.ArithImm(x86.CMP, qword, c.x(c.in.Rs1), enough)
	c.JumpIf(x86.Below, c.later(func() {
		c.grantShortVL(vlmax, bail)
		c.setVType(t)
		c.jumpAlong(short)
	}))
	c.setVType(t)
	c.setVLTo(int(vlmax))
	c.goTo(full)
}

// grantShortVL sets vl and rd for an AVL that may not give VLMAX.
func (c *compiler) grantShortVL(vlmax int64, bail x86.Label) {
	vl := c.inReg(c.in.Rs1, x86.RAX)
	switch c.cache.Config.VLPolicy {
	case vstate.VLHalf:
		c.Lea(qword, x86.RCX, x86.At(vl, 1))
		c.Shift(x86.SHR, qword, x86.RCX, 1)
		c.ArithImm(x86.CMP, qword, vl, vlmax)
		c.Cmov(x86.BelowEqual, x86.RCX, vl)
		vl = x86.RCX
	case vstate.VLRandom:
		c.ArithImm(x86.CMP, qword, vl, vlmax)
		c.JumpIf(x86.Above, bail)
	}
	c.Mov(qword, field(atVL), vl)
	c.setRd(vl)
}

// vtypes bounds the values that any machine supports.
const vtypes = 256

// configureFromRegisters translates vsetvl. It leaves to the interpreter a legal change that keeps vl,
// and a vl that a policy other than the usual may choose.
func (c *compiler) configureFromRegisters() {
	const vl, asked, vlmax = x86.RAX, x86.RCX, x86.RDX
	form, bail, done := lanes.FormOf(&c.in.Inst), c.bail(), c.NewLabel()
	illegal := c.later(func() {
		c.setVill(asked)
		c.MovImm(vl, 0)
		c.Jump(done)
	})
	c.copyX(asked, c.in.Rs2)
	c.ArithImm(x86.CMP, qword, asked, vtypes)
	c.JumpIf(x86.AboveEqual, illegal)
	c.Lea(qword, vlmax, x86.Fixed(c.cache.vlmaxTable()))
	c.Mov(dword, vlmax, x86.At(vlmax, 0).Index(asked, 2))
	c.Binary(x86.TEST, dword, vlmax, vlmax)
	c.JumpIf(x86.Equal, illegal)
	switch form {
	case lanes.KeepsVL:
		c.Jump(bail)
	case lanes.MaxAVL:
		c.Mov(dword, vl, vlmax)
	default:
		c.copyX(vl, c.in.Rs1)
		c.Arith(x86.CMP, qword, vl, vlmax)
		if c.cache.Config.VLPolicy != vstate.VLMax {
			c.JumpIf(x86.Above, bail)
		}
		c.Cmov(x86.Above, vl, vlmax)
	}
	c.Mov(qword, field(atVType), asked)
	c.Bind(done)
	c.Mov(qword, field(atVL), vl)
	c.forgetVL()
	c.setRd(vl)
}

// setVill refuses a vtype, and records the cause. It changes rax.
func (c *compiler) setVill(asked x86.Reg) {
	c.Mov(qword, field(atVillAsked), asked)
	c.Mov(qword, x86.RAX, field(atVType))
	c.Mov(qword, field(atVillBefore), x86.RAX)
	c.StoreImm(x86.Byte, field(atVillRefused), 1)
	c.MovImm(x86.RAX, c.in.PC)
	c.Mov(qword, field(atVillPC), x86.RAX)
	c.MovImm(x86.RAX, uint64(vstate.Vill))
	c.Mov(qword, field(atVType), x86.RAX)
}

// vlmaxTable returns the place of a table that has VLMAX for each vtype, or zero if that is not supported.
func (c *Cache) vlmaxTable() int {
	var table [4 * vtypes]byte
	for t := range vstate.VType(vtypes) {
		if c.Config.Supports(t) {
			binary.LittleEndian.PutUint32(table[4*t:], uint32(t.VLMax(c.Config.VLEN)))
		}
	}
	return c.constant(table[:])
}
