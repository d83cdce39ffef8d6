package schedule

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/internal/vstate"
)

// A trial is one order of a region, so far, and the state in which it leaves the core. Times are in cycles.
type trial struct {
	*region
	order      []*node
	started    []float64 // by node
	now        float64   // when the next instruction can issue
	configured float64   // when vl and vtype are known
	sequenced  float64   // when the vector unit can take another instruction
	free       [profile.MaxPipes]float64
	setting    setting
	vsetvlis   int
	usesLeft   []int // by value
	live, peak pressure
}

func (r *region) newTrial() *trial {
	t := &trial{
		region: r, setting: r.entry, live: r.atTop, peak: r.atTop,
		started: make([]float64, len(r.nodes)), usesLeft: make([]int, len(r.values)),
	}
	for _, v := range r.values {
		t.usesLeft[v.index] = len(v.users)
	}
	return t
}

// operandsReady returns when the scalar operands of n are, and when the vector ones.
func (t *trial) operandsReady(n *node) (scalars, vectors float64) {
	for _, v := range n.uses {
		if v.def == nil {
			continue
		}
		at := t.started[v.def.index] + v.def.cost.Delay(n.cost)
		if len(v.def.defs) > 1 && v == v.def.defs[1] && !n.cost.Vector { // the vl of a fault-only-first load
			at += t.core.FirstFaultLatency
		}
		if v.reg.Bank() == mir.BankV {
			vectors = max(vectors, at)
		} else {
			scalars = max(scalars, at)
		}
	}
	return scalars, vectors
}

// pipeFree returns the first of n's pipes to be free, and when.
func (t *trial) pipeFree(n *node) (pipe int, at float64) {
	for i, p := range n.cost.Pipes {
		if i == 0 || t.free[p] < at {
			pipe, at = p, t.free[p]
		}
	}
	return pipe, at
}

// wait returns the time that would be lost if n came next.
func (t *trial) wait(n *node) float64 {
	scalars, vectors := t.operandsReady(n)
	_, free := t.pipeFree(n)
	if !n.cost.Vector {
		return max(scalars, vectors, free, t.now) - t.now
	}
	// It can sit in a queue, but leaves its pipe idle for as long as its operands take.
	idle := vectors - max(free, t.now)
	room := max(float64(t.core.PipeQueue)+n.cost.Slot-n.cost.Busy, 0) // what the pipe's queue holds besides n
	blocked := free - room - max(t.now, t.sequenced)
	return max(scalars-t.now, t.configured-t.now, blocked, 0) + max(idle, 0)
}

func (t *trial) issue(n *node) {
	t.order = append(t.order, n)
	t.live = t.liveAfter(n)
	t.peak = t.peak.atLeast(t.live)
	for _, v := range n.uses {
		t.usesLeft[v.index]--
	}
	scalars, vectors := t.operandsReady(n)
	t.now = max(t.now, scalars)
	if t.needsVsetvli(n) {
		t.vsetvlis++
		t.configured = t.now + t.core.Vsetvli
		t.now++
	}
	t.setting = t.setting.after(n.Inst)
	pipe, free := t.pipeFree(n)
	start := max(t.now, vectors, free)
	if n.cost.Vector {
		start = max(start, t.configured, t.sequenced)
		t.sequenced = max(t.sequenced, start+n.cost.Busy-float64(t.core.PipeQueue))
		t.now = max(t.now+n.cost.Slot, t.configured, start+n.cost.Busy-t.core.Backlog)
	} else {
		t.now = start + n.cost.Slot
	}
	t.started[n.index] = start
	for _, p := range n.cost.Pipes {
		if n.cost.Split || p == pipe {
			t.free[p] = max(t.free[p], start+n.cost.Busy)
		}
	}
}

// finish waits for what the instruction after the region reads.
func (t *trial) finish(next *mir.Inst) {
	last := &node{Inst: next}
	for r := range next.Uses() {
		if v := t.values[*r]; v != nil {
			last.uses = append(last.uses, v)
		}
	}
	scalars, _ := t.operandsReady(last)
	t.now = max(t.now, scalars)
}

// end scores the order. What follows can overlap part of the work that is still in the pipes.
func (t *trial) end() float64 { return (t.now + max(t.now, slices.Max(t.free[:]))) / 2 }

func (t *trial) liveAfter(n *node) pressure {
	live := t.live
	for _, v := range n.uses {
		if t.usesLeft[v.index] == 1 && !v.liveOut {
			live.add(v.reg, -1)
		}
	}
	for _, v := range n.defs {
		if len(v.users) > 0 || v.liveOut {
			live.add(v.reg, 1)
		}
	}
	return live
}

// exceeds reports whether n would add to a bank that has no room.
func (t *trial) exceeds(n *node, limit pressure) bool {
	return !t.liveAfter(n).within(limit.atLeast(t.live))
}

func (t *trial) needsVsetvli(n *node) bool {
	return n.Kind == mir.SetVL || n.Vec != nil && !t.setting.serves(n.Inst)
}

// A setting is a guess at what the vsetvli pass will have in force.
type setting struct {
	known    bool
	avl      mir.AVL
	logRatio int // of SEW to LMUL
	sew      vstate.SEW
	fixedSEW bool // some instruction has relied on sew
}

func logRatio(t vstate.VType) int { return int(t.SEW()) - int(t.LMUL()) }

// needsSEW reports whether an instruction would do something else under another SEW with the same ratio.
func needsSEW(in *mir.Inst) bool {
	if in.Kind != mir.Machine {
		return false
	}
	row := in.Op.Info()
	return !accessesMemory(in) && row.Unit != isa.VectorMask || row.Lanes == isa.Indexed
}

func (s setting) serves(in *mir.Inst) bool {
	t := in.Vec.Type
	if !s.known || s.fixedSEW && needsSEW(in) && s.sew != t.SEW() {
		return false
	}
	readsOneLane := in.Kind == mir.Machine && in.Op.Info().Lanes == isa.ScalarExtract
	return readsOneLane || s.avl == in.Vec.AVL && s.logRatio == logRatio(t)
}

func (s setting) after(in *mir.Inst) setting {
	if in.Vec == nil {
		return s
	}
	if in.Kind == mir.SetVL || !s.serves(in) {
		s = setting{known: true, avl: in.Vec.AVL, logRatio: logRatio(in.Vec.Type)}
	}
	if needsSEW(in) {
		s.sew, s.fixedSEW = in.Vec.Type.SEW(), true
	}
	if setsVL := in.Kind == mir.SetVL && len(in.Defs) > 0 || len(in.Defs) > 1; setsVL {
		s.avl = mir.RegAVL(in.Defs[len(in.Defs)-1])
	}
	return s
}

// settingAfter returns what the last few of some instructions leave.
func settingAfter(insts []*mir.Inst) (s setting) {
	for _, in := range insts[max(len(insts)-maxRegion, 0):] {
		s = s.after(in)
	}
	return s
}
