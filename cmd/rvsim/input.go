package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"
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

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// writeOutput writes the file that a flag names, if it is set, beside what goes to standard output.
func writeOutput(c *cli.Context, flag string, write func(io.Writer) error) error {
	if !c.IsSet(flag) {
		return nil
	}
	if c.String(flag) == "-" {
		return fmt.Errorf("%s: standard output is in use; name a file", dashed(flag))
	}
	var b bytes.Buffer
	err := write(&b)
	if err == nil {
		err = writeFile(c.String(flag), b.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dashed(flag), err)
	}
	return nil
}

// writeResult writes a command's whole output to the file that a flag names, or to standard output.
func writeResult(c *cli.Context, flag string, data []byte) error {
	write := func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
	if !c.IsSet(flag) || c.String(flag) == "-" {
		return write(c.App.Writer)
	}
	return writeOutput(c, flag, write)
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
