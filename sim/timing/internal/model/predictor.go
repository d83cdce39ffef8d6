package model

import "github.com/rvsim/rvsim/sim/internal/event"

// predictor is a gshare table of two-bit counters, with a return-address stack and the last
// target of each indirect jump.
type predictor struct {
	counters []counter
	history  uint8
	returns  [returnDepth]uint64
	depth    uint
	targets  [jumpTargets]uint64
}

const (
	returnDepth = 16
	jumpTargets = 64
)

func newPredictor(entries int) predictor { return predictor{counters: make([]counter, entries)} }

// jump returns the fact of a jump, and learns from it.
func (p *predictor) jump(j jump, e *event.Event) Fact {
	return flagIf(e.Taken, taken) | flagIf(!p.foreseesJump(j, e.PC, e.Addr), mispredicted)
}

// foreseesJump reports whether a jump went where predicted.
func (p *predictor) foreseesJump(j jump, pc, to uint64) bool {
	switch {
	case j.Return:
		p.depth--
		return p.returns[p.depth%returnDepth] == to
	case j.Call:
		p.returns[p.depth%returnDepth] = pc + uint64(j.size)
		p.depth++
	}
	if j.direct {
		return true
	}
	target := &p.targets[pc>>1%jumpTargets]
	right := *target == to
	*target = to
	return right
}

// counter says which way a branch is expected to go, and how firmly.
type counter uint8

const (
	mayTake counter = iota
	willTake
	mayPass
	willPass
)

// lessons holds what becomes of each counter, and the fact, when a branch is passed and when it is taken.
var lessons = [4][2]struct {
	next counter
	fact uint8
}{
	willPass: {{willPass, 0}, {mayPass, uint8(taken | mispredicted)}},
	mayPass:  {{willPass, 0}, {mayTake, uint8(taken | mispredicted)}},
	mayTake:  {{mayPass, uint8(mispredicted)}, {willTake, uint8(taken)}},
	willTake: {{mayTake, uint8(mispredicted)}, {willTake, uint8(taken)}},
}

// branch returns the fact of a conditional branch, and learns from it. It looks up where it could
// branch, since the host would mispredict whenever the program does.
func (p *predictor) branch(pc uint64, went bool) Fact {
	c, way := &p.counters[(pc>>1^uint64(p.history))&uint64(len(p.counters)-1)], flagIf(went, 1)
	lesson := &lessons[*c%4][way%2]
	*c, p.history = lesson.next, p.history<<1|uint8(way)
	return Fact(lesson.fact)
}
