package codegen

import (
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// A guest register that the layout leaves in the context passes through a scratch register when it is
// written, or read as a base. It stays there while simple instructions follow, and is stored only when
// the room is needed, so a temporary that is soon overwritten costs nothing.

// scratchRegs counts the scratch registers, which are the host's first: rax, rcx and rdx.
const scratchRegs = 3

// scratch says which guest register each holds, or x0 for none.
type scratch struct {
	guests [scratchRegs]uint8
	dirty  [scratchRegs]bool // the context lacks the value
}

// scratchUse has the instruction that last used each. The current one's are reserved.
type scratchUse struct {
	now  int
	last [scratchRegs]int
}

// homes has the places of the x registers, already made into operands, which would allocate.
var homes = func() (homes [32]x86.Operand) {
	for r := range homes {
		homes[r] = homeOfX(uint8(r))
	}
	return homes
}()

// hostOf returns the host register that has r, if one does.
func (c *compiler) hostOf(r uint8) (x86.Reg, bool) {
	if c.facts.deferred.has(r) {
		c.writeConstant(r)
	}
	return c.hostFor(r)
}

// hostFor is hostOf for a register that is not to be read.
func (c *compiler) hostFor(r uint8) (x86.Reg, bool) {
	if host, ok := c.layout.host(r); ok {
		return host, true
	}
	for host, guest := range &c.facts.scratch.guests {
		if guest == r && r != 0 {
			return x86.Reg(host), true
		}
	}
	return 0, false
}

// low returns where an x register is, for reading no more than its low half. The context's x0 is
// always zero.
func (c *compiler) low(r uint8) x86.Operand {
	if host, ok := c.hostOf(r); ok {
		return host
	}
	return homes[r&31]
}

// x returns where an x register is.
func (c *compiler) x(r uint8) x86.Operand {
	c.widen(r)
	return c.low(r)
}

// sized is x or low, as an operation's size needs.
func (c *compiler) sized(size x86.Size, r uint8) x86.Operand {
	if size == qword {
		c.widen(r)
	}
	return c.low(r)
}

// widen sign-extends a narrow register. It leaves the flags alone.
func (c *compiler) widen(r uint8) {
	if c.facts.narrow.has(r) {
		host, _ := c.hostOf(r)
		c.Extend(true, dword, host, host)
		c.facts.narrow.remove(r)
	}
}

// reserveSources starts an instruction, and keeps its sources where they are until it ends.
func (c *compiler) reserveSources() {
	c.scratchUse.now++
	for host, r := range &c.facts.scratch.guests {
		if r != 0 && (r == c.in.Rs1 || r == c.in.Rs2) {
			c.reserve(x86.Reg(host))
		}
	}
}

func (c *compiler) reserve(host x86.Reg) { c.scratchUse.last[host] = c.scratchUse.now }

// freeScratch returns a scratch register for a simple instruction: an empty one, or else the one whose
// value is wanted last. It leaves the flags alone.
func (c *compiler) freeScratch() x86.Reg {
	best, bestDistance := x86.RAX, -1
	for host, r := range &c.facts.scratch.guests {
		if c.scratchUse.last[host] == c.scratchUse.now {
			continue
		}
		if r == 0 {
			c.reserve(x86.Reg(host))
			return x86.Reg(host)
		}
		// Among equals, the one that has waited longest is the least likely to be overwritten.
		const maxAge = 15
		age := min(c.scratchUse.now-c.scratchUse.last[host], maxAge)
		if distance := c.untilUsed(r)*(maxAge+1) + age; distance > bestDistance {
			best, bestDistance = x86.Reg(host), distance
		}
	}
	if bestDistance < 0 {
		panic("codegen: an instruction needs more scratch registers than there are")
	}
	c.vacate(best)
	return best
}

// vacate reserves a scratch register, and takes it from the guest. Its contents stay.
func (c *compiler) vacate(host x86.Reg) {
	c.writeBack(host)
	c.facts.scratch.guests[host] = 0
	c.reserve(host)
}

func (c *compiler) writeBack(host x86.Reg) {
	if s := &c.facts.scratch; s.dirty[host] {
		c.widen(s.guests[host])
		c.Mov(qword, homes[s.guests[host]], host)
		s.dirty[host] = false
	}
}

// settle puts all of each x register where the layout says. It leaves the flags alone.
func (c *compiler) settle() {
	for host := range x86.Reg(scratchRegs) {
		c.writeBack(host)
	}
	for i := 0; c.facts.narrow != 0; i++ {
		c.widen(c.layout.guests[i])
	}
	for c.facts.deferred != 0 {
		c.writeConstant(c.facts.deferred.first())
	}
}

func (c *compiler) isSettled() bool {
	return c.facts.narrow|c.facts.deferred == 0 && c.facts.scratch.dirty == [scratchRegs]bool{}
}

// takeScratch lets the rest of the instruction use the scratch registers by name.
func (c *compiler) takeScratch() {
	c.settle()
	c.facts.scratch, c.simple = scratch{}, false
}

// reg returns a host register that has enough of r for a size, in a simple instruction.
func (c *compiler) reg(size x86.Size, r uint8) x86.Reg {
	if size == qword {
		c.widen(r)
	}
	if host, ok := c.hostOf(r); ok {
		return host
	}
	host := c.freeScratch()
	c.copyX(host, r)
	c.facts.scratch.guests[host] = r
	return host
}

// inReg returns a host register with the value of r, after takeScratch: its own, or else scratch.
func (c *compiler) inReg(r uint8, scratch x86.Reg) x86.Reg {
	if host, ok := c.layout.host(r); ok {
		return host
	}
	c.copyX(scratch, r)
	return scratch
}

// copyX puts the value of r in dst, and leaves the flags alone.
func (c *compiler) copyX(dst x86.Reg, r uint8) { c.copySized(qword, dst, r) }

// copySized is copyX for an operation of some size.
func (c *compiler) copySized(size x86.Size, dst x86.Reg, r uint8) {
	host, inHost := c.hostFor(r)
	v, known := c.valueOf(r)
	switch {
	case c.facts.deferred.has(r):
		c.MovImm(dst, v)
	case inHost && host == dst:
		c.sized(size, r)
	case inHost && size == qword && c.facts.narrow.has(r):
		c.Extend(true, dword, dst, host)
	case known && !inHost:
		c.MovImm(dst, v)
	default:
		c.Mov(size, dst, c.low(r))
	}
}

// result returns the register in which to compute rd: its own, or else a scratch one. After
// takeScratch, that is rax. Only then may an instruction ask twice.
func (c *compiler) result() x86.Reg {
	host, ok := c.hostFor(c.in.Rd)
	switch {
	case ok && host < scratchRegs:
		c.reserve(host)
		return host
	case ok:
		return host
	case c.simple:
		return c.freeScratch()
	}
	return x86.RAX
}

// setRd completes a write of rd, whose value is in src.
func (c *compiler) setRd(src x86.Reg) {
	rd, s := c.in.Rd, &c.facts.scratch
	if rd == 0 {
		return
	}
	c.forgetRd()
	if host, ok := c.layout.host(rd); ok {
		if host != src {
			c.Mov(qword, host, src)
		}
		return
	}
	c.unbindRd()
	if c.simple && src < scratchRegs && s.guests[src] == 0 {
		s.guests[src], s.dirty[src] = rd, true
	} else {
		c.Mov(qword, homes[rd], src)
	}
}

// unbindRd drops the old value of rd from the scratch register that has it.
func (c *compiler) unbindRd() {
	s := &c.facts.scratch
	for host, r := range &s.guests {
		if r == c.in.Rd {
			s.guests[host], s.dirty[host] = 0, false
		}
	}
}

// setRdToWord is setRd for a value that is its own low half, sign-extended.
func (c *compiler) setRdToWord(src x86.Reg) {
	c.setRd(src)
	c.facts.words.add(c.in.Rd)
}

// finish completes a write of rd from src, which is its own register or a free scratch one. A result
// of 32 bits is sign-extended, though in a simple instruction not until something needs that.
func (c *compiler) finish(size x86.Size, src x86.Reg) {
	switch {
	case size == qword || c.in.Rd == 0:
		c.setRd(src)
	case c.simple:
		c.setRdToWord(src)
		c.facts.narrow.add(c.in.Rd)
	default:
		c.Extend(true, dword, c.result(), src)
		c.setRdToWord(c.result())
	}
}

// lookAhead is how many of the node's instructions guide the choice of what to keep.
const lookAhead = 8

// untilUsed returns how many instructions come between this one and the next that may name an x
// register, or lookAhead. An operand of another kind may be taken for it, which is harmless.
func (c *compiler) untilUsed(r uint8) int {
	rest := c.insts[c.index+1:]
	for i := range min(len(rest), lookAhead) {
		if in := &rest[i]; in.Rs1 == r || in.Rs2 == r || in.Rd == r {
			return i
		}
	}
	return lookAhead
}

// isUsedSoon reports whether a register is worth keeping in a scratch one.
func (c *compiler) isUsedSoon(r uint8) bool { return c.untilUsed(r) < lookAhead/2 }
