package codegen

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/slab"
)

// An access to the guest's memory may fault on the host: on a page that the guest may not touch, or
// past the end of a mapped file. The signal handler sends the code to an exit. Go then looks up where
// the guest's registers were, and has the interpreter try the instruction.

// faults is what a cache knows about faults.
type faults struct {
	faultSites  [x86.Sections][]faultSite // in the order of their code
	faultStates []faultState
	deferred    slab.Slab[deferredWrite] // of those states
	faultCounts map[uint64]int           // by PC
}

// faultSite describes the code from an offset up to the next site.
type faultSite struct {
	pc      uint64
	at      int32
	state   int32
	narrow  regSet
	unpaid  int16
	scratch [scratchRegs]uint8
}

// faultState is the part of the description that seldom changes.
type faultState struct {
	layout   *layout
	unsaved  []vectorCopy
	deferred []deferredWrite
	doubts   *doubts // or nil
	undone   int     // a counter of the instructions from this one on, or zero
}

// carefulAfter is how many faults at one instruction cost about as much as translating it again.
const carefulAfter = 8

// isCareful reports whether the instruction at pc faults so often that a test is cheaper.
func (c *Cache) isCareful(pc uint64) bool {
	return len(c.faultCounts) > 0 && c.faultCounts[pc] >= carefulAfter
}

// noteFaultSite describes the code from here on, which is before the instruction at pc.
func (c *compiler) noteFaultSite(pc uint64) {
	k := c.cache
	state := faultState{layout: c.layout, unsaved: c.facts.unsaved()}
	if k.opts.Count && c.accessing {
		state.undone = k.newCounter(c.insts[c.index:], true)
	}
	if c.doubts.ends != 0 {
		state.doubts = new(c.doubts)
	}
	var room [32]deferredWrite
	deferred := c.facts.appendDeferred(room[:0])
	if last := len(k.faultStates) - 1; last < 0 || !k.faultStates[last].repeats(&state, deferred) {
		state.deferred = k.deferred.Clone(deferred)
		k.faultStates = append(k.faultStates, state)
	}
	sites := &k.faultSites[c.Section()]
	*sites = append(*sites, faultSite{
		pc: pc, at: int32(c.Here()), state: int32(len(k.faultStates) - 1),
		narrow: c.facts.narrow, unpaid: int16(c.unpaid), scratch: c.facts.scratch.guests,
	})
}

// repeats reports whether s describes the same as next would with some deferred constants.
func (s *faultState) repeats(next *faultState, deferred []deferredWrite) bool {
	same := s.layout == next.layout && s.undone == next.undone && s.doubts == next.doubts && slices.Equal(s.deferred, deferred)
	return same && len(s.unsaved)+len(next.unsaved) == 0
}

func emitSaveAtFault(a *x86.Assembler) {
	for r := x86.RAX; r <= x86.R15; r++ {
		a.Mov(qword, field(atFaultRegs+8*int(r)), r)
	}
	for v := range poolRegs(a.AVX512).all() {
		a.VStore(pick(a.AVX512, wideSize, chunkSize), field(atFaultVecs+wideSize*int(v)), x86.Vec(v))
	}
}

// recoverFromFault puts the hart before the instruction that faulted.
func (c *Cache) recoverFromFault() Outcome {
	ctx, site := c.context, c.findFaultSite()
	state, x := &c.faultStates[site.state], &ctx.hart.X
	for i, r := range state.layout.guests {
		x[r] = ctx.faultRegs[hostRegs[i]]
	}
	for host, r := range site.scratch {
		if r != 0 {
			x[r] = ctx.faultRegs[host]
		}
	}
	for r := range uint8(len(x)) {
		if site.narrow.has(r) {
			x[r] = uint64(int32(x[r]))
		}
	}
	for _, k := range state.deferred {
		x[k.reg] = k.value
	}
	if state.doubts != nil {
		ctx.hart.FP.Flags |= state.doubts.mend(&ctx.faultVecs)
	}
	for _, k := range state.unsaved {
		copy(ctx.bytes(k.at, k.size), ctx.faultVecs[k.reg][:])
		k.apply(ctx.bytes(k.at, k.size))
	}
	if state.undone != 0 {
		count := c.data[state.undone:]
		binary.LittleEndian.PutUint64(count, binary.LittleEndian.Uint64(count)+1)
	}
	ctx.hart.PC = site.pc
	ctx.budget -= int64(site.unpaid)

	if c.faultCounts == nil {
		c.faultCounts = map[uint64]int{}
	}
	c.faultCounts[site.pc]++
	if c.faultCounts[site.pc] == carefulAfter {
		return Faulting
	}
	return Interpret
}

func (c *Cache) findFaultSite() *faultSite {
	at, address := c.arena.Fault()
	isGuests := address == 0 || address-(c.Memory.Base()-mem.Margin) < mem.Size+2*mem.Margin+mem.Overhang
	for i, s := range c.sections {
		sites := c.faultSites[i]
		after := sort.Search(len(sites), func(i int) bool { return int(sites[i].at) > at })
		if isGuests && s.start <= at && at < s.next && after > 0 {
			return &sites[after-1]
		}
	}
	panic(fmt.Sprintf("codegen: the code at offset %#x faulted on %#x, which is not the guest's", at, address))
}

// hasCareful reports whether any of the nodes starts with an instruction that isCareful.
func (c *Cache) hasCareful(nodes []*region.Node) bool {
	for _, n := range nodes {
		if c.isCareful(n.PC) {
			return true
		}
	}
	return false
}
