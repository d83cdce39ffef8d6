package layout

import (
	"debug/elf"
	"fmt"

	"github.com/rvsim/rvsim/isa/asm/internal/object"
	"github.com/rvsim/rvsim/isa/asm/internal/source"
)

// A chunk is a part of a section whose size depends on addresses.
type chunk struct {
	offset  uint64 // fixed bytes before it
	size    uint64
	total   uint64 // of this chunk and those before it
	pos     source.Pos
	content content
}

type content interface {
	// measure returns the size at the given address. Until sizes have settled, its errors may
	// come from addresses that are still wrong.
	measure(s *Section, address uint64) (uint64, error)
	// write fills b, which has the size last measured.
	write(w *sectionWriter, b []byte, address uint64) error
}

func repeat(b, pattern []byte) {
	for n := copy(b, pattern); n < len(b); {
		n += copy(b[n:], b[:n])
	}
}

type fill struct {
	count   Expr
	pattern []byte
}

func (f *fill) measure(s *Section, _ uint64) (uint64, error) {
	count, err := s.unit.Constant(f.count)
	limit := int64(object.MaxContent)
	if s.Type == elf.SHT_NOBITS {
		limit = object.MaxSize
	}
	switch {
	case err != nil || len(f.pattern) == 0:
		return 0, err
	case count < 0:
		return 0, fmt.Errorf("this would move back by %d bytes", uint64(-count))
	case count > limit/int64(len(f.pattern)):
		return 0, fmt.Errorf("this is larger than the limit of %d MiB", limit>>20)
	}
	return uint64(count) * uint64(len(f.pattern)), nil
}

func (f *fill) write(_ *sectionWriter, b []byte, _ uint64) error {
	repeat(b, f.pattern)
	return nil
}

type alignment struct {
	boundary, limit uint64
	pattern         []byte // nil for nops
}

func (a *alignment) padding(address uint64) uint64 {
	if n := -address & (a.boundary - 1); n <= a.limit {
		return n
	}
	return 0
}

func (a *alignment) measure(_ *Section, address uint64) (uint64, error) {
	return a.padding(address), nil
}

func (a *alignment) write(_ *sectionWriter, b []byte, _ uint64) error {
	if a.pattern == nil {
		object.FillNops(b)
	} else {
		repeat(b, a.pattern)
	}
	return nil
}

type deferred struct {
	value  Expr
	encode Encoder
	bytes  []byte
}

func (d *deferred) measure(s *Section, _ uint64) (uint64, error) {
	v, err := s.unit.Constant(d.value)
	if err != nil {
		return 0, err
	}
	b, err := d.encode(v, len(d.bytes))
	if err == nil {
		d.bytes = b
	}
	return uint64(len(d.bytes)), err
}

func (d *deferred) write(_ *sectionWriter, b []byte, _ uint64) error {
	copy(b, d.bytes)
	return nil
}
