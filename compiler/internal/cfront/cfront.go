// Package cfront is the C front end. Its sub-packages are its stages:
//
//	source -parse-> syntax -check-> tree -lower-> ssa
package cfront

import (
	"errors"
	"io/fs"

	"github.com/rvsim/rvsim/compiler/internal/cfront/check"
	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/lower"
	"github.com/rvsim/rvsim/compiler/internal/cfront/parse"
	"github.com/rvsim/rvsim/compiler/internal/libc"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// Config is the environment in which a source is read.
type Config struct {
	// ReadFile reads the user's headers. Nil means that there are none.
	ReadFile    func(name string) ([]byte, error)
	IncludeDirs []string
	// Directives are #define, #undef and #include lines that come before the source.
	Directives string
	Arithmetic lower.Options
	Cache      *parse.Cache // may be nil
	// Library says that the source is part of the C library, which needs no guards and no predefined macros.
	Library bool
}

func (c Config) parser() parse.Config {
	cfg := parse.Config{
		ReadFile:    c.ReadFile,
		IncludeDirs: c.IncludeDirs,
		Bundled:     []fs.FS{ownHeaders(), vectorTypes(), libc.Headers()},
		Predefined:  predefined,
		CommandLine: c.Directives,
		HasBuiltin:  func(name string) bool { return check.IsBuiltin(name) || builtins()[name] != nil },
		Cache:       c.Cache,
	}
	if c.Library {
		cfg.Trusted, cfg.Predefined = true, ""
	}
	return cfg
}

// Compile translates one C source. An error in it is a *diag.Error, or several joined.
func Compile(cfg Config, name string, text []byte) (*ssa.Module, error) {
	syntax, err := parse.Parse(cfg.parser(), name, text)
	if e, ok := errors.AsType[*diag.Error](err); ok {
		return nil, adviseOnType(e)
	} else if err != nil {
		return nil, err
	}
	unit, err := check.Unit(syntax.Items, check.Config{Builtin: builtin, Advice: advice})
	if err != nil {
		return nil, err
	}
	cfg.Arithmetic.Contract = cfg.Arithmetic.Contract && !syntax.NoContract
	return lower.Unit(unit, cfg.Arithmetic), nil
}

// Preprocess returns a C source after preprocessing.
func Preprocess(cfg Config, name string, text []byte) ([]byte, error) {
	return parse.Preprocess(cfg.parser(), name, text)
}

// PreprocessAssembly returns a .S source after preprocessing, with line markers.
func PreprocessAssembly(cfg Config, name string, text []byte) ([]byte, error) {
	cfg.Directives = "#define __ASSEMBLER__ 1\n" + cfg.Directives
	return parse.PreprocessAssembly(cfg.parser(), name, text)
}
