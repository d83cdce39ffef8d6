package codegen

import (
	"unsafe"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// The fields of an observer's bounds, whose address is in rax.
var (
	boundsLow        = x86.At(x86.RAX, int(unsafe.Offsetof(interp.Bounds{}.Low)))
	boundsHigh       = x86.At(x86.RAX, int(unsafe.Offsetof(interp.Bounds{}.High)))
	boundsMisaligned = x86.At(x86.RAX, int(unsafe.Offsetof(interp.Bounds{}.Misaligned)))
)

// checkBounds leaves a vector access to the interpreter, and so to its observer, unless it keeps to its bounds.
func (c *compiler) checkBounds() {
	s, size := step{compiler: c, body: c.vl()}, c.lanePlan.SegmentSize()
	switch d := c.dest(); {
	case c.info.Lanes == isa.WholeMemory:
		s.body = exactly(c.groupSize(d) >> d.EEW)
	case c.shape.MaxVL == 0:
		return
	case c.info.Has(isa.FirstFault):
		s.body = exactly(1)
	case c.info.Lanes == isa.MaskMemory:
		s.body = c.maskBytes()
	}
	c.cache.bounds = append(c.cache.bounds, c.in.Bounds)
	c.copyX(x86.RDX, c.in.Rs1)
	switch c.info.Lanes {
	case isa.Indexed:
		c.checkWithin(0)
		s.eachLane(func() {
			s.laneAddress()
			c.checkWithin(size)
		})
	case isa.Strided:
		c.checkWithin(size)
		c.copyX(x86.RDX, c.in.Rs2)
		c.checkAligned()
		s.checkLast(size)
	default:
		c.checkWithin(size)
		s.checkLast(size)
	}
	c.bailLabel = 0 // the access itself may bail out with other values in the host's registers
}

// checkLast checks the last element of the body.
func (s step) checkLast(size int) {
	if s.body.exact() {
		s.MovImm(x86.RCX, uint64(s.body.max-1))
	} else {
		s.Mov(dword, x86.RCX, field(s.body.at))
		s.ArithImm(x86.SUB, dword, x86.RCX, 1)
	}
	s.laneAddress()
	s.checkWithin(size)
}

// checkWithin checks so many bytes at the address in rdx, which it changes. It leaves the bounds in rax.
func (c *compiler) checkWithin(size int) {
	c.MovImm(x86.RAX, uint64(uintptr(unsafe.Pointer(c.in.Bounds))))
	c.Arith(x86.CMP, qword, x86.RDX, boundsLow)
	c.JumpIf(x86.Below, c.bail())
	c.ArithImm(x86.ADD, qword, x86.RDX, int64(size))
	c.Arith(x86.CMP, qword, x86.RDX, boundsHigh)
	c.JumpIf(x86.Above, c.bail())
	c.checkAligned() // the size is a multiple of the element's
}

// checkAligned changes rdx.
func (c *compiler) checkAligned() {
	c.Arith(x86.AND, qword, x86.RDX, boundsMisaligned)
	c.JumpIf(x86.NotEqual, c.bail())
}
