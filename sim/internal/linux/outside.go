package linux

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/rvsim/rvsim/internal/hostsignal"
)

// outside is how the scheduler hears of what happens beyond the guest.
type outside struct {
	// errands counts the goroutines that work for the guest, each of which will post once.
	errands  int
	programs int // those of the host that the guest has started, and that have not ended
	// polling holds the sleepers that wait for something of which the host gives no notice.
	polling   waitQueue
	pollDelay time.Duration
	closed    chan struct{}
	marked    chan struct{} // hears that all signals before a hostsignal.Mark have been posted

	mu     sync.Mutex
	posted []func()
	bell   chan struct{}
	poller *hostPoller // nil until a file of the host is waited for; only the scheduler sets it
}

// Polling begins often, as a lock is seldom held for long, and then slows down.
const (
	minPollDelay = 100 * time.Microsecond
	maxPollDelay = 5 * time.Millisecond
)

// post has the scheduler call f. Any goroutine may call it.
func (o *outside) post(f func()) {
	o.mu.Lock()
	o.posted = append(o.posted, f)
	o.mu.Unlock()
	o.ring()
}

// ring ends the scheduler's sleep, or the next one. Any goroutine may call it.
func (o *outside) ring() {
	o.mu.Lock()
	defer o.mu.Unlock()
	select {
	case o.bell <- struct{}{}:
	default:
	}
	if o.poller != nil {
		o.poller.ring()
	}
}

// errand runs work on another goroutine, and then what it returns on the scheduler's.
func (o *outside) errand(work func() (then func())) {
	o.errands++
	go func() {
		then := work()
		o.post(func() {
			o.errands--
			then()
		})
	}()
}

// takeNews acts on all that has happened, without waiting.
func (o *outside) takeNews() {
	select {
	case <-o.bell:
	default:
	}
	o.mu.Lock()
	posted := o.posted
	o.posted = nil
	o.mu.Unlock()
	for _, f := range posted {
		f()
	}
	o.takeFileNews()
	o.polling.wakeAll()
}

func (o *outside) takeFileNews() {
	if o.poller != nil {
		o.poller.wait(0)
	}
}

// watch wakes s when a file of the host may have become ready.
func (o *outside) watch(f *hostFile, s *sleeper, want events) {
	if o.poller == nil {
		o.mu.Lock()
		o.poller = newHostPoller()
		o.mu.Unlock()
	}
	if o.poller == nil || !o.poller.watch(f, s, want) {
		o.polling.add(s)
	}
}

// awaited reports whether anything but a signal could come from outside and wake a thread.
func (o *outside) awaited() bool {
	return o.errands > 0 || o.programs > 0 || o.polling.hasSleepers() || o.poller != nil && o.poller.awaited()
}

// sleep waits for news, but no longer than span.
func (o *outside) sleep(ctx context.Context, span time.Duration) {
	if o.polling.hasSleepers() {
		o.pollDelay = min(max(2*o.pollDelay, minPollDelay), maxPollDelay)
		span = min(span, o.pollDelay)
	}
	switch {
	case len(o.bell) > 0:
	case o.poller != nil:
		defer context.AfterFunc(ctx, o.ring)()
		o.poller.wait(span)
	case span < time.Millisecond && hostSleep(span): // Go's timers are too coarse for it
	default:
		select {
		case <-ctx.Done():
		case <-time.After(span):
		case <-o.bell:
		}
	}
}

func (o *outside) close() {
	select {
	case <-o.closed:
		return
	default:
		close(o.closed)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.poller != nil {
		o.poller.close()
		o.poller = nil
	}
}

// relaySignals passes on the caller's signals until the machine is closed.
func (p *Process) relaySignals(signals <-chan os.Signal) {
	for {
		select {
		case <-p.outside.closed:
			return
		case s, open := <-signals:
			if !open {
				p.outside.post(func() { p.opts.Host.Signals = nil })
				return
			}
			if s == (hostsignal.Received{}) {
				p.outside.marked <- struct{}{}
				continue
			}
			p.outside.post(func() { p.takeHostSignal(p.describeHostSignal(s)) })
		}
	}
}
