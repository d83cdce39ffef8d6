//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/linux/standin"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// This file does to the guest's processes what others have done to their stand-ins.

func (p *Process) listenToStandIns() error {
	all := &p.standIns
	r, w, err := hostPipe()
	if err != nil {
		return err
	}
	all.reports, all.sink, all.byKey = p.adopt(r, target{}), w, map[int64]*standIn{}
	all.reports.confined = true // like Host.Signals, it keeps no simulated clock waiting
	// A stand-in must never wait for rvsim, which may be waiting for it.
	_ = unix.SetNonblock(int(w.Fd()), true)
	all.listener.wake = func() { p.outside.post(p.takeReports) }
	all.reports.watch(&all.listener, POLLIN)
	return nil
}

// takeReports passes on the signals that others have sent to stand-ins.
func (p *Process) takeReports() {
	all := &p.standIns
	if all.reports == nil {
		return
	}
	var reports [32]standin.Report
	size := int(unsafe.Sizeof(reports[0]))
	for n := len(reports); n == len(reports); {
		n = int(max(all.reports.read(unsafe.Slice((*byte)(unsafe.Pointer(&reports)), len(reports)*size)), 0)) / size
		for _, report := range reports[:n] {
			if s := all.byKey[report.Key]; s != nil {
				s.takeSignal(decodeSiginfo(report.Info))
			}
		}
	}
	p.forget(&all.listener)
	all.reports.watch(&all.listener, POLLIN)
}

// overtaken takes in the signals that others have sent so far. It reports whether the thread's process has had
// one, which must then act before its call: a child or a program that it started would escape.
func (t *thread) overtaken() bool {
	p, g := t.p, t.group
	s, before := g.standIn(), g.pending.set
	if s == nil {
		return false
	}
	_ = s.call(unix.SYS_GETPID) // it reports before each call
	p.outside.takeNews()
	p.takeReports()
	if t.running() && g.pending.set&^before == 0 {
		return false
	}
	p.turnLeft = 0 // another thread may be the one to take it
	return true
}

func (s *standIn) takeSignal(info siginfo) {
	if info.Signo == SIGCONT {
		defer s.askAfterChildren(0) // it could not be asked while it was stopped
	}
	switch {
	case info.Code == SI_USER && int(info.PID) == os.Getpid(): // the process has had it from rvsim directly
	case info.Signo == SIGCHLD && info.Code > 0:
		s.askAfterChildren(int(info.PID))
	case info.Signo == SIGCONT && !s.stopping && s.Stopped(): // it has been stopped again since
	default:
		_ = s.p.send(s.g, nil, info)
	}
}

// askAfterChildren follows a SIGCHLD about one of them, which may stand for several. The id may be zero.
func (s *standIn) askAfterChildren(pid int) {
	p, parent := s.p, s.g
	if parent.standIn() == nil || parent.stopped {
		return
	}
	if parent.subreaper && pid != 0 && p.findGroup(int32(pid)) == nil { // it has adopted the child of a program of the host
		if change := s.Waitid(pid, unix.WEXITED|unix.WNOHANG); change.Ended() {
			orphan := &group{pid: change.PID, parent: parent, exitSignal: SIGCHLD, ended: true, used: change.Used}
			p.groups = append(p.groups, orphan)
			p.reportChange(orphan, min(change.Code, CLD_KILLED), int(change.Status))
		}
	}
	running := false
	for _, child := range slices.Clone(p.groups) {
		if child.parent == parent {
			p.askHowItEnded(child)
			running = running || !child.ended
		}
	}
	for running {
		change := s.Waitid(0, unix.WSTOPPED|unix.WCONTINUED|unix.WNOHANG)
		if child := p.findGroup(change.PID); child != nil {
			p.takeChange(child, change)
		}
		running = change.Code != 0
	}
}

