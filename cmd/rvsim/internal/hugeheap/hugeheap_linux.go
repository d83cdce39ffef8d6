package hugeheap

import (
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// extent is about what a run allocates. Advice on pages that the heap lacks is harmless.
	extent = 4 * hugePage

	madvCollapse = 25
)

// probe is on the heap, as its address is in a global.
var probe *uint64

func init() {
	probe = new(uint64)
	start := uintptr(unsafe.Pointer(probe)) &^ (hugePage - 1)
	// Both are only advice, which a kernel may well refuse.
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, extent, syscall.MADV_HUGEPAGE)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, hugePage, madvCollapse)
}
