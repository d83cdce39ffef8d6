package event

import (
	"iter"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Log is where engines put events until the observers take them.
type Log struct {
	batch     Batch
	first     map[uint64]uint32 // the site of the first instruction at each pc
	later     map[site]uint32
	observers []func(*Batch)
}

type site struct {
	pc   uint64
	inst isa.Inst
}

// These bounds keep a batch in the host's first cache.
const (
	batchSize    = 512
	maxAddresses = 2048
)

// Observe adds an observer.
func (l *Log) Observe(f func(*Batch)) {
	if !l.Observed() {
		l.first, l.later, l.batch.addresses = map[uint64]uint32{}, map[site]uint32{}, []uint64{0}
	}
	l.observers = append(l.observers, f)
}

// Observed reports whether anyone takes events.
func (l *Log) Observed() bool { return len(l.observers) > 0 }

// SetThread says whose events follow. The log must be empty.
func (l *Log) SetThread(id int) { l.batch.Thread = id }

// Prepare returns the part of an instruction's event that never changes.
func (l *Log) Prepare(pc uint64, in isa.Inst) Event {
	n := number(&l.batch, l.first, pc, in)
	if l.batch.insts[n] != in {
		n, l.batch.rewritten = number(&l.batch, l.later, site{pc, in}, in), true
	}
	return Event{PC: pc, Site: n}
}

// number returns the site that has a key, which is a new one for in if there is none.
func number[K comparable](b *Batch, sites map[K]uint32, key K, in isa.Inst) uint32 {
	n, known := sites[key]
	if !known {
		n = uint32(len(b.insts))
		sites[key], b.insts = n, append(b.insts, in)
	}
	return n
}

// SetVector fills in the state that a vector instruction finds.
func (l *Log) SetVector(e *Event, v *vstate.State) {
	e.VL, e.vtype = uint32(v.VL), uint16(v.VType)
	if v.VType.Ill() {
		e.vtype = IllegalType
	}
}

// SetScattered fills in the addresses of a strided or indexed access.
func (l *Log) SetScattered(e *Event, accesses iter.Seq2[uint64, []byte]) {
	at := len(l.batch.addresses)
	all := append(l.batch.addresses, 0)
	for addr := range accesses {
		all = append(all, addr)
	}
	all[at] = uint64(len(all) - at - 1)
	e.scattered, l.batch.addresses = uint32(at), all
}

// Add appends the events of instructions that have retired. No other may be half filled in.
func (l *Log) Add(events []Event) {
	l.batch.Events = append(l.batch.Events, events...)
	l.deliverIfFull()
}

func (l *Log) deliverIfFull() {
	if len(l.batch.Events) >= batchSize || len(l.batch.addresses) >= maxAddresses {
		l.Deliver()
		l.batch.addresses = l.batch.addresses[:1]
	}
}

// Deliver hands the observers the events so far.
func (l *Log) Deliver() {
	if len(l.batch.Events) == 0 {
		return
	}
	for _, observe := range l.observers {
		observe(&l.batch)
	}
	l.batch.Events = l.batch.Events[:0]
}
