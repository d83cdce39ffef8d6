package slab

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// step is how much Go's heap grows by. Each new part lacks the advice that the last was given.
	step = 2 * hugePage
)

// advisedTo is the end of the highest huge page that has been asked for. The heap grows upward, so what
// lies below has been touched already, and the advice costs no more than the heap's growth does.
var advisedTo atomic.Uintptr

// adviseHugePages covers some of Go's heap, and the rest of the steps in which that has grown.
func adviseHugePages(start, size uintptr) {
	end := roundUp(start+size, hugePage)
	if end <= advisedTo.Load() {
		return
	}
	first := max(start&^(hugePage-1), advisedTo.Swap(end))
	// The host may refuse. The first page stays small if other values have touched it.
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, first, roundUp(end, step)-first, unix.MADV_HUGEPAGE)
}

func roundUp(n, powerOfTwo uintptr) uintptr { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }
