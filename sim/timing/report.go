package timing

import (
	"cmp"
	"slices"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing/internal/model"
)

// Report says where the cycles went.
type Report struct {
	Core string `json:"core"`
	Cost
	IPC     float64 `json:"ipc"`
	Seconds float64 `json:"seconds"`
	Pipes   []Pipe  `json:"pipes"`
	Caches  []Cache `json:"caches"`
	// Functions has the costliest first.
	Functions []Function `json:"-"`
}

// Cost is what some instructions took. Each is charged the time by which it put off the end of the
// run, so the parts add up to the whole, but for rounding.
type Cost struct {
	Cycles       uint64 `json:"cycles"`
	Instructions uint64 `json:"-"`
	// Stalls holds the cycles spent waiting, by cause.
	Stalls      map[string]uint64 `json:"stalls,omitempty"`
	L1Misses    uint64            `json:"l1_misses"`
	Mispredicts uint64            `json:"mispredicts"`
}

// Pipe is the use of one pipe.
type Pipe struct {
	Name string `json:"name"`
	Busy uint64 `json:"busy_cycles"`
}

// Cache is the use of one data cache, in lines.
type Cache struct {
	Name     string `json:"name"`
	Accesses uint64 `json:"accesses"`
	Misses   uint64 `json:"misses"`
}

// Function is the cost of a function without its callees.
type Function struct {
	Name string
	Cost
	// Code holds the instructions that ran, in order of address.
	Code []Instruction
}

// Instruction is the cost of all executions of one instruction.
type Instruction struct {
	PC       uint64
	Text     string
	Location sim.Location
	Cost
}

// Report returns the figures so far. The machine must not be closed yet.
func (t *Timer) Report() *Report {
	r := &Report{Core: t.profile.Name, Seconds: t.duration(t.model.Now).Seconds()}
	byFunction := map[string][]*site{}
	for _, s := range t.sites {
		name := t.function(s.pc)
		byFunction[name] = append(byFunction[name], s)
	}
	for name, sites := range byFunction {
		f := Function{Name: name, Cost: costOf(sites...)}
		slices.SortStableFunc(sites, func(a, b *site) int { return cmp.Compare(a.pc, b.pc) })
		for _, s := range sites {
			f.Code = append(f.Code, Instruction{s.pc, s.inst.At(s.pc), t.machine.Locate(s.pc), costOf(s)})
		}
		r.Functions = append(r.Functions, f)
	}
	slices.SortFunc(r.Functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(a.Name, b.Name))
	})
	r.Cost = costOf(t.sites...)
	r.IPC = ratio(r.Instructions, r.Cycles)
	for i, name := range t.profile.Pipes {
		r.Pipes = append(r.Pipes, Pipe{name, wholeCycles(t.model.Busy[i])})
	}
	levels := t.model.Memory.Levels
	for _, l := range levels[:len(levels)-1] {
		r.Caches = append(r.Caches, Cache{l.Name, l.Accesses, l.Misses})
	}
	return r
}

// function names the code at pc as sim.Stats does.
func (t *Timer) function(pc uint64) string {
	symbol, _ := t.machine.SymbolAt(pc)
	return cmp.Or(symbol.Name, "(unknown)")
}

func costOf(sites ...*site) Cost {
	var a model.Account
	for _, s := range sites {
		a.Add(&s.account)
	}
	c := Cost{
		Cycles: wholeCycles(a.Total()), Instructions: a.Count, Stalls: map[string]uint64{},
		L1Misses: a.Misses, Mispredicts: a.Mispredicts,
	}
	for cause := model.Executing + 1; cause < model.Causes; cause++ {
		if n := wholeCycles(a.Time[cause]); n > 0 {
			c.Stalls[cause.String()] = n
		}
	}
	return c
}

func ratio(a, b uint64) float64 { return float64(a) / float64(max(b, 1)) }
