package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxInput bounds what is read of a source, an object or an archive.
const maxInput = 256 << 20

// readInput is os.ReadFile with a limit, since a device may never end.
func readInput(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readLimited(name, f)
}

func readLimited(name string, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if len(text) > maxInput {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxInput>>20)
	}
	return text, err
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// writeFile is os.WriteFile, but that a failed write leaves the old file whole.
func writeFile(name string, data []byte, mode fs.FileMode) error {
	if old, err := os.Lstat(name); err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(name, data, mode) // such as /dev/null
	}
	partial := fmt.Sprintf("%s.%d.tmp", name, os.Getpid())
	defer os.Remove(partial)
	if err := os.WriteFile(partial, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return os.Rename(partial, name)
}
