package gdb

import (
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/sim"
)

// The debugger reads symbols from the files that the machine has loaded, so it needs no sysroot,
// nor even a file for the program. It is given no others.

// remoteName returns the absolute name by which the debugger knows a file.
func remoteName(p *sim.Program) string {
	name := p.Name()
	if absolute, err := filepath.Abs(name); err == nil && !path.IsAbs(name) {
		name = filepath.ToSlash(absolute)
	}
	return path.Join("/", name)
}

// fileOperation answers a vFile packet. A file's descriptor is its place among those loaded.
func (s *session) fileOperation(request string) string {
	const noSuchFile, badDescriptor = "F-1,2", "F-1,9"
	loaded := s.m.Loaded()
	switch operation, args, _ := strings.Cut(request, ":"); operation {
	case "open":
		digits, _, _ := strings.Cut(args, ",")
		name, _ := hex.DecodeString(digits)
		fd := slices.IndexFunc(loaded, func(p *sim.Program) bool { return remoteName(p) == path.Clean(string(name)) })
		if fd < 0 {
			return noSuchFile
		}
		return fmt.Sprintf("F%x", fd)
	case "pread":
		var fd, n, offset uint64
		if !parseNumbers(args, &fd, &n, &offset) || fd >= uint64(len(loaded)) {
			return badDescriptor
		}
		data := loaded[fd].ELF()
		data = data[min(offset, uint64(len(data))):]
		data = data[:min(n, maxReplyData, uint64(len(data)))]
		return fmt.Sprintf("F%x;%s", len(data), data)
	case "close":
		return "F0"
	}
	return unsupported
}
