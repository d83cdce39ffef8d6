package check

import (
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/libc"
	"github.com/rvsim/rvsim/internal/observers/scope"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// coverage is what the vector instructions have met in a run.
type coverage struct {
	m         *sim.Machine
	sampled   bool
	share     uint64 // of each instruction, if it is
	functions *vectorFunctions
	entries   map[sim.Symbol]*entry
	met       map[instructionOf]*met
}

// instructionOf names an instruction in a way that does not depend on where its file is loaded.
type instructionOf struct {
	function     string
	size, offset uint64
}

func nameInstruction(function sim.Symbol, pc uint64) instructionOf {
	return instructionOf{function.Name, function.Size, pc - function.Addr}
}

// met is what one instruction has met.
type met struct {
	ran, tail, maskedOff, secondStrip bool
	call                              uint64 // of its function, in which it last ran
}

// entry counts the calls of a function. A loop may lead back to its first instruction too.
type entry struct {
	calls, visits uint64
	loopsBack     bool // the instruction before was a branch to it
	// The addresses of those branches, and of what follows each.
	branches, exits []uint64
}

// watchCoverage leaves out the instructions that have met all their cases in an earlier run.
func (i *inspection) watchCoverage(share int, complete map[instructionOf]bool) *coverage {
	c := &coverage{m: i.m, sampled: i.sampled, share: uint64(share), functions: newVectorFunctions(i.m)}
	c.entries, c.met = map[sim.Symbol]*entry{}, map[instructionOf]*met{}
	i.observeWithin(share, sim.Observer{Bind: c.bind, Watches: func(pc uint64, in isa.Inst) bool {
		function, ok := c.functions.at(pc, in)
		if !ok {
			return false
		}
		e := c.entryOf(function)
		countsCalls := pc == function.Addr || slices.Contains(e.branches, pc) || slices.Contains(e.exits, pc)
		return countsCalls || in.Op.Info().IsVector() && !complete[nameInstruction(function, pc)]
	}})
	return c
}

func (c *coverage) entryOf(function sim.Symbol) *entry {
	e := c.entries[function]
	if e == nil {
		e = new(entry)
		for _, loop := range loopsOf(c.m, function) {
			if loop.first == function.Addr {
				e.branches = append(e.branches, loop.last)
				e.exits = append(e.exits, loop.last+uint64(c.m.InstAt(loop.last).Size))
			}
		}
		c.entries[function] = e
	}
	return e
}

func (c *coverage) bind(pc uint64, in isa.Inst) func(uint64, *isa.Inst) {
	function, _ := c.functions.at(pc, in)
	name := nameInstruction(function, pc)
	if c.met[name] == nil {
		c.met[name] = new(met)
	}
	e, seen := c.entryOf(function), c.met[name]
	enters, loopsBack := pc == function.Addr, slices.Contains(e.branches, pc)
	hasLanes := in.Op.Info().Unit > isa.VectorConfig
	return func(_ uint64, in *isa.Inst) {
		if enters {
			e.visits++
			if !e.loopsBack {
				e.calls++
			}
		}
		e.loopsBack = loopsBack
		// Past its share the entry may be unwatched, and two calls would look like one.
		sure := !c.sampled || e.visits < c.share
		seen.secondStrip = seen.secondStrip || sure && seen.ran && seen.call == e.calls
		seen.ran, seen.call = true, e.calls
		if v := c.m.Vector(); hasLanes && v.VL > 0 {
			seen.tail = seen.tail || v.VL < uint64(v.VLMax())
			seen.maskedOff = seen.maskedOff || in.Masked && masksSomeOff(v.Body(true))
		}
	}
}

func masksSomeOff(body vstate.Body) bool {
	lo, hi := body.NextRun(body.Start)
	return lo > body.Start || hi < body.End
}

// list returns every vector function of the first process but the C library's, and which
// instruction each of its entries is.
func (c *coverage) list() (all scope.Scope, names [][]instructionOf) {
	var function sim.Symbol
	var inLibrary bool
	var loops []span // those of the function that end after the latest instruction, by their starts
	for _, region := range c.m.Regions() {
		if !region.Exec {
			continue
		}
		for pc, in := range vectorInstructions(c.m, region.Start, region.End) {
			s, ok := c.functions.at(pc, in) // constants may share a region with code
			if ok && s != function {
				function, inLibrary = s, libc.Holds(c.m, pc)
				if !inLibrary {
					loops = loopsOf(c.m, s)
					slices.SortFunc(loops, func(a, b span) int { return cmp.Compare(a.first, b.first) })
					all = append(all, scope.Function{Name: s.Name, File: c.m.Locate(s.Addr).File})
					names = append(names, nil)
				}
			}
			if !ok || inLibrary {
				continue
			}
			for len(loops) > 0 && loops[0].last < pc {
				loops = loops[1:]
			}
			last, inLoop := len(all)-1, len(loops) > 0 && loops[0].first <= pc
			all[last].Instructions = append(all[last].Instructions, c.describe(pc, in, all[last].File, inLoop))
			names[last] = append(names[last], nameInstruction(s, pc))
		}
	}
	return all, names
}

// describe returns an instruction that has met nothing yet.
func (c *coverage) describe(pc uint64, in isa.Inst, functionFile string, inLoop bool) scope.Instruction {
	at := c.m.Locate(pc)
	s := scope.Instruction{Offset: at.Offset, Line: at.Line}
	if at.File != functionFile {
		s.File = at.File
	}
	r := in.Op.Info()
	if r.Unit == isa.VectorConfig {
		return s
	}
	if !slices.Contains([]isa.Lanes{isa.ScalarInsert, isa.ScalarExtract, isa.WholeMove, isa.WholeMemory}, r.Lanes) {
		s.Tail = new(false)
	}
	if in.Masked {
		s.MaskedOff = new(false)
	}
	if inLoop {
		s.SecondStrip = new(false)
	}
	return s
}

// addScope takes in a run that has ended.
func (c *checker) addScope(covered *coverage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scope == nil {
		c.scope, c.scopeNames = covered.list()
	}
	for f, names := range c.scopeNames {
		for i, name := range names {
			if m := covered.met[name]; m != nil {
				c.scope[f].Instructions[i].Add(scope.Instruction{
					Ran: m.ran, Tail: &m.tail, MaskedOff: &m.maskedOff, SecondStrip: &m.secondStrip,
				})
			}
		}
	}
}

// completeScope returns the instructions that have met every case that they can.
func (c *checker) completeScope() map[instructionOf]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	complete := map[instructionOf]bool{}
	for f, names := range c.scopeNames {
		for i, name := range names {
			if c.scope[f].Instructions[i].Complete() {
				complete[name] = true
			}
		}
	}
	return complete
}
