package linux

import (
	"context"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/system"
)

// Outlived reports whether the run is over and a process still needs the machine: for its threads or, if it has
// become a program of the host, for record locks that rvsim holds in its name.
func (p *Process) Outlived() bool {
	if p.outcome == nil && !p.outliving {
		return false
	}
	return len(p.threads) > 0 || slices.ContainsFunc(p.groups, func(g *group) bool { return g.foreign && p.holdsLocks(g) })
}

// HandOver runs the processes that have outlived the first, as a daemon does, until they end. If the guest is
// Host.Self, the process that rvsim was started as first ends with a status, or by a signal if that is not zero.
// Outlived must hold.
func (p *Process) HandOver(ctx context.Context, status int, sig Signal) error {
	first, outcome := p.first, p.outcome
	p.outcome, p.outliving = nil, true
	defer func() { p.outcome = outcome }()
	if first.host != nil && p.onHost(first) {
		// Nobody is left to examine it or to read reports, and it must keep no file open.
		p.handedOver, p.opts.Strace, p.opts.Warn = true, nil, nil
		first.leaveSpace()
		p.releaseStreams()
		p.endOriginal(status, sig)
		if first.ended {
			p.reap(first)
		}
	}
	for p.Outlived() {
		if now, err := p.Run(ctx, NoLimit); err != nil || now.Kind == system.Deadlocked {
			return err
		}
	}
	return nil
}
