package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// compiler translates one region at a time.
type compiler struct {
	*x86.Assembler
	cache *Cache
	nodes []*region.Node
	quick bool
	plans []plan

	position
	facts      facts
	pool       pool
	doubts     doubts
	scratchUse scratchUse

	insts []region.Inst // the node's
	index int           // of the current one
	in    *region.Inst
	info  *isa.Info
	uses  []vectorUse // see vectorUses
	// lanePlan is that of a vector instruction, and stepSize says how many bytes it takes at a time.
	lanePlan  lanes.Plan
	stepSize  int
	unchecked *fusedResult // of its last step
	// bailLabel is that of the current instruction, if it has one yet.
	bailLabel x86.Label
	// simple says that the instruction takes scratch registers only through the methods in
	// registers.go, so that they can hold guest registers across it.
	simple bool
	// accessing says that the instruction's code may fault from here on.
	accessing bool

	entries    []entry
	exitPaths  []exitPath
	translated bool // whether any instruction was

	// overflowed is an instruction that needed more values at once than the pool has. Its code is
	// wrong, so the region is compiled again with its address in skipped.
	overflowed *region.Inst
	skipped    []uint64
}

// position is what code needs to know to leave a node from the current point.
type position struct {
	node   *region.Node
	shape  region.Shape
	layout *layout
	// unpaid counts the instructions that have retired but are not yet taken from the budget.
	// Only loops, exits and some joins pay.
	unpaid int
}

// compile emits a region, without the instructions at some addresses.
func (c *compiler) compile(r *region.Region, skipped []uint64) {
	c.Reset(c.cache.origins())
	c.nodes, c.quick = r.Nodes, r.Tier == region.Quick
	c.skipped, c.overflowed = skipped, nil
	c.entries, c.exitPaths = c.entries[:0], c.exitPaths[:0]
	c.pool, c.translated = pool{regs: poolRegs(c.AVX512)}, false
	c.stepSize = chunkSize
	c.plan()

	first := c.nodes[0]
	c.startAfresh()
	if c.quick {
		c.plans[0].reached = true
	} else {
		c.Align(16)
		c.addEntry(first.Site)
		c.arrive(region.Edge{To: first})
		c.follow(region.Edge{To: first}, true)
	}
	for _, n := range c.nodes {
		// No edge arrives at what follows an instruction that is left to the interpreter.
		if c.plans[n.Index].reached || n.Loop != nil {
			c.emitNode(n)
		}
	}
	c.Finish()
}

// startAfresh assumes only what holds between regions.
func (c *compiler) startAfresh() {
	c.shape, c.layout = region.Shape{}, &standardLayout
	c.facts, c.unpaid = facts{}, 0
	c.accessing = false
}

// addEntry lets other regions come here, where nothing is assumed.
func (c *compiler) addEntry(s *region.Site) { c.entries = append(c.entries, entry{s, c.Here()}) }

// canEnter reports whether a node's code is good for its site, however that is reached. A guard is not:
// what it has no version for leaves for its own site. Only the first node's asks Go instead.
func canEnter(n *region.Node) bool {
	return n.Site != nil && !n.Inlined && n.Shape == region.Shape{} && (len(n.Insts) > 0 || n.Index == 0)
}

func (c *compiler) emitNode(n *region.Node) {
	p := &c.plans[n.Index]
	c.Switch(p.section)
	c.position = position{node: n, shape: n.Shape, layout: p.layout, unpaid: p.unpaid}
	c.facts = p.facts
	if n.Loop == nil {
		c.Bind(p.label)
	} else {
		c.startLoop(p)
	}
	if c.quick && n.Site != nil {
		c.startQuickNode()
	}
	if len(n.Insts) == 0 {
		c.guard()
		return
	}
	c.insts, c.uses = n.Insts, c.uses[:0]
	if c.cache.opts.Count {
		c.insts = slices.Clone(n.Insts) // the counters outlive the region
		c.tally(c.insts, false)
	}
	if c.records() {
		c.copyEvents()
	}
	for c.index = 0; c.index < len(c.insts); c.index++ {
		if c.doubts.ends != 0 && !c.toleratesDoubts(&c.insts[c.index].Inst) {
			c.resolveDoubts()
		}
		c.begin()
		if c.records() {
			c.fillEvent()
		}
		if c.transfer() {
			c.translated = true
			return
		}
		if !c.instruction() {
			c.Jump(c.bail())
			c.accessing = false
			c.forgetDoubts()
			return
		}
		c.translated, c.accessing = true, false
		c.unpaid++
		if region.AffectsShape(c.info.Unit) {
			c.shape = c.shape.After(&c.in.Inst, c.cache.Config)
		}
	}
	c.resolveDoubts()
	c.goTo(n.Edges[0])
}

