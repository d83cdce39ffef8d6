package sim

import (
	"cmp"
	"io"
	"os"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/linux"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// Options describe a machine and what its guest is given. Under the zero value the guest can
// reach nothing of the host, and every run is the same.
type Options struct {
	Args []string // with the program's name first; just that name if empty
	Env  []string // as KEY=VALUE

	// ISA holds the extensions that the machine has, with all that they imply; 0 is all.
	ISA isa.Ext
	// Vector takes Embedded from ISA, and a VLEN of 0 is the least that the program was built for.
	Vector vstate.Config
	// DiscardVector makes each system call discard the vector state, as Linux 6.5 does.
	DiscardVector bool
	// MaxMemory bounds the bytes that the guest may map, if it is not zero.
	MaxMemory uint64
	// StackSize, if it is not zero, is the limit on the first process's stack.
	StackSize uint64
	// KernelRelease, if it is not empty, is what uname -r prints.
	KernelRelease string

	// The standard streams. A nil one is /dev/null.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Host           Host
	// Sysroot is a host folder that holds the dynamic loader and libraries.
	Sysroot string

	System System
	// Board, if it is not nil, asks for a bare machine and describes it.
	Board  *Board
	Engine Engine
	// Stats keeps the counts that Machine.Stats and Machine.Fallbacks report.
	Stats bool
	// PerfMap receives a line for each piece of translated code, as Linux's perf reads them.
	PerfMap io.Writer
	// Strace receives a line for each system call and signal.
	Strace io.Writer
	// Warn is told once of each system call that rvsim lacks.
	Warn func(message string)
}

// Host is what a guest is granted beyond its standard streams.
type Host struct {
	// Root makes a folder the guest's whole file system.
	Root *os.Root
	// Files grants all of the host's files, and its working directory, in place of Root.
	Files bool
	// Overlay, in place of either, shows the host's files and working directory but keeps the
	// guest's changes to itself, until Close.
	Overlay bool
	// Inputs lets a guest under Overlay read named pipes and the descriptors that this process has
	// inherited. Machines that share it read the same bytes.
	Inputs *Inputs
	// Clock grants the real time. Without it, time passes as the guest reads it or sleeps.
	Clock bool
	// Random supplies random bytes. Without it, they are a fixed sequence.
	Random io.Reader
	// Processes lets the guest start the host's own programs. It needs Files.
	Processes bool
	// Self makes the guest this very process in the eyes of a Linux host, as the command does. The
	// guest's children then have ids there that others can signal, and what the guest does to its
	// group, session, priority and standard streams happens to this process. It needs Processes.
	// Once the guest has children, Go's threads run in another process of the host's until Close, and if
	// it becomes a program of the host, so does this process. Only one machine can have that.
	Self bool
	// Network lets the guest use the host's sockets.
	Network bool
	// Signals delivers signals to the guest.
	Signals <-chan os.Signal
}

func (o *Options) extensions() isa.Ext { return cmp.Or(o.ISA, isa.All) }

func (o *Options) linux() linux.Options {
	host := system.Host{
		Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr, Clock: o.Host.Clock, Random: o.Host.Random,
		Processes: o.Host.Processes, Self: o.Host.Self, Network: o.Host.Network, Signals: o.Host.Signals,
	}
	switch {
	case o.Host.Overlay:
		host.Files = new(linux.Overlay)
	case o.Host.Files:
		host.Files = linux.HostFiles{}
	case o.Host.Root != nil:
		host.Files = o.Host.Root
	}
	return linux.Options{
		Args: o.Args, Env: o.Env, Vector: o.Vector, Extensions: o.extensions().Names(), DiscardVector: o.DiscardVector,
		MaxMemory: o.MaxMemory, Host: host, Sysroot: o.Sysroot, Strace: o.Strace, Warn: o.Warn,
		Inputs: o.Host.Inputs.linux(), StackSize: o.StackSize, KernelRelease: o.KernelRelease,
	}
}
