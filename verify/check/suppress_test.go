package check

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSuppressions(t *testing.T) {
	for _, text := range []string{
		"rvsim-suppressions 1\nkind=vill function=f*\nfile=a.c\n",
		"\ufeff# ours\r\n\r\nRVSIM-Suppressions\t1\r\n  Kind = VILL\tfunction=f* # why\r\n\r\nfile=a.c",
	} {
		rules, err := ParseSuppressions("s", []byte(text))
		require.NoError(t, err)
		assert.Equal(t, []Suppression{{Kind: Vill, Function: "f*"}, {File: "a.c"}}, rules)
	}
	for text, want := range map[string]string{
		"kind=vill":                           "s:1: the first line must be",
		"rvsim-suppressions 2":                "s:1: the first line must be",
		"rvsim-suppressions 1\nkind=vil":      `s:2: "vil" is not one of the kinds`,
		"rvsim-suppressions 1\nmain":          `s:2: "main" is not kind=KIND`,
		"rvsim-suppressions 1\nfile=a file=b": "s:2: file is given twice",
		"rvsim-suppressions 1\nfile=[":        "syntax error in pattern",
	} {
		_, err := ParseSuppressions("s", []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestFormat1IsRead(t *testing.T) {
	text, err := os.ReadFile("testdata/suppressions-1.txt")
	require.NoError(t, err)
	rules, err := ParseSuppressions("s", text)
	require.NoError(t, err)
	assert.Equal(t, []Suppression{
		{Kind: UnorderedReduction, Function: "dot_*"}, {File: "third_party/blas"},
		{Kind: VLENAssumption, Function: "copy_[0-9]?", File: "*.S"},
	}, rules)
}

func TestSuppressionsMatchTheOrigin(t *testing.T) {
	f := Finding{Kind: Vill, Origin: Step{Place: Place{Function: "dot_f32", File: "/src/third_party/blas/dot.c"}}}
	for rule, want := range map[Suppression]bool{
		{Kind: Vill}: true, {Function: "dot_*"}: true, {File: "*.c"}: true, {File: "third_party/blas/"}: true,
		{Kind: MaskTail, Function: "dot_*"}: false, {Function: "dot"}: false, {File: "party"}: false,
	} {
		assert.Equal(t, want, f.suppressedBy(rule), rule)
	}
}
