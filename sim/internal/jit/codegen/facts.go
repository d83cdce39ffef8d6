package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// facts is what holds at a point in the code, however it was reached.
type facts struct {
	x     [32]fact
	boxed regSet // f registers that hold a NaN-boxed single
	// copies lists the values that host vector registers hold.
	copies []vectorCopy
}

// fact is what is known about an x register.
type fact struct {
	known bool
	value uint64
	// The register is offset bytes past the base of check.
	check  *check
	offset int
}

func (f *facts) clone() *facts {
	g := *f
	g.copies = slices.Clone(f.copies)
	return &g
}

// unsaved returns the copies that have yet to be saved.
func (f *facts) unsaved() (copies []vectorCopy) {
	for _, k := range f.copies {
		if k.unsaved {
			copies = append(copies, k)
		}
	}
	return copies
}

// meet keeps what holds in g too.
func (f *facts) meet(g *facts) {
	for r := range f.x {
		if f.x[r] != g.x[r] {
			f.x[r] = fact{}
		}
	}
	f.boxed &= g.boxed
	f.copies = slices.DeleteFunc(f.copies, func(k vectorCopy) bool { return !slices.Contains(g.copies, k) })
}

// x returns where an x register is. The context's x0 is always zero.
func (c *compiler) x(r uint8) x86.Operand { return c.layout.place(r) }

// valueOf returns the value of an x register, if it is known.
func (c *compiler) valueOf(r uint8) (uint64, bool) {
	return c.facts.x[r].value, r == 0 || c.facts.x[r].known
}

// inReg returns a host register with the value of r: its own, or else scratch.
func (c *compiler) inReg(r uint8, scratch x86.Reg) x86.Reg {
	if host, ok := c.x(r).(x86.Reg); ok {
		return host
	}
	c.copyX(scratch, r)
	return scratch
}

// copyX puts the value of r in dst, and leaves the flags alone.
func (c *compiler) copyX(dst x86.Reg, r uint8) {
	src := c.x(r)
	switch v, known := c.valueOf(r); {
	case src == x86.Operand(dst):
	case known:
		c.MovImm(dst, v)
	default:
		c.Mov(qword, dst, src)
	}
}

// result returns the register in which to compute rd: its own, or else rax.
func (c *compiler) result() x86.Reg {
	if host, ok := c.x(c.in.Rd).(x86.Reg); ok {
		return host
	}
	return x86.RAX
}

// setRd completes a write of rd, whose value is in src.
func (c *compiler) setRd(src x86.Reg) {
	if dst := c.x(c.in.Rd); c.in.Rd != 0 && dst != x86.Operand(src) {
		c.Mov(qword, dst, src)
	}
	c.learn(fact{})
}

// setRdTo writes a constant to rd. It leaves the flags and rax alone.
func (c *compiler) setRdTo(v uint64) {
	if c.in.Rd == 0 {
		return
	}
	switch dst := c.x(c.in.Rd).(type) {
	case x86.Reg:
		c.MovImm(dst, v)
	case x86.Mem:
		c.storeConstant(dst, v)
	}
	c.learn(fact{known: true, value: v})
}

// storeConstant may change rdx.
func (c *compiler) storeConstant(dst x86.Mem, v uint64) {
	if x86.FitsImm32(int64(v)) {
		c.StoreImm(qword, dst, int64(v))
		return
	}
	c.MovImm(x86.RDX, v)
	c.Mov(qword, dst, x86.RDX)
}

// learn replaces what is known about rd.
func (c *compiler) learn(f fact) {
	if rd := c.in.Rd; rd != 0 {
		c.facts.x[rd] = f
		c.forget(atX+8*int(rd), 8)
	}
}
