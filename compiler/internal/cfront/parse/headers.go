package parse

import (
	"bytes"
	"io/fs"
	"strings"
	"testing/fstest"

	"github.com/rvsim/rvsim/compiler/internal/cfront/diag"
)

// bundledDir is where the bundled headers seem to be.
const bundledDir = "<rvsim>"

// headers is the file system that the preprocessor sees. Its names are the user's own paths,
// which need not be valid for package fs.
type headers struct{ *session }

// Open returns a header after screening it.
func (h headers) Open(name string) (fs.File, error) {
	file := h.files[name]
	if file == nil || file.Text == nil {
		text, err := h.read(name)
		if err != nil {
			return nil, err
		}
		file = h.add(name, text)
	}
	const key = "header"
	return fstest.MapFS{key: {Data: h.screen(file)}}.Open(key)
}

func (s *session) read(name string) ([]byte, error) {
	if name, bundled := strings.CutPrefix(name, bundledDir+"/"); bundled {
		for _, dir := range s.Bundled {
			if text, err := fs.ReadFile(dir, name); err == nil {
				return text, nil
			}
		}
	} else if s.ReadFile != nil {
		return s.ReadFile(name)
	}
	return nil, fs.ErrNotExist
}

// add records a file's text for messages.
func (s *session) add(name string, text []byte) *diag.File {
	file := s.file(name)
	file.Text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if !bytes.Contains(text, []byte("\n")) {
		file.Text = bytes.ReplaceAll(file.Text, []byte("\r"), []byte("\n"))
	}
	s.bytesRead += len(text)
	return file
}

func (s *session) file(name string) *diag.File {
	file := s.files[name]
	if file == nil {
		file = &diag.File{Name: name}
		s.files[name] = file
		s.order = append(s.order, file)
	}
	return file
}
