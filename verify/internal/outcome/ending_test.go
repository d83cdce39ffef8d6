package outcome

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTranscriptsSayWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("x", transcriptKept)
	for _, c := range []struct{ a, b, want string }{
		{"a\nb\n", "a\nb\n", ""},
		{"a\nb\nc\n", "a\nB\nc\n", `at line 2: "b" against "B"`},
		{"a\n", "ab\n", `at line 1: "a" against "ab"`},
		{"a\n", "a", `at line 1: "a\n" against "a"`},
		{"a\n", "a\n\nb", `at line 2: "" against "\n"`},
		{"a\x00b", "a\x00", "at byte 2: [62] against []"},
		{long + "a", long + "b", "after its first 1048576 bytes"},
	} {
		var a, b Transcript
		fmt.Fprint(&a, c.a)
		fmt.Fprint(&b, c.b)
		assert.Equal(t, c.want, a.Difference(&b))
	}
}
