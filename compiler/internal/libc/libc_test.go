package libc

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMemberHoldsOnlyWhatItNeeds(t *testing.T) {
	const (
		head   = "#include <a.h>\n\n"
		inner  = "static int inner(void) { return 1; }\n\n"
		outer  = "// A comment (first).\nstatic int outer(void) {\n  inner();\n\n  return 2;\n}\n\n"
		first  = "int *first(void) { outer(); }\n\n"
		second = "int second[2] = {1, 2};\n"
	)
	src := split("a.c", head+inner+outer+first+second)
	assert.Equal(t, head+inner+outer+first, string(src.member("first")))
	assert.Equal(t, head+second, string(src.member("second")))
}

func TestEveryDeclaredFunctionIsDefined(t *testing.T) {
	macro := regexp.MustCompile(`(?m)^#(.*\\\n)*.*$`)
	function := regexp.MustCompile(`(\w+)\(`)
	for _, pattern := range []string{"*.h", "sys/*.h"} {
		for _, header := range must(fs.Glob(Headers(), pattern)) {
			text := macro.ReplaceAll(must(fs.ReadFile(Headers(), header)), nil)
			for _, m := range function.FindAllSubmatch(text, -1) {
				_, _, ok := Member(string(m[1]))
				assert.True(t, ok, "%s declares %s", header, m[1])
			}
		}
	}
}

func TestPrecompiledMembersAreCurrent(t *testing.T) {
	for _, entry := range must(files.ReadDir("precompiled")) {
		stamp, _, _ := strings.Cut(read("precompiled/"+entry.Name()), "\n")
		assert.Equal(t, Stamp(strings.TrimSuffix(entry.Name(), ".s")), stamp+"\n", "%s: run go generate", entry.Name())
	}
}
