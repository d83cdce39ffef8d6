// Package linux runs RV64 programs as Linux would: it owns their address spaces, threads, signals
// and system calls.
//
// All threads of all the guest's processes take turns on the caller's goroutine. A system call
// that would block parks its thread instead (see wait), so it never stalls the others.
package linux

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/loader"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// Options describe the machine and the process. Only NewEngine is required.
type Options struct {
	Args []string // with the program's name first; the image's name if empty
	Env  []string

	Vector vstate.Config
	// Extensions names, in lower case, the extensions that the guest is told of.
	Extensions []string
	// DiscardVector makes each system call discard the vector state, as Linux 6.5 does.
	DiscardVector bool
	// NewEngine is called for each address space: at the start, and on fork and execve.
	NewEngine func(*mem.Memory) hart.Engine
	// MaxMemory bounds the bytes that the guest's processes may map, if it is not zero.
	MaxMemory uint64
	// StackSize, if it is not zero, is the limit on the first process's stack.
	StackSize uint64
	// KernelRelease, if it is not empty, is what uname -r prints.
	KernelRelease string

	Host system.Host
	// Inputs lets a guest under an Overlay read the host's named pipes and inherited descriptors.
	Inputs *Inputs
	// Sysroot is a host folder in which files are sought first, such as the dynamic loader and
	// libraries. The guest may read it even without Host.Files.
	Sysroot string

	// Strace receives a line for each system call and signal.
	Strace io.Writer
	// Warn is told once of each system call that is not implemented.
	Warn func(message string)
}

// Process is a running program, with all the processes that it has started. It is not safe for
// concurrent use.
type Process struct {
	opts           Options
	files          fileSystems
	clock          clock
	charged        meter // as of the latest chargeTime
	random         io.Reader
	ids            identity
	hosted         bool // the first process is rvsim's own on the host, and the others have stand-ins there
	standIns       standIns
	hostUmask      func() uint32
	closedStreams  []int // standard streams that the guest has closed and rvsim has not
	asksForSenders bool  // a socket has been given SO_PASSCRED
	output         outputGate
	warned         map[uint64]bool
	refused        []string
	retired        uint64
	ctx            context.Context // of the latest Run

	locked     map[fileID]*lockedFile
	replayed   map[fileID]*replayedFile
	sharedPool *sharedPool // the latest

	first   *group
	groups  []*group          // those not yet reaped
	threads map[int32]*thread // those alive
	nextID  int32
	timers  []*timer
	futexes map[futexKey][]*futexWaiter // oldest first

	current   *thread
	caller    *thread   // whose system call is being made or tried again
	turnLeft  uint64    // instructions left in the current thread's turn
	turns     uint64    // how many nextSharedTurn has given
	ready     []*thread // in line for a turn
	deadlines deadlines
	signalled waitQueue // hears of every signal
	unlocked  waitQueue // hears of every change in a lock on a file
	outside   outside
	outcome   *system.Outcome // set once the first process has ended
	debugger  debugger

	outliving  bool // Run goes on for as long as Outlived holds
	handedOver bool // the process that rvsim was started as has ended
}

// Start loads a program and leaves it before its first instruction. The caller must Close it.
func Start(img *loader.Image, opts Options) (*Process, error) {
	if len(opts.Args) == 0 {
		opts.Args = []string{img.Name}
	}
	if err := opts.Vector.Validate(); err != nil {
		return nil, err
	}
	if opts.NewEngine == nil {
		return nil, errors.New("no engine was given")
	}
	files, err := openFileSystems(opts)
	if err != nil {
		return nil, err
	}
	p := &Process{
		opts: opts, files: files, clock: newClock(opts.Host.Clock), random: opts.Host.Random,
		ids: newIdentity(files.whole), warned: map[uint64]bool{},
		threads: map[int32]*thread{}, futexes: map[futexKey][]*futexWaiter{},
		outside: outside{bell: make(chan struct{}, 1), closed: make(chan struct{}), marked: make(chan struct{})},
		locked:  map[fileID]*lockedFile{}, replayed: map[fileID]*replayedFile{}, ctx: context.Background(),
	}
	if files.overlay != nil {
		files.overlay.now, files.overlay.copied = p.clock.wall, p.followCopy
	}
	p.hosted = opts.Host.Self && p.reachesHost() && standInsAvailable()
	p.hostUmask = sync.OnceValue(hostUmask)
	p.charged = p.clock.meter()
	if p.random == nil {
		p.random = fixedRandom()
	}
	p.nextID = idBlock(p.ids.pid)
	if err := p.startFirst(img); err != nil {
		p.Close()
		return nil, err
	}
	if opts.Host.Signals != nil {
		go p.relaySignals(opts.Host.Signals)
	}
	return p, nil
}

