// Package parse turns C source into a syntax tree with modernc.org/cc's preprocessor and parser.
// It is the only package that knows that library, and it makes up for what the library lacks:
// limits, clang's wording, and the forms that prelude.h and screen.go rewrite.
package parse

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
)

// The limits on a translation unit.
const (
	maxFileSize  = 16 << 20 // bytes in one file
	maxNesting   = 256      // open brackets, #if groups or includes
	maxChain     = 50_000   // tokens in one expression, or arms in one chain of else-ifs or labels
	maxCondition = 64 << 10 // bytes in one #if
	// maxExpansion is in steps of the preprocessor, about ten for each token that a macro makes.
	// Two more are allowed for each byte read.
	maxExpansion = 8_000_000
)

//go:embed prelude.h
var prelude string

// Config says where headers come from and which macros are defined at the start.
type Config struct {
	// ReadFile reads the user's headers. Nil means that there are none.
	ReadFile    func(name string) ([]byte, error)
	IncludeDirs []string
	// Bundled are the headers that are searched last, in order.
	Bundled []fs.FS
	// Predefined and CommandLine hold #define and #undef lines.
	Predefined, CommandLine string
	HasBuiltin              func(name string) bool
	// Trusted says that the source is our own, so its depth need not be measured.
	Trusted bool
	Cache   *Cache
}

// Cache keeps headers scanned between translation units. It is safe for concurrent use.
type Cache struct{ sources cc.SourceCache }

// Parse preprocesses and parses one translation unit.
func Parse(cfg Config, name string, text []byte) (syntax.Unit, error) {
	unit, err := newSession(cfg, false).parse(name, text)
	if errors.Is(err, errLibraryPanic) {
		err = locatePanic(cfg, name, text)
	}
	return unit, err
}

func (s *session) parse(name string, text []byte) (unit syntax.Unit, err error) {
	err = s.run(name, text, func(main cc.Source) error {
		// The parser never returns from some declarators that end the input, so the user's never do.
		end := cc.Source{Name: endName, Value: `_Static_assert(1);`}
		sources := append([]cc.Source{{Name: "<prelude>", Value: prelude}}, s.sources(main, end)...)
		// The parser recurses without limit, so a first pass measures how deep it would go.
		if !s.Trusted {
			if err := cc.Preprocess(s.library(), sources, &depthGauge{file: s.main}); err != nil {
				return err
			}
		}
		ast, err := cc.Parse(s.library(), sources)
		if err == nil {
			unit = syntax.Unit{Items: s.unit(ast.TranslationUnit), NoContract: s.noContract}
		}
		return err
	})
	return unit, err
}

// Preprocess returns the text of a C source after preprocessing.
func Preprocess(cfg Config, name string, text []byte) ([]byte, error) {
	return newSession(cfg, false).preprocess(name, text)
}

// PreprocessAssembly returns the text of a .S source after preprocessing, with line markers.
func PreprocessAssembly(cfg Config, name string, text []byte) ([]byte, error) {
	s := newSession(cfg, true)
	out, err := s.preprocess(name, text)
	return s.lineMarkers(out), err
}

var errLibraryPanic = errors.New("the parser gave up")

const endName = "<end of input>"

// session is the state of one translation unit.
type session struct {
	Config
	assembly, noContract bool
	bytesRead            int
	main                 *diag.File
	files                map[string]*diag.File
	order                []*diag.File // as opened; an assembly line's mark holds an index
}

func newSession(cfg Config, assembly bool) *session {
	return &session{Config: cfg, assembly: assembly, files: map[string]*diag.File{}}
}

func (s *session) preprocess(name string, text []byte) ([]byte, error) {
	var out bytes.Buffer
	err := s.run(name, text, func(main cc.Source) error {
		return cc.Preprocess(s.library(), s.sources(main), &out)
	})
	return out.Bytes(), err
}

// run is the border with the library: its errors and panics leave as located errors.
func (s *session) run(name string, text []byte, work func(main cc.Source) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %w", errLibraryPanic, diag.Errorf(diag.Pos{File: s.main}, "syntax error"))
		}
	}()
	refused := diag.Catch(func() {
		s.main = s.add(name, text)
		main := cc.Source{Name: name, Value: s.screen(s.main)}
		// The limit cannot be raised in mid-pass, so large headers mean starting again.
		for again := true; again; {
			read := s.bytesRead
			err = work(main)
			again = err != nil && strings.Contains(err.Error(), expansionExceeded) && s.bytesRead > read+maxExpansion/100
		}
		if err != nil {
			err = s.explain(err)
		}
	})
	return cmp.Or(refused, err)
}

func (s *session) sources(rest ...cc.Source) []cc.Source {
	// The library lets only a source of this name define __STDC_VERSION__.
	return append([]cc.Source{
		{Name: "<predefined>", Value: s.Predefined},
		{Name: "<command line>", Value: s.CommandLine},
	}, rest...)
}

// library returns the configuration for one pass of the library over the unit.
func (s *session) library() *cc.Config {
	abi, err := cc.NewABI("linux", "riscv64")
	if err != nil {
		panic(fmt.Sprint("no ABI for RISC-V: ", err))
	}
	system := append(s.IncludeDirs[:len(s.IncludeDirs):len(s.IncludeDirs)], bundledDir)
	cfg := &cc.Config{
		ABI:             abi,
		FS:              headers{s},
		FSOnly:          true,
		IncludePaths:    append([]string{""}, system...),
		SysIncludePaths: system,
		ExpansionLimit:  maxExpansion + 2*s.bytesRead,
		HasBuiltin:      s.HasBuiltin,
		PragmaHandler:   s.pragmas(),
	}
	if s.Cache != nil {
		cfg.SourceCache = &s.Cache.sources
	}
	return cfg
}

// pragmas returns the handler for one pass. As in clang, unknown pragmas do nothing.
func (s *session) pragmas() func([]cc.Token) error {
	included, depth := map[string]bool{}, 0
	return func(tokens []cc.Token) error {
		var words []string
		for _, t := range tokens {
			words = append(words, strings.Fields(t.SrcStr())...)
		}
		switch pragma := strings.Join(words, " "); {
		case pragma == enterPragma:
			if depth++; depth > maxNesting {
				diag.Fail(diag.Pos{File: s.pos(tokens[0]).File}, "includes nest deeper than the limit of %d; does the file lack a guard?", maxNesting)
			}
		case pragma == leavePragma:
			depth--
		case pragma == "once":
			file := tokens[0].Position().Filename
			if included[file] {
				depth--
				return cc.SkipSource
			}
			included[file] = true
		case pragma == "STDC FP_CONTRACT OFF", pragma == "clang fp contract ( off )":
			s.noContract = true
		case len(words) > 0 && slices.Contains(refusedPragmas, words[0]):
			s.unsupported(tokens[0], "this form of the pragma '"+words[0]+"' is")
		}
		return nil
	}
}

// refusedPragmas would change a program's meaning. The screen has taken each plain #pragma pack.
var refusedPragmas = []string{"pack", "weak", "redefine_extname", "scalar_storage_order"}
