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
	tableBits   = 16
	maxSize     = 48 << 20 // past which all is forgotten
	moveSize    = 256      // besides its lists
	trafficSize = 128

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

// move is what a run did, from one state and with certain facts. What skim needs comes first.
type move struct {
	run     *Run
	took    Ticks
	repeats uint64 // that the sites have not been charged for
	// What came next the last time, by the fact of its ending, which spares a look in the table.
	thenHits [ways]*move
	toHash   uint64

	from, to *state
	digest   uint64 // of the facts
	onlyHits bool   // they are all zero but the last
	next     *move  // in its place in the table
	then     [ways]*move
	facts    []Fact
	traffic  *traffic // nil if it made no requests
}

// traffic is what a move asked of the links, and how it found them, with times from its start.
type traffic struct {
	requests []request
	channels channels
}

func newMemo(p *Pipeline) memo {
	return memo{pipeline: p, last: new(move), states: map[string]*state{}, table: new([1 << tableBits]*move), credit: maxCredit}
}

// ways is how many facts a branch or jump can have.
const ways = (taken | mispredicted) + 1

// digest returns a hash of facts, which is the last of them if the others are zero.
func digest(facts []Fact) (sum uint64) {
	for _, f := range facts {
		sum = sum*31 + uint64(f)
	}
	return sum
}

// place returns where the table has a run's moves from the present state.
func (m *memo) place(run *Run, digest uint64) **move {
	return &m.table[mix(m.last.toHash+run.hash, digest)>>(64-tableBits)]
}

// timeHits is time, for a run whose only fact that is not zero is that of its ending.
func (m *memo) timeHits(run *Run, ending Fact) {
	last := m.last
	for known := *m.place(run, uint64(ending)); known != nil; known = known.next {
		if known.from == last.to && known.run == run && known.onlyHits && known.digest == uint64(ending) {
			m.repeat(known)
			last.thenHits[ending] = known
			return
		}
	}
	facts := m.zeros[:len(run.probes)]
	facts[len(facts)-1] = ending
	last.thenHits[ending] = m.find(run, facts)
	facts[len(facts)-1] = 0
}

// time is Pipeline.Time, except that sites may not be charged until settle.
func (m *memo) time(run *Run, facts []Fact) {
	then := &m.last.then[0]
	if len(facts) > 0 {
		then = &m.last.then[facts[len(facts)-1]%ways]
	}
	if next := *then; next != nil && next.isFor(run, facts) && m.serves(next.traffic) {
		m.repeat(next)
		return
	}
	*then = m.find(run, facts)
}

func (v *move) isFor(run *Run, facts []Fact) bool {
	return v.run == run && slices.Equal(v.facts, facts)
}

// serves makes a move's requests, if the links serve them now as they did then.
func (m *memo) serves(t *traffic) bool {
	return t == nil || m.pipeline.links.repeat(t.requests, m.pipeline.Now)
}

func (m *memo) repeat(known *move) {
	if known.repeats == 0 {
		m.unpaid = append(m.unpaid, known)
	}
	known.repeats++
	m.credit += known.run.Len()
	m.arrive(known, known.took)
}

// arrive follows moves that were counted, of which it is given the last.
func (m *memo) arrive(last *move, took Ticks) {
	m.pipeline.Now += took
	if last != m.last || took > 0 {
		m.last, m.behind = last, true
	}
}

// find times a run by a move from the table, or by a new one, and returns that. At rest it returns nil.
func (m *memo) find(run *Run, facts []Fact) *move {
	from := m.last.to
	if from == nil {
		m.rest(run, facts)
		return nil
	}
	sum := digest(facts)
	place, others := m.place(run, sum), 0
	for known := *place; known != nil; known = known.next {
		if known.from != from || known.digest != sum {
			continue
		}
		if known.isFor(run, facts) && m.serves(known.traffic) {
			m.repeat(known)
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
		m.last = new(move)
		m.reach(m.last)
	}
}

func (m *memo) learn(run *Run, facts []Fact) *move {
	p := m.catchUp()
	start := p.Now
	learned := &move{from: m.last.to, run: run, facts: slices.Clone(facts), digest: digest(facts)}
	learned.onlyHits = len(facts) > 0 && !slices.ContainsFunc(facts[:len(facts)-1], func(f Fact) bool { return f != 0 })
	found := p.links.channels
	p.links.logging, p.links.log = true, p.links.log[:0]
	p.Time(run, facts)
	p.links.logging = false
	if len(p.links.log) > 0 {
		learned.traffic = &traffic{make([]request, len(p.links.log)), found.plus(-start)}
		for i, r := range p.links.log {
			learned.traffic.requests[i] = request{r.line, r.asked - start, r.served - start}
		}
		m.size += trafficSize + 24*len(p.links.log)
	}
	learned.took = p.Now - start
	m.reach(learned)
	m.last = learned
	m.size += moveSize + 8*len(facts)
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

// reach makes a move lead to the state that the pipeline is in.
func (m *memo) reach(by *move) {
	m.scratch = m.pipeline.save(m.scratch[:0])
	s := m.states[string(m.scratch)]
	if s == nil {
		s = &state{slices.Clone(m.scratch), mix(uint64(len(m.states)), 1<<40)}
		m.states[string(m.scratch)] = s
		m.size += moveSize + 2*len(s.bytes)
	}
	by.to, by.toHash = s, s.hash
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
		if known.traffic != nil {
			p.links.channels = known.traffic.channels.plus(now)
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
