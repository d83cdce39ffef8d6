package model

import "encoding/binary"

// A state is a pipeline's times as bytes, but for the links'. They count from Now, and those that
// can no longer hold anything up are left out, so that a loop comes back to the same state.

// save appends the pipeline's state.
func (p *Pipeline) save(state []byte) []byte {
	c := codec{bytes: state, now: p.Now}
	p.walk(&c)
	return c.bytes
}

// restore puts the pipeline in a state, at its present Now.
func (p *Pipeline) restore(state []byte) { p.walk(&codec{bytes: state, now: p.Now, restoring: true}) }

// walk shows a codec all that the state holds.
func (p *Pipeline) walk(c *codec) {
	p.issue = bound(c.number(int64(p.issue.plus(-p.Now)))).plus(p.Now)
	c.floor = p.issue.at()
	c.bounds(p.ready[:2*floatRegs], 0)
	c.times(p.free[:], 0)
	p.vector.walk(c)
	if p.window != nil {
		p.window.walk(c, p.slot)
	}
}

func (v *vectorUnit) walk(c *codec) {
	c.times(v.written[:], v.scatterLatency)
	c.times(v.read[:], v.scatterLatency+v.overwrite)
	c.times(v.queue.inOrder(), 0)
	for i := range v.pipeQueues {
		c.times(v.pipeQueues[i].inOrder(), 0)
	}
	for _, t := range [...]*Ticks{&v.sequenced, &v.configured, &v.trimmed, &v.booked, &v.addressed, &v.ordered} {
		c.time(t, 0)
	}
	if c.time(&v.transferred, v.turnaround) {
		v.direction = number(c, v.direction)
	}
	if c.time(&v.filled, v.lingers) {
		v.buffered = number(c, v.buffered)
	} else {
		v.buffered = 0
	}
}

func (w *window) walk(c *codec, slot Ticks) {
	// An instruction takes one place at most, so the nth is not needed for n slots.
	for _, q := range [...]*queue[bound]{&w.reorder, &w.integers, &w.floats, &w.loads} {
		c.bounds(q.inOrder(), slot)
	}
	c.bounds(w.stores.inOrder(), 0)
	for _, s := range w.pipes {
		s.walk(c)
	}
	c.times(w.addresses.inOrder(), 0)
	c.times(w.storeData.inOrder(), 0)
	c.time(&w.addressed, 0)
	// The next instruction retires no earlier than it is dispatched.
	w.retired = max(w.retired, until(c.floor-slot-1, Executing))
	w.retired = number(c, w.retired.plus(-c.now)).plus(c.now)
}

// walk takes the turns that have not ended, which are the last.
func (s *schedule) walk(c *codec) {
	over := len(s.turns)
	for over > 0 && s.turns[over-1].end >= c.floor {
		over--
	}
	over = number(c, over)
	clear(s.turns[:over])
	for i := over; i < len(s.turns); i++ {
		t := &s.turns[i]
		t.start, t.end = c.now+number(c, max(t.start, c.floor)-c.now), c.now+number(c, t.end-c.now)
	}
}

// codec writes values to a state, or reads them back.
type codec struct {
	bytes     []byte
	restoring bool
	now       Ticks
	floor     Ticks // nothing will start before this
}

// number saves n and returns it, or else returns the one that was saved.
func (c *codec) number(n int64) int64 {
	if !c.restoring {
		c.bytes = binary.AppendVarint(c.bytes, n)
		return n
	}
	n, size := binary.Varint(c.bytes)
	c.bytes = c.bytes[size:]
	return n
}

func number[T ~uint8 | ~int | ~int64 | ~uint64](c *codec, n T) T { return T(c.number(int64(n))) }

// times takes those that still matter, given that at most margin is ever added to them.
func (c *codec) times(list []Ticks, margin Ticks) { sparse(c, list, c.now, c.floor-margin, 0) }

// bounds takes those that still matter, given that each is needed at least a step after the one before.
func (c *codec) bounds(list []bound, step Ticks) {
	sparse(c, list, until(c.now, 0), until(c.floor, 0), until(step, 0))
}

// time takes one, and reports whether it still matters.
func (c *codec) time(t *Ticks, margin Ticks) bool {
	list := [...]Ticks{*t}
	c.times(list[:], margin)
	*t = list[0]
	return *t >= c.floor-margin
}

// sparse takes each value from least up, which rises by a step, after its index. The others come back as zero.
func sparse[T Ticks | bound](c *codec, list []T, origin, least, step T) {
	const end = -1
	if c.restoring {
		clear(list)
		for i := c.number(0); i != end; i = c.number(0) {
			list[i] = origin + T(c.number(0))
		}
		return
	}
	for i, t := range list {
		if t >= least {
			c.number(int64(i))
			c.number(int64(t - origin))
		}
		least += step
	}
	c.number(end)
}
