package compiler

import (
	"errors"
	"fmt"
	"sync"

	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/isa/asm"
)

// units takes every source as far as a stage, and reports the errors of them all.
func (c *Compiler) units(sources []Source, to Stage, opts Options) ([]*unit, error) {
	if len(sources) == 0 {
		return nil, errors.New("no input files")
	}
	units, errs := make([]*unit, len(sources)), make([]error, len(sources))
	for i, src := range sources {
		units[i] = &unit{Source: src, compiler: c, opts: opts}
		errs[i] = units[i].advance(to)
	}
	return units, errors.Join(errs...)
}

func (c *Compiler) link(units []*unit, opts Options) ([]byte, error) {
	var objects []*asm.Object
	var libraries []asm.Library
	for _, u := range units {
		if u.archive != nil {
			libraries = append(libraries, u.archive)
		} else {
			objects = append(objects, u.object)
		}
	}
	if !opts.NoLibrary {
		libraries = append(libraries, c.member)
	}
	return asm.Link(objects, libraries...)
}

// member returns the part of the C library that defines a symbol, compiling it at first use.
func (c *Compiler) member(symbol string) (*asm.Object, error) {
	compile, ok := c.library.Load(symbol)
	if !ok {
		name, text, ok := libc.Member(symbol)
		if !ok {
			return nil, nil
		}
		compile, _ = c.library.LoadOrStore(symbol, sync.OnceValues(func() (*asm.Object, error) {
			// Scalar code leaves a program's vector counts to the program.
			u := &unit{Source: Source{name, text}, compiler: c, opts: Options{NoVectorize: true}}
			if err := u.advance(Object); err != nil {
				return nil, fmt.Errorf("internal error in the C library: %v", err)
			}
			return u.object, nil
		}))
	}
	return compile.(func() (*asm.Object, error))()
}
