package codegen

import (
	"slices"

	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// plan is what the code of a node expects at its start, and where that code goes.
type plan struct {
	label   x86.Label
	section x86.Section
	next    *region.Node // in the section
	loop    *region.Node // the innermost that has the node

	layout *layout
	// unpaid is the count at the node's label, and leaving the count that suits its edges best.
	unpaid, leaving int
	near            regSet // what each edge into a join makes sure of; see facts
	// A loop also keeps near those of the registers in steady that are so on the edges that come first.
	steady, arrivesNear regSet
	carried             []vectorCopy // the copies that a loop keeps; no other is unsaved at a join

	// unchecked is the most instructions that may have run at the label since the budget was tested.
	unchecked int

	reached bool
	facts   facts // what holds on all edges so far
}

const unplanned = -1

func (c *compiler) plan() {
	c.plans = slices.Grow(c.plans[:0], len(c.nodes))[:len(c.nodes)]
	clear(c.plans)
	var next [x86.Sections]*region.Node
	for _, n := range slices.Backward(c.nodes) {
		p := &c.plans[n.Index]
		p.label, p.layout, p.unpaid = c.NewLabel(), &standardLayout, unplanned
		p.arrivesNear = ^regSet(0)
		if c.quick || n.Rare {
			p.section = x86.Warm
		}
		if c.quick && n.IsJoin && n.Loop == nil {
			p.unpaid = 0
		}
		p.next, next[p.section] = next[p.section], n
	}
	if !c.quick {
		c.planRegisters()
	}
	for _, n := range c.nodes {
		c.planBudget(n)
		c.measureUnchecked(n)
	}
}

// measureUnchecked follows the paths that meet no test of the budget, as loops and calls have.
func (c *compiler) measureUnchecked(n *region.Node) {
	length := len(n.Insts) + len(n.Arm.Insts)
	if n.Loop == nil {
		length += c.plans[n.Index].unchecked
	}
	longest := &c.cache.longestUnchecked[pick(c.quick, region.Quick, region.Optimised)]
	*longest = max(*longest, length)
	for i := range n.Edges {
		if to := n.Edges[i].To; to != nil && n.Flow != region.Call {
			p := &c.plans[to.Index]
			p.unchecked = max(p.unchecked, length)
		}
	}
}

// isLikely reports whether an edge is taken often enough to prepare for it ahead of a branch.
func (c *compiler) isLikely(from *region.Node, e *region.Edge) bool {
	return c.quick || 4*e.Weight >= from.Weight
}

// planBudget picks the unpaid counts so that likely edges need no code. A loop's count is that of the
// first edge back.
func (c *compiler) planBudget(n *region.Node) {
	p := &c.plans[n.Index]
	p.leaving = len(n.Insts)
	if n.Loop == nil {
		p.unpaid = max(p.unpaid, 0)
		p.leaving += p.unpaid
	}
	if n.Flow == region.Call {
		p.leaving = 0
	}
	// A node with one way in takes any count, so only the edges into joins have a say.
	own, heaviest := p.leaving, -1
	for i := range n.Edges {
		e := &n.Edges[i]
		if e.To == nil || !e.To.IsJoin || !c.isLikely(n, e) || e.Weight <= heaviest {
			continue
		}
		switch wanted := c.plans[e.To.Index].unpaid; {
		case wanted != unplanned:
			p.leaving, heaviest = wanted, e.Weight
		case !c.quick:
			p.leaving, heaviest = own, e.Weight
		}
	}
	for i := range n.Edges {
		to := n.Edges[i].To
		if to == nil || c.plans[to.Index].unpaid != unplanned {
			continue
		}
		entersLoop := to.Loop != nil && to.Index > n.Index
		rejoins := n.Rare && !to.Rare && to.Loop == nil
		if !entersLoop && !rejoins {
			c.plans[to.Index].unpaid = p.leaving
		}
	}
}

// planRegisters gives a layout to the whole region, and then to each loop, from the outside in.
func (c *compiler) planRegisters() {
	whole := standardLayout.suiting(c.survey(c.nodes, nil))
	for i := range c.plans {
		c.plans[i].layout = whole
	}
	for _, n := range c.nodes {
		if n.Loop == nil {
			continue
		}
		for _, member := range n.Loop {
			c.plans[member.Index].loop = n
		}
		usage := c.survey(n.Loop, n)
		l := c.plans[n.Index].layout.suiting(usage)
		steady := c.steady(n, usage, l)
		near := steady & usage.frequentBases(n.Weight)
		c.plans[n.Index].steady = steady
		for _, member := range n.Loop {
			p := &c.plans[member.Index]
			p.layout = l
			if member.IsJoin {
				p.near = near
			}
		}
		c.plans[n.Index].carried = c.carried(n.Loop, usage)
	}
}

// steady returns the registers whose range a loop could check once, on the way in: those that it
// moves only by constants.
func (c *compiler) steady(loop *region.Node, u *usage, l *layout) (regs regSet) {
	if !c.cache.opts.Guarded || c.cache.hasCareful(loop.Loop) || 4*u.calls > loop.Weight {
		return 0
	}
	for _, r := range l.guests {
		regs.add(r)
	}
	return regs &^ u.replaced
}
