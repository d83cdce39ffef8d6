package linux

import (
	"time"

	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// The registers that the kernel's ABI names.
const (
	ra = 1
	sp = 2
	tp = 4
	a0 = 10
	a1 = 11
	a2 = 12
	a7 = 17
)

const ecallSize = 4

// thread is one task.
type thread struct {
	p     *Process
	group *group
	hart  *hart.Hart
	tid   int32
	name  string
	dead  bool

	sleeper sleeper
	queued  bool          // in Process.ready
	used    time.Duration // of the processor

	wait      *wait // set while it is parked in a system call
	waitRoom  wait  // saves allocating one for each call
	restarted restarted
	call      string // the unfinished line for strace

	mask      sigset
	savedMask *sigset // what to restore after a call that waits under another mask
	pending   sigqueue
	altStack  sigstack
	setAside  []asideVectors // innermost last

	fileUser      *fileUser // nil if it is the effective one
	priority      priority
	vectorControl vectorControl
	tracer        *group   // holds it stopped, if it is not nil
	traceReport   *siginfo // the stop that its tracer has not waited for

	clearTID   addr // zeroed and woken at exit
	robustList addr
}

// group is a thread group, which users call a process.
type group struct {
	inherited
	pid     int32
	parent  *group // nil for the first process and for orphans
	threads []*thread
	last    *thread // the latest to end

	space   *space
	program program
	fds     *fdTable
	cwd     *openFile

	used         time.Duration // of the processor, by all its threads
	childrenUsed time.Duration // by the children that it has waited for
	peakBytes    uint64        // the most memory that it or they were seen to have

	pending sigqueue
	stopped bool

	exitSignal  Signal
	deathSignal Signal // what it gets when its parent ends
	subreaper   bool   // it adopts the orphans among its descendants
	vforked     bool   // its parent waits for it to call execve or exit
	traces      bool   // it has attached to a thread
	executed    bool   // it has called execve
	ended       bool
	report      *siginfo  // a change of state that its parent has not waited for
	changed     waitQueue // hears when it calls execve or ends
	children    waitQueue // hears when one of them changes state

	host    hostProcess // nil if the host has no process for it, or that is rvsim's own
	foreign bool        // it has become a program of the host
}

// inherited is what fork copies of a process.
type inherited struct {
	pgid, sid int32
	user      credentials
	umask     uint32
	limits    [rlimitCount]rlimit
	actions   [maxSignal + 1]sigaction
	settings  settings
}

func (p *Process) addThread(g *group, tid int32, h *hart.Hart) *thread {
	t := &thread{p: p, group: g, hart: h, tid: tid}
	g.threads = append(g.threads, t)
	p.threads[tid] = t
	t.sleeper.wake = t.wake
	t.wake()
	p.turnLeft = min(p.turnLeft, sharedTurn)
	return t
}

func (g *group) anyThread() *thread {
	if len(g.threads) > 0 {
		return g.threads[0]
	}
	return g.last
}

func (t *thread) mem() *mem.Memory { return t.group.space.mem }

func (t *thread) running() bool {
	return !t.dead && t.wait == nil && !t.halted() && !t.p.debugger.holds(t)
}

// wake puts the thread in line for a turn. If it is parked, its system call is tried again then.
func (t *thread) wake() {
	if !t.queued {
		t.queued = true
		t.p.ready = append(t.p.ready, t)
	}
}

func (t *thread) halted() bool { return t.group.stopped || t.tracer != nil }
