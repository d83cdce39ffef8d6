package model

import (
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/event"
)

// Site is an instruction at an address.
type Site struct {
	// Op is the instruction under the latest vtype that it met.
	*Op
	PC      uint64
	Account Account

	number   uint32 // as in Event.Site
	variants []*Op  // under each vtype that it has met
	alone    *Run
}

// retype makes s.Op the instruction under a vtype.
func (s *Site) retype(d *decoder, in isa.Inst, t vstate.VType) {
	i := slices.IndexFunc(s.variants, func(op *Op) bool { return op.VType == t })
	if i < 0 {
		i, s.variants = len(s.variants), append(s.variants, d.decode(in, t))
		s.variants[i].fact |= Fact(i) << variantShift
	}
	s.Op = s.variants[i]
}

// byItself returns the run of this one instruction.
func (s *Site) byItself(d *decoder) *Run {
	if s.alone == nil {
		s.alone = d.newRun(s)
	}
	return s.alone
}

// Code holds the instructions that one machine has executed.
type Code struct {
	decoder  *decoder
	sites    []*Site // in order of first execution
	byNumber []*Site // with gaps
	runs     []*Run  // by the number of the first site
}

// NewCode returns an empty Code.
func NewCode(p *profile.Profile) *Code { return &Code{decoder: newDecoder(p)} }

// Next returns the run that some events of a batch begin with.
func (c *Code) Next(batch *event.Batch, events []event.Event) *Run {
	if first := int(events[0].Site); first < len(c.runs) {
		if r := c.runs[first]; r != nil && r.endsAt(events, r.Len()-1) && (!batch.Rewritten() || r.begins(events)) {
			return r
		}
	}
	return c.findRun(batch, events)
}

func (c *Code) findRun(batch *event.Batch, events []event.Event) *Run {
	for n := range events {
		if last := c.site(batch, &events[n]); !last.ends() && n+1 < longestRun {
			continue
		}
		sites := make([]*Site, n+1)
		for i := range sites {
			sites[i] = c.byNumber[events[i].Site]
		}
		r := c.decoder.newRun(sites...)
		c.runs[events[0].Site] = r
		return r
	}
	return c.byNumber[events[0].Site].byItself(c.decoder) // the batch ends before the run does
}

func (c *Code) site(batch *event.Batch, e *event.Event) *Site {
	for int(e.Site) >= len(c.byNumber) {
		c.byNumber, c.runs = append(c.byNumber, nil), append(c.runs, nil)
	}
	if c.byNumber[e.Site] == nil {
		s := &Site{PC: e.PC, number: e.Site}
		s.retype(c.decoder, batch.Inst(e), e.VType())
		c.byNumber[e.Site], c.sites = s, append(c.sites, s)
	}
	return c.byNumber[e.Site]
}

// Unrolled returns a run of instructions that no machine executed, as a measurement of throughput
// has them, and its facts. Their accesses all start at addr, and hit.
func Unrolled(p *profile.Profile, insts []isa.Inst, t vstate.VType, vl int, addr uint64) (*Run, []Fact) {
	var sites []*Site
	var facts []Fact
	d := newDecoder(p)
	for _, in := range insts {
		s := new(Site)
		s.retype(d, in, t)
		sites = append(sites, s)
		if s.kind != plainKind {
			facts = append(facts, numbered(vl))
		}
		if s.shape != nil && s.accessesMemory() {
			facts = append(facts, alignment(addr, s.bytes(vl), portBytes(p)))
		}
	}
	return d.newRun(sites...), facts
}
