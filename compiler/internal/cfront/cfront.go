// Package cfront is the C front end. Its sub-packages are its stages, which docs/front-end.md maps:
//
//	source -cpp-> tokens -parse-> syntax -check-> tree -lower-> ssa
package cfront

import (
	"io/fs"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cfront/check"
	"github.com/rvsim/rvsim/compiler/internal/cfront/cpp"
	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/lower"
	"github.com/rvsim/rvsim/compiler/internal/cfront/parse"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// Config is the environment in which a source is read.
type Config struct {
	// ReadFile reads the user's headers. Nil means that there are none.
	ReadFile func(name string) ([]byte, error)
	// First is searched first. Sysroot comes between the compiler's own headers and the C library's.
	First, Sysroot, Last []cpp.Dir
	// Directives are #define, #undef and #include lines that come before the source.
	Directives string
	// Included, if set, is told of each of the user's headers that is read.
	Included func(path string, system bool)
	check.Dialect
	lower.Options
}

// bundledDir is where the bundled headers seem to be.
const bundledDir = "<rvsim>"

func (c Config) preprocessor() cpp.Config {
	bundled := func(headers fs.FS) cpp.Dir { return cpp.Dir{Path: bundledDir, Bundled: headers, System: true} }
	own, library := []cpp.Dir{bundled(ownHeaders()), bundled(vectorTypes())}, []cpp.Dir{bundled(libc.Headers())}
	search := slices.Concat(c.First, own, c.Sysroot, library, c.Last)
	// Any folder that <> reaches may hold another C library's headers.
	first := slices.IndexFunc(search, func(d cpp.Dir) bool { return !d.QuotedOnly })
	search = slices.Insert(search, first, cpp.Dir{Path: bundledDir + "/amended", Bundled: amendments(), System: true})
	return cpp.Config{
		ReadFile:     c.ReadFile,
		Search:       search,
		Predefined:   predefined(c.Dialect),
		CommandLine:  c.Directives,
		HasBuiltin:   func(name string) bool { return check.IsBuiltin(name) || builtins()[name] != nil },
		HasAttribute: check.HasAttribute,
		Included:     c.Included,
	}
}

// Compile translates one C source. An error in it is a *diag.Error, or several joined.
func Compile(cfg Config, name string, text []byte) (*ssa.Module, error) {
	var items []syntax.Stmt
	err := diag.Catch(func() {
		source := cpp.New(cfg.preprocessor(), name, text)
		items = parse.Unit(source.Next, parse.Config{Typedefs: check.Typedefs(), Advice: advice})
	})
	if err != nil {
		return nil, err
	}
	unit, err := check.Unit(items, check.Config{Builtin: builtin, Advice: advice, Dialect: cfg.Dialect})
	if err != nil {
		return nil, err
	}
	return lower.Unit(unit, cfg.Options), nil
}

// Preprocess returns a C source after preprocessing.
func Preprocess(cfg Config, name string, text []byte) ([]byte, error) {
	return preprocess(cfg.preprocessor(), name, text)
}

// PreprocessAssembly returns a .S source after preprocessing, with line markers.
func PreprocessAssembly(cfg Config, name string, text []byte) ([]byte, error) {
	assembly := cfg.preprocessor()
	assembly.Assembly = true
	assembly.Predefined += "#define __ASSEMBLER__ 1\n"
	return preprocess(assembly, name, text)
}

func preprocess(cfg cpp.Config, name string, text []byte) (out []byte, err error) {
	err = diag.Catch(func() { out = cpp.New(cfg, name, text).Text() })
	return out, err
}