func (p *Process) startFirst(img *loader.Image) error {
	pid, cwd := p.ids.pid, namedDirectory{p: p, at: p.files.root.join(p.opts.Host.Name(""))}
	g := &group{
		inherited: inherited{pgid: pid, sid: pid, user: p.ids.user, umask: defaultUmask, limits: p.firstLimits()},
		pid:       pid, fds: new(fdTable), cwd: &openFile{file: cwd, users: 1},
	}
	p.first, p.groups = g, []*group{g}
	p.openStandardStreams(g)
	t := p.addThread(g, g.pid, p.newHart())
	p.current = t
	if p.opts.Host.Files != nil && p.files.overlay == nil {
		g.umask = p.hostUmask()
	}
	if p.ids.real {
		t.inheritFromHost()
	}
	p.limitProcessorTime(g)
	prog := program{image: img, path: img.Name, exe: guestPath(img.Path), args: p.opts.Args, env: p.opts.Env}
	return t.start(prog)
}

// reachesHost reports whether the guest may start and signal the host's processes.
func (p *Process) reachesHost() bool { return p.opts.Host.Processes && p.files.whole }

// onHost reports whether the host knows a process by the id that the guest does.
func (p *Process) onHost(g *group) bool {
	if g.host != nil {
		return p.hosted && g.host.id() == g.pid
	}
	return p.hosted && g == p.first
}

func (p *Process) newHart() *hart.Hart {
	h := hart.New(p.opts.Vector)
	if p.clock.real || p.clock.running != nil {
		h.Time = p.timeCSR
	}
	return h
}

// Close ends the guest's processes and releases their memory and files. Programs of the host that
// they started are killed, unless the guest is Host.Self.
func (p *Process) Close() {
	for _, g := range slices.Backward(p.groups) { // children first, for their parents to reap
		g.continueOnHost()
		for _, t := range g.threads {
			t.endWait()
		}
		g.leaveDescriptors()
		if g.host != nil && (!g.foreign || g.ended || !p.opts.Host.Self) {
			if !g.ended {
				g.host.end(system.Outcome{Kind: system.Killed, Signal: SIGKILL})
			}
			g.host.release()
		}
		g.cwd.release()
		g.cwd = nil
		g.leaveSpace()
	}
	p.groups, p.threads = nil, nil
	p.standIns.close()
	p.files.close()
	p.output.close()
	p.outside.close()
	if p.outcome == nil {
		p.outcome = &system.Outcome{Kind: system.Killed, Signal: SIGKILL}
	}
}

// focus returns the thread that the accessors describe: the one that ran last, unless it has gone
// and the first process has not.
func (p *Process) focus() *thread {
	if !p.current.dead && p.outcome == nil {
		return p.current
	}
	return p.first.anyThread()
}

// Hart returns the hart that ran last. Once the program has ended, it is the one that ended it.
func (p *Process) Hart() *hart.Hart { return p.focus().hart }

// Memory returns the address space of Hart.
func (p *Process) Memory() *mem.Memory { return p.focus().group.space.mem }

// Engine returns the engine that runs Hart.
func (p *Process) Engine() hart.Engine { return p.focus().group.space.engine }

// Images returns the program, dynamic loader and libraries in Memory.
func (p *Process) Images() loader.Images { return p.focus().group.space.loaded() }

// Retired returns how many instructions all threads have retired.
func (p *Process) Retired() uint64 { return p.retired }
