package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/rvsim/rvsim/internal/hostsignal"
	_ "github.com/rvsim/rvsim/internal/hostsignal/atstart" // for what the guest inherits
	"github.com/rvsim/rvsim/sim"
)

// ownProcess is in the context of a command that has the host's process to itself.
type ownProcess struct {
	dieOf    int          // the signal that is to end it, or zero
	outlived *sim.Machine // has processes to run when the command is over
}

type ownProcessKey struct{}

// processOf returns nil if the command is only a part of its process.
func processOf(ctx context.Context) *ownProcess {
	own, _ := ctx.Value(ownProcessKey{}).(*ownProcess)
	return own
}

// signalled is what a status adds to the number of the signal that ended a program.
const signalled = 128

// runProcess runs the process's command line, and returns its exit status. If a signal has ended the
// command, the process dies of that signal instead, since shells and test runners tell the two apart.
func runProcess() int {
	hostsignal.KeepIgnored()
	own := new(ownProcess)
	ctx := context.WithValue(context.Background(), ownProcessKey{}, own)
	status := execute(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
	if status != signalled+own.dieOf {
		own.dieOf = 0
	}
	if m := own.outlived; m != nil {
		_ = m.HandOver(ctx, status, own.dieOf) // the context is never done
		m.Close()
	}
	if own.dieOf != 0 {
		hostsignal.Raise(syscall.Signal(own.dieOf))
	}
	return status
}

// dieLater has the process end by a signal once the command has cleaned up.
func dieLater(ctx context.Context, signal int) {
	if own := processOf(ctx); own != nil {
		own.dieOf = signal
	}
}

// relaySignals sends the guest the signals that rvsim receives, until stop is called. If the process ends
// with this run, stop does nothing, so that a late signal cannot change how it ends.
func relaySignals(ctx context.Context, signals chan os.Signal, last bool) (stop func(), err error) {
	if processOf(ctx) == nil {
		signal.Notify(signals, os.Interrupt)
		return func() { signal.Stop(signals) }, nil
	}
	stop, err = hostsignal.Notify(signals)
	if last {
		stop = func() {}
	}
	return stop, err
}

// signalBacklog is how many signals can wait for the guest.
const signalBacklog = 64

// endRun closes a machine. If processes have outlived the guest's first, it runs them: once the command is over,
// if that has the process to itself.
func endRun(ctx context.Context, m *sim.Machine) {
	if own := processOf(ctx); own != nil && m.Outlived() {
		own.outlived = m
		return
	}
	_ = m.HandOver(ctx, 0, 0) // the caller knows of its own context
	m.Close()
}
