package codegen

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/vstate"
)

// transfer translates the current instruction if it chooses where to go next.
func (c *compiler) transfer() bool {
	switch in := c.in; {
	case c.info.Unit == isa.Branch:
		c.unpaid++
		c.prepareForJoin()
		c.branch()
	case in.Op == isa.JAL:
		c.unpaid++
		c.setRdTo(in.Next())
		c.prepareForJoin()
		c.goTo(c.node.Edges[0])
	case in.Op == isa.JALR:
		c.unpaid++
		c.jumpIndirect()
	case region.ReadsAVL(&in.Inst) && vstate.VType(in.Imm).Supported():
		c.prepareForJoin()
		c.configureFromAVL()
	default:
		return false
	}
	return true
}

var branchConds = map[isa.Op]x86.Cond{
	isa.BEQ: x86.Equal, isa.BNE: x86.NotEqual, isa.BLT: x86.Less, isa.BGE: x86.GreaterEqual,
	isa.BLTU: x86.Below, isa.BGEU: x86.AboveEqual,
}

func (c *compiler) branch() {
	c.compare(c.in.Rs1, c.in.Rs2)
	cond, other, taken := branchConds[c.in.Op], c.node.Edges[0], c.node.Edges[1]
	if c.isNext(taken) || taken.To == nil && other.To != nil && !c.isNext(other) {
		cond, other, taken = cond.Not(), taken, other
	}
	c.goToIf(cond, taken)
	c.goTo(other)
}

// compare sets the flags from x - y. It may change rax.
func (c *compiler) compare(x, y uint8) {
	if v, ok := c.immediateOf(y); ok {
		c.ArithImm(x86.CMP, qword, c.x(x), v)
	} else if r, ok := c.x(y).(x86.Reg); ok {
		c.Arith(x86.CMP, qword, c.x(x), r)
	} else {
		c.Arith(x86.CMP, qword, c.inReg(x, x86.RAX), c.x(y))
	}
}

// immediateOf returns the value of a register, if it is known and fits an immediate.
func (c *compiler) immediateOf(r uint8) (int64, bool) {
	v, known := c.valueOf(r)
	return int64(v), known && x86.FitsImm32(int64(v))
}

func (c *compiler) isNext(e region.Edge) bool {
	next := 0
	if c.node != nil {
		next = c.node.Index + 1
	}
	return e.To != nil && e.To.Index == next
}

// prepareForJoin hands over ahead of a branch, so that the branch can go straight to the join. An
// edge that closes a loop has first claim.
func (c *compiler) prepareForJoin() {
	var join *region.Node
	for _, e := range c.node.Edges {
		if e.To != nil && e.To.IsJoin() && (join == nil || e.To.Index <= c.node.Index) {
			join = e.To
		}
	}
	if join != nil {
		c.handOver(c.plans[join.Index].carried)
	}
}

// leaveCopies saves all copies on a path out of the region. Other paths still have them to save.
func (c *compiler) leaveCopies() {
	for _, k := range c.facts.unsaved() {
		c.VStore(k.size, field(k.at), k.reg)
	}
}

// arrive tells an edge's node what holds here.
func (c *compiler) arrive(e region.Edge) {
	if e.To == nil {
		return
	}
	f := c.facts.clone()
	for i := 0; e.To.IsJoin() && i < len(f.copies); i++ {
		f.copies[i].unsaved = false // follow sees to that
	}
	if p := &c.plans[e.To.Index]; p.facts == nil {
		p.facts = f
	} else {
		p.facts.meet(f)
	}
}

// goTo ends a node's code with an edge.
func (c *compiler) goTo(e region.Edge) {
	c.arrive(e)
	c.follow(e, c.isNext(e))
}

// goToIf follows an edge if cond holds.
func (c *compiler) goToIf(cond x86.Cond, e region.Edge) {
	c.arrive(e)
	if e.To != nil {
		p := &c.plans[e.To.Index]
		if p.unpaid == c.unpaid && sameCode(c.layout, p.layout) && (!e.To.IsJoin() || c.isReadyFor(p.carried)) {
			c.JumpIf(cond, p.label)
			return
		}
	}
	c.JumpIf(cond, c.later(func() { c.follow(e, false) }))
}

