package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// compiler translates one region.
type compiler struct {
	*x86.Assembler
	cache *Cache
	nodes []*region.Node
	plans []plan

	position
	facts *facts
	pool  pool

	in        *region.Inst
	info      *isa.Info
	bailLabel x86.Label // of the current instruction, if it has one yet

	cold       []func() // code that goes after the region's own
	exitLabels map[exitPath]x86.Label
	translated bool // whether any instruction was

	// overflowed is an instruction that needed more values at once than the pool has. Its code is
	// wrong, so the region is compiled again with its address in skipped.
	overflowed *region.Inst
	skipped    []uint64
}

// plan is what the code at the start of a node expects.
type plan struct {
	label   x86.Label
	layout  *layout
	unpaid  int          // see position
	facts   *facts       // nil until an edge arrives
	carried []vectorCopy // the only unsaved copies at a join
}

// position is what code needs to know to leave a node from the current point.
type position struct {
	node   *region.Node
	shape  region.Shape
	layout *layout
	// unpaid counts the instructions that have retired but are not yet taken from the budget.
	// Only loops and exits pay.
	unpaid int
}

// compile emits a region, and reports whether it does any work.
func compile(cache *Cache, nodes []*region.Node) bool {
	var skipped []uint64
	for {
		cache.asm.Reset(cache.codeNext)
		c := &compiler{Assembler: &cache.asm, cache: cache, nodes: nodes, skipped: skipped, exitLabels: map[exitPath]x86.Label{}}
		if c.emitRegion(); c.overflowed == nil {
			return c.translated
		}
		skipped = append(skipped, c.overflowed.PC)
	}
}

func (c *compiler) emitRegion() {
	c.plan()
	c.position, c.facts = position{layout: &standardLayout}, &facts{}
	c.goTo(region.Edge{To: c.nodes[0]})
	for _, n := range c.nodes {
		// No edge arrives at what follows an instruction that is left to the interpreter.
		if c.plans[n.Index].facts != nil || n.Loop != nil {
			c.emitNode(n)
		}
	}
	for i := 0; i < len(c.cold); i++ {
		c.cold[i]()
	}
}

// plan picks each node's layout, and its unpaid count so that its first edge needs no code. For a
// loop, that is the first edge back.
func (c *compiler) plan() {
	c.plans = make([]plan, len(c.nodes))
	for i := range c.plans {
		c.plans[i] = plan{label: c.NewLabel(), layout: &standardLayout, unpaid: -1}
	}
	for _, n := range c.nodes {
		p := &c.plans[n.Index]
		unpaid := len(n.Insts)
		if n.Loop == nil {
			p.unpaid = max(p.unpaid, 0)
			unpaid += p.unpaid
		} else {
			p.carried = c.accumulators(n.Loop)
			l := p.layout.forLoop(n.Loop)
			for _, member := range n.Loop {
				c.plans[member.Index].layout = &l
			}
		}
		for _, e := range n.Edges {
			if e.To != nil && c.plans[e.To.Index].unpaid < 0 && (e.To.Loop == nil || e.To.Index <= n.Index) {
				c.plans[e.To.Index].unpaid = unpaid
			}
		}
	}
}

func (c *compiler) emitNode(n *region.Node) {
	p := &c.plans[n.Index]
	c.position, c.facts = position{node: n, shape: n.Shape, layout: p.layout, unpaid: p.unpaid}, p.facts
	if n.Loop == nil {
		c.Bind(p.label)
	} else {
		c.facts = &facts{copies: slices.Clone(p.carried)}
		c.Align(32)
		c.Bind(p.label)
		c.pay()
		c.JumpIf(x86.LessEqual, c.later(func() { c.exit(Left, n.PC) }))
	}
	if len(n.Insts) == 0 {
		c.prepareForJoin()
		c.guard()
		return
	}
	c.tally(n.Insts, false)
	for i := range n.Insts {
		c.in, c.info, c.bailLabel = &n.Insts[i], n.Insts[i].Op.Info(), 0
		c.pool.beginStep()
		if c.transfer() {
			c.translated = true
			return
		}
		if !c.instruction() {
			c.Jump(c.bail())
			return
		}
		c.translated = true
		c.unpaid++
		c.shape = c.shape.After(&c.in.Inst, c.cache.Config)
	}
	c.prepareForJoin()
	c.goTo(n.Edges[0])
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
	case isa.Atomic:
		return c.atomic()
	case isa.System:
		return c.system()
	case isa.FloatALU, isa.FloatAdd, isa.FloatMul, isa.FloatDiv:
		return c.float()
	case isa.VectorConfig:
		return c.configure()
	}
	return c.vector()
}

// later returns a label for rarely run code, which emit writes once the region is done, from the
// present position. Of the facts, it has only the unsaved copies.
func (c *compiler) later(emit func()) x86.Label {
	label, at, unsaved := c.NewLabel(), c.position, c.facts.unsaved()
	c.cold = append(c.cold, func() {
		c.position, *c.facts = at, facts{copies: unsaved}
		c.Bind(label)
		emit()
	})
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
		pc := c.in.PC
		c.bailLabel = c.later(func() {
			undone := c.node.Insts
			for undone[0].PC != pc {
				undone = undone[1:]
			}
			c.tally(undone, true)
			c.exit(Interpret, pc)
		})
	}
	return c.bailLabel
}

// tally counts the instructions as begun or, if undone, as not retired after all.
func (c *compiler) tally(insts []region.Inst, undone bool) {
	if k := c.cache; k.opts.Count {
		at := k.allocate(8)
		k.counters = append(k.counters, counter{at: at, insts: insts, negative: undone})
		c.ArithImm(x86.ADD, qword, x86.Fixed(at), 1)
	}
}
