package model

import "github.com/rvsim/rvsim/sim/internal/event"

// storeHistory finds the store that a scalar load depends on, and predicts which loads have one.
type storeHistory struct {
	depth uint64 // of the store queue; earlier stores are in the cache
	count uint64
	// latest holds the last store to each word, by the low bits of its address.
	latest [256]pastStore
	// doubts holds, by the low bits of a load's pc, for how many more times it waits.
	doubts [1024]uint8
}

type pastStore struct {
	word, count uint64
	bytes       uint8 // a bit for each
}

// lastingDoubt is how often a load must meet no store before it goes ahead of stores again.
const lastingDoubt = 63

// note records a store, or returns the facts of a load.
func (h *storeHistory) note(e *event.Event, size uint8, write bool) Fact {
	at, bytes := e.Addr/word, uint8((1<<size-1)<<(e.Addr%word))
	store := &h.latest[at%uint64(len(h.latest))]
	if write {
		h.count++
		*store = pastStore{at, h.count, bytes}
		return 0
	}
	doubt := &h.doubts[e.PC>>1%uint64(len(h.doubts))]
	f := flagIf(*doubt > 0, expected)
	if ago := h.count - store.count + 1; store.word == at && store.bytes&bytes != 0 && ago <= h.depth {
		*doubt = lastingDoubt
		return f | numbered(int(ago)) | flagIf(bytes&^store.bytes != 0, overlaps)
	}
	*doubt = max(*doubt, 1) - 1
	return f
}
