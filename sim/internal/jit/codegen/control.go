package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// transfer translates the current instruction if it chooses where to go next.
func (c *compiler) transfer() bool {
	if c.index < len(c.insts)-1 {
		return false
	}
	in := c.in
	cond, isBranch := branchCond(in.Op)
	switch {
	case isBranch && len(c.node.Arm.Insts) > 0:
		c.unpaid++
		c.runArm(c.compare(in.Rs1, cond, in.Rs2))
		c.goTo(c.node.Edges[0])
	case isBranch:
		c.unpaid++
		c.prepareForEdges(0)
		c.branch(c.compare(in.Rs1, cond, in.Rs2))
	case in.Op == isa.JAL || in.Op == isa.JALR:
		c.unpaid++
		c.jump()
	case region.ReadsAVL(&in.Inst) && vstate.VType(in.Imm).Supported():
		c.takeScratch()
		c.prepareForEdges(1)
		c.configureFromAVL()
	default:
		return false
	}
	return true
}

func branchCond(op isa.Op) (cond x86.Cond, ok bool) {
	switch op {
	case isa.BEQ:
		return x86.Equal, true
	case isa.BNE:
		return x86.NotEqual, true
	case isa.BLT:
		return x86.Less, true
	case isa.BGE:
		return x86.GreaterEqual, true
	case isa.BLTU:
		return x86.Below, true
	case isa.BGEU:
		return x86.AboveEqual, true
	}
	return 0, false
}

// branch takes the node's second edge if cond holds, and else its first.
func (c *compiler) branch(cond x86.Cond) {
	inLine, taken := c.node.Edges[0], c.node.Edges[1]
	if c.rankInLine(taken, inLine) > c.rankInLine(inLine, taken) {
		cond, inLine, taken = cond.Not(), taken, inLine
	}
	if c.needsNoCode(taken) {
		c.arrive(taken)
		c.JumpIf(cond, c.plans[taken.To.Index].label)
	} else {
		c.JumpIf(cond, c.later(func() { c.jumpAlong(taken) }))
	}
	c.goTo(inLine)
}

// rankInLine says how much an edge gains by following its branch, rather than being jumped to.
func (c *compiler) rankInLine(e, other region.Edge) int {
	needsCode := !c.needsNoCode(e)
	switch {
	case needsCode && e.Weight > other.Weight:
		return 3
	case c.isNext(e):
		return 2
	case needsCode:
		return 1
	}
	return 0
}

// compare sets the flags, in a simple instruction, and returns the condition on them that says whether x
// stands to y as cond asks.
func (c *compiler) compare(x uint8, cond x86.Cond, y uint8) x86.Cond {
	if _, isImmediate := c.immediateOf(x); isImmediate {
		x, cond, y = y, cond.Swapped(), x
	}
	size := qword
	if c.isWord(x) && c.isWord(y) {
		size = dword // sign extension keeps both orders
	}
	left, xInHost := c.sized(size, x).(x86.Reg)
	if v, isImmediate := c.immediateOf(y); isImmediate {
		switch {
		case v != 0 || !xInHost:
			c.ArithImm(x86.CMP, size, c.low(x), v)
		case cond != x86.Equal && cond != x86.NotEqual || !c.HasJustComputed(size, left):
			c.Binary(x86.TEST, size, left, left)
		}
		return cond
	}
	if _, yInHost := c.hostOf(y); yInHost {
		c.Arith(x86.CMP, size, c.low(x), c.sized(size, y))
	} else {
		c.Arith(x86.CMP, size, c.reg(size, x), c.low(y))
	}
	return cond
}

func (c *compiler) isNext(e region.Edge) bool {
	return e.To != nil && e.To == c.plans[c.node.Index].next
}

// prepareForEdges does ahead of a branch what its likely edges need, so that it can go straight to a
// join. An edge that closes a loop has first claim. Some instructions may be yet to count.
func (c *compiler) prepareForEdges(uncounted int) {
	var join *region.Node
	for i := range c.node.Edges {
		e := &c.node.Edges[i]
		if e.To != nil && e.To.IsJoin && c.isLikely(c.node, e) && (join == nil || e.To.Index <= c.node.Index) {
			join = e.To
		}
	}
	if join != nil || c.quick {
		c.settle()
	}
	if join != nil {
		c.handOverTo(join)
	}
	c.setUnpaid(c.plans[c.node.Index].leaving - uncounted)
}

func (c *compiler) handOverTo(join *region.Node) {
	if carried := c.plans[join.Index].carried; len(carried)+len(c.facts.copies) > 0 {
		c.handOver(carried)
	}
}

