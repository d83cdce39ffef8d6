package linux

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/rvsim/rvsim/internal/hostsignal"
	"github.com/rvsim/rvsim/sim/internal/system"
)

func (t *thread) kill(pid int32, sig Signal) result {
	return t.signalProcesses(pid, t.sender(sig, SI_USER))
}

// signalProcesses reaches beyond the guest only if it may start the host's programs.
func (t *thread) signalProcesses(pid int32, info siginfo) result {
	if info.Signo != 0 && !info.Signo.Valid() {
		return EINVAL
	}
	if member := t.p.findThread(pid); member != nil {
		pid = member.group.pid
	}
	r, named := ESRCH, t.p.findGroup(pid)
	if named != nil && named.foreign && !named.ended && t.p.onHost(named) {
		return t.signalOutside(pid, info) // which keeps its sender and value
	}
	if t.p.reachesHost() && named == nil {
		r = t.signalOutside(pid, info)
	}
	for _, g := range slices.Clone(t.p.groups) {
		switch {
		case !t.selects(pid, g), pid == -1 && (g == t.group || g.pid == 1):
		case g.foreign && t.p.hosted && pid <= 0: // the host has done it
		case !t.maySignal(g):
			r = when(r != ok && pid != -1, EPERM)
		default:
			r = t.p.send(g, nil, info)
		}
	}
	return r
}

func (t *thread) maySignal(g *group) bool {
	from, to := t.group.user.UID, g.user.UID
	return t.group.user.can(CAP_KILL) || to.has(from.Real) || to.has(from.Effective)
}

// signalGroup sends a signal of the kernel's to the guest's processes in a process group.
func (p *Process) signalGroup(pgid int32, sig Signal) {
	for _, g := range slices.Clone(p.groups) {
		if g.pgid == pgid && !g.foreign {
			_ = p.send(g, nil, siginfo{Signo: sig, Code: SI_KERNEL})
		}
	}
}

// fromTerminal holds the signals that a terminal sends to a whole process group.
const fromTerminal sigset = 1<<(SIGHUP-1) | 1<<(SIGINT-1) | 1<<(SIGQUIT-1) |
	1<<(SIGTSTP-1) | 1<<(SIGCONT-1) | 1<<(SIGWINCH-1)

// describeHostSignal takes a signal that does not name its sender for one from the guest's own user.
func (p *Process) describeHostSignal(s os.Signal) siginfo {
	if received, is := s.(hostsignal.Received); is {
		return decodeSiginfo(received.Info)
	}
	return siginfo{Signo: system.GuestSignal(s), Code: SI_USER, UID: p.ids.user.UID.Real}
}

func decodeSiginfo(raw [128]byte) (info siginfo) {
	_, _ = binary.Decode(raw[:], binary.LittleEndian, &info) // it has the size
	return info
}

// takeHostSignal acts on a signal from Host.Signals. Stand-ins get their own. Without them, it is
// taken for the whole group's if a terminal could have sent it.
func (p *Process) takeHostSignal(info siginfo) {
	switch sig := info.Signo; {
	case !sig.Valid():
	case p.first.ended && p.first.host == nil: // rvsim lives on only for the others
		for _, g := range slices.Clone(p.groups) {
			_ = p.send(g, nil, info)
		}
	case (!p.hosted || p.standIns.stranded()) && fromTerminal.has(sig) && !p.first.foreign:
		p.signalGroup(p.first.pgid, sig)
	default:
		_ = p.send(p.first, nil, info)
	}
}

func (t *thread) tkill(tid int32, sig Signal) result {
	return t.signalThread(0, tid, t.sender(sig, SI_TKILL))
}

func (t *thread) tgkill(pid, tid int32, sig Signal) result {
	if pid <= 0 {
		return EINVAL
	}
	return t.signalThread(pid, tid, t.sender(sig, SI_TKILL))
}

func (t *thread) signalThread(pid, tid int32, info siginfo) result {
	if tid <= 0 || info.Signo != 0 && !info.Signo.Valid() {
		return EINVAL
	}
	target := t.p.findThread(tid)
	if target == nil || pid != 0 && target.group.pid != pid {
		return ESRCH
	}
	return t.p.send(target.group, target, info)
}

func (t *thread) rtSigqueueinfo(pid int32, sig Signal, at addr) result {
	return t.rtTgsigqueueinfo(pid, 0, sig, at)
}

func (t *thread) rtTgsigqueueinfo(pid, tid int32, sig Signal, at addr) result {
	var info siginfo
	if r := t.load(at, &info); r < 0 {
		return r
	}
	info.Signo = sig
	switch {
	case pid <= 0:
		return ESRCH
	case tid == 0:
		return t.signalProcesses(pid, info)
	}
	return t.signalThread(pid, tid, info)
}
