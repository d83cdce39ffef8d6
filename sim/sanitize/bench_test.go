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

// BenchmarkUnspecified does the same for loops that handle unspecified bits in every iteration.
func BenchmarkUnspecified(b *testing.B) {
	const full, short = "vsetvli t0, zero, e8, m1, ta, ma;", "vsetivli zero, 13, e8, m1, ta, ma;"
	for name, body := range map[string]string{
		"masked":   full + "vle8.v v8, (a0); vmsgt.vi v0, v8, 0; vadd.vi v9, v8, 1, v0.t; vsll.vi v9, v9, 1, v0.t; vse8.v v9, (a1), v0.t",
		"merged":   full + "vle8.v v8, (a0); vmsgt.vi v0, v8, 0; vadd.vi v9, v8, 1, v0.t; vmerge.vvm v9, v8, v9, v0; vse8.v v9, (a1)",
		"compress": full + "vle8.v v8, (a0); vmsgt.vi v0, v8, 0; vcompress.vm v9, v8, v0; vse8.v v9, (a1); vcpop.m t1, v0; lbu t2, (a1)",
		"spill":    short + "vle8.v v8, (a0); vs1r.v v8, (a1); vadd.vv v8, v8, v8; vl1r.v v9, (a1); vadd.vv v8, v8, v9",
		"mask-bits": short + "vle8.v v8, (a0); vmsgt.vi v0, v8, 0; vsetivli zero, 1, e16, m1, ta, ma; vmv.x.s t1, v0;" +
			"slli t1, t1, 51; srli t1, t1, 51; add t2, t2, t1",
		"tail": short + "vle8.v v8, (a0);" + full + "vadd.vv v9, v8, v8; vxor.vv v9, v9, v8; vmul.vv v9, v9, v8; vredsum.vs v9, v9, v8",
	} {
		b.Run(name, func(b *testing.B) {
			p := loop(b, body)
			took := race(b, func() runner { return start(b, p).Run }, func() runner { return Attach(start(b, p)).Run })
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "x-interpreter")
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
