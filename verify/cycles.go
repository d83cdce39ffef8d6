package verify

import (
	"cmp"
	"context"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
	"github.com/rvsim/rvsim/verify/internal/outcome"
	"github.com/rvsim/rvsim/vstate"
)

// Cycles is how long each build would take on a core.
type Cycles struct {
	Core string `json:"core"` // its name
	Counts
}

func (p *pair) cycles(ctx context.Context, opts Options) (*Cycles, error) {
	naive, err := p.naive.cycles(ctx, opts)
	if err != nil {
		return nil, err
	}
	optimised, err := p.optimised.cycles(ctx, opts)
	if err != nil || naive == 0 || optimised == 0 {
		return nil, err
	}
	return &Cycles{opts.Core.Name(), Counts{naive, optimised}}, nil
}

// cycles returns zero if the program does not exit.
func (b *build) cycles(ctx context.Context, opts Options) (uint64, error) {
	guest := sim.Options{Vector: vstate.Config{VLEN: opts.Core.VLEN()}, MaxMemory: opts.MaxMemory}
	m, err := new(outcome.Ending).Start(b.program, guest, nil)
	if err != nil {
		return 0, err
	}
	defer m.Close()
	timer, err := timing.Attach(m, opts.Core, timing.Options{})
	if err != nil {
		return 0, err
	}
	if r, err := m.Run(ctx, cmp.Or(opts.MaxInsts, sim.NoLimit)); err != nil || r.Outcome != sim.Exited {
		return 0, err
	}
	return timer.Cycles(), nil
}