// askHowItEnded ends a process if the program of the host that it became has ended. Only its parent can say how.
func (p *Process) askHowItEnded(g *group) {
	s, _ := g.host.(*standIn)
	switch parent := g.parent; {
	case s == nil || !s.over || g.ended:
	case parent == nil || parent.standIn() == nil:
		p.end(g, system.Outcome{Kind: system.Exited})
	case !parent.stopped && !parent.standIn().Stopped():
		p.takeChange(g, parent.standIn().Waitid(s.PID, unix.WEXITED|unix.WNOWAIT|unix.WNOHANG))
	}
}

func (p *Process) takeChange(g *group, change standin.Change) {
	switch {
	case g.ended:
	case change.Code == CLD_STOPPED:
		p.markStopped(g, Signal(change.Status))
	case change.Code == CLD_CONTINUED && g.foreign: // a stand-in reports the signal itself
		p.resume(g)
	case change.Ended():
		g.used += change.Used
		g.peakBytes = max(g.peakBytes, uint64(change.MaxRSS)<<10)
		how := system.Outcome{Kind: system.Killed, Signal: Signal(change.Status)}
		if change.Code == CLD_EXITED {
			how = system.Outcome{Kind: system.Exited, Status: int(change.Status)}
		}
		p.end(g, how)
	}
}

// followProgram posts the end of the program that the stand-in has become.
func (s *standIn) followProgram() {
	p := s.p
	for s.ownChild {
		change := standin.TheMachine.Waitid(s.PID, unix.WEXITED|unix.WSTOPPED|unix.WCONTINUED|unix.WNOWAIT)
		if change.Code == 0 { // Close has reaped it
			return
		}
		if change.Ended() {
			s.copying.Lock() // the program is not over until they are
			p.outside.post(func() { p.takeChange(s.g, change) })
			return
		}
		change = standin.TheMachine.Waitid(s.PID, unix.WSTOPPED|unix.WCONTINUED|unix.WNOHANG)
		p.outside.post(func() { p.takeChange(s.g, change) })
	}
	s.AwaitEnd()
	p.outside.post(func() {
		s.over = true
		p.askHowItEnded(s.g)
	})
}

// follow tells the scheduler if the stand-in is killed.
func (s *standIn) follow() {
	s.AwaitLeaving()
	if s.leaving.Load() {
		return
	}
	s.p.outside.post(func() { s.p.heedHost(s.g) })
	// The scheduler may be waiting for a debugger, or for room in a pipe. The killer must not wait for that.
	const patience = time.Second
	time.AfterFunc(patience, func() {
		if s.leaving.Load() {
			return
		}
		if s.PID == int(s.p.ids.pid) && s.Alone() {
			killMachine()
		}
		s.Unlatch()
	})
}

// heedHost ends or stops a process whose stand-in somebody has killed or stopped. It must come before the
// process does anything.
func (p *Process) heedHost(g *group) {
	const lookEvery = time.Millisecond
	s := g.standIn()
	if s == nil {
		return
	}
	// The guest's own parent would hear of a stop, and could not see the end too soon.
	if g.parent == nil && s.Alive() && !g.stopped {
		if time.Since(s.looked) >= lookEvery {
			s.looked = time.Now()
			if s.Stopped() {
				p.markStopped(g, SIGSTOP)
				return
			}
		}
		s.Latch()
	}
	if s.Alive() {
		return
	}
	p.end(g, system.Outcome{Kind: system.Killed, Signal: SIGKILL})
	if s == p.standIns.original && !p.Outlived() {
		g.leaveSpace() // whose files may have locks
		s.exit(0, SIGKILL)
		killMachine()
	}
}

// stopOnHost stops a process and its stand-in, unless the host says that the signal does not.
func (p *Process) stopOnHost(g *group, sig Signal) {
	s := g.standIn()
	s.orphaned = !s.Stop(unix.Signal(sig))
	if !s.orphaned {
		p.markStopped(g, sig)
		// A SIGCONT may have come between the signal and now.
		s.stopping = true
		p.takeReports()
		s.stopping = false
	}
}

// continueOnHost continues a process's stand-in, if that is stopped.
func (g *group) continueOnHost() {
	if s := g.standIn(); s != nil {
		s.Continue()
	}
}
