package compiler

import (
	"fmt"
	"sync"

	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/isa/asm"
)

// member is a part of the C library, which is compiled when it is first called.
type member func() (*asm.Object, error)

// find returns the member that defines a symbol, or nil, and whether it is new.
func (c *Compiler) find(symbol string) (m member, isNew bool) {
	stored, known := c.library.Load(symbol)
	if !known {
		name, text, ok := libc.Member(symbol)
		if !ok {
			return nil, false
		}
		compile := func() (*asm.Object, error) { return c.compileMember(Source{name, text}) }
		stored, known = c.library.LoadOrStore(symbol, member(sync.OnceValues(compile)))
	}
	return stored.(member), !known
}

func (c *Compiler) compileMember(src Source) (_ *asm.Object, err error) {
	defer recoverInternal(&err)
	// Scalar code leaves a program's vector counts to the program.
	u := &unit{Source: src, compiler: c, opts: Options{NoVectorize: true}, linked: true, library: true}
	if err := u.advance(Object); err != nil {
		return nil, fmt.Errorf("internal error in the C library: %v", err)
	}
	return u.object, nil
}

// member is the C library as the linker asks for it.
func (c *Compiler) member(symbol string) (*asm.Object, error) {
	if m, _ := c.find(symbol); m != nil {
		return m()
	}
	return nil, nil
}

// prefetch starts on the members that a module calls, while its own compilation goes on.
// The linker then waits for those that it needs, and hears of any error.
func (c *Compiler) prefetch(module *ssa.Module) {
	for _, f := range module.Funcs {
		for v := range f.Values() {
			if v.Op == ssa.OpCall && v.Args[0].Op == ssa.OpGlobal {
				if m, isNew := c.find(v.Args[0].Name()); isNew {
					go func() { _, _ = m() }()
				}
			}
		}
	}
}
