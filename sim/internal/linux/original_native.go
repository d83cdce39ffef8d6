//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/internal/hostsignal"
	"github.com/rvsim/rvsim/sim/internal/linux/standin"
)

// This file moves the machine out of the process that rvsim was started as, and back.

// leaveOriginal moves the machine to a process of its own, and gives the first process the original for its
// stand-in. That takes about a millisecond, so it waits until something must outlive the first process, or
// be done in its name. It reports whether the machine has left.
func (p *Process) leaveOriginal() bool {
	all, g := &p.standIns, p.first
	if !p.hosted || all.asked {
		return all.left
	}
	all.asked = true
	p.noteInheritedLocks() // before another process can close their files
	// The original could not become a program of the host while rvsim has to copy that one's output.
	copied := func(w io.Writer) bool { _, isFile := w.(*os.File); return w != nil && !isFile }
	if slices.ContainsFunc([]io.Writer{p.opts.Host.Stdout, p.opts.Host.Stderr}, copied) || p.listenToStandIns() != nil {
		return false
	}
	p.chargeTime()
	original, err := standin.Leave(int(all.sink.Fd()))
	if err != nil {
		return false
	}
	if p.opts.Host.Signals != nil && hostsignal.Mark() { // so that what Go's threads have caught comes first
		<-p.outside.marked
	}
	p.charged = p.clock.meter()
	all.original, all.left = p.enrol(original, g, p.ids.user), true
	g.host = all.original
	if g.deathSignal != 0 { // it was set for one of the threads that have moved
		_ = g.hostPrctl(PR_SET_PDEATHSIG, addr(g.deathSignal))
	}
	go all.original.follow()
	return true
}

// stranded reports whether the machine has had to leave and could not, so that no process has a stand-in.
func (all *standIns) stranded() bool { return all.asked && !all.left }

// endOriginal ends the process that rvsim was started as, unless it has become a program or the machine is
// still in it.
func (p *Process) endOriginal(status int, sig Signal) {
	s := p.standIns.original
	if s == nil {
		return
	}
	p.takeReports() // while those of rvsim's own signals can be told by its id
	s.leaving.Store(true)
	s.MoveOn()
	if !s.g.foreign {
		s.exit(status, sig)
	}
	p.standIns.original = nil
}

// close takes the machine back to the original process, if that is still there.
func (all *standIns) close() {
	switch s := all.original; {
	case s == nil:
	case s.g.foreign:
		s.p.takeReports() // the signals that came during execve are the program's
	case s.Alive():
		s.assume(&s.p.ids.user)
		_ = s.Return() // if it fails, the original ends with the machine
	}
	all.original = nil
	if all.reports != nil {
		all.reports.close()
		all.sink.Close()
		all.reports = nil
	}
}

// killMachine does to rvsim what SIGKILL of the original process would have done had it stayed there.
func killMachine() { _ = unix.Kill(os.Getpid(), unix.SIGKILL) }
