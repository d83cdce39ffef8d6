package verify

import (
	"context"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
	"github.com/rvsim/rvsim/vstate"
)

// runner is one build on one machine.
type runner struct {
	*sim.Machine
	outcome.Ending
	limit    uint64
	vsetvlis uint64
	setAt    uint64 // the address of the latest vsetvli
}

// siteHook is told of a site, by its index.
type siteHook func(site int, in *isa.Inst)

func (b *build) start(guest sim.Options, limit uint64, before, after siteHook) (*runner, error) {
	r := &runner{limit: limit}
	var err error
	r.Machine, err = r.Start(b.program, guest, nil)
	if err != nil {
		return nil, err
	}
	r.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return in.Op.Info().IsVector() },
		Before: func(pc uint64, in *isa.Inst) {
			if in.Op.Info().Unit == isa.VectorConfig {
				r.vsetvlis, r.setAt = r.vsetvlis+1, pc
			} else if site, ok := b.siteAt[pc]; ok {
				before(site, in)
			}
		},
		After: func(pc uint64, in *isa.Inst) {
			if site, ok := b.siteAt[pc]; ok {
				after(site, in)
			}
		},
	})
	return r, nil
}

// advance runs at most n instructions, and reports whether there are more to run.
func (r *runner) advance(ctx context.Context, n uint64) bool {
	if r.stopped() {
		return false
	}
	var err error
	r.Result, err = r.Run(ctx, min(n, r.limit-r.Retired()))
	return err == nil && !r.stopped()
}

func (r *runner) stopped() bool {
	return r.Outcome != 0 && r.Outcome != sim.Paused && (r.Outcome != sim.LimitReached || r.Retired() >= r.limit)
}

func (r *runner) place(pc uint64) Place {
	at := r.Locate(pc)
	return Place{PC: pc, Function: at.Function, File: at.File, Line: at.Line, Instruction: r.InstAt(pc).At(pc)}
}

// step is one execution of a site.
type step struct {
	before, after vstate.State
	inputs        scalars
	result        uint64 // its scalar destination
	fflags        uint64 // afterwards
	completed     bool
}

// scalars holds what an instruction reads outside the vector registers, vl and vtype.
type scalars [3]uint64

var scalarNames = [...]string{"rs1", "rs2", "the rounding mode"}

func (s *step) begin(m *sim.Machine, in *isa.Inst) {
	snapshot(&s.before, m.Vector())
	r := in.Op.Info()
	s.inputs, s.completed = scalars{scalar(m, in, r.Operand(isa.SlotRs1)), scalar(m, in, r.Operand(isa.SlotRs2))}, false
	if r.Has(isa.UsesVXRM) {
		s.inputs[2], _ = m.CSR(isa.VXRM)
	} else if r.Has(isa.UsesFRM) {
		s.inputs[2], _ = m.CSR(isa.FRM)
	}
}

func (s *step) end(m *sim.Machine, in *isa.Inst) {
	snapshot(&s.after, m.Vector())
	s.result, s.completed = scalar(m, in, in.Op.Info().Operand(isa.SlotRd)), true
	s.fflags, _ = m.CSR(isa.FFlags)
}

// scalar returns the value of an operand, if it is a scalar register.
func scalar(m *sim.Machine, in *isa.Inst, o *isa.Operand) uint64 {
	switch {
	case o == nil:
	case o.Kind == isa.XReg:
		return m.X(uint8(in.Get(o.Slot)))
	case o.Kind == isa.FReg:
		return m.F(uint8(in.Get(o.Slot)))
	}
	return 0
}

// snapshot copies a state into memory that is used again.
func snapshot(to, from *vstate.State) {
	regs := append(to.Regs[:0], from.Regs...)
	*to = *from
	to.Regs = regs
}
