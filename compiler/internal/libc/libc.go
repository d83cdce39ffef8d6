// Package libc is the small C library that programs built by rvsim are linked with.
//
// Its sources are ordinary C and assembly, cut here into one member for each symbol, so that a
// build compiles only what it links and a program may replace any function. Its headers agree
// with glibc's ABI, so an object compiled against them links with either library.
package libc

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed include src
var files embed.FS

// Headers returns the include folder. The freestanding headers are the front end's.
func Headers() fs.FS { return must(fs.Sub(files, "include")) }

// Member returns a source that defines symbol and no other. Its name is unique and ends in
// .c or .s. The entry point is the member for _start.
func Member(symbol string) (name string, text []byte, ok bool) {
	src, ok := index()[symbol]
	if !ok {
		return "", nil, false
	}
	return "libc/" + symbol + src.ext, src.member(symbol), true
}

var index = sync.OnceValue(func() map[string]*source {
	bySymbol := map[string]*source{}
	for _, entry := range must(files.ReadDir("src")) {
		src := split(entry.Name(), string(must(files.ReadFile("src/"+entry.Name()))))
		for _, p := range src.paragraphs {
			if p.exported {
				bySymbol[p.defines] = src
			}
		}
	}
	return bySymbol
})

// must unwraps the result of reading an embedded file, which cannot fail.
func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// source is a file of the library.
type source struct {
	ext        string
	paragraphs []paragraph
}

// paragraph is the text from one blank line to the next that precedes an unindented line.
// It holds one definition, or declarations that every member of the file gets. A static
// definition is copied into each member that mentions it, so members share no static state.
type paragraph struct {
	text     string
	defines  string
	exported bool
}

func split(name, text string) *source {
	src := &source{ext: path.Ext(name)}
	describe := describeC
	if src.ext == ".s" {
		describe = describeAssembly
	}
	// A checkout on Windows may have changed the line ends.
	for chunk := range strings.SplitAfterSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n") {
		if strings.HasPrefix(chunk, " ") {
			src.paragraphs[len(src.paragraphs)-1].text += chunk
			continue
		}
		defines, exported := describe(chunk)
		src.paragraphs = append(src.paragraphs, paragraph{chunk, defines, exported})
	}
	return src
}

func describeAssembly(text string) (defines string, exported bool) {
	_, rest, exported := strings.Cut(text, ".globl ")
	defines, _, _ = strings.Cut(rest, "\n")
	return defines, exported
}

func describeC(text string) (defines string, exported bool) {
	for strings.HasPrefix(text, "//") {
		_, text, _ = strings.Cut(text, "\n")
	}
	first, _, _ := strings.Cut(text, " ")
	end := strings.IndexAny(text, "([=;")
	if end < 0 || text[0] == '#' || slices.Contains([]string{"typedef", "enum", "extern"}, first) {
		return "", false
	}
	head := strings.TrimSpace(text[:end])
	return head[strings.LastIndexAny(head, " *")+1:], first != "static"
}

// member returns the definition of symbol with the declarations and static definitions that it
// needs. C declares before use, so one backward pass finds them all.
func (s *source) member(symbol string) []byte {
	var kept []string
	for _, p := range slices.Backward(s.paragraphs) {
		mentions := func(text string) bool { return strings.Contains(text, p.defines) }
		if p.defines == symbol || !p.exported && slices.ContainsFunc(kept, mentions) {
			kept = append(kept, p.text)
		}
	}
	slices.Reverse(kept)
	return []byte(strings.Join(kept, ""))
}
