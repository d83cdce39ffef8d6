// Package slab allocates many small values in a few large pieces. That is quicker, and leaves values
// that were made together next to each other.
package slab

import "unsafe"

// Slab hands out zeroed values, which stay where they are. The zero Slab is ready to use.
type Slab[T any] struct {
	piece []T // its length is what has been handed out
	stale int // how much of the piece has been handed out before a Reset
}

// Each piece is twice as large as the last, within these sizes in bytes.
const (
	leastPiece = 4 << 10
	mostPiece  = 512 << 10
)

// Next returns the n values that would be taken next. If the slab has never been Reset, the caller may
// fill in some before it knows how many to take.
func (s *Slab[T]) Next(n int) []T {
	if len(s.piece)+n > cap(s.piece) {
		s.grow(n)
	}
	return s.piece[len(s.piece):][:n]
}

func (s *Slab[T]) grow(n int) {
	var value T
	size := int(unsafe.Sizeof(value))
	bytes := min(max(2*cap(s.piece)*size, leastPiece), mostPiece)
	*s = Slab[T]{piece: Make[T](max(n, bytes/size))[:0]}
}

// Take returns n values.
func (s *Slab[T]) Take(n int) []T {
	if len(s.piece)+n > cap(s.piece) {
		s.grow(n)
	}
	start := len(s.piece)
	s.piece = s.piece[:start+n]
	taken := s.piece[start : start+n : start+n]
	if start < s.stale {
		clear(taken)
	}
	return taken
}

// New returns one value.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Clone returns a copy of some values.
func (s *Slab[T]) Clone(values []T) []T { return append(s.Take(len(values))[:0], values...) }

// Reset lets the values of the latest piece be handed out again.
func (s *Slab[T]) Reset() {
	s.stale = max(s.stale, len(s.piece))
	s.piece = s.piece[:0]
}

// Make is make for a slice that is soon to be filled. Unless that is small, it asks the host for huge
// pages: a guest with much code otherwise spends a fifth of its start in page faults.
func Make[T any](n int) []T {
	const leastAdvised = 32 << 10
	values := make([]T, n)
	var value T
	if size := uintptr(n) * unsafe.Sizeof(value); size >= leastAdvised {
		adviseHugePages(uintptr(unsafe.Pointer(&values[0])), size)
	}
	return values
}
