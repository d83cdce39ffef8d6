package codegen

import "github.com/rvsim/rvsim/sim/internal/jit/x86"

// RISC-V's branches and most of its arithmetic take constants only from registers, where the host's
// have immediates. So optimised code defers the write of a constant until something reads the register
// itself, or control joins or leaves. Most are overwritten first.

// deferredWrite is a constant that an x register has yet to get.
type deferredWrite struct {
	reg   uint8
	value uint64
}

// setRdTo writes a constant to rd. It leaves the flags alone and, after takeScratch, all but rdx.
func (c *compiler) setRdTo(v uint64) {
	rd := c.in.Rd
	if rd == 0 {
		return
	}
	if _, inLayout := c.layout.host(rd); !inLayout && !x86.FitsImm32(int64(v)) {
		host := x86.RDX
		if c.simple {
			host = c.result()
		}
		c.MovImm(host, v)
		c.setRd(host)
		c.learnRd(v)
		return
	}
	c.unbindRd()
	c.learnRd(v)
	if c.simple && !c.quick {
		c.facts.deferred.add(rd)
	} else {
		c.writeConstant(rd)
	}
}

// writeConstant puts a register's known value where the layout says. It leaves the flags alone.
func (c *compiler) writeConstant(r uint8) {
	v, _ := c.valueOf(r)
	if host, inLayout := c.layout.host(r); inLayout {
		c.MovImm(host, v)
	} else {
		c.StoreImm(qword, homeOfX(r), int64(v))
	}
	c.facts.deferred.remove(r)
}

// appendDeferred lists the constants that are yet to be written.
func (f *facts) appendDeferred(list []deferredWrite) []deferredWrite {
	for r := range f.deferred.all() {
		list = append(list, deferredWrite{r, f.values[r]})
	}
	return list
}
