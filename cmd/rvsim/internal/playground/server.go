// Package playground is the server behind rvsim serve. It builds and runs what is typed in the
// page, with nothing of the host and under fixed limits.
package playground

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"runtime"
	"strings"
	"time"

	"github.com/rvsim/rvsim/cmd/rvsim/internal/page"
	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim/timing"
	"github.com/rvsim/rvsim/vsetvli"
)

// The limits, which docs/learning.md repeats.
const (
	maxSource = 64 << 10
	maxBody   = 8 * maxSource // JSON may spend six bytes on one
	maxVLEN   = 4096
	maxInsts  = 20_000_000
	maxMemory = 256 << 20
	maxOutput = 64 << 10
	maxSteps  = 1000
	maxLanes  = 64
	maxTime   = 10 * time.Second // to wait for a turn, and again to do the job
)

type server struct {
	compiler compiler.Compiler
	turns    chan struct{} // holds a token for each job in progress
	patience time.Duration
}

// New returns the playground. It answers to the given host name, to localhost and to IP addresses.
func New(host string) (http.Handler, error) {
	s := &server{turns: make(chan struct{}, min(max(runtime.GOMAXPROCS(0), 2), 4)), patience: maxTime}
	return s.handler(host)
}

func (s *server) handler(host string) (http.Handler, error) {
	html, err := page.Playground(newCatalog())
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(html) // nobody is left to tell
	})
	mux.Handle("POST /api/run", s.endpoint(s.run))
	mux.Handle("POST /api/compile", s.endpoint(s.compile))
	return checkHost(host, http.NewCrossOriginProtection().Handler(mux)), nil
}

// checkHost refuses other names, which another site could point at this machine to pass for the page.
func checkHost(host string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		if _, err := netip.ParseAddr(name); err != nil && !strings.EqualFold(name, "localhost") && !strings.EqualFold(name, host) {
			http.Error(w, "The playground does not answer to this host name; --addr can give it one.", http.StatusForbidden)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		next.ServeHTTP(w, r)
	})
}

// work does a job. Its error is the program's fault, and is shown beside the editor.
type work func(context.Context, *job) (answer, error)

func (s *server) endpoint(do work) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		j, err := readJob(http.MaxBytesReader(w, r.Body, maxBody))
		if errors.Is(err, errTooLarge) {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		select {
		case s.turns <- struct{}{}:
		case <-r.Context().Done():
			return
		case <-time.After(s.patience):
			http.Error(w, "The playground is busy with other programs; try again in a moment.", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.finish(r.Context(), do, j)) // nobody is left to tell
	}
}

// finish does a job whose turn has come. A run stops at the deadline by itself. A build cannot be
// stopped, so it is left behind, and keeps its turn until it ends.
func (s *server) finish(ctx context.Context, do work, j *job) answer {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if bug := recover(); bug != nil {
				done <- failure(fmt.Errorf("this program has found a bug in rvsim: %v", bug))
			}
			<-s.turns
		}()
		if a, err := do(ctx, j); err != nil {
			done <- failure(err)
		} else {
			done <- a
		}
	}()
	select {
	case a := <-done:
		return a
	case <-time.After(s.patience + time.Second):
		return failure(context.DeadlineExceeded)
	}
}

// catalog is what the page's menus offer.
type catalog struct {
	Lessons []lesson `json:"lessons"`
	Faults  []fault  `json:"faults"`
	Cores   []string `json:"cores"`
}

type lesson struct {
	Name     string `json:"name"`
	Language string `json:"language"`
	Source   string `json:"source"`
}

type fault struct {
	Name    vsetvli.Fault `json:"name"`
	Summary string        `json:"summary"`
}

func newCatalog() catalog {
	c := catalog{Cores: timing.Cores()}
	for _, p := range programs.All() {
		if path.Dir(p.Path) == "lessons" {
			c.Lessons = append(c.Lessons, lesson{p.Name, path.Ext(p.Path)[1:], string(p.Source())})
		}
	}
	for _, f := range vsetvli.Faults() {
		c.Faults = append(c.Faults, fault{f, f.Summary()})
	}
	return c
}
