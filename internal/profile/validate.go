package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// The limits of a profile.
const (
	MaxPipes     = 16
	maxQueue     = 256
	maxClasses   = 2000
	maxCycles    = 10000
	maxCacheSize = 1 << 30
	maxShare     = 10
	maxWindow    = 4096
	maxWays      = 64
)

func within[T int | float64](key string, v, lo, hi T) error {
	if v >= lo && v <= hi {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", key, lo, hi, v)
}

func cycles(key string, v float64) error { return within(key, v, 0, maxCycles) }

func share(key string, v float64) error { return within(key, v, 0, maxShare) }

func powerOfTwo(key string, v, lo, hi int) error {
	if v < lo || v > hi || v&(v-1) != 0 {
		return fmt.Errorf("%s must be a power of two from %d to %d, not %d", key, lo, hi, v)
	}
	return nil
}

func (p *Profile) validate() error {
	s, v := p.Scalar, p.Vector
	return cmp.Or(
		within("clock_mhz", p.ClockMHz, 1, 100000),
		within("the number of pipes", len(p.Pipes), 1, MaxPipes),
		within("scalar.issue_width", s.IssueWidth, 1, 16),
		powerOfTwo("scalar.predictor_entries", s.PredictorEntries, 1, 1<<20),
		cycles("scalar.taken_branch", s.TakenBranch), cycles("scalar.mispredict", s.Mispredict),
		cycles("scalar.late_alu", s.LateALU), p.Window.validate(),
		powerOfTwo("vector.vlen", v.VLEN, vstate.MinVLEN, vstate.MaxVLEN),
		powerOfTwo("vector.datapath", v.Datapath, 32, v.VLEN),
		within("vector.queue", v.Queue, 0, maxQueue), within("vector.pipe_queue", v.PipeQueue, 0, maxQueue),
		cycles("vector.per_register", v.PerRegister), cycles("vector.scatter_latency", v.ScatterLatency),
		cycles("vector.store_lead", v.StoreLead), cycles("vector.turnaround", v.Turnaround), cycles("vector.vtype_latency", v.VTypeLatency),
		cycles("vector.first_fault_latency", v.FirstFaultLatency), cycles("vector.overwrite_latency", v.OverwriteLatency),
		cycles("vector.order_latency", v.OrderLatency), within("l1.contention", p.L1.Contention, 0, 1),
		powerOfTwo("l1.line", p.L1.Line, 16, 1024), p.L1.check("l1", p.L1.Line),
		cycles("l1.store_conflict", p.L1.StoreConflict), within("l1.prefetch_lines", p.L1.PrefetchLines, 0, 1024),
		within("l1.stream_lines", p.L1.StreamLines, 0, maxCacheSize), cycles("l1.partial_write", p.L1.PartialWrite),
		cycles("l1.partial_hit", p.L1.PartialHit), cycles("l1.scatter_conflict", p.L1.ScatterConflict),
		powerOfTwo("l1.width", cmp.Or(p.L1.Width, v.Datapath), 32, vstate.MaxVLEN),
		p.L2.validate("l2", p.L1.Line), p.L3.validate("l3", p.L1.Line), p.Memory.check("memory"),
		p.validateClasses(),
	)
}

func (w Window) validate() error {
	const least = 33 // registers: one more than a program sees
	if w.Size == 0 {
		return nil
	}
	return cmp.Or(within("window.size", w.Size, 0, maxWindow),
		within("window.integer_registers", w.IntegerRegisters, least, maxWindow),
		within("window.float_registers", w.FloatRegisters, least, maxWindow),
		within("window.issue_queue", w.IssueQueue, 1, maxQueue),
		within("window.loads", w.Loads, 1, maxQueue), within("window.stores", w.Stores, 1, maxQueue))
}

func (g Geometry) check(table string, line int) error {
	return cmp.Or(within(table+".ways", g.Ways, 1, maxWays), within(table+".size", g.Size, g.Ways*line, maxCacheSize))
}

func (l Link) check(table string) error {
	return cmp.Or(cycles(table+".latency", l.Latency), cycles(table+".prefetched_latency", l.PrefetchedLatency),
		cycles(table+".read_line", l.ReadLine), cycles(table+".write_line", l.WriteLine),
		cycles(table+".write_around", l.WriteAround), cycles(table+".scatter_around", l.ScatterAround),
		cycles(table+".misaligned_line", l.MisalignedLine), cycles(table+".page_crossing", l.PageCrossing))
}

func (c Cache) validate(table string, line int) error {
	if c.Size == 0 {
		return nil
	}
	return cmp.Or(c.Geometry.check(table, line), c.Link.check(table))
}

func checkNames(classes []Class) error {
	seen := map[string]bool{}
	for i, c := range classes {
		if c.Name == "" || seen[c.Name] {
			return fmt.Errorf("class %d needs a name of its own", i+1)
		}
		seen[c.Name] = true
	}
	return within("the number of classes", len(classes), 0, maxClasses)
}

func (p *Profile) validateClasses() error {
	for _, c := range p.Classes {
		if err := cmp.Or(c.checkMembers(), c.checkCosts(p.Pipes)); err != nil {
			return fmt.Errorf("class %q: %w", c.Name, err)
		}
	}
	for _, unit := range unitNames {
		if !slices.ContainsFunc(p.Classes, func(c Class) bool { return c.SEW == 0 && slices.Contains(c.Units, unit) }) {
			return fmt.Errorf("no class has the unit %q at every SEW", unit)
		}
	}
	return nil
}

func (c *Class) checkMembers() error {
	if len(c.Units)+len(c.Ops) == 0 {
		return fmt.Errorf("it has neither units nor ops")
	}
	if err := among("unit", c.Units, unitNames[:]); err != nil {
		return err
	}
	for _, pattern := range c.Ops {
		if !matchesAny(pattern) {
			return fmt.Errorf("%q matches no instruction", pattern)
		}
	}
	if c.SEW != 0 {
		return powerOfTwo("sew", c.SEW, 8, vstate.ELEN)
	}
	return nil
}

func matchesAny(pattern string) bool {
	for op := range isa.Ops() {
		if matches(pattern, op.String()) {
			return true
		}
	}
	return false
}

func (c *Class) checkCosts(pipes []string) error {
	return cmp.Or(among("pipe", c.Pipes, pipes), within("the number of pipes", len(c.Pipes), 0, MaxPipes),
		cycles("latency", c.Latency), cycles("cycles", c.Cycles), cycles("per_beat", c.PerBeat),
		cycles("per_pair", c.PerPair), cycles("per_element", c.PerElement), cycles("per_field", c.PerField),
		cycles("per_level", c.PerLevel), cycles("least", c.Least), cycles("masked", c.Masked),
		cycles("misaligned", c.Misaligned), cycles("piece", c.Piece), cycles("port", c.Port),
		share("masked_share", c.MaskedShare), share("misaligned_share", c.MisalignedShare), share("tail_share", c.TailShare))
}

func among(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the %s %q is not one of %s", what, name, strings.Join(known, ", "))
		}
	}
	return nil
}
