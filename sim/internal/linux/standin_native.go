//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/linux/standin"
	"github.com/rvsim/rvsim/sim/internal/system"
)

func standInsAvailable() bool { return standin.Available() }

// standIn is the hostProcess of a guest's process that has one from package standin.
type standIn struct {
	*standin.Process
	p    *Process
	g    *group
	user credentials    // what it has on the host
	lent map[int]fileID // the descriptors that its Table has for their record locks; nil if it owns none

	ownChild bool        // the machine is its parent, as the host does not know the guest's processes
	leaving  atomic.Bool // rvsim has told it to end, or to become a program
	over     bool        // the program that it became has ended
	stopping bool        // rvsim has just told it to stop
	orphaned bool        // a signal of job control could not stop it
	looked   time.Time   // when rvsim last asked whether it was stopped
	// copying is read-locked by each goroutine that copies its program's output to a writer of the caller's.
	copying sync.RWMutex
}

// standIns is what a machine keeps for all of its stand-ins.
type standIns struct {
	reports  *hostFile // the end of the pipe that they write to is sink
	sink     *os.File
	listener sleeper
	byKey    map[int64]*standIn
	// original is the process that rvsim was started as, once the machine has left it.
	original *standIn
	asked    bool // the machine has tried to leave
	left     bool // which stays so once the original has ended
}

func (s *standIn) id() int32         { return int32(s.PID) }
func (s *standIn) signal(sig Signal) { s.Signal(unix.Signal(sig)) }

func (s *standIn) processGroup() int32 {
	pgid, _ := unix.Getpgid(s.PID)
	return int32(max(pgid, 0))
}

// end leaves the original process alone, as rvsim has yet to report.
func (s *standIn) end(how system.Outcome) {
	if !s.g.foreign && s != s.p.standIns.original {
		s.exit(how.Status, how.Signal)
	}
}

func (s *standIn) exit(status int, sig Signal) {
	s.leaving.Store(true)
	s.End(status, unix.Signal(sig))
}

func (s *standIn) release() {
	delete(s.p.standIns.byKey, s.Key)
	switch parent := s.g.parent; {
	case s == s.p.standIns.original:
	case s.ownChild:
		s.signal(SIGKILL)
		standin.TheMachine.Reap(s.Process)
	case parent != nil && parent.standIn() != nil:
		parent.standIn().Reap(s.Process)
	default:
		s.Release()
	}
}

// call makes a system call that cannot block.
//
//go:uintptrescapes
func (s *standIn) call(number uintptr, args ...uintptr) result {
	return toResult(s.Call(number, args...))
}

// standIn returns the process's stand-in if that can still make calls for it, or else nil.
func (g *group) standIn() *standIn {
	if s, is := g.host.(*standIn); is && !g.foreign && !g.ended {
		return s
	}
	return nil
}

// giveStandIn gives a new process a stand-in and its id, if the host can know the guest's processes.
func (t *thread) giveStandIn(g *group, sibling bool) result {
	p := t.p
	if !p.leaveOriginal() {
		return ok
	}
	from := t.group.standIn()
	started, err := standin.Start(from.Process, sibling, int(p.standIns.sink.Fd()))
	if err != nil {
		return EAGAIN
	}
	s := p.enrol(started, g, from.user)
	g.host, g.pid = s, s.id()
	if t.overtaken() { // only now, as from here on what is sent to the group reaches both
		s.exit(0, SIGKILL)
		s.release()
		return restart
	}
	go s.follow()
	return ok
}

// newOwnChild starts a stand-in for a process that the host does not know, so that it can become a program.
func (p *Process) newOwnChild(g *group) (*standIn, error) {
	started, err := standin.Start(standin.TheMachine, false, standin.NoReports)
	if err != nil {
		return nil, err
	}
	return &standIn{Process: started, p: p, g: g, user: p.ids.user, ownChild: true}, nil
}

func (p *Process) enrol(started *standin.Process, g *group, user credentials) *standIn {
	s := &standIn{Process: started, p: p, g: g, user: user}
	p.standIns.byKey[s.Key] = s
	return s
}

// drawHostID returns an id that the host will not hand out again until it has been through all the others.
func drawHostID() (id int32, drawn bool) {
	s, err := standin.Start(standin.TheMachine, false, standin.NoReports)
	if err != nil {
		return 0, false
	}
	s.Signal(unix.SIGKILL)
	standin.TheMachine.Reap(s)
	return int32(s.PID), true
}

// hostCall makes a system call that cannot block as the process would on the host: in its stand-in,
// or in rvsim itself if it has none.
//
//go:uintptrescapes
func (g *group) hostCall(number uintptr, args ...uintptr) result {
	if s := g.standIn(); s != nil {
		return s.call(number, args...)
	}
	return hostSyscall(number, args...)
}

func (g *group) hostParent() result { return g.hostCall(unix.SYS_GETPPID) }

// hostPrctl sets an option that is a number.
func (g *group) hostPrctl(option int32, value addr) result {
	return g.hostCall(unix.SYS_PRCTL, uintptr(option), uintptr(value))
}
