package libc

import (
	"path"
	"slices"
	"strings"
)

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
	for chunk := range strings.SplitAfterSeq(text, "\n\n") {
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
