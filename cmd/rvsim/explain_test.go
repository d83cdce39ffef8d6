package main

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
)

// explained returns what explain prints, with each run of white space as one space.
func explained(t *testing.T, args ...string) string {
	r := rvsim(t, append([]string{"explain"}, args...)...)
	require.Zero(t, r.Status, r.Stderr)
	return strings.Join(strings.Fields(r.Stdout), " ")
}

func TestLessonsShowWhatTheyTeach(t *testing.T) {
	shows := map[string][]string{
		"01_strip_mining":       {"min(10, 4) = 4", "i32 90 100 -1 -1 role act act tail tail fate fill fill", "output| 10 ... 100"},
		"02_sew_lmul_vlmax":     {"128 * 4 / 64 = 8", "v8-v11 u64 0 1 2 3 4 5 6 7 in v8 v8 v9 v9 v10 v10 v11 v11"},
		"03_widening":           {"i16 10000 10000 49 16129", "i32 20000 20000 98 32258"},
		"04_tail_policy":        {"v1 i32 8 8 7 7", "v2 i32 8 8 -1 -1"},
		"05_mask_policy":        {"v1 i16 3 4 5 6 7 8 9 10", "v2 i16 -1 4 -1 6 7 -1 -1 10"},
		"06_agnostic_undefined": {"undisturbed tail: 7"},
		"07_memory_access":      {"v3 i8 33 10 21 21", "at pixels +2 +5 +8 +11", "v6 i8 30 31 32 33"},
		"08_fault_only_first":   {"vl is cut from 16 to 4", "rd a2 i64 3"},
		"09_reductions":         {"f32 0.5 1 1.5 2", "twice the sum: 21"},
		"10_permutations":       {"v6 i16 50 40 60 30 70 20 80 10", "from lane 1 3 5 7"},
		"11_fixed_point":        {"v2 i8 -92 67 61 -64", "v3 i8 127 67 61 -64", "v4 i8 50 2 -1 -64", "sets vxsat"},
		"12_vill":               {"vill is set, and vl = 0", "It traps: illegal instruction"},
		"13_removing_vsetvli":   {"output| 1 ... 1296"},
		"14_cross_block_fault":  {"memory i32 3 -1 -1 -1"},
		"15_lmul_and_speed":     {"trips: 4 at m1, 1 at m4", "more like those above"},
	}
	for _, p := range programs.All() {
		if path.Dir(p.Path) != "lessons" {
			continue
		}
		text := explained(t, p.Name)
		require.NotEmpty(t, shows[p.Name], "%s needs an entry", p.Name)
		for _, want := range shows[p.Name] {
			assert.Contains(t, text, want, p.Name)
		}
		assert.Contains(t, string(p.Source()), " Try: ", p.Name)
		assert.Equal(t, p.Name != "12_vill", strings.HasSuffix(text, "exited with status 0."), p.Name)
	}
}

func TestLessonsAnswerTheirQuestions(t *testing.T) {
	assert.Contains(t, explained(t, "--vl-policy", "half", "01_strip_mining"), "vl = 3: AVL = 6 is between")
	assert.Contains(t, explained(t, "--agnostic", "undisturbed", "04_tail_policy"), "v2 i32 8 8 7 7 role act act tail tail fate kept? kept?")
	assert.NotContains(t, explained(t, "--agnostic", "undisturbed", "06_agnostic_undefined"), "undefined tail: 7")
	assert.Contains(t, explained(t, "--vlen", "512", "15_lmul_and_speed"), "trips: 1 at m1, 1 at m4")
	assert.Contains(t, rvsim(t, "verify", "--inject", "cross-block-mutate", "--no-strict", "14_cross_block_fault").Stdout, "lane 0 of v8 is wrong")
}

func TestExplainChoosesSteps(t *testing.T) {
	assert.Contains(t, explained(t, "--steps", "3", "01_strip_mining"), "Stopped after 3 steps")
	assert.NotContains(t, explained(t, "--repeats", "0", "15_lmul_and_speed"), "more like those above")
	assert.Contains(t, explained(t, "--function", "main", "14_cross_block_fault"), "No vector instruction ran")
	assert.Contains(t, rvsim(t, "explain", "--function", "nope", "12_vill").Stderr, `no function named "nope"`)
	assert.Equal(t, statusLimit, rvsim(t, "explain", "--max-insts", "5", "01_strip_mining").Status)
}

func TestExplainTimesEachStep(t *testing.T) {
	text := explained(t, "--core", "x60", "15_lmul_and_speed")
	assert.Contains(t, text, "--vlen 256")
	var starts, lengths []float64
	for _, m := range regexp.MustCompile(`vadd\.v[ix] [^\]]*\] On x60: \S+, from cycle (\S+) to (\S+)\. `).FindAllStringSubmatch(text, -1) {
		start, _ := strconv.ParseFloat(m[1], 64)
		end, _ := strconv.ParseFloat(m[2], 64)
		starts, lengths = append(starts, start), append(lengths, end-start)
	}
	require.Len(t, starts, 3, "two trips at m1 and one at m4:\n%s", text)
	assert.IsIncreasing(t, starts)
	assert.Greater(t, lengths[2], lengths[0])
}

func TestExplainFitsTheWidth(t *testing.T) {
	t.Setenv("COLUMNS", "72")
	text := rvsim(t, "explain", "--vlen", "65536", "02_sew_lmul_vlmax").Stdout
	assert.Contains(t, text, " 8191")
	for line := range strings.SplitSeq(text, "\n") {
		assert.LessOrEqual(t, len(line), 72, line)
	}
}

func TestExplainDisarmsEscapes(t *testing.T) {
	text := explained(t, oracle.File(t, "a.c", []byte("#include <stdio.h>\nint main(void) { puts(\"\\033[2Jgone\"); }")))
	assert.Contains(t, text, "[2Jgone")
	assert.NotContains(t, text, "\x1b")
}
