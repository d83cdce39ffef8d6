package cfront

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/rvsim/rvsim/compiler/internal/cfront/check"
	"github.com/rvsim/rvsim/compiler/internal/cfront/cpp"
	"github.com/rvsim/rvsim/compiler/internal/cfront/parse"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
	"github.com/rvsim/rvsim/compiler/internal/intrinsics"
)

var (
	//go:embed builtins.h
	builtinSource []byte
	//go:embed amended
	amended embed.FS
	//go:embed include
	include embed.FS
)

func ownHeaders() fs.FS {
	dir, _ := fs.Sub(include, "include") // fails only on an invalid name
	return dir
}

// vectorTypes holds the list of names that riscv_vector.h declares.
var vectorTypes = sync.OnceValue(func() fs.FS {
	var names []string
	for _, t := range intrinsics.Types() {
		names = append(names, t.String())
	}
	return fstest.MapFS{"__riscv_vector_types.h": {Data: []byte(strings.Join(names, ","))}}
})

// builtins holds the declarations of builtins.h by name.
var builtins = sync.OnceValue(func() map[string]syntax.Stmt {
	source := cpp.New(cpp.Config{}, "<builtins>", builtinSource)
	byName := map[string]syntax.Stmt{}
	for _, s := range parse.Unit(source.Next, parse.Config{Typedefs: check.Typedefs()}) {
		switch s := s.(type) {
		case *syntax.FuncDef:
			byName[s.Declarator.Name] = s
		case *syntax.Decl:
			if len(s.Declarators) == 1 && s.Declarators[0].AsmName != nil {
				byName[s.Declarators[0].Name] = s
			}
		}
	}
	return byName
})

func builtin(name string) syntax.Stmt {
	if check.IsBuiltin(name) {
		return nil // spare the parse
	}
	return builtins()[name]
}

// amendments returns the headers that include and then amend another C library's.
func amendments() fs.FS {
	headers, _ := fs.Sub(amended, "amended") // fails only for a malformed name
	return headers
}
