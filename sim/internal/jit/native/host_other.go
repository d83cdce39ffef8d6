//go:build !linux || !amd64

package native

import (
	"errors"
	"unsafe"
)

// Available reports whether the host can run generated code.
func Available() bool { return false }

// HasAVX512 reports whether generated code may use AVX-512.
func HasAVX512() bool { return false }

func allocate(int) ([]byte, error) { return nil, errors.ErrUnsupported }

// Without an arena, nothing calls these.

func protect([]byte, bool) error   { return errors.ErrUnsupported }
func release([]byte)               {}
func call(uintptr, unsafe.Pointer) {}
