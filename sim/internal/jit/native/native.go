// Package native holds generated code and runs it. It works on linux/amd64 only.
package native

import (
	"os"
	"unsafe"
)

// Arena is one mapping with data first and code after it, so that the code can reach the data
// relative to rip. Data is never executable, and code is never writable and executable at once.
type Arena struct {
	mapping  []byte
	dataSize int
}

// New maps a zeroed arena. Both sizes are multiples of the page size.
func New(dataSize, codeSize int) (*Arena, error) {
	mapping, err := allocate(dataSize + codeSize)
	if err != nil {
		return nil, err
	}
	return &Arena{mapping: mapping, dataSize: dataSize}, nil
}

// Data returns the data part.
func (a *Arena) Data() []byte { return a.mapping[:a.dataSize:a.dataSize] }

// Address returns the host address of an offset.
func (a *Arena) Address(offset int) uintptr { return uintptr(unsafe.Pointer(&a.mapping[offset])) }

// Install puts code at an offset in the code part and makes it executable.
func (a *Arena) Install(offset int, code []byte) error {
	pages := a.mapping[offset&-os.Getpagesize() : offset+len(code)]
	if err := protect(pages, false); err != nil {
		return err
	}
	copy(a.mapping[offset:], code)
	return protect(pages, true)
}

// Call runs the code at an offset with arg in rax. The code may change any register but rsp, and
// may use 256 bytes of stack. Go cannot preempt it, so it must return soon.
func (a *Arena) Call(offset int, arg unsafe.Pointer) { call(a.Address(offset), arg) }

// Close unmaps the arena.
func (a *Arena) Close() { release(a.mapping) }
