package model

import (
	"math/bits"

	"github.com/rvsim/rvsim/sim/timing/internal/profile"
)

// Hierarchy is the data caches and the memory behind them.
type Hierarchy struct {
	// Levels holds the caches in order, and then the memory.
	Levels []Level

	lineBits     int
	storeLine    Ticks
	storeFetches bool
	// owed holds, for each place in the first cache, the level that a store there would have to
	// write back to. It is zero once that is paid for.
	owed       []uint8
	streams    [streams]uint64 // the latest miss of each
	nextStream int
	random     uint64
}

// Level is one cache, or the memory.
type Level struct {
	Name             string
	Accesses, Misses uint64 // of lines

	tags       []uint64 // a line's number plus one, by set and way
	sets, ways uint64

	latency, prefetched, read, write Ticks
	lead                             Ticks // how far transfers may run ahead of the core, or behind it
	free                             Ticks // when its link is
}

const (
	streams = 8
	// streamReach is how many lines from the one before a miss may lie and still be prefetched.
	streamReach = 8
)

func newHierarchy(p *profile.Profile) Hierarchy {
	h := Hierarchy{lineBits: bits.TrailingZeros(uint(p.L1.Line)), storeLine: ticks(p.L1.StoreLine), storeFetches: p.L1.StoreFetches}
	add := func(name string, g profile.Geometry, l profile.Link) {
		level := Level{
			Name: name, latency: ticks(l.Latency), prefetched: ticks(l.PrefetchedLatency),
			read: ticks(l.ReadLine), write: ticks(l.WriteLine), lead: ticks(p.L1.PrefetchLines * l.ReadLine),
		}
		if g.Size > 0 {
			level.sets, level.ways = uint64(g.Size/p.L1.Line/g.Ways), uint64(g.Ways)
			level.tags = make([]uint64, level.sets*level.ways)
		}
		h.Levels = append(h.Levels, level)
	}
	add("L1", p.L1.Geometry, profile.Link{})
	if p.L2.Size > 0 {
		add("L2", p.L2.Geometry, p.L2.Link)
	}
	if p.L3.Size > 0 {
		add("L3", p.L3.Geometry, p.L3.Link)
	}
	add("memory", profile.Geometry{}, p.Memory)
	h.owed = make([]uint8, len(h.Levels[0].tags))
	return h
}

// find returns the place of a line in a cache, and brings the line in if it was not there.
func (h *Hierarchy) find(l *Level, line uint64) (place uint64, hit bool) {
	l.Accesses++
	set := line & (l.sets - 1)
	if l.sets&(l.sets-1) != 0 {
		set = line % l.sets
	}
	first := set * l.ways
	for place = first; place < first+l.ways && l.tags[place] != 0; place++ {
		if l.tags[place] == line+1 {
			return place, true
		}
	}
	l.Misses++
	if place == first+l.ways {
		// The victim is random, from a fixed sequence: measured speeds fall off gradually past a
		// cache's size, where least-recently-used would make a cliff.
		h.random = h.random*6364136223846793005 + 1442695040888963407
		place = first + h.random>>32*l.ways>>32
	}
	l.tags[place] = line + 1
	return place, false
}

// bring returns the place of a line in the first cache, and the level where it was found.
func (h *Hierarchy) bring(line uint64) (place uint64, level int) {
	place, hit := h.find(&h.Levels[0], line)
	if hit {
		return place, 0
	}
	for level = 1; level < len(h.Levels)-1; level++ {
		if _, hit := h.find(&h.Levels[level], line); hit {
			break
		}
	}
	h.owed[place] = uint8(level)
	return place, level
}

// Warm brings a range into the caches in no time.
func (h *Hierarchy) Warm(addr, size uint64, write bool) {
	for line := addr >> h.lineBits; line<<h.lineBits < addr+size; line++ {
		if place, _ := h.bring(line); write {
			h.owed[place] = 0
		}
	}
}

// touch returns when an access to a line, made at t, can go ahead.
func (h *Hierarchy) touch(line uint64, write bool, t Ticks, a *Account) Ticks {
	place, level := h.bring(line)
	if level > 0 {
		a.Misses++
		if !write || h.storeFetches {
			t = h.Levels[level].fetch(t, h.inStream(line))
		}
	}
	if write && h.owed[place] != 0 {
		// The write-back is charged now, to the store that causes it.
		l := &h.Levels[h.owed[place]]
		h.owed[place] = 0
		l.free = max(l.free, t-l.lead) + l.write
		t = max(t, l.free-l.lead)
	}
	return t
}

func (l *Level) fetch(t Ticks, prefetched bool) Ticks {
	if prefetched {
		l.free = max(l.free, t-l.lead) + l.read
		return max(t+l.prefetched, l.free)
	}
	t = max(t, l.free)
	l.free = t + l.read
	return t + l.latency
}

// inStream reports whether a miss lies near a recent one, and remembers it.
func (h *Hierarchy) inStream(line uint64) bool {
	for i, last := range h.streams {
		if line-last+streamReach <= 2*streamReach {
			h.streams[i] = line
			return true
		}
	}
	h.streams[h.nextStream] = line
	h.nextStream = (h.nextStream + 1) % streams
	return false
}
