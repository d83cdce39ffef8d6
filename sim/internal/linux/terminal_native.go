//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"io/fs"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/mem"
)

// terminalRequests are the ioctls that are passed on to a terminal. None reaches beyond its settings.
var terminalRequests = map[bits]argument{
	unix.TCGETS: {36, mem.Write}, unix.TCSETS: {36, mem.Read},
	unix.TCSETSW: {36, mem.Read}, unix.TCSETSF: {36, mem.Read},
	unix.TCGETS2: {44, mem.Write}, unix.TCSETS2: {44, mem.Read},
	unix.TCSETSW2: {44, mem.Read}, unix.TCSETSF2: {44, mem.Read},
	unix.TIOCGWINSZ: {8, mem.Write}, unix.TIOCSWINSZ: {8, mem.Read},
	unix.TIOCGPTN: {4, mem.Write}, unix.TIOCSPTLCK: {4, mem.Read}, unix.TIOCPKT: {4, mem.Read},
	unix.TIOCGETD: {4, mem.Write}, unix.TIOCMGET: {4, mem.Write},
	unix.TCSBRK: {}, unix.TCSBRKP: {}, unix.TCXONC: {}, unix.TCFLSH: {},
}

// sessionRequests are those that mean something only for a process that the host knows.
var sessionRequests = map[bits]argument{
	unix.TIOCGPGRP: {4, mem.Write}, unix.TIOCSPGRP: {4, mem.Read}, unix.TIOCGSID: {4, mem.Write},
	unix.TIOCSCTTY: {}, unix.TIOCNOTTY: {},
}

// foregroundRequests are those for which Linux stops a process that is in the background.
var foregroundRequests = []bits{
	unix.TCSETS, unix.TCSETSW, unix.TCSETSF, unix.TCSETS2, unix.TCSETSW2, unix.TCSETSF2,
	unix.TCSBRK, unix.TCSBRKP, unix.TCXONC, unix.TCFLSH, unix.TIOCSPGRP,
}

func (f *hostFile) isTerminal() bool {
	if f.kind&fs.ModeCharDevice == 0 {
		return false
	}
	_, err := unix.IoctlGetTermios(f.fd, unix.TCGETS)
	return err == nil
}

func (f *hostFile) isMaster() bool {
	_, err := unix.IoctlGetUint32(f.fd, unix.TIOCGPTN)
	return err == nil
}

func (t *thread) controlTerminal(f *hostFile, request bits, arg addr) result {
	if !f.isTerminal() {
		return ENOTTY
	}
	shape, known := sessionRequests[request]
	if known && !t.p.onHost(t.group) {
		return t.controlOwnTerminal(request, arg)
	}
	if !known {
		shape, known = terminalRequests[request]
	}
	if !known {
		return ENOTTY
	}
	b := t.mem().Slice(uint64(arg), shape.size, shape.access)
	if b == nil {
		return EFAULT
	}
	call := func() result {
		if shape.size == 0 {
			return t.group.hostCall(unix.SYS_IOCTL, uintptr(f.fd), uintptr(request), uintptr(arg))
		}
		return t.group.hostCall(unix.SYS_IOCTL, uintptr(f.fd), uintptr(request), uintptr(unsafe.Pointer(&b[0])))
	}
	if slices.Contains(foregroundRequests, request) {
		return t.inForeground(f, SIGTTOU, call)
	}
	return call()
}

// controlOwnTerminal tells a process that the host does not know that it has the terminal to itself.
func (t *thread) controlOwnTerminal(request bits, arg addr) result {
	switch request {
	case unix.TIOCGPGRP:
		return t.store(arg, t.group.pgid)
	case unix.TIOCGSID:
		return t.store(arg, t.group.sid)
	}
	return t.p.refuse(EPERM, "job control")
}

