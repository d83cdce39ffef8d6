// Package schedule orders the instructions of each block for an in-order core, before registers are
// allocated. It is a list scheduler that counts vsetvlis and live registers as well as cycles, and it
// keeps the old order unless the new one is quicker and no worse in those.
package schedule

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// maxRegion is the most instructions that are ordered together, since the work grows as its square.
const maxRegion = 192

// Func reorders f, which is in SSA form. Two accesses to memory change places only if commute says
// that they may.
func Func(f *mir.Func, core *cost.Core, commute func(first, second *mir.Inst) bool) {
	liveOut := findLiveOut(f)
	for _, b := range f.Blocks {
		live := newLiveSet(liveOut[b.ID])
		replaces := loopCarried(b)
		for end := len(b.Insts); end > 0; {
			start := end
			for start > 0 && end-start < maxRegion && isMovable(b.Insts[start-1]) {
				start--
			}
			if end-start > 2 {
				r := newRegion(b.Insts[start:end], core, live)
				r.addDependences(commute, replaces)
				r.improve(b.Insts[start:end], b.Insts[end], b.Insts[:start])
			}
			start = min(start, end-1) // an instruction that stays in place is a region of its own
			for _, in := range slices.Backward(b.Insts[start:end]) {
				live.stepBack(in)
			}
			end = start
		}
	}
}

func isMovable(in *mir.Inst) bool {
	for r := range in.Regs() {
		if !r.IsVirtual() && *r != mir.Zero {
			return false
		}
	}
	switch in.Kind {
	case mir.Machine:
		unit := in.Op.Info().Unit
		return unit != isa.System && unit != isa.Atomic && unit != isa.Branch && unit != isa.Jump
	case mir.Copy, mir.Undef, mir.Const, mir.Address, mir.VLenB, mir.Extract, mir.Insert, mir.SetVL:
		return true
	}
	return false
}

// loopCarried returns, for each register that b hands to phis, the phis' own registers.
func loopCarried(b *mir.Block) map[mir.Reg][]mir.Reg {
	replaces := map[mir.Reg][]mir.Reg{}
	for _, succ := range b.Succs {
		phis := succ.Phis()
		if len(phis) == 0 {
			continue
		}
		edge := slices.Index(succ.Preds, b)
		for _, phi := range phis {
			next := phi.Args[edge].Reg
			replaces[next] = append(replaces[next], phi.Def())
		}
	}
	return replaces
}

// improve writes a better order over insts if it finds one. They come between before and next.
func (r *region) improve(insts []*mir.Inst, next *mir.Inst, before []*mir.Inst) {
	r.findHeights(next)
	r.entry = settingAfter(before)
	old := r.follow(next)
	limit := r.budget().atLeast(old.peak)
	best := old
	for _, s := range r.strategies() {
		t := r.listWithin(limit, s, next)
		if t == nil || t.vsetvlis > old.vsetvlis {
			continue
		}
		if t.end() < best.end() || t.end() == best.end() && s.winsTies && t.peak.within(r.budget()) {
			best = t
		}
	}
	for i, n := range best.order {
		insts[i] = n.Inst
	}
}

// A strategy is one way of choosing among the instructions that are ready.
type strategy struct {
	// prefers reports whether a should go before b, when both would wait as long.
	prefers func(a, b *node) bool
	// reach is how far an instruction may move up past one that is ready.
	reach    int
	winsTies bool
}

// strategies returns those that are worth trying.
func (r *region) strategies() []strategy {
	// A short reach keeps loads that are needed late from taking the pipe from those needed soon.
	const near = 12
	all := []strategy{{prefers: longestChain, reach: maxRegion}}
	if slices.ContainsFunc(r.nodes, func(n *node) bool { return n.cost.Vector }) {
		// A trial starts with idle pipes, so it underrates an early start for scalars.
		all = append(all, strategy{prefers: scalarsFirst, reach: maxRegion, winsTies: true})
	}
	if len(r.nodes) > 2*near {
		all = append(all, strategy{prefers: scalarsFirst, reach: near})
	}
	return all
}

func longestChain(a, b *node) bool { return a.height > b.height }

// scalarsFirst starts slow scalar work before a long vector instruction can hold up the front end.
func scalarsFirst(a, b *node) bool {
	isUrgent := func(n *node) bool { return !n.cost.Vector && n.cost.Latency > 1 && len(n.defs) > 0 }
	if isUrgent(a) != isUrgent(b) {
		return isUrgent(a)
	}
	return longestChain(a, b)
}

// listWithin returns an order that keeps within a limit, or nil. Staying under it at each step does not
// ensure room for the later ones, so it may take some slack.
func (r *region) listWithin(limit pressure, s strategy, next *mir.Inst) *trial {
	for _, slack := range []int{0, 3, 8} {
		if t := r.list(limit.less(slack), s, next); t.peak.within(limit) {
			return t
		}
	}
	return nil
}

// follow times the region in its present order.
func (r *region) follow(next *mir.Inst) *trial {
	t := r.newTrial()
	for _, n := range r.nodes {
		t.issue(n)
	}
	t.finish(next)
	return t
}

// list builds an order, taking at each step the instruction that waits least.
func (r *region) list(limit pressure, s strategy, next *mir.Inst) *trial {
	t := r.newTrial()
	waitsFor := make([]int, len(r.nodes))
	var ready []*node // in the old order
	for i, n := range r.nodes {
		waitsFor[i] = n.preds
		if n.preds == 0 {
			ready = append(ready, n)
		}
	}
	for len(ready) > 0 {
		i := t.choose(ready, limit, s)
		n := ready[i]
		ready = slices.Delete(ready, i, i+1)
		t.issue(n)
		for _, succ := range n.succs {
			waitsFor[succ.index]--
			if waitsFor[succ.index] == 0 {
				at, _ := slices.BinarySearchFunc(ready, succ, func(a, b *node) int { return a.index - b.index })
				ready = slices.Insert(ready, at, succ)
			}
		}
	}
	t.finish(next)
	return t
}

// choose returns the index in ready of the instruction to issue next.
func (t *trial) choose(ready []*node, limit pressure, s strategy) int {
	// A change of setting waits until nothing else needs the present one.
	usesSetting := slices.ContainsFunc(ready, func(n *node) bool { return n.Vec != nil && !t.needsVsetvli(n) })
	best, least := -1, 0.0
	for i, n := range ready {
		if best >= 0 && n.index > ready[0].index+s.reach {
			break
		}
		if t.needsVsetvli(n) && (usesSetting || !sharesFirstSetting(n, ready)) || t.exceeds(n, limit) {
			continue
		}
		wait := t.wait(n)
		if best < 0 || wait < least || wait == least && s.prefers(n, ready[best]) {
			best, least = i, wait
		}
	}
	return max(best, 0)
}

// sharesFirstSetting reports whether n would bring in the setting that the old order does.
func sharesFirstSetting(n *node, ready []*node) bool {
	first := ready[slices.IndexFunc(ready, func(n *node) bool { return n.Vec != nil })]
	return n == first || n.Kind != mir.SetVL && first.Kind != mir.SetVL && setting{}.after(n.Inst).serves(first.Inst)
}
