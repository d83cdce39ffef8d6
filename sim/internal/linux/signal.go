package linux

import (
	"cmp"
	mathbits "math/bits"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// Signal is a signal's number.
type Signal = system.Signal

// The signals that the kernel treats in ways of their own, under the kernel's names.
const (
	SIGABRT   = system.SIGABRT
	SIGALRM   = system.SIGALRM
	SIGBUS    = system.SIGBUS
	SIGCHLD   = system.SIGCHLD
	SIGCONT   = system.SIGCONT
	SIGHUP    = system.SIGHUP
	SIGILL    = system.SIGILL
	SIGKILL   = system.SIGKILL
	SIGPIPE   = system.SIGPIPE
	SIGPROF   = system.SIGPROF
	SIGRTMIN  = system.SIGRTMIN
	SIGSEGV   = system.SIGSEGV
	SIGSTOP   = system.SIGSTOP
	SIGTERM   = system.SIGTERM
	SIGTRAP   = system.SIGTRAP
	SIGTSTP   = system.SIGTSTP
	SIGTTIN   = system.SIGTTIN
	SIGTTOU   = system.SIGTTOU
	SIGURG    = system.SIGURG
	SIGUSR1   = system.SIGUSR1
	SIGVTALRM = system.SIGVTALRM
	SIGWINCH  = system.SIGWINCH
	SIGXFSZ   = system.SIGXFSZ
	SIGINT    = system.SIGINT
	SIGQUIT   = system.SIGQUIT
	SIGIO     = system.SIGIO
	SIGXCPU   = system.SIGXCPU

	maxSignal = system.MaxSignal
)

type sigset uint64

const (
	unblockable      sigset = 1<<(SIGKILL-1) | 1<<(SIGSTOP-1)
	stopping         sigset = 1<<(SIGSTOP-1) | 1<<(SIGTSTP-1) | 1<<(SIGTTIN-1) | 1<<(SIGTTOU-1)
	ignoredByDefault sigset = 1<<(SIGCHLD-1) | 1<<(SIGCONT-1) | 1<<(SIGURG-1) | 1<<(SIGWINCH-1)
	synchronous      sigset = 1<<(SIGILL-1) | 1<<(SIGTRAP-1) | 1<<(SIGBUS-1) | 1<<(SIGSEGV-1)
)

func sigsetOf(s Signal) sigset       { return 1 << (s - 1) }
func (set sigset) has(s Signal) bool { return set&sigsetOf(s) != 0 }

// first returns the signal to take next, or zero.
func (set sigset) first() Signal {
	if set&synchronous != 0 {
		set &= synchronous
	}
	return Signal(mathbits.TrailingZeros64(uint64(set))+1) % (maxSignal + 1)
}

// The values of si_code.
const (
	SI_USER   = 0
	SI_KERNEL = 0x80
	SI_TIMER  = -2
	SI_TKILL  = -6

	ILL_ILLOPC  = 1
	TRAP_BRKPT  = 1
	BUS_ADRALN  = 1
	SEGV_MAPERR = 1
	SEGV_ACCERR = 2

	CLD_EXITED    = 1
	CLD_KILLED    = 2
	CLD_TRAPPED   = 4
	CLD_STOPPED   = 5
	CLD_CONTINUED = 6
)

// siginfo is siginfo_t, with its union named as for kill, sigqueue and SIGCHLD.
type siginfo struct {
	Signo       Signal
	Errno, Code int32
	_           int32
	PID         int32 // with UID, si_addr
	UID         uint32
	Value       uint64 // or si_status
	Rest        [12]uint64
}

func (t *thread) sender(s Signal, code int32) siginfo {
	return siginfo{Signo: s, Code: code, PID: t.group.pid, UID: t.group.user.UID.Real}
}

// queued is a signal on its way.
type queued struct {
	info siginfo
	stop *hart.Stop // the trap that raised it
}

type sigqueue struct {
	set     sigset
	signals []queued
}

const maxQueuedSignals = 4096

// add fails only for a real-time signal, which callers that send no such signal can ignore.
func (q *sigqueue) add(s queued) result {
	switch sig := s.info.Signo; {
	case sig < SIGRTMIN && q.set.has(sig):
	case sig >= SIGRTMIN && len(q.signals) >= maxQueuedSignals:
		return EAGAIN
	default:
		q.set, q.signals = q.set|sigsetOf(sig), append(q.signals, s)
	}
	return ok
}

func (q *sigqueue) take(sig Signal) queued {
	is := func(s queued) bool { return s.info.Signo == sig }
	i := slices.IndexFunc(q.signals, is)
	taken := q.signals[i]
	q.signals = slices.Delete(q.signals, i, i+1)
	if !slices.ContainsFunc(q.signals, is) {
		q.set &^= sigsetOf(sig)
	}
	return taken
}

func (q *sigqueue) discard(set sigset) {
	q.set &^= set
	q.signals = slices.DeleteFunc(q.signals, func(s queued) bool { return set.has(s.info.Signo) })
}

func (g *group) discard(set sigset) {
	g.pending.discard(set)
	for _, t := range g.threads {
		t.pending.discard(set)
	}
}

func (g *group) ignores(s Signal) bool {
	handler := g.actions[s].Handler
	return handler == SIG_IGN || handler == SIG_DFL && ignoredByDefault.has(s)
}

// send raises a signal in the thread target, or in any thread of g if that is nil.
func (p *Process) send(g *group, target *thread, info siginfo) result {
	sig := info.Signo
	switch {
	case g.ended || sig == 0:
		return ok
	case g.foreign:
		g.host.signal(sig)
		return ok
	case sig == SIGKILL:
		p.end(g, system.Outcome{Kind: system.Killed, Signal: sig})
		return ok
	case sig == SIGCONT:
		g.discard(stopping)
		p.resume(g)
	case stopping.has(sig):
		g.discard(sigsetOf(SIGCONT))
	}
	if g.ignores(sig) && !cmp.Or(target, g.threads[0]).mask.has(sig) {
		return ok
	}
	p.signalled.wakeAll()
	if target == nil {
		g.wakeTakers(sigsetOf(sig))
		return g.pending.add(queued{info: info})
	}
	target.wake()
	return target.pending.add(queued{info: info})
}

// wakeTakers wakes the threads that the process's signals in set would go to.
func (g *group) wakeTakers(set sigset) {
	for _, t := range g.threads {
		if set == 0 {
			return
		}
		if set&^t.mask != 0 {
			t.wake()
		}
		set &= t.mask
	}
}

// setMask passes on to other threads the signals that this one no longer takes.
func (t *thread) setMask(mask sigset) {
	blocked := mask &^ t.mask
	t.mask = mask &^ unblockable
	t.group.wakeTakers(blocked & t.group.pending.set)
}

// restoreMask undoes waitUnder.
func (t *thread) restoreMask() {
	if t.savedMask != nil {
		t.setMask(*t.savedMask)
		t.savedMask = nil
	}
}

// nextSignal returns the signal that the thread would take now, or zero.
func (t *thread) nextSignal() Signal {
	if own := t.pending.set &^ t.mask; own != 0 {
		return own.first()
	}
	shared := t.group.pending.set &^ t.mask
	// A process's signal goes to the oldest thread that does not block it.
	for _, older := range t.group.threads {
		if older == t || shared == 0 {
			break
		}
		shared &= older.mask
	}
	return shared.first()
}

func (t *thread) takeSignal(sig Signal) queued {
	if t.pending.set.has(sig) {
		return t.pending.take(sig)
	}
	return t.group.pending.take(sig)
}

// deliverSignals acts on the thread's signals. It returns early if the debugger catches one.
func (t *thread) deliverSignals() *system.Outcome {
	for sig := t.nextSignal(); sig != 0 && t.running(); sig = t.nextSignal() {
		s := t.takeSignal(sig)
		if t.p.debugger.catch(t, s) {
			return &system.Outcome{Kind: system.Caught, Signal: sig, Stop: s.stop}
		}
		t.deliver(s)
	}
	t.restoreMask()
	return nil
}

func (t *thread) deliver(s queued) {
	g, sig := t.group, s.info.Signo
	t.tracef("--- %v ---", sig)
	switch {
	case g.ignores(sig):
	case g.actions[sig].handled():
		t.enterHandler(s)
	case !stopping.has(sig):
		t.die(system.Outcome{Kind: system.Killed, Signal: sig, Stop: s.stop})
	default:
		t.p.stop(g, sig)
	}
}

// trap turns an exception into a signal.
func (t *thread) trap(stop *hart.Stop) {
	sig, code, at := system.SignalFor(stop.Cause), int32(SEGV_MAPERR), stop.Addr
	switch sig {
	case SIGILL:
		code, at = ILL_ILLOPC, t.hart.PC
	case SIGTRAP:
		code, at = TRAP_BRKPT, t.hart.PC
	case SIGBUS:
		code = BUS_ADRALN
	default:
		if at < mem.Size && t.mem().Mapped(at, 1) {
			code = SEGV_ACCERR
		}
	}
	t.force(faultInfo(sig, code, at), stop)
}

func faultInfo(sig Signal, code int32, at uint64) siginfo {
	return siginfo{Signo: sig, Code: code, PID: int32(at), UID: uint32(at >> 32)}
}

// force raises a signal that kills the process if it is blocked or ignored.
func (t *thread) force(info siginfo, stop *hart.Stop) {
	if sig := info.Signo; t.mask.has(sig) || t.group.ignores(sig) {
		t.mask &^= sigsetOf(sig)
		t.group.actions[sig] = sigaction{}
	}
	kept := *stop // an engine may reuse its own
	_ = t.pending.add(queued{info: info, stop: &kept})
}