// inForeground makes a call for which Linux sends a signal to a process in the background.
func (t *thread) inForeground(f *hostFile, sig Signal, call func() result) result {
	g := t.group
	heeds := !t.mask.has(sig) && g.actions[sig].Handler != SIG_IGN
	switch s := g.standIn(); {
	case !t.p.onHost(g), s == nil && heeds: // the host stops rvsim if it must
	case s == nil:
		defer blockOnHost(sig)()
	case heeds && g.inBackground(f): // a stand-in blocks all signals, so the host would not stop it
		if s.orphaned {
			s.orphaned = false
			return EIO
		}
		_ = unix.Kill(-int(g.pgid), unix.Signal(sig)) // for the host's programs
		t.p.signalGroup(g.pgid, sig)
		if action := g.actions[sig]; action.handled() && action.Flags&SA_RESTART == 0 {
			return EINTR
		}
		return restart
	}
	return call()
}

func (g *group) inBackground(f *hostFile) bool {
	var foreground int32
	r := g.hostCall(unix.SYS_IOCTL, uintptr(f.fd), unix.TIOCGPGRP, uintptr(unsafe.Pointer(&foreground)))
	return r == ok && foreground != g.pgid && !f.isMaster()
}

// blockOnHost blocks a signal for the calling goroutine, and returns what undoes that.
func blockOnHost(sig Signal) (undo func()) {
	var old unix.Sigset_t
	runtime.LockOSThread()
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &unix.Sigset_t{Val: [16]uint64{uint64(sigsetOf(sig))}}, &old) // cannot fail
	return func() {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil)
		runtime.UnlockOSThread()
	}
}

// readTerminal reads a character device as the process itself, since the host asks who is in the foreground.
func (t *thread) readTerminal(f *hostFile, b []byte) result {
	if !t.p.hosted || len(b) == 0 || !f.isTerminal() {
		return f.read(b)
	}
	return t.inForeground(f, SIGTTIN, func() result {
		// To read nothing meets the host's rule for the background at once, and cannot wait afterwards.
		if t.group.inBackground(f) {
			if r := t.group.hostCall(unix.SYS_READ, uintptr(f.fd), 0, 0); r < 0 {
				return uninterrupted(r)
			}
		}
		if f.poll(POLLIN) == 0 && !f.readsWithoutWaiting() {
			return EAGAIN
		}
		r := t.group.hostCall(unix.SYS_READ, uintptr(f.fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)))
		return uninterrupted(r)
	})
}

// writeTerminal writes to a character device. The host cannot tell who does, unless that is rvsim's own process.
func (t *thread) writeTerminal(f *hostFile, b []byte) result {
	if t.group.standIn() != nil {
		if mode, err := unix.IoctlGetTermios(f.fd, unix.TCGETS); err == nil && mode.Lflag&unix.TOSTOP != 0 {
			return t.inForeground(f, SIGTTOU, func() result { return f.write(b) })
		}
	}
	return f.write(b)
}

// readsWithoutWaiting reports whether a terminal is set to return nothing when no key has been pressed.
func (f *hostFile) readsWithoutWaiting() bool {
	mode, err := unix.IoctlGetTermios(f.fd, unix.TCGETS)
	return err == nil && mode.Lflag&unix.ICANON == 0 && mode.Cc[unix.VMIN] == 0 && !f.isMaster()
}

// openTerminal opens /dev/tty, which depends on who asks.
func (t *thread) openTerminal(flags bits) result {
	name, dir := []byte("/dev/tty\x00"), AT_FDCWD
	host := uintptr(flags&O_ACCMODE) | unix.O_CLOEXEC
	fd := t.group.hostCall(unix.SYS_OPENAT, uintptr(dir), uintptr(unsafe.Pointer(&name[0])), host)
	if fd < 0 {
		return fd
	}
	return t.install(t.p.adopt(os.NewFile(uintptr(fd), "/dev/tty"), target{path: "/dev/tty"}), flags|O_LARGEFILE)
}

// acquireTerminal gives a session that has no terminal the first that its leader opens.
func (t *thread) acquireTerminal(f *hostFile) {
	if g := t.group; g.sid == g.pid && t.p.onHost(g) && f.isTerminal() && !f.isMaster() {
		_ = g.hostCall(unix.SYS_IOCTL, uintptr(f.fd), unix.TIOCSCTTY, 0) // it may have one, or the terminal a session
	}
}
