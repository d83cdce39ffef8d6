package sim

import (
	"context"

	"github.com/rvsim/rvsim/sim/internal/linux"
)

// Outlived reports whether the program has ended and left processes that are still running, such as a daemon.
// Close would kill them.
func (m *Machine) Outlived() bool {
	process, isLinux := m.process.(*linux.Process)
	return isLinux && process.Outlived()
}

// HandOver runs the processes that have outlived the program until they end, with no Observer. Under Host.Self
// this process first ends in the eyes of the host, with a status, or by a signal if that is not zero. Nothing
// but Close may follow.
func (m *Machine) HandOver(ctx context.Context, status, signal int) error {
	if !m.Outlived() {
		return nil
	}
	m.exact, m.watch.observers, m.watch.breakpoints = false, nil, nil
	m.watch.epoch++
	return m.process.(*linux.Process).HandOver(ctx, status, linux.Signal(signal))
}
