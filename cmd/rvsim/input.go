package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
)

// maxInput bounds what is read of a source, an object or an archive.
const maxInput = 256 << 20

// readInput is os.ReadFile with a limit, since a device may never end.
func readInput(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer f.Close()
	return readLimited(name, f)
}

func readLimited(name string, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if len(text) > maxInput {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxInput>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return text, nil
}

// sourceReader returns a reader of the files that line tables name, which gives nil for one that is
// missing. A bundled PROGRAM's text is its own, whatever lies in the working directory.
func sourceReader(program string) func(file string) []byte {
	return func(file string) []byte {
		p, bundled := bundledProgram(program)
		if !bundled || file != path.Base(p.Path) {
			p, bundled = bundledProgram(file)
		}
		if bundled {
			return p.Source()
		}
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		text, _ := readInput(file)
		return text
	}
}
