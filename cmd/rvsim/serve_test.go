package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

// TestMain lets the server start this executable as its worker.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "--worker") {
		main()
	}
	m.Run()
}

// startServer serves the playground until the test ends, and returns its URL.
func startServer(t *testing.T) string {
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() {
		s := execute(ctx, []string{"rvsim", "serve", "--addr", ":0"}, nil, stdout, t.Output())
		stdout.Close()
		status <- s
	}()
	t.Cleanup(func() {
		stop()
		assert.Zero(t, <-status)
	})
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "The playground is at"))
}

func TestServeListensOnLoopback(t *testing.T) {
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+/$`, startServer(t))
	assert.Contains(t, rvsim(t, "serve", "--addr", "8420").Stderr, "missing port")
}

func TestPagesInChromium(t *testing.T) {
	web, err := filepath.Abs("internal/page/web")
	require.NoError(t, err)
	if _, err := os.Stat(filepath.Join(web, "node_modules")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the page's packages are missing; .ci/page installs them")
	}
	oracle.Need(t, "node", "chromium")
	chromium, _ := exec.LookPath("chromium")
	handout := filepath.Join(t.TempDir(), "handout.html")
	require.Zero(t, rvsim(t, "explain", "--html", handout, filepath.Join(web, "test", "markup.s")).Status)

	t.Setenv("CHROMIUM", chromium)
	t.Setenv("HANDOUT", handout)
	t.Setenv("PLAYGROUND", startServer(t))
	r := oracle.Exec(t, nil, "node", filepath.Join(web, "test", "pages.test.js"))
	assert.Zero(t, r.Status, r.Stdout+r.Stderr)
}
