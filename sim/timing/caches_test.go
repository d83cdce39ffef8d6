package timing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/sim/timing"
)

// sweep returns code that reads so many lines, from an offset into the buffer and a stride apart.
func sweep(lines, offset, stride int) string {
	return fmt.Sprintf("li a1, %d; li a2, %d; add a2, a2, s0\n1: ld a3, (a2); addi a2, a2, %d; addi a1, a1, -1; bnez a1, 1b\n", lines, offset, stride)
}

func TestStreamsFollowFromTheProfile(t *testing.T) {
	const (
		chase       = "ld a1, (s0); add s0, s0, a1; addi s0, s0, "
		update      = "ld a1, (s0); sd a2, (s0); addi s0, s0, 64"
		both        = "ld a1, (s0); ld a2, (s1); addi s0, s0, 64; addi s1, s1, 64"
		m8          = "vsetvli t0, x0, e8, m8, ta, ma; addi s0, s0, "
		load, store = "vle8.v v8, (s0); addi s0, s0, 128", "vse8.v v8, (s0); addi s0, s0, 128"
		l2          = "\n[l2]\nsize = 262144\nways = 16\nread_line = 10"
	)
	with := func(l1, memory string) []string {
		return []string{"prefetch_lines = 4", "prefetch_lines = 4\n" + l1, "read_line = 16", "read_line = 16\n" + memory}
	}
	breaks := append(with("hits_break_streams = true", ""), "size = 4096", "size = 65536")
	inL2 := sweep(1024, 0, 64) + "li s1, 1 << 19; add s1, s1, s0"
	for name, c := range map[string]struct {
		setUp, body string
		changes     []string
		want        float64
	}{
		"the core's work slows the link":  {"", chase + "64", with("contention = 0.5", ""), 16 + 0.5*(3+1+1)},
		"reads and writes take turns":     {"", update, with("", "write_line = 10"), 16 + 10},
		"or overlap":                      {"", update, with("", "write_line = 10\nduplex = true"), 16},
		"levels overlap":                  {inL2, both, with(l2, ""), 16},
		"or take turns":                   {inL2, both, with("one_link = true"+l2, ""), 16 + 10},
		"hits break a stream":             {sweep(100, 64, 128), chase + "128", breaks, 100 + 3 + 1 + 1},
		"but gaps do not":                 {"", chase + "128", breaks, 16},
		"one load in 40 runs over a page": {m8 + "112", load, with("", "page_crossing = 400"), 2*16 + 400/40},
		"but not past its first line":     {m8 + "64", load, with("", "page_crossing = 400"), 2 * 16},
		"a store starts within a line":    {m8 + "8", store, with("stream_lines = 1", "write_line = 20\nmisaligned_line = 7"), 2 * (20 + 7)},
		"or at its start":                 {m8 + "64", store, with("stream_lines = 1", "write_line = 20\nmisaligned_line = 7"), 2 * 20},
	} {
		t.Run(name, func(t *testing.T) { assert.InDelta(t, c.want, each(t, toy(t, c.changes...), c.setUp, c.body), 0.05) })
	}
}

func TestALoopOneLineTooLongAlwaysMissesUnderLRU(t *testing.T) {
	misses := func(lines int, key string) uint64 {
		core := toy(t, "size = 4096", "size = 256", "[memory]", "[l2]\nsize = 4096\nways = 64\n"+key+"\n[memory]")
		_, timer := run(t, core, timing.Options{}, sweep(lines, 0, 64)+sweep(lines, 0, 64))
		return timer.Report().Caches[1].Misses
	}
	assert.EqualValues(t, 64, misses(64, "lru = true"))
	assert.EqualValues(t, 2*65, misses(65, "lru = true"))
	assert.Less(t, misses(65, ""), uint64(75))
}

func TestCachesKeepWhatFits(t *testing.T) {
	twice := func(lines int) uint64 {
		pass := sweep(lines, 0, 64)
		_, timer := run(t, toy(t), timing.Options{}, pass+pass)
		return timer.Report().L1Misses
	}
	assert.EqualValues(t, 64, twice(64))
	assert.InDelta(t, 2*4096, twice(4096), 4)
}

func TestAStreamOfStoresLeavesTheCacheAlone(t *testing.T) {
	pass := sweep(32, 0, 64)
	const stream = "li a1, 4096; li a2, 1 << 16; add a2, a2, s0\n1: sd a1, (a2); addi a2, a2, 32; addi a1, a1, -1; bnez a1, 1b\n"
	missesAfter := func(core *timing.Core) uint64 {
		_, timer := run(t, core, timing.Options{}, pass+stream+"jal again\n---\nagain: "+pass+"ret")
		return timer.Report().Functions["again"].L1Misses
	}
	assert.EqualValues(t, 32, missesAfter(toy(t)))
	assert.Zero(t, missesAfter(toy(t, "line = 64", "line = 64\nstream_lines = 4")))
}

func TestPartsOfWordsCostMoreAroundTheCache(t *testing.T) {
	core := toy(t, "line = 64", "line = 64\nstream_lines = 1\npartial_write = 50")
	const m4, store = "vsetvli t0, x0, e8, m4, ta, ma", "vse8.v v4, (s0); addi s0, s0, 64"
	assert.InDelta(t, 8, each(t, core, m4, store), 0.05)
	assert.InDelta(t, 8+3+50, each(t, core, m4+"; addi s0, s0, 1", store), 0.05)
}
