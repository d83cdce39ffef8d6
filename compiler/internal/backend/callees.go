package backend

import (
	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/mir"
)

// A callee is what a caller may count on in a function of its own module.
type callee uint8

const (
	unknownCallee callee = iota // it is not ours, or another module may replace it
	ourCallee                   // it keeps to the letter of the calling convention
	scalarCallee                // besides, neither it nor what it calls touches the vector unit
)

// findCallees sorts the functions of a module.
func findCallees(m *mir.Module, opts Options) map[string]callee {
	callees := map[string]callee{}
	for _, f := range m.Funcs {
		mayBeReplaced := f.Linkage == mir.Weak || f.Linkage == mir.External && opts.PIC && !f.Hidden
		if !mayBeReplaced {
			callees[f.Name] = ourCallee
		}
	}
	if !opts.LookIntoCallees {
		return callees
	}
	// Take each to be scalar until it, or something that it calls, turns out not to be.
	var notScalar []string
	callers := map[string][]string{}
	for _, f := range m.Funcs {
		if callees[f.Name] == ourCallee && isTransparent(f) && !usesVectors(f) {
			callees[f.Name] = scalarCallee
		}
		for in := range f.Insts() {
			if in.Kind == mir.Call {
				callers[in.Args[0].Sym] = append(callers[in.Args[0].Sym], f.Name)
			}
		}
	}
	for name := range callers {
		if callees[name] != scalarCallee {
			notScalar = append(notScalar, name)
		}
	}
	for ; len(notScalar) > 0; notScalar = notScalar[1:] {
		for _, caller := range callers[notScalar[0]] {
			if callees[caller] == scalarCallee {
				callees[caller] = ourCallee
				notScalar = append(notScalar, caller)
			}
		}
	}
	return callees
}

// isTransparent reports whether f changes the vector unit only as its own instructions and its calls show.
func isTransparent(f *mir.Func) bool {
	for in := range f.Insts() {
		if in.Kind == mir.InlineAsm || in.Kind == mir.Machine && in.Op.Info().Unit == isa.System {
			return false
		}
	}
	// rvsim check discards the vector state on entry to a function with a name from the C library.
	_, _, isLibrarys := libc.Source(f.Name)
	return !isLibrarys
}
