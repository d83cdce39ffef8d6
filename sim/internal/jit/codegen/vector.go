package codegen

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// A kernel is an instruction's arithmetic on one step. It may leave anything in the lanes that are
// not active: write owns the mask and the tail.
type kernel func(s step) vec

func (c *compiler) vlenb() int { return c.cache.Config.VLEN / 8 }

func (c *compiler) homeOfV(r uint8) int {
	return atVectors + c.cache.context.regsIndex() + int(r)*c.vlenb()
}

// staging returns where a result is built lane by lane.
func (c *compiler) staging() int { return c.homeOfV(0) - margin }

func (c *compiler) group(o *isa.Operand) vstate.Group { return c.in.Group(o, c.shape.VType) }

func (c *compiler) groupSize(g vstate.Group) int { return g.Regs() * c.vlenb() }

// dest returns the destination, or the data of a store.
func (c *compiler) dest() vstate.Group { return c.group(&c.info.Operands[0]) }

func (c *compiler) vlmax() int { return c.shape.VType.VLMax(c.cache.Config.VLEN) }

func (c *compiler) vl() count { return count{c.shape.MinVL, c.shape.MaxVL, atVL} }

// body describes the lanes that the instruction works on, for steps to start from.
func (c *compiler) body() step {
	return step{compiler: c, body: c.vl(), masked: c.in.Masked, agnostic: c.lanePlan.Agnostic}
}

// fills reports whether lanes under a policy become ones.
func (c *compiler) fills(agnostic bool) bool {
	return agnostic && c.cache.Config.Agnostic == vstate.FillOnes
}

func (c *compiler) vector() bool {
	if !c.canTranslateVector() {
		return false
	}
	c.lanePlan = lanes.PlanOf(&c.in.Inst, c.shape.VType)
	c.stepSize = c.stepSizeOf(&c.in.Inst, c.shape)
	defer c.endVector()
	if c.in.Bounds != nil {
		c.checkBounds()
	}
	switch c.info.Lanes {
	case isa.WholeMemory, isa.WholeMove:
		return c.wholeRegisters()
	case isa.ScalarExtract:
		return c.extractScalar()
	case isa.MaskCount:
		return c.countMask()
	}
	if c.shape.MaxVL == 0 {
		return true
	}
	if o := c.srcOperand(); o != nil && o.Kind == isa.FReg {
		c.needBox(c.in.Rs1, c.shape.VType.SEW())
	}
	switch c.info.Lanes {
	case isa.Elementwise:
		return c.elementwise()
	case isa.Reduction:
		return c.reduce()
	case isa.ElementGroups:
		return c.elementGroups()
	case isa.MaskScan:
		return c.scanMask()
	case isa.UnitStride, isa.Strided, isa.Indexed, isa.MaskMemory:
		return c.vectorMemory()
	}
	return c.permute()
}

func (c *compiler) endVector() {
	c.drop(func(k vectorCopy) bool { return k.kind == ofInstruction })
	c.stepSize = chunkSize
}

func (c *compiler) canTranslateVector() bool {
	config, info := c.cache.Config, c.info
	if config.VLEN > maxVLEN || c.in.Check(c.shape.VType) != nil {
		return false
	}
	if lacks := c.cache.Lacks; lacks != 0 && c.in.Needs(c.shape.VType)&lacks != 0 {
		return false
	}
	if toInteger := info.Operands[0].Type < isa.Float; c.shape.TiesAway && info.Has(isa.UsesFRM) && !toInteger {
		return false
	}
	if info.NeedsVType() && (c.shape.MaxVL > min(c.vlmax(), maxGroupSize) || c.vlmax() < info.GroupSize) {
		return false
	}
	for i := range info.Operands {
		switch o := &info.Operands[i]; {
		case o.Kind != isa.VReg:
		case o.Fields*c.groupSize(c.group(o)) > maxGroupSize:
			return false
		case o.Write && o.Shape != isa.Whole && config.Agnostic == vstate.FillRandom:
			return false
		}
	}
	return true
}

// over yields the steps that cover size bytes of lanes of width e. Each begins with a fresh pool.
func (s step) over(size int, e vstate.SEW) func(yield func(step) bool) {
	return func(yield func(step) bool) {
		s.e = e
		s.n = min(ceilPow2(size), s.stepSize) >> e
		for s.first = 0; s.first < size>>e; s.first += s.n {
			s.pool.beginStep()
			if !yield(s) {
				return
			}
		}
	}
}

// write computes a destination's body and settles its other lanes. It goes upward, which the
// overlap rules make safe, and itself uses no general registers.
func (s step) write(g vstate.Group, k kernel) {
	home, fillsTail := s.homeOfV(g.Reg), s.fills(s.agnostic.Tail)
	for s := range s.over(s.groupSize(g), g.EEW) {
		at := home + s.offset()
		if s.first >= s.body.max {
			if fillsTail {
				s.setBytes(at, s.size(), s.value(s.allOnes()))
			}
			continue
		}
		s.writeStep(home, s.scoped(func() vec { return k(s.trimmed()) }))
	}
}

