//go:build linux && (amd64 || arm64 || riscv64)

package standin

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// step is one system call of a script. The assembly code relies on its layout.
type step struct {
	number uintptr
	args   [6]uintptr
	result atomic.Int64 // as the kernel gives it
	// What follows a positive result, zero and an error.
	positive, zero, failed atomic.Pointer[step]

	optional bool  // its failure does not matter
	child    *step // where the task that it clones begins
}

// unfinished is the result of a step that has not been taken.
const unfinished = -1<<32 + 0x5ca1ab1e

// clone starts a process with the given flags, which follows a script and uses no stack. It returns
// the process's id, or a negated errno. All signals must be blocked.
func clone(flags uintptr, alive *atomic.Uint32, first *step) int

// Script is a list of system calls. It keeps alive what their arguments point to.
type Script struct {
	steps []*step
	kept  []any
}

// Add appends a call, whose pointers must come from Pointer.
func (s *Script) Add(number uintptr, args ...uintptr) { s.add(number, args...) }

// Try is Add for a call whose failure does not matter.
func (s *Script) Try(number uintptr, args ...uintptr) { s.add(number, args...).optional = true }

func (s *Script) add(number uintptr, args ...uintptr) *step {
	st := &step{number: number}
	copy(st.args[:], args)
	st.result.Store(unfinished)
	s.steps = append(s.steps, st)
	return st
}

// Pointer returns the address of v for a call of the script.
func Pointer[T any](s *Script, v *T) uintptr {
	s.kept = append(s.kept, v) // which also puts it on the heap, where it does not move
	return uintptr(unsafe.Pointer(v))
}

// link joins the steps in order, and returns the first.
func (s *Script) link(last, onError *step) *step {
	next := last
	for i := len(s.steps) - 1; i >= 0; i-- {
		st := s.steps[i]
		st.goTo(next)
		if !st.optional {
			st.failed.Store(onError)
		}
		if st.child != nil {
			st.zero.Store(st.child)
		}
		next = st
	}
	return next
}

// goTo makes next follow whatever the result.
func (st *step) goTo(next *step) {
	st.positive.Store(next)
	st.zero.Store(next)
	st.failed.Store(next)
}

// exitThread ends the task that takes it.
var exitThread = &step{number: unix.SYS_EXIT}

// signalled is what a shell adds to the number of the signal that has ended a process.
const signalled = 128

// abandon ends a process that has lost the machine, or a part of it.
var abandon = &step{number: unix.SYS_EXIT_GROUP, args: [6]uintptr{signalled + uintptr(unix.SIGKILL)}}

// err returns the error that has cut the script short, or zero.
func (s *Script) err() unix.Errno {
	for _, st := range s.steps {
		if st.errno() != 0 && !st.optional {
			return st.errno()
		}
	}
	return 0
}

func (st *step) taken() bool { return st.result.Load() != unfinished }

// errno returns the step's error, if it has been taken and has one.
func (st *step) errno() unix.Errno { return errnoOf(st.result.Load()) }

func errnoOf(result int64) unix.Errno {
	const maxErrno = 4095
	if result < 0 && result >= -maxErrno {
		return unix.Errno(-result)
	}
	return 0
}