const loopAlignment = 16

// startLoop emits the test of the budget that each turn of a loop passes.
func (c *compiler) startLoop(p *plan) {
	n := c.node
	if p.reached {
		p.near |= p.steady & p.arrivesNear
	}
	c.facts = facts{copies: slices.Clone(p.carried), near: p.near}
	if p.section == x86.Hot {
		c.Align(loopAlignment)
	}
	c.Bind(p.label)
	c.pay()
	c.JumpIf(x86.LessEqual, c.later(func() { c.exit(exitJump, n.PC) }))
	if !c.quick && n.Index > 0 && canEnter(n) {
		// A run that ends here goes on here.
		c.later(func() {
			c.startAfresh()
			c.addEntry(n.Site)
			c.follow(region.Edge{To: n}, false)
		})
	}
}

// startQuickNode counts the node's runs. A join assumes nothing about registers, so other regions can
// enter it, and better code can take over from it.
func (c *compiler) startQuickNode() {
	n := c.node
	forwards := n.IsJoin && !n.Shape.TiesAway
	if forwards {
		c.cache.newLink(n.PC, c.Here(), true)
	}
	if n.IsJoin && canEnter(n) {
		c.addEntry(n.Site)
	}
	if len(n.Insts) > 0 {
		c.Unary(x86.INC, dword, c.cache.profile(n.Site).Plus(atRuns))
	} else if forwards {
		c.Nop(x86.TailSize)
	}
}

// begin makes the instruction at the index the current one.
func (c *compiler) begin() {
	c.in = &c.insts[c.index]
	c.info = c.in.Op.Info()
	c.bailLabel, c.simple = 0, true
	c.pool.beginInstruction()
	c.reserveSources()
}

// peek returns the next instruction of the node, or nil.
func (c *compiler) peek() *region.Inst {
	if c.index+1 == len(c.insts) {
		return nil
	}
	return &c.insts[c.index+1]
}

// instruction translates one that does not choose where to go next. If it returns false, it has
// emitted nothing that changes the guest's state.
func (c *compiler) instruction() bool {
	if c.in.Op == isa.Invalid || slices.Contains(c.skipped, c.in.PC) {
		return false
	}
	switch c.info.Unit {
	case isa.IntALU, isa.IntMul, isa.IntDiv:
		return c.integer()
	case isa.Load:
		return c.load()
	case isa.Store:
		return c.store()
	case isa.Branch, isa.Jump:
		return false
	}
	c.takeScratch()
	switch c.info.Unit {
	case isa.Atomic:
		c.beginAccess()
		return c.atomic()
	case isa.System:
		return c.system()
	case isa.FloatALU, isa.FloatAdd, isa.FloatMul, isa.FloatDiv:
		return c.float()
	case isa.VectorConfig:
		return c.configure()
	case isa.VectorLoad, isa.VectorStore:
		c.beginAccess()
	}
	return c.vector()
}

// aside emits code that the present path does not run through.
func (c *compiler) aside(emit func()) {
	position, facts := c.position, c.facts
	bailLabel, accessing := c.bailLabel, c.accessing
	c.facts.copies = slices.Clone(facts.copies)
	emit()
	c.position, c.facts = position, facts
	c.bailLabel, c.accessing = bailLabel, accessing
}

// later returns a label for rarely run code, which emit writes to the cold section, from the present
// position. It must not take registers from the pool.
func (c *compiler) later(emit func()) (label x86.Label) {
	section := c.Section()
	var over x86.Label
	if section == x86.Cold {
		over = c.NewLabel()
		c.Jump(over)
	}
	c.Switch(x86.Cold)
	label = c.Mark()
	c.aside(func() {
		if c.accessing {
			c.noteFaultSite(c.in.PC)
		}
		emit()
	})
	c.Switch(section)
	if over != 0 {
		c.Bind(over)
	}
	return label
}

// detour runs rare code if cond holds, and goes on.
func (c *compiler) detour(cond x86.Cond, emit func()) {
	back := c.NewLabel()
	c.JumpIf(cond, c.later(func() {
		emit()
		c.Jump(back)
	}))
	c.Bind(back)
}

// bail returns the label that leaves the current instruction to the interpreter.
func (c *compiler) bail() x86.Label {
	if c.bailLabel == 0 {
		c.bailLabel = c.later(func() {
			c.tally(c.insts[c.index:], true)
			c.mendDoubts()
			c.exit(exitInterpret, c.in.PC)
		})
	}
	return c.bailLabel
}

// tally counts the instructions as begun or, if undone, as not retired after all.
func (c *compiler) tally(insts []region.Inst, undone bool) {
	if c.cache.opts.Count {
		c.ArithImm(x86.ADD, qword, x86.Fixed(c.cache.newCounter(insts, undone)), 1)
	}
}