func (c *compiler) follow(e region.Edge, fallsThrough bool) {
	if e.To == nil {
		c.MovImm(x86.RAX, e.PC)
		c.leaveRegion()
		c.JumpTo(x86.Fixed(c.cache.link(e.PC)))
		return
	}
	p := &c.plans[e.To.Index]
	if others := c.facts; e.To.IsJoin() {
		c.facts = others.clone()
		c.handOver(p.carried)
		c.facts = others
	}
	if p.unpaid != c.unpaid {
		c.Lea(qword, budgetReg, x86.At(budgetReg, p.unpaid-c.unpaid))
	}
	changeLayout(c.Assembler, c.layout, p.layout)
	if !fallsThrough {
		c.Jump(p.label)
	}
}

// pay takes what has retired from the budget, and sets the flags from what is left.
func (c *compiler) pay() {
	c.ArithImm(x86.SUB, qword, budgetReg, int64(c.unpaid))
	c.unpaid = 0
}

// leaveRegion prepares for a jump to the region for the PC in rax.
func (c *compiler) leaveRegion() {
	c.leaveCopies()
	changeLayout(c.Assembler, c.layout, &standardLayout)
	c.pay()
	if toGo := c.LabelAt(c.cache.runtime.exits[Left]); c.shape.TiesAway {
		c.Jump(toGo)
	} else {
		c.JumpIf(x86.LessEqual, toGo)
	}
}

func (c *compiler) jumpIndirect() {
	in := c.in
	if base, known := c.valueOf(in.Rs1); known {
		c.setRdTo(in.Next())
		c.follow(region.Edge{PC: (base + uint64(in.Imm)) &^ 1}, false)
		return
	}
	c.copyX(x86.RAX, in.Rs1)
	if in.Imm != 0 {
		c.ArithImm(x86.ADD, qword, x86.RAX, in.Imm)
	}
	c.ArithImm(x86.AND, qword, x86.RAX, ^1)
	c.setRdTo(in.Next())
	c.leaveRegion()

	// Each jump has its own copy of the look-up, so that the host predicts each on its own.
	c.Mov(dword, x86.RCX, x86.RAX)
	c.ArithImm(x86.AND, dword, x86.RCX, 2*(jumpEntries-1))
	c.Lea(qword, x86.RDX, x86.Fixed(0))
	probeJumpTable(c.Assembler, 0, c.LabelAt(c.cache.runtime.secondWay))
}

// probeJumpTable goes to the code for the PC in rax, if a way has it. The table is in rdx, and
// twice the entry's number in rcx.
func probeJumpTable(a *x86.Assembler, way int, miss x86.Label) {
	entry := x86.At(x86.RDX, way*jumpWaySize).Index(x86.RCX, 3)
	a.Arith(x86.CMP, qword, x86.RAX, entry)
	a.JumpIf(x86.NotEqual, miss)
	a.JumpTo(entry.Plus(8))
}

// exitPath is the code that the exits to Go of one kind and layout share.
type exitPath struct {
	exit   Exit
	layout *layout
}

// exit returns to Go.
func (c *compiler) exit(why Exit, pc uint64) {
	c.leaveCopies()
	if c.unpaid != 0 {
		c.pay()
	}
	c.MovImm(x86.RAX, pc)
	path := exitPath{why, c.layout}
	if label, ok := c.exitLabels[path]; ok {
		c.Jump(label)
		return
	}
	c.exitLabels[path] = c.Mark()
	changeLayout(c.Assembler, c.layout, &standardLayout)
	c.Jump(c.LabelAt(c.cache.runtime.exits[why]))
}

// guard goes to the version of a block that fits the vector unit's state.
func (c *compiler) guard() {
	edges := c.node.Edges
	for _, e := range edges[:len(edges)-1] {
		if e.To == nil {
			continue
		}
		other := c.NewLabel()
		c.testShape(e.Shape, other)
		c.arrive(e)
		c.follow(e, false)
		c.Bind(other)
	}
	if c.node.Index == 0 {
		c.exit(Missed, c.node.PC) // its link leads back here
	} else {
		c.follow(edges[len(edges)-1], false)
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