// writeStep writes a kernel's result for one step, with what is due to the lanes that are not active.
func (s step) writeStep(home int, v vec) {
	fillsTail, whole := s.fills(s.agnostic.Tail), s.first+s.n <= s.body.min
	var later finish
	if !whole && fillsTail && s.body.exact() {
		later.tail = uint8(s.bodySize())
	}
	merges := !whole && later.tail == 0
	switch {
	case !s.anyNaNs:
	case s.masked || merges:
		v = s.trimmed().canonical(v)
	default:
		later.nans = s.e
	}
	if s.masked {
		v = s.maskOff(home, v)
	}
	switch {
	case !merges:
	case fillsTail:
		v = s.choose(s.below(s.body), v, s.allOnes())
	default:
		v = s.choose(s.below(s.body), v, s.chunk(home))
	}
	s.setUnfinished(home+s.offset(), s.size(), v, later)
}

// writeAll writes a destination whose steps all have the same value.
func (s step) writeAll(g vstate.Group, v vec) {
	s.pool.kept = 1 << s.use(v)
	s.write(g, func(step) vec { return v })
	s.pool.kept = 0
}

// maskOff settles the lanes of a result that v0 masks off, given the destination's place.
func (s step) maskOff(home int, v vec) vec {
	if s.fills(s.agnostic.Inactive) {
		return s.choose(s.v0(), v, s.allOnes())
	}
	return s.choose(s.v0(), v, s.chunk(home))
}

// writeStaged writes a result that code has built at a place in the staging area.
func (s step) writeStaged(g vstate.Group, at int) {
	s.forget(s.staging(), margin)
	s.write(g, func(s step) vec { return s.chunk(at) })
}

// widest returns the width of the instruction's widest elements.
func (c *compiler) widest() (e vstate.SEW) {
	for i := range c.info.Operands {
		if o := &c.info.Operands[i]; o.Kind == isa.VReg {
			e = max(e, c.group(o).EEW)
		}
	}
	return e
}

func (c *compiler) elementwise() bool {
	d, e := c.dest(), c.widest()
	switch {
	case c.info.Unit == isa.VectorMask:
		return c.maskLogic()
	case c.info.Unit == isa.VectorFloat || c.info.Unit == isa.VectorFloatDiv:
		return c.vectorFloat()
	case c.info.Unit == isa.VectorDiv:
		return c.body().divide(d)
	case d.Mask:
		return c.body().compare(e, integerPredicates)
	}
	if c.body().deferShift(d) {
		return true
	}
	k := integerKernels[c.info.Stem]
	if k == nil {
		k = fixedPointKernels[c.info.Stem]
	}
	if k == nil {
		return false
	}
	c.body().write(d, narrowed(e, k, step.packIntegers))
	return true
}

// A packer narrows the lanes of two values to the step's width. They are the same value if it
// has all the lanes.
type packer func(s step, lo, hi vec) vec

func (s step) packIntegers(lo, hi vec) vec {
	switch {
	case !s.isWide():
		return s.truncate(s.e, lo, hi)
	case s.size() < wideSize:
		return s.truncateWide(s.e, lo)
	}
	s.hold(hi)
	return s.concat(s.truncateWide(s.e, lo), s.truncateWide(s.e, hi))
}

// narrowed returns a kernel that runs k at width e, however narrow its own steps are.
func narrowed(e vstate.SEW, k kernel, pack packer) kernel {
	return func(s step) vec {
		if s.e == e {
			return k(s)
		}
		half := func(s step) vec { return s.scoped(func() vec { return narrowed(e, k, pack)(s.trimmed()) }) }
		wide := s.at(s.e + 1)
		if wide.size() <= s.stepSize {
			v := half(wide)
			return pack(s, v, v)
		}
		wide.n /= 2
		lo := s.hold(half(wide))
		wide.first += wide.n
		return pack(s, lo, half(wide))
	}
}

// eachLane emits a run-time loop over the active lanes, with the lane in rcx. The body may change
// rax and rdx, and must not use the pool. There must be at least one lane.
func (s step) eachLane(body func()) {
	s.saveSources()
	next := s.NewLabel()
	s.Arith(x86.XOR, dword, x86.RCX, x86.RCX)
	loop := s.Mark()
	if s.masked {
		s.testLaneBit(0)
		s.JumpIf(x86.AboveEqual, next)
	}
	body()
	s.Bind(next)
	s.ArithImm(x86.ADD, dword, x86.RCX, 1)
	if s.body.exact() {
		s.ArithImm(x86.CMP, dword, x86.RCX, int64(s.body.max))
	} else {
		s.Arith(x86.CMP, dword, x86.RCX, field(s.body.at))
	}
	s.JumpIf(x86.Below, loop)
}

// saveSources lets code read the instruction's vector sources in the context.
func (c *compiler) saveSources() {
	for r := range regSet(c.lanePlan.Reads).all() {
		c.saved(c.homeOfV(r), c.vlenb())
	}
}

// testLaneBit copies bit rcx of a mask register to the carry flag. It changes rax.
func (c *compiler) testLaneBit(reg uint8) {
	c.Mov(dword, x86.RAX, x86.RCX)
	c.Shift(x86.SHR, dword, x86.RAX, 6)
	c.Mov(qword, x86.RAX, field(c.homeOfV(reg)).Index(x86.RAX, 3))
	c.Binary(x86.BTReg, qword, x86.RCX, x86.RAX)
}

// lane returns the place of element rcx of the group at a place in the context.
func lane(at int, e vstate.SEW) x86.Mem { return field(at).Index(x86.RCX, int(e)) }

func sizeOf(e vstate.SEW) x86.Size { return x86.Size(e.Bytes()) }
