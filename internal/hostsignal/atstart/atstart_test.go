//go:build linux && (amd64 || arm64 || riscv64) && (cgo || !go1.28)

package atstart

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/hostsignal"
)

func TestWhatGoReplacesIsKnown(t *testing.T) {
	const child = "REPORT_SIGNALS"
	if os.Getenv(child) != "" {
		ignored, blocked := hostsignal.Inherited()
		fmt.Printf("SigBlk:\t%016x\nSigIgn:\t%016x\n", blocked, ignored)
		return
	}
	t.Setenv(child, "1")
	run := func(args ...string) string {
		script := []string{"-c", `trap '' PIPE TERM USR1 64; exec "$@"`, "sh"}
		out, err := exec.Command("sh", append(script, args...)...).Output()
		require.NoError(t, err)
		return string(out)
	}
	want := run("grep", "^Sig[BI]", "/proc/self/status")
	assert.Contains(t, run(os.Args[0], "-test.run="+t.Name()), want)
}
