package codegen

import (
	"encoding/binary"
	"math/bits"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// A NaN that the host makes is not the canonical one, and a test of each scalar result would cost twice
// as much as computing it. But a NaN spreads to all that is computed from it. So results stay in doubt
// while only arithmetic reads them, and then just the last of each chain is tested.

// doubts lists registers of the pool, which keeps them until they are resolved. That is within a node.
type doubts struct {
	e       vstate.SEW
	results regSet // which may be any quiet NaN, where the guest's has the canonical one
	ends    regSet // those from which no other has been computed
	// products are of fused operations, which have not raised NV for zero times infinity plus a quiet NaN.
	products [maxProducts][2]x86.Vec
	count    int
}

const (
	maxProducts = 6
	// roomForInstruction is how many registers of the pool a scalar instruction may need.
	roomForInstruction = 5
)

// doubt notes a result, and the values that it was computed from.
func (c *compiler) doubt(e vstate.SEW, result vec, sources ...vec) {
	d := &c.doubts
	for _, v := range sources {
		d.ends.remove(uint8(v.Vec))
	}
	d.e = e
	d.results.add(uint8(result.Vec))
	d.ends.add(uint8(result.Vec))

	// What the guest has overwritten since needs no mending.
	var visible regSet
	for i := range c.facts.copies {
		visible.add(uint8(c.facts.copies[i].reg))
	}
	d.results &= visible | d.ends
	c.pool.kept = d.results
	for _, factors := range d.products[:d.count] {
		c.pool.kept |= 1<<factors[0] | 1<<factors[1]
	}
}

// doubtProduct comes before doubt, for a fused operation.
func (c *compiler) doubtProduct(x, y vec) {
	c.doubts.products[c.doubts.count] = [2]x86.Vec{x.Vec, y.Vec}
	c.doubts.count++
}

// toleratesDoubts reports whether an instruction can be translated while they last.
func (c *compiler) toleratesDoubts(in *isa.Inst) bool {
	d, info := &c.doubts, in.Op.Info()
	if d.count == maxProducts || bits.OnesCount32(uint32(c.pool.regs&^c.pool.kept)) < roomForInstruction {
		return false
	}
	switch info.Unit {
	case isa.IntALU, isa.IntMul, isa.Load:
		return true
	case isa.Store:
		stored := c.copyOf(recipe{at: homeOfF(in.Rs2), size: 8})
		return info.Operands[0].Kind != isa.FReg || stored == nil || !d.results.has(uint8(stored.reg))
	case isa.FloatAdd, isa.FloatMul, isa.FloatDiv, isa.FloatALU:
		_, computes := floatOps[info.Stem]
		_, fuses := fusedOps[info.Stem]
		copies := info.Stem == stem.FSGNJ && in.Rs1 == in.Rs2
		return info.Width == d.e && (computes || fuses || copies || info.Stem == stem.FSQRT)
	}
	return false
}

// resolveDoubts tests the ends, two at a time. It changes the flags.
func (c *compiler) resolveDoubts() {
	if c.doubts.ends == 0 {
		return
	}
	back := c.NewLabel()
	mend := c.later(func() {
		c.mendDoubts()
		c.Jump(back)
	})
	for ends := c.doubts.ends; ends != 0; {
		first := ends.first()
		ends.remove(first)
		second := pick(ends == 0, first, ends.first())
		ends.remove(second)
		c.compareUnordered(c.doubts.e, x86.Vec(first), x86.Vec(second))
		c.JumpIf(x86.Parity, mend)
	}
	c.Bind(back)
	c.forgetDoubts()
}

func (c *compiler) forgetDoubts() { c.doubts, c.pool.kept = doubts{}, 0 }

// mendDoubts is for cold code, which then needs no test. It changes the flags.
func (c *compiler) mendDoubts() {
	d := &c.doubts
	for r := range d.results.all() {
		isNumber := c.NewLabel()
		c.compareUnordered(d.e, x86.Vec(r), x86.Vec(r))
		c.JumpIf(x86.NoParity, isNumber)
		c.VLoad(8, x86.Vec(r), c.repeated(e64, boxedNaN(d.e)).Mem)
		c.Bind(isNumber)
	}
	form := func(op x86.Op) x86.Op { return scalarOp(op, d.e) }
	for _, factors := range d.products[:d.count] {
		c.raiseForZeroTimesInfinity(x86.X, form, factors[0], factors[1])
	}
}

// mend does to the host's registers what mendDoubts's code would, and returns the flags that it raises.
func (d *doubts) mend(regs *[hostVecs][wideSize]byte) (flags softfloat.Flags) {
	infinity := formatOf(d.e).infinity()
	magnitude := func(r x86.Vec) uint64 { return binary.LittleEndian.Uint64(regs[r][:]) & (signBit(d.e) - 1) }
	for r := range d.results.all() {
		if magnitude(x86.Vec(r)) > infinity {
			binary.LittleEndian.PutUint64(regs[r][:], boxedNaN(d.e))
		}
	}
	for _, factors := range d.products[:d.count] {
		x, y := magnitude(factors[0]), magnitude(factors[1])
		if min(x, y) == 0 && max(x, y) == infinity {
			flags = softfloat.NV
		}
	}
	return flags
}

func boxedNaN(e vstate.SEW) uint64 { return canonicalNaN(e) | ^ones(e) }
