package linux

import (
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/rvsim/rvsim/sim/internal/system"
)

// hostProcess is the process of the host's behind one of the guest's.
type hostProcess interface {
	id() int32
	signal(Signal)
	processGroup() int32 // zero if it is not known
	// end ends it as the guest's process has ended, unless it has become a program.
	end(system.Outcome)
	// release kills it unless it has ended, and lets its id be used again.
	release()
}

// startHostProgram is execve for a file that is not a RISC-V program.
func (t *thread) startHostProgram(file string, prog program) result {
	p, g := t.p, t.group
	if !p.reachesHost() {
		return p.refuse(EACCES, "the host's program %s", file)
	}
	start := t.startCommand
	if standInsAvailable() {
		start = t.becomeProgram
	}
	if r := start(HostFiles{}.path(fsName(file)), prog); r < 0 {
		return r
	}
	t.traceResult(ok)
	g.foreign = true
	p.outside.programs++
	for _, s := range slices.Concat(g.pending.signals, t.pending.signals) {
		g.host.signal(s.info.Signo)
	}
	t.leaveProgram(nil)
	p.dropTimers(func(tm *timer) bool { return tm.group == g && tm.used != nil })
	for fd, d := range g.fds.slots {
		if d.file != nil && !d.file.lockedBy(g.fds) { // those last until the program ends
			g.fds.close(fd)
		}
	}
	if g != p.first {
		g.leaveSpace()
	}
	if p.onHost(g) {
		p.orphanChildren(g, nil) // they are the program's
		if g == p.first {        // which starts once rvsim has ended, and whose status is its own
			p.outcome = &system.Outcome{Kind: system.Exited}
		}
	}
	return noResult
}

// command is a program that package exec has started, on a host that has no stand-ins.
type command struct{ *os.Process }

func (c command) id() int32           { return int32(c.Pid) }
func (c command) processGroup() int32 { return 0 }
func (c command) end(system.Outcome)  {}
func (c command) release()            { c.signal(SIGKILL) }

func (c command) signal(sig Signal) {
	if system.GuestSignal(syscall.Signal(sig)) == sig {
		_ = c.Signal(syscall.Signal(sig)) // it may have ended already
	}
}

func (t *thread) startCommand(file string, prog program) result {
	p, g := t.p, t.group
	cmd := &exec.Cmd{
		Path: file, Args: prog.args, Env: append([]string{}, prog.env...),
		Dir: HostFiles{}.path(fsName(g.cwd.path())),
	}
	g.fds.passTo(cmd)
	if err := withUmask(g.umask, cmd.Start); err != nil {
		return failure(err)
	}
	g.host = command{cmd.Process}
	go func() {
		_ = cmd.Wait() // the state has all that the guest can learn
		p.outside.post(func() { p.end(g, hostOutcome(cmd.ProcessState)) })
	}()
	return ok
}

// passTo gives a command the descriptors that survive execve and that the host can use.
func (table *fdTable) passTo(cmd *exec.Cmd) {
	const standardStreams = 3
	files := make([]*os.File, max(len(table.slots), standardStreams))
	for fd, entry := range table.slots {
		if entry.file == nil || entry.closeOnExec {
			continue
		}
		switch f := entry.file.file.(type) {
		case interface{ osFile() *os.File }:
			files[fd] = f.osFile()
		case *writerFile:
			switch fd {
			case 1:
				cmd.Stdout = f
			case 2:
				cmd.Stderr = f
			}
		}
	}
	if files[0] != nil {
		cmd.Stdin = files[0]
	}
	if files[1] != nil {
		cmd.Stdout = files[1]
	}
	if files[2] != nil {
		cmd.Stderr = files[2]
	}
	for len(files) > standardStreams && files[len(files)-1] == nil {
		files = files[:len(files)-1]
	}
	cmd.ExtraFiles = files[standardStreams:]
}

func hostOutcome(state *os.ProcessState) system.Outcome {
	if state == nil {
		return system.Outcome{Kind: system.Killed, Signal: SIGKILL}
	}
	if status, is := state.Sys().(syscall.WaitStatus); is && status.Signaled() {
		return system.Outcome{Kind: system.Killed, Signal: system.GuestSignal(status.Signal())}
	}
	return system.Outcome{Kind: system.Exited, Status: int(uint8(state.ExitCode()))}
}
