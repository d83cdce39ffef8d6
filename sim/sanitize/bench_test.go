package sanitize

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
)

// BenchmarkShadow reports the time of a shadowed run as a multiple of the interpreter's: as the
// program is, and as it would be had unspecified bits reached memory and a scalar register.
func BenchmarkShadow(b *testing.B) {
	for _, bundled := range programs.All() {
		if !strings.HasPrefix(bundled.Path, "bench/") {
			continue
		}
		b.Run(bundled.Name, func(b *testing.B) {
			p := open(b, "-O3", bundled.Path)
			took := race(b,
				func() runner { return start(b, p).Run },
				func() runner { return Attach(start(b, p)).Run },
				func() runner {
					t := Attach(start(b, p))
					t.spreadTo(inScalars)
					t.memory.set(t.m.X(sp), 1, taint{1, 1})
					return t.Run
				})
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-interpreter")
			b.ReportMetric(took[2].Seconds()/took[0].Seconds(), "x-once-spread")
		})
	}
}

type runner = func(context.Context, uint64) (sim.Result, error)

// race takes machines of each kind through the same short stretches, and returns the time of each
// kind. Only the quickest of its copies counts for a stretch, so that a busy host does not.
func race(b *testing.B, kinds ...func() runner) []time.Duration {
	const copies, stretch = 3, 5000
	var runs []runner
	for i := range copies * len(kinds) {
		runs = append(runs, kinds[i/copies]())
	}
	total, took := make([]time.Duration, len(kinds)), make([]time.Duration, len(runs))
	for b.Loop() {
		for i, run := range runs {
			began := time.Now()
			_, err := run(b.Context(), stretch)
			took[i] = time.Since(began)
			require.NoError(b, err)
		}
		for i := range total {
			total[i] += slices.Min(took[i*copies:][:copies])
		}
	}
	return total
}

func TestShadowMemoryIsAboutTwiceTheGuestsAtWorst(t *testing.T) {
	const size = 8 << 20
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for sources, limit := range map[label]float64{1: 1.1, 16: 2.1} {
		before, m := heap(), memory{pages: map[uint64]*page{}}
		for at := range uint64(size / 256) {
			m.set(256*at, 8, taint{1, 1 + label(at)%sources})
		}
		ratio := (heap() - before) / size
		t.Logf("with %d sources a page: %.2f times", sources, ratio)
		assert.Less(t, ratio, limit)
		runtime.KeepAlive(&m)
	}
}
