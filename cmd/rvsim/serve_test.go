package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
)

// startServer serves the playground until the test ends, and returns its URL.
func startServer(t testing.TB) string {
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
	assert.Contains(t, rvsim(t, "serve", "--addr", "localhost").Stderr, "missing port")
	assert.Contains(t, rvsim(t, "serve", "--addr", "65536").Stderr, "invalid port", "a number alone is a port")
}

const web = "internal/page/web"

// inChromium runs a script of the page's tests beside a playground, and returns what it prints.
func inChromium(t testing.TB, script string) string {
	if _, err := os.Stat(filepath.Join(web, "node_modules")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the page's packages are missing; .ci/page installs them")
	}
	oracle.Need(t, "node", "chromium")
	chromium, _ := exec.LookPath("chromium")
	t.Setenv("CHROMIUM", chromium)
	t.Setenv("PLAYGROUND", startServer(t))
	r := oracle.Exec(t, nil, "node", filepath.Join(web, "test", script))
	require.Zero(t, r.Status, r.Stdout+r.Stderr)
	return r.Stdout
}

func TestPagesInChromium(t *testing.T) {
	handout := filepath.Join(t.TempDir(), "handout.html")
	require.Zero(t, rvsim(t, "explain", "--html", handout, filepath.Join(web, "test", "markup.s")).Status)
	t.Setenv("HANDOUT", handout)
	inChromium(t, "pages.test.js")
}

func TestAHandoutCarriesTheLicenceOfItsScript(t *testing.T) {
	handout := filepath.Join(t.TempDir(), "handout.html")
	require.Zero(t, rvsim(t, "explain", "--html", handout, "12_vill").Status)
	html, err := os.ReadFile(handout)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)preact \d.*Permission is hereby granted`, string(html))
}

// BenchmarkEditInChromium times the way from a key to its result, on every lesson.
func BenchmarkEditInChromium(b *testing.B) {
	var median, longest float64
	for b.Loop() {
		_, err := fmt.Sscan(inChromium(b, "latency.js"), &median, &longest)
		require.NoError(b, err)
	}
	b.ReportMetric(median, "median-ms")
	b.ReportMetric(longest, "longest-ms")
}
