// Package hugeheap asks Linux to back the start of Go's heap with huge pages. A short run otherwise
// spends a fifth of its time in page faults. Import it for that effect: it needs only syscall, so
// it is initialised before the packages that allocate.
package hugeheap
