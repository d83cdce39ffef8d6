package parse

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/rvsim/rvsim/internal/lazy"
)

// lineMark starts each line of assembly on its way through the preprocessor, which otherwise
// forgets where lines came from.
const lineMark = "__rvsim_line_"

var assemblyMarked = lazy.Regexp(lineMark + `(\d+)_(\d+) ?`)

// lineMarkers turns the marks into cpp's line markers wherever the numbering jumps.
func (s *session) lineMarkers(text []byte) []byte {
	var out []byte
	file, next := -1, 0
	for line := range bytes.Lines(text) {
		if m := assemblyMarked().FindSubmatch(line); m != nil {
			index, _ := strconv.Atoi(string(m[1]))
			number, _ := strconv.Atoi(string(m[2]))
			if (index != file || number != next) && index < len(s.order) {
				out = fmt.Appendf(out, "# %d %q\n", number, s.order[index].Name)
			}
			file, next = index, number
			line = assemblyMarked().ReplaceAll(line, nil)
		}
		out = append(out, bytes.ReplaceAll(line, []byte{strayQuote}, []byte("'"))...)
		next++
	}
	return out
}
