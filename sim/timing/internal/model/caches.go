package model

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/internal/profile"
)

// Caches knows which lines the data caches hold.
type Caches struct {
	// Levels holds them in order. The memory counts as the level after the last.
	Levels []*Level

	first        *Level
	lineBits     int
	storeFetches bool
	streamLines  int
	hitsBreak    bool // a stream that passed over a line in the first cache is not prefetched
	// owed holds, for each place in the first cache, the level that a store there would have to
	// write back to. It is zero once that is paid for.
	owed          []uint8
	reads, writes streams
	streamed      int // the level that the latest store around the first cache went to
	hits          plainHits
	random        uint64
}

// Level is one cache.
type Level struct {
	Name             string
	Accesses, Misses uint64 // of lines

	tags       []uint64 // a line's number plus one, by set and way
	sets, ways uint64
	lru        bool // each set is kept with its latest line first
}

func newCaches(p *profile.Profile) Caches {
	c := Caches{
		lineBits: bits.TrailingZeros(uint(p.L1.Line)), storeFetches: p.L1.StoreFetches,
		streamLines: p.L1.StreamLines, hitsBreak: p.L1.HitsBreakStreams,
	}
	for i, g := range []profile.Cache{{Geometry: p.L1.Geometry}, p.L2, p.L3} {
		if g.Size > 0 {
			sets, ways := uint64(g.Size/p.L1.Line/g.Ways), uint64(g.Ways)
			c.Levels = append(c.Levels, &Level{Name: fmt.Sprint("L", i+1), sets: sets, ways: ways, lru: g.LRU, tags: make([]uint64, sets*ways)})
		}
	}
	c.first = c.Levels[0]
	c.hits.empty()
	c.owed = make([]uint8, len(c.first.tags))
	return c
}

// set returns the first place of a line's set, and the tags there.
func (l *Level) set(line uint64) (first uint64, tags []uint64) {
	set := line & (l.sets - 1)
	if l.sets&(l.sets-1) != 0 {
		set = line % l.sets
	}
	first = set * l.ways
	return first, l.tags[first : first+l.ways]
}

// find counts an access, and returns the place of its line, or else the first place of its set.
func (l *Level) find(line uint64) (place uint64, hit bool) {
	l.Accesses++
	first, tags := l.set(line)
	for way, tag := range tags {
		if tag == line+1 {
			return first + uint64(way), true
		}
	}
	l.Misses++
	return first, false
}

// promote puts a line first in its set. If it is new there, the last makes way.
func (l *Level) promote(line uint64) {
	_, tags := l.set(line)
	moved := line + 1
	for way := range tags {
		tags[way], moved = moved, tags[way]
		if moved == line+1 {
			return
		}
	}
}

// victim returns the place for a new line, in the set that starts at first.
func (c *Caches) victim(l *Level, first uint64) (place uint64) {
	if set := l.tags[first : first+l.ways]; set[len(set)-1] == 0 {
		return first + uint64(slices.Index(set, 0))
	}
	// It is random, from a fixed sequence, so that speed falls off gradually past the cache's size.
	c.random = c.random*6364136223846793005 + 1442695040888963407
	return first + c.random>>32*l.ways>>32
}

// source returns the level beyond the first cache that has a line, which all on the way then have.
func (c *Caches) source(line uint64) (level int) {
	line = scramble(line)
	for level = 1; level < len(c.Levels); level++ {
		l := c.Levels[level]
		place, hit := l.find(line)
		if l.lru {
			l.promote(line)
		} else if !hit {
			l.tags[c.victim(l, place)] = line + 1
		}
		if hit {
			break
		}
	}
	return level
}

// scramble stands for a line's physical address, and maps no two lines to one. The system places
// pages at random, so some sets of a large cache overflow before the whole is full.
func scramble(line uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	line = (line + 1) * odd
	line = (line ^ line>>32) * odd
	return line ^ line>>32
}

// Copy gives c the contents of other caches of the same profile.
func (c *Caches) Copy(from *Caches) {
	for i, l := range from.Levels {
		copy(c.Levels[i].tags, l.tags)
	}
	copy(c.owed, from.owed)
	c.hits = from.hits
	c.reads, c.writes, c.streamed, c.random = from.reads, from.writes, from.streamed, from.random
}

// Warm takes a range through the caches.
func (c *Caches) Warm(addr, size uint64, write bool) {
	for line := addr >> c.lineBits; size > 0 && line <= (addr+size-1)>>c.lineBits; line++ {
		c.touch(line, write)
	}
}

// hitsAtOnce is a short cut for touch. If it returns false, it has done nothing.
func (c *Caches) hitsAtOnce(line uint64, side uint8) bool {
	if !c.hits.has(line<<(c.lineBits&63), side) {
		return false
	}
	c.first.Accesses++
	return true
}

// touch returns what an access to a line meets, which is nothing if it simply hits.
func (c *Caches) touch(line uint64, write bool) (f Fact) {
	place, hit := c.first.find(line)
	if !hit {
		f = missed
		if write && c.streamLines > 0 {
			if run, ahead := c.writes.follow(line); run >= c.streamLines {
				return f | c.writeAround(line, ahead)
			}
		}
		level := c.source(line)
		place = c.victim(c.first, place)
		if old := c.first.tags[place]; old != 0 {
			c.hits.forget((old - 1) << c.lineBits)
		}
		c.first.tags[place], c.owed[place] = line+1, uint8(level)
		if !write || c.storeFetches {
			f |= Fact(level)<<fetchShift | flagIf(c.foreseen(line), prefetched)
		}
	}
	if write { // the write-back is charged now, to the store that causes it
		f |= Fact(c.owed[place]) << writeShift
		c.owed[place] = 0
	}
	c.hits.note(line<<c.lineBits, side(write))
	return f
}

// foreseen reports whether the prefetcher expected a miss.
func (c *Caches) foreseen(line uint64) bool {
	previous, near := c.reads.advance(line)
	if !near || !c.hitsBreak {
		return near
	}
	behind := line - 1
	if line < previous {
		behind = line + 1
	}
	_, tags := c.first.set(behind)
	return behind == previous || !slices.Contains(tags, behind+1)
}

// writeAround passes a store on without taking its line in. A line is paid for as the stream
// reaches it, and further stores there merge.
func (c *Caches) writeAround(line uint64, ahead bool) Fact {
	if ahead {
		c.streamed = c.source(line)
	}
	return around | flagIf(!ahead, merged) | Fact(c.streamed)<<writeShift
}