// setUnpaid pays or takes back the difference. It leaves the flags alone.
func (c *compiler) setUnpaid(n int) {
	if n != c.unpaid {
		c.Lea(qword, budgetReg, x86.At(budgetReg, n-c.unpaid))
		c.unpaid = n
	}
}

// pay takes what has retired from the budget, and sets the flags from what is left.
func (c *compiler) pay() {
	c.ArithImm(x86.SUB, qword, budgetReg, int64(c.unpaid))
	c.unpaid = 0
}

// mustSettleFor reports whether a node expects every x register where its layout says.
func (c *compiler) mustSettleFor(to *region.Node) bool {
	return to.IsJoin || c.plans[to.Index].layout != c.layout
}

// needsNoCode reports whether follow would emit nothing but a jump.
func (c *compiler) needsNoCode(e region.Edge) bool {
	if e.To == nil {
		return false
	}
	p := &c.plans[e.To.Index]
	switch {
	case p.unpaid != c.unpaid || p.near&^c.facts.near != 0:
		return false
	case !c.mustSettleFor(e.To):
		return true
	}
	return c.isSettled() && sameCode(c.layout, p.layout) && (!e.To.IsJoin || c.isReadyFor(p.carried))
}

// arrive tells an edge's node what will hold once the edge has been followed.
func (c *compiler) arrive(e region.Edge) {
	if e.To == nil {
		return
	}
	p := &c.plans[e.To.Index]
	wasReached := p.reached
	p.reached = true
	p.arrivesNear &= c.facts.near
	if e.To.Loop != nil || c.quick && e.To.IsJoin {
		return // these have ways in that are not known yet
	}
	f := c.facts
	f.copies = slices.Clone(f.copies)
	f.near |= p.near
	if c.mustSettleFor(e.To) {
		f.narrow, f.deferred = 0, 0
		f.scratch.dirty = [scratchRegs]bool{}
	}
	if p.layout != c.layout {
		f.scratch = scratch{}
	}
	for i := 0; e.To.IsJoin && i < len(f.copies); i++ {
		f.copies[i].unsaved = false
	}
	if wasReached {
		p.facts.meet(&f)
	} else {
		p.facts = f
	}
}

// goTo ends a node's code with an edge.
func (c *compiler) goTo(e region.Edge) {
	c.arrive(e)
	c.follow(e, c.isNext(e))
}

// jumpAlong is goTo for code that is not the node's last.
func (c *compiler) jumpAlong(e region.Edge) {
	c.arrive(e)
	c.follow(e, false)
}

// follow emits what lies between here and where an edge leads.
func (c *compiler) follow(e region.Edge, fallsThrough bool) {
	if e.To == nil {
		c.jumpOut(e.PC)
		return
	}
	p := &c.plans[e.To.Index]
	if c.mustSettleFor(e.To) {
		c.settle()
	}
	if e.To.IsJoin {
		c.handOverTo(e.To)
	}
	c.setUnpaid(p.unpaid)
	if p.layout != c.layout {
		changeLayout(c.Assembler, c.layout, p.layout)
		c.layout, c.facts.scratch = p.layout, scratch{}
	}
	c.checkRanges(p.near, e.To.PC)
	if !fallsThrough {
		c.Jump(p.label)
	}
}

// guard goes to the version of a block that fits the vector unit's state.
func (c *compiler) guard() {
	c.takeScratch()
	c.prepareForEdges(0)
	edges := c.node.Edges
	for _, e := range edges[:len(edges)-1] {
		if e.To == nil {
			continue
		}
		other := c.NewLabel()
		c.testShape(e.Shape, other)
		c.aside(func() { c.jumpAlong(e) })
		c.Bind(other)
	}
	if c.node.Index == 0 {
		c.exit(exitMissed, c.node.PC) // a link would lead back here
	} else {
		c.jumpOut(c.node.PC)
	}
}

// testShape jumps to other unless the parts of s that are not known yet hold.
func (c *compiler) testShape(s region.Shape, other x86.Label) {
	missing := s.Known &^ c.shape.Known
	if missing&region.VType != 0 {
		c.MovImm(x86.RAX, uint64(s.VType))
		c.Arith(x86.CMP, qword, x86.RAX, field(atVType))
		c.JumpIf(x86.NotEqual, other)
	}
	if missing&region.VL != 0 {
		c.Mov(dword, x86.RAX, field(atVL))
		c.ArithImm(x86.SUB, dword, x86.RAX, int64(s.MinVL))
		c.ArithImm(x86.CMP, dword, x86.RAX, int64(s.MaxVL-s.MinVL))
		c.JumpIf(x86.Above, other)
	}
	if missing&region.VXRM != 0 {
		c.ArithImm(x86.CMP, x86.Byte, field(atVXRM), int64(s.VXRM))
		c.JumpIf(x86.NotEqual, other)
	}
}
