package model

import "slices"

// memo stands in for a pipeline. It remembers the move from one state to the next that each run
// made, and when one comes again only counts it. The result is exactly the pipeline's own.
type memo struct {
	pipeline *Pipeline
	last     *move // that the pipeline made; one to nowhere if its state is not known
	behind   bool  // of the pipeline, only Now and the links are up to date

	states  map[string]*state
	table   *[1 << tableBits]*move // by hash
	size    int                    // roughly, in bytes
	unpaid  []*move                // those with repeats
	scratch []byte
	zeros   [longestRun]Fact

	// Learning a move costs many times what timing it does. So where moves seldom repeat, the credit
	// runs out, and the pipeline works alone for a number of runs.
	credit, resting int
}

const (
	tableBits = 16
	maxSize   = 48 << 20 // past which all is forgotten
	moveSize  = 256      // besides its lists

	// maxAlike bounds the moves that differ only in how long they waited for the links.
	maxAlike = 6

	// Credit counts instructions: those of a repeat add to it, and learning a move takes some
	// away, with one more for each byte of its state.
	learningCost = 60
	maxCredit    = 20_000 * learningCost
	trialCredit  = 400 * learningCost // after a rest
	restLength   = 50_000
)

type state struct {
	bytes []byte
	hash  uint64
}

// move is what a run did, from one state and with certain facts.
type move struct {
	run     *Run
	took    Ticks
	repeats uint64 // that the sites have not been charged for
	// What came next the last time, which spares a look in the table.
	thenHits [ways]*move
	then     *move

	from, to *state
	facts    []Fact
	requests []request // with times from its start
	channels *channels // as it found them, likewise, if it made requests
	next     *move     // in its place in the table
}

func newMemo(p *Pipeline) *memo {
	return &memo{pipeline: p, last: new(move), states: map[string]*state{}, table: new([1 << tableBits]*move), credit: maxCredit}
}

// ways is how many facts a branch or jump can have.
const ways = (taken | mispredicted) + 1

// timeHits is time, for a run whose only fact that is not zero is that of its ending.
func (m *memo) timeHits(run *Run, ending Fact) {
	last, facts := m.last, m.zeros[:len(run.probes)]
	facts[len(facts)-1] = ending
	last.thenHits[ending] = m.find(run, facts)
	facts[len(facts)-1] = 0
}

// time is Pipeline.Time, except that sites may not be charged until settle.
func (m *memo) time(run *Run, facts []Fact) {
	last := m.last
	if next := last.then; next == nil || !m.repeats(next, run, facts) {
		last.then = m.find(run, facts)
	}
}

// repeats makes a move from the present state again, if it is the one for this run.
func (m *memo) repeats(known *move, run *Run, facts []Fact) bool {
	p := m.pipeline
	if known.run != run || !slices.Equal(known.facts, facts) || len(known.requests) > 0 && !p.links.repeat(known.requests, p.Now) {
		return false
	}
	m.count(known)
	m.arrive(known, known.took, run.Len())
	return true
}

func (m *memo) count(known *move) {
	if known.repeats == 0 {
		m.unpaid = append(m.unpaid, known)
	}
	known.repeats++
}

// arrive follows moves that were counted, of which it is given the last.
func (m *memo) arrive(last *move, took Ticks, instructions int) {
	if instructions == 0 {
		return
	}
	m.pipeline.Now += took
	m.last, m.behind, m.credit = last, true, m.credit+instructions
}

// find times a run by a move from the table, or by a new one, and returns that. At rest it returns nil.
func (m *memo) find(run *Run, facts []Fact) *move {
	from := m.last.to
	if from == nil {
		m.rest(run, facts)
		return nil
	}
	hash := from.hash ^ run.hash
	for _, f := range facts {
		hash = hash*31 + uint64(f)
	}
	place, others := &m.table[mix(hash, 0)>>(64-tableBits)], 0
	for known := *place; known != nil; known = known.next {
		if known.from != from {
			continue
		}
		if m.repeats(known, run, facts) {
			return known
		}
		others++
	}
	learned := m.learn(run, facts)
	if others < maxAlike {
		learned.next, *place = *place, learned
	}
	m.review()
	return learned
}

// rest leaves a run to the pipeline.
func (m *memo) rest(run *Run, facts []Fact) {
	m.pipeline.Time(run, facts)
	m.resting--
	if m.resting <= 0 {
		m.last = &move{to: m.current()}
	}
}

func (m *memo) learn(run *Run, facts []Fact) *move {
	p := m.catchUp()
	start := p.Now
	learned := &move{from: m.last.to, run: run, facts: slices.Clone(facts)}
	found := p.links.channels
	p.links.logging, p.links.log = true, p.links.log[:0]
	p.Time(run, facts)
	p.links.logging = false
	for _, r := range p.links.log {
		learned.requests = append(learned.requests, request{r.line, r.asked - start, r.served - start})
	}
	if len(learned.requests) > 0 {
		learned.channels = new(found.plus(-start))
	}
	learned.to, learned.took = m.current(), p.Now-start
	m.last = learned
	m.size += moveSize + 8*len(facts) + 24*len(learned.requests)
	return learned
}

// review keeps the memo from taking more time than it saves, or too much memory.
func (m *memo) review() {
	if m.size > maxSize {
		m.settle()
		m.bypass()
		clear(m.states)
		clear(m.table[:])
		m.size = 0
	}
	m.credit = min(m.credit, maxCredit) - learningCost - len(m.scratch)
	if m.credit < 0 {
		m.bypass()
		m.credit, m.resting = trialCredit, restLength
	}
}

// current returns the state that the pipeline is in.
func (m *memo) current() *state {
	m.scratch = m.pipeline.save(m.scratch[:0])
	s := m.states[string(m.scratch)]
	if s == nil {
		s = &state{slices.Clone(m.scratch), mix(uint64(len(m.states)), 1<<40)}
		m.states[string(m.scratch)] = s
		m.size += moveSize + 2*len(s.bytes)
	}
	return s
}

// catchUp returns the pipeline, brought up to date.
func (m *memo) catchUp() *Pipeline {
	if m.behind {
		m.pipeline.restore(m.last.to.bytes)
		m.behind = false
	}
	return m.pipeline
}

// bypass returns the pipeline, for the caller to drive.
func (m *memo) bypass() *Pipeline {
	p := m.catchUp()
	if m.last.to != nil {
		m.last = new(move)
	}
	return p
}

// settle charges the sites for the repeats so far. It times each move once more to see whose they are.
func (m *memo) settle() {
	if len(m.unpaid) == 0 {
		return
	}
	p := m.catchUp()
	now, channels, saved := p.Now, p.links.channels, p.save(nil)
	for _, known := range m.unpaid {
		p.restore(known.from.bytes)
		if known.channels != nil {
			p.links.channels = known.channels.plus(now)
		}
		facts := known.facts
		for _, site := range known.run.sites {
			var once Account
			facts = p.step(site, facts, &once)
			site.Account.addTimes(&once, known.repeats)
		}
		known.repeats, p.Now = 0, now
	}
	p.restore(saved)
	p.links.channels, m.unpaid = channels, m.unpaid[:0]
}
