package vsetvli

import (
	"fmt"
	"strings"

	"github.com/rvsim/rvsim/isa/mir"
	"github.com/rvsim/rvsim/vsetvli/internal/dataflow"
	"github.com/rvsim/rvsim/vsetvli/internal/lattice"
)

// Remark explains one decision of the optimised mode.
type Remark struct {
	Func    string
	Pos     mir.Pos // of the instruction that it is about
	Message string
}

func (r Remark) String() string {
	if r.Pos.Line == 0 {
		return fmt.Sprintf("%s: remark: %s", r.Func, r.Message)
	}
	return fmt.Sprintf("%v: remark: %s", r.Pos, r.Message)
}

func (p *pass) remark(about *mir.Inst, format string, args ...any) {
	if p.Remark != nil {
		p.Remark(Remark{p.f.Name, about.Pos, fmt.Sprintf(format, args...)})
	}
}

// explain accounts for every vsetvli that is left, and every one that the naive mode would add.
func (p *pass) explain() {
	if p.Remark == nil {
		return
	}
	states := dataflow.Solve(p.f, p.sound)
	for _, b := range p.f.Blocks {
		var own *mir.Inst // the instruction for which the latest setting was added
		for in, s := range states.Walk(b) {
			planned, isNew := p.added[in]
			switch d := p.sound.Demand(in); {
			case isNew:
				own = planned.For
				p.remark(in, "vsetvli in block %v sets %v: %s", b, states.Step(s, in), p.forcedBy(planned.For, planned.Need, s))
			case in.Kind == mir.SetVL:
				p.remark(in, "vsetvli in block %v sets %v: the program uses its result", b, states.Step(s, in))
			case !d.IsNothing() && in != own:
				p.remark(in, "no vsetvli before %v: it needs (%v), and (%v) is in force", in.Op, d, s)
			}
		}
	}
}

// forcedBy says which fields of which instruction the state s before a setting fails.
func (p *pass) forcedBy(cause *mir.Inst, need lattice.Demand, s lattice.State) string {
	who := "the code after it"
	if cause != nil && !p.sound.Demand(cause).IsNothing() {
		if who = cause.Op.String(); s.Meets(p.sound.Demand(cause)) {
			who = "the code after " + who
		}
	}
	return fmt.Sprintf("forced by the %s of %s, as the state before is (%v)", strings.Join(s.Unmet(need), " and "), who, s)
}
