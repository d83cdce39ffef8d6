package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/internal/oracle"
)

func TestBashCompletes(t *testing.T) {
	script := rvsim(t, "completion", "bash").Stdout + `
		rvsim() { echo "i_diamond corpus A kernel"; }
		COMP_WORDS=(rvsim "$@") COMP_CWORD=$#
		_rvsim
		echo "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{
		"ve":               "verify",
		"help di":          "diff disasm",
		"run --vl":         "--vlen --vl-policy",
		"cc -S":            "-S",
		"run --agnostic u": "undisturbed",
		"verify i_d":       "i_diamond",
		"run main_t":       "", // a file, which bash completes itself
	} {
		got := oracle.Output(t, "bash", append([]string{"-c", script, "bash"}, strings.Fields(typed)...)...)
		assert.Equal(t, want, strings.TrimSpace(got), typed)
	}
}

func TestFishCompletes(t *testing.T) {
	assert.Contains(t, rvsim(t, "completion", "fish").Stdout, "-l vl-policy")
}
