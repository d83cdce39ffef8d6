package parse

import (
	"bytes"
	"slices"

	"github.com/rvsim/rvsim/internal/lazy"
)

// This file gives forms that clang takes a spelling that the library takes too.

var (
	namedVariadic = lazy.Regexp(`^\s*\w+\([^()]*?(\w+)\s*\.\.\.\s*\)`)
	wordOrLiteral = lazy.Regexp(`\w+(\s*\.\.\.)?|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	optionalComma = lazy.Regexp(`[ \t]*(__VA_OPT__\s*\(\s*,\s*\)[ \t]*(##)?|,[ \t]*##)[ \t]*__VA_ARGS__`)

	standardAttribute = lazy.Regexp(`^\[\[(?:\w+::)?(\w+(?:\([^()]*\))?)\]\]`)
	enumAttribute     = lazy.Regexp(`^(enum\s+)(__attribute__\s*\(\(\w+\)\)\s)`)
)

// variadicMacro rewrites a #define line, of which rest follows the directive's name. The library
// drops the comma before empty arguments only where it is spelled ", ##__VA_ARGS__".
func variadicMacro(line, rest []byte) []byte {
	head := line[:len(line)-len(rest)]
	if m := namedVariadic().FindSubmatch(rest); m != nil {
		rest = wordOrLiteral().ReplaceAllFunc(rest, func(word []byte) []byte {
			switch {
			case bytes.Equal(word, m[1]):
				return []byte("__VA_ARGS__")
			case bytes.Equal(bytes.TrimRight(word, ". \t"), m[1]):
				return []byte("...")
			}
			return word
		})
	}
	if rest = optionalComma().ReplaceAllLiteral(rest, []byte(", ##__VA_ARGS__")); bytes.Contains(rest, []byte("__VA_OPT__")) {
		head = []byte("#error __VA_OPT__ is not supported, except as __VA_OPT__(,) __VA_ARGS__ //")
	}
	return slices.Concat(head, rest)
}

// respellAttribute rewrites [[name]], or enum __attribute__((name)), if one starts at line[i].
func respellAttribute(line []byte, i int) []byte {
	pattern, spelling := enumAttribute, "$2$1"
	if bytes.HasPrefix(line[i:], []byte("[[")) {
		pattern, spelling = standardAttribute, "__attribute__(($1))"
	} else if !bytes.HasPrefix(line[i:], []byte("enum")) {
		return line
	}
	m := pattern().FindSubmatchIndex(line[i:])
	if m == nil {
		return line
	}
	return slices.Concat(line[:i], pattern().Expand(nil, []byte(spelling), line[i:], m), line[i+m[1]:])
}
