// Package programs bundles the kernels, benchmarks and regression programs that ship with rvsim.
package programs

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// FS holds the bundled programs, one folder for each kind.
//
//go:embed */*
var FS embed.FS

// Program is a bundled program.
type Program struct {
	Name string // the file's name without its extension, which no two programs share
	Path string // in FS
}

// All returns the bundled programs, folder by folder.
func All() []Program {
	paths, _ := fs.Glob(FS, "*/*") // the pattern is valid
	var all []Program
	for _, p := range paths {
		if ext := path.Ext(p); slices.Contains([]string{".c", ".s", ".S", ".vmir"}, ext) {
			all = append(all, Program{Name: strings.TrimSuffix(path.Base(p), ext), Path: p})
		}
	}
	return all
}

// Find returns the bundled program of a name, given with or without its extension.
func Find(name string) (Program, bool) {
	for _, p := range All() {
		if name == p.Name || name == path.Base(p.Path) {
			return p, true
		}
	}
	return Program{}, false
}

// Source returns the program's text.
func (p Program) Source() []byte {
	text, _ := FS.ReadFile(p.Path) // All found it there
	return text
}

// Summary returns the first sentence of the comment that the program starts with.
func (p Program) Summary() string {
	var words []string
	for line := range strings.Lines(string(p.Source())) {
		line = strings.TrimSpace(line)
		text := strings.TrimLeft(line, "/*#;")
		if words != nil && (line == "" || strings.HasPrefix(line, "#include")) {
			break
		}
		if words != nil || text != line {
			words = append(words, strings.Fields(text)...)
		}
	}
	summary, _, _ := strings.Cut(strings.Join(words, " "), "*/")
	summary, _, _ = strings.Cut(summary+" ", ". ")
	return strings.TrimSpace(strings.TrimPrefix(summary, p.Name+":"))
}
