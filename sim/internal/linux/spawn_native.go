//go:build linux && (amd64 || arm64 || riscv64)

package linux

import (
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/rvsim/rvsim/sim/internal/linux/standin"
)

// becomeProgram has the process's stand-in run a program of the host's, with all that execve keeps.
func (t *thread) becomeProgram(file string, prog program) result {
	g := t.group
	if t.p.leaveOriginal() && t.overtaken() {
		return restart
	}
	s := g.standIn()
	if s == nil {
		var err error
		s, err = t.p.newOwnChild(g)
		if err != nil {
			return t.startCommand(file, prog)
		}
	} else if g.fds.passesOwnLocks() {
		return t.p.refuse(ENOLCK, "passing record locks to the host's program %s", file)
	}
	launch := (*standin.Table).Become
	if s == t.p.standIns.original && len(t.p.threads) == len(g.threads) { // so the machine is about to end
		tried, err := t.rehearse(file, prog)
		if err != nil {
			return failure(err)
		}
		if tried {
			launch = (*standin.Table).BecomeLater
		}
	}
	s.leaving.Store(true)
	if err := t.become(s, file, prog, launch); err != nil {
		s.leaving.Store(false)
		if s.ownChild {
			s.release()
		}
		return failure(err)
	}
	if g.fds.lockOwner == s {
		g.fds.lockOwner = nil
	}
	g.host = s
	go s.followProgram()
	return ok
}

// rehearse finds whether execve would fail, in a process whose latch keeps the program from starting.
func (t *thread) rehearse(file string, prog program) (tried bool, err error) {
	s, err := t.p.newOwnChild(t.group)
	if err != nil {
		return false, nil //nolint:nilerr // the real one may work all the same
	}
	s.Latch()
	tried = s.Latched()
	if tried {
		err = t.become(s, file, prog, (*standin.Table).Become)
	}
	s.signal(SIGKILL)
	s.Unlatch()
	s.release()
	return tried, err
}

func (t *thread) become(s *standIn, file string, prog program, launch func(*standin.Table, *standin.Script) error) error {
	table, err := s.table()
	if err != nil {
		return err
	}
	var script standin.Script
	made := map[*openFile]*os.File{}
	defer func() {
		for _, f := range made {
			f.Close()
		}
	}()
	fds, err := t.hostDescriptors(s, &script, made)
	script.Add(unix.SYS_CHDIR, cString(&script, openTarget(t.group.cwd).hostPath()))
	t.passSettings(&script)
	script.Add(unix.SYS_EXECVE, cString(&script, file), cStrings(&script, prog.args), cStrings(&script, prog.env))
	if err = cmp.Or(err, table.Lend(fds)); err == nil {
		err = launch(table, &script)
	}
	if err != nil {
		s.TakeBack(slices.DeleteFunc(slices.Collect(maps.Keys(fds)), s.hasLent))
		if len(s.lent) > 0 {
			_ = table.Keep() // the next lock tries again
		}
	}
	return err
}

// hostDescriptors returns the host's descriptor for each of the guest's that the stand-in's Table needs and
// lacks: those that survive execve, and those whose closing is to drop locks. What it opens goes in made.
func (t *thread) hostDescriptors(s *standIn, script *standin.Script, made map[*openFile]*os.File) (fds map[int]int, err error) {
	fds = map[int]int{}
	locked := slices.Collect(maps.Values(s.lent))
	for fd, d := range t.group.fds.slots {
		if d.file == nil {
			continue
		}
		if !d.closeOnExec {
			err = cmp.Or(err, t.p.shareCounter(d.file))
		}
		f, onHost := d.file.file.(*hostFile)
		switch {
		case onHost && slices.Contains(locked, f.id):
			if !s.hasLent(fd) {
				fds[fd], s.lent[fd] = f.fd, f.id // for good, as to close it would drop them
			}
			f.lent = f.lent || !d.closeOnExec
			script.Add(unix.SYS_FCNTL, uintptr(fd), F_SETFD, uintptr(when(d.closeOnExec, FD_CLOEXEC)))
		case d.closeOnExec:
		case onHost:
			fds[fd], f.lent = f.fd, true
		case err == nil:
			if made[d.file] == nil {
				made[d.file], err = s.equivalent(d.file)
			}
			if err == nil {
				fds[fd] = int(made[d.file].Fd())
			}
		}
	}
	return fds, err
}

