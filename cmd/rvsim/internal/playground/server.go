// Package playground is the server behind rvsim serve. It builds and runs what is typed in the
// page, with nothing of the host and under fixed limits.
package playground

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/rvsim/rvsim/cmd/rvsim/internal/page"
)

// The limits, which docs/learning.md repeats.
const (
	maxSource = 64 << 10
	maxBody   = 8 * maxSource // JSON may spend six bytes on one
	maxVLEN   = 4096
	maxInsts  = 20_000_000
	maxMemory = 256 << 20 // of a guest
	maxHeap   = 512 << 20 // of a worker
	maxOutput = 64 << 10
	maxSteps  = 1000
	maxLanes  = 64
	maxTime   = 10 * time.Second // to wait for a turn, and again to do the job

	maxCheckInsts = maxInsts / 20 // in each of a check's dozens of runs
)

// Server is the playground.
type Server struct {
	http.Handler
	edits  *pool
	checks *pool // apart, so that an edit never waits for one
}

// New returns a playground that answers to the given host name, to localhost and to IP addresses.
// Each call of worker must return a command that does nothing but [Work].
func New(host string, worker func() *exec.Cmd) (*Server, error) {
	html, err := page.Playground(newCatalog())
	if err != nil {
		return nil, err
	}
	s := &Server{edits: newPool(min(max(runtime.GOMAXPROCS(0), 2), 4), worker), checks: newPool(1, worker)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(html) // nobody is left to tell
	})
	mux.Handle("POST /api/run", endpoint(s.edits, "run"))
	mux.Handle("POST /api/compile", endpoint(s.edits, "compile"))
	mux.Handle("POST /api/check", endpoint(s.checks, "check"))
	s.Handler = checkHost(host, http.NewCrossOriginProtection().Handler(mux))
	return s, nil
}

// Close waits for the requests in progress, and ends the workers.
func (s *Server) Close() {
	s.edits.close()
	s.checks.close()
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

func endpoint(workers *pool, route string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		j, err := readJob(http.MaxBytesReader(w, r.Body, maxBody))
		if errors.Is(err, errTooLarge) {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var body any
		if body, err = workers.do(r.Context(), route, j); errors.Is(err, errBusy) {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		} else if err != nil {
			body = failure(err)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // nobody is left to tell
	}
}
