package model

import (
	"cmp"

	"github.com/rvsim/rvsim/internal/profile"
)

// levels is the most that lines can be at: three caches and the memory.
const levels = 4

// links times the lines that move between the first cache and the levels beyond it.
type links struct {
	costs      [levels]link
	contention Ticks // what a channel loses for each cycle in which the core works
	channels   channels

	logging bool
	log     []request
}

type link struct {
	latency, prefetched, read, pageCrossing Ticks
	write, around, scatter, misalignedLine  Ticks
	lead                                    Ticks // how far transfers may run ahead of the core, or behind it
	readChannel, writeChannel               int
}

// channels carry a line at a time. There is at most one for each direction of each further level.
type channels [2 * (levels - 1)]channel

type channel struct {
	free   Ticks
	served Ticks // when its latest line let the core go on
}

// plus returns the channels with all their times moved.
func (l *channels) plus(t Ticks) (moved channels) {
	for i, each := range l {
		moved[i] = channel{each.free + t, each.served + t}
	}
	return moved
}

// request is a line that was asked for, and when its access could go ahead.
type request struct {
	line          Fact
	asked, served Ticks
}

func newLinks(p *profile.Profile) links {
	l, level := links{contention: ticks(p.L1.Contention)}, 1
	add := func(c profile.Link) {
		costs := link{
			latency: ticks(c.Latency), prefetched: ticks(c.PrefetchedLatency), read: ticks(c.ReadLine), pageCrossing: ticks(c.PageCrossing),
			write: ticks(c.WriteLine), around: ticks(cmp.Or(c.WriteAround, c.WriteLine)),
			scatter: ticks(c.ScatterAround), misalignedLine: ticks(c.MisalignedLine), lead: ticks(p.L1.PrefetchLines * c.ReadLine),
		}
		if !p.L1.OneLink {
			costs.readChannel = 2 * (level - 1)
		}
		costs.writeChannel = costs.readChannel
		if c.Duplex {
			costs.writeChannel++
		}
		l.costs[level] = costs
		level++
	}
	for _, c := range []profile.Cache{p.L2, p.L3} {
		if c.Size > 0 {
			add(c.Link)
		}
	}
	add(p.Memory)
	return l
}

// serve returns when an access to a line, made at t, can go ahead.
func (l *links) serve(line Fact, t Ticks) Ticks {
	if !line.has(transfers) {
		return t
	}
	served := l.write(line, l.fetch(line, t))
	if l.logging {
		l.log = append(l.log, request{line, t, served})
	}
	return served
}

// latency returns the least that a fetch adds.
func (l *links) latency(line Fact) Ticks {
	if line.has(prefetched) {
		return l.costs[line.fetchedFrom()].prefetched
	}
	return l.costs[line.fetchedFrom()].latency
}

// resume returns when a channel can start on a line that is asked for at t. It has been running ahead,
// but more slowly since the core went on, as the core's own accesses come first in the cache.
func (l *links) resume(way *channel, t, lead Ticks) Ticks {
	lost := max(t-way.served, 0) * l.contention / Cycle
	return max(way.free+lost, t-lead)
}

func (l *links) fetch(line Fact, t Ticks) Ticks {
	level := line.fetchedFrom()
	if level == 0 {
		return t
	}
	c := &l.costs[level]
	way := &l.channels[c.readChannel]
	if line.has(prefetched) {
		way.free = l.resume(way, t, c.lead) + c.read
		if line.has(overPage) {
			way.free += c.pageCrossing
		}
		t = max(t+c.prefetched, way.free)
	} else {
		t = max(t, way.free)
		way.free = t + c.read
		t += c.latency
	}
	way.served = max(way.served, t)
	return t
}

func (l *links) write(line Fact, t Ticks) Ticks {
	level := line.writtenTo()
	if level == 0 || line.has(merged) {
		return t
	}
	c := &l.costs[level]
	way, length := &l.channels[c.writeChannel], c.write
	if line.has(around) {
		length = c.around
	}
	if line.has(skewed) {
		length += c.misalignedLine
	}
	way.free = l.resume(way, t, c.lead) + length
	t = max(t, way.free-c.lead)
	way.served = max(way.served, t)
	return t
}

// repeat makes requests again, with their times counted from base. Unless each is served just as
// it was, it changes nothing and returns false.
func (l *links) repeat(requests []request, base Ticks) bool {
	before := l.channels
	for _, r := range requests {
		if l.write(r.line, l.fetch(r.line, base+r.asked)) != base+r.served {
			l.channels = before
			return false
		}
	}
	return true
}
