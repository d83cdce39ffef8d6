//go:build !unix || aix || solaris

package linux

import "runtime"

// WebAssembly has no other processes to lock against. On the rest of these hosts, locks are refused: those of
// Windows stop reads and writes, and can be neither changed nor split.
const hostHasLocks = runtime.GOARCH != "wasm"

func hostDecides(lock) bool                         { return true }
func (f *hostFile) setHostLock(lock) result         { return f.p.refuse(ENOLCK, "a lock on a file") }
func (*hostFile) findHostLock(lock) (flock, result) { return flock{}, ENOLCK }