// shareCounter makes an eventfd the host's, for good. It does nothing to other files.
func (p *Process) shareCounter(open *openFile) error {
	f, is := open.file.(*eventFile)
	if !is {
		return nil
	}
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|when(f.semaphore, unix.EFD_SEMAPHORE))
	if err != nil {
		return err
	}
	host := p.adopt(os.NewFile(uintptr(fd), f.path()), target{path: f.path()})
	_ = host.rawWrite(binary.NativeEndian.AppendUint64(nil, f.value)) // neither can fail
	_ = host.setFlags(O_NONBLOCK, open.flags)
	open.file = host
	f.readers.wakeAll()
	f.writers.wakeAll()
	return nil
}

// equivalent opens a file of the host's that does what one of rvsim's own does. If there is none, each use of
// the result fails, and it keeps the number from passing for another file's.
func (s *standIn) equivalent(open *openFile) (*os.File, error) {
	switch f := open.file.(type) {
	case *writerFile:
		r, w, err := hostPipe()
		if err != nil {
			return nil, err
		}
		if !s.copying.TryRLock() { // it has been killed
			r.Close()
			return w, nil
		}
		go func() {
			defer s.copying.RUnlock()
			defer r.Close()
			_, _ = io.Copy(f, r) // the program meets a broken pipe
		}()
		return w, nil
	case *virtualFile:
		copied, err := hostMemoryFile(path.Base(f.name), 0)
		if err == nil {
			_, err = copied.WriteAt(f.rest(), 0)
		}
		return copied, err
	case *signalFile:
		fd, err := unix.Signalfd(-1, &unix.Sigset_t{Val: [16]uint64{uint64(f.set)}}, unix.SFD_CLOEXEC|int(open.flags&O_NONBLOCK))
		return os.NewFile(uintptr(fd), f.path()), err
	case zeroDevice, fullDevice, randomDevice:
		return os.OpenFile(f.path(), os.O_RDWR, 0)
	case nullDevice, *readerFile:
		return os.OpenFile(os.DevNull, os.O_RDWR, 0)
	}
	return os.OpenFile(os.DevNull, unix.O_PATH, 0)
}

// passSettings gives the program the process's mask, limits, priority, user and signals.
func (t *thread) passSettings(script *standin.Script) {
	g := t.group
	script.Add(unix.SYS_UMASK, uintptr(g.umask))
	for resource, limit := range g.limits {
		// A stack that MaxMemory or StackSize has set is meant for the guest alone.
		if resource != RLIMIT_STACK || t.p.opts.MaxMemory == 0 && t.p.opts.StackSize == 0 {
			script.Try(unix.SYS_PRLIMIT64, 0, uintptr(resource), standin.Pointer(script, &limit))
		}
	}
	script.Try(unix.SYS_SETPRIORITY, PRIO_PROCESS, 0, uintptr(t.priority.Nice))
	if t.priority.Policy != SCHED_OTHER {
		script.Try(unix.SYS_SCHED_SETSCHEDULER, 0, uintptr(t.priority.Policy), standin.Pointer(script, new(int32)))
	}
	if g.settings.Personality != 0 {
		script.Try(unix.SYS_PERSONALITY, uintptr(g.settings.Personality))
	}
	if g.settings.NoNewPrivs {
		script.Add(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	}
	passUser(script, &g.user, &t.p.ids.user)
	deathSignal := g.deathSignal
	if g == t.p.first && g.standIn() == nil {
		deathSignal = SIGKILL // rvsim has its id, so to kill that must kill it
	}
	script.Add(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(deathSignal))
	passSignals(script, g.ignored(), t.mask)
}

// passSignals must come last, since the stand-in has no stack on which Go's handlers could run.
func passSignals(script *standin.Script, ignored, mask sigset) {
	for sig := Signal(1); sig.Valid(); sig++ {
		action := [4]uint64{when(ignored.has(sig), uint64(SIG_IGN))} // room for any struct sigaction
		if !unblockable.has(sig) {
			script.Add(unix.SYS_RT_SIGACTION, uintptr(sig), standin.Pointer(script, &action), 0, sigsetSize)
		}
	}
	script.Add(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, standin.Pointer(script, &mask), 0, sigsetSize)
}

func cString(script *standin.Script, s string) uintptr {
	return standin.Pointer(script, &append([]byte(s), 0)[0])
}

func cStrings(script *standin.Script, all []string) uintptr {
	pointers := make([]uintptr, len(all)+1)
	for i, s := range all {
		pointers[i] = cString(script, s)
	}
	return standin.Pointer(script, &pointers[0])
}
