package mem

import (
	"encoding/binary"
	"os"
	"unsafe"
)

// untouched returns a test for the pages of b, asked in order, that the host has never provided.
// Reading such a page only to find zeros costs a fault, and a sparse mapping may have millions.
// The caller must call done.
func untouched(b []byte) (test func(page int) bool, done func()) {
	const (
		entrySize, batch = 8, 2048
		presentOrSwapped = 3 << 62
		worthAsking      = 64 * PageSize
	)
	if len(b) < worthAsking || os.Getpagesize() != PageSize {
		return never, func() {}
	}
	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return never, func() {}
	}
	first := int64(uintptr(unsafe.Pointer(&b[0])) / PageSize)
	entries, valid := make([]byte, entrySize*batch), 0
	return func(page int) bool {
		if page%batch == 0 {
			valid, _ = pagemap.ReadAt(entries, entrySize*(first+int64(page)))
		}
		at := page % batch * entrySize
		return at < valid && binary.LittleEndian.Uint64(entries[at:])&presentOrSwapped == 0
	}, func() { pagemap.Close() }
}
