package linux

import (
	"context"
	"math"
	"time"

	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/system"
)

// NoLimit lets Run go on until the program ends.
const NoLimit = math.MaxUint64

const (
	// A turn is short when threads compete, since one may be spinning on another's lock.
	sharedTurn = 1 << 16
	soleTurn   = 1 << 20
)

// Run executes n more instructions, give or take the engine's overshoot, or until the first process
// ends. The only error is the context's, after which Run can be called again.
func (p *Process) Run(ctx context.Context, n uint64) (system.Outcome, error) {
	start := p.retired
	p.ctx = ctx
	for p.outcome == nil {
		if err := ctx.Err(); err != nil {
			if p.debugger.catching {
				p.unpark()
			}
			return system.Outcome{}, err
		}
		used := p.retired - start
		if used >= n || p.outliving && !p.Outlived() {
			return system.Outcome{Kind: system.LimitReached}, nil
		}
		if p.turnLeft == 0 || !p.current.running() {
			if !p.nextTurn() {
				p.turnLeft = 0
				if p.outcome == nil && (!p.outliving || p.Outlived()) && !p.idle(ctx) {
					return system.Outcome{Kind: system.Deadlocked}, nil
				}
				continue
			}
		}
		if pause := p.current.run(min(p.turnLeft, n-used)); pause != nil {
			return *pause, nil
		}
	}
	return *p.outcome, nil
}

// run executes until the thread traps or has retired n instructions.
func (t *thread) run(n uint64) *system.Outcome {
	p, h := t.p, t.hart
	if caught := t.deliverSignals(); caught != nil || !t.running() {
		return caught
	}
	before := h.Instret
	stop, busError := t.runEngine(before + n)
	done := h.Instret - before
	p.retired += done
	p.turnLeft -= min(done, p.turnLeft)
	if p.crowded() {
		// Only here, so that the times that a simple program sees do not depend on its compiler.
		p.clock.work(time.Duration(done))
	}
	p.heedHost(t.group)
	switch {
	case stop == nil, t.dead, t.group.stopped && stop.Cause == hart.Ecall: // it makes the call once it is continued
		return nil
	case stop.Cause == hart.Paused:
		return &system.Outcome{Kind: system.Paused, Stop: stop}
	case stop.Cause == hart.Ecall:
		t.syscall()
	case busError:
		t.busError(stop)
	default:
		t.trap(stop)
	}
	h.Reservation = hart.Reservation{}
	if !t.running() {
		return nil
	}
	return t.deliverSignals()
}

// nextTurn takes in what has happened meanwhile, and makes current the next thread that can run.
func (p *Process) nextTurn() bool {
	p.outside.takeNews()
	p.fireTimers()
	p.wakeDue()
	if p.current.wait == nil {
		p.current.wake()
	}
	for range len(p.ready) {
		if p.outcome != nil {
			break
		}
		t := p.ready[0]
		p.ready, t.queued = p.ready[1:], false
		p.heedHost(t.group)
		switch {
		case t.dead || t.halted(): // whatever lets it go on wakes it again
		case p.debugger.holds(t):
			t.wake()
		case t.resume():
			p.switchTo(t)
			p.turnLeft, p.outside.pollDelay = soleTurn, 0
			if p.crowded() {
				p.turnLeft = p.nextSharedTurn()
			}
			return true
		}
	}
	return false
}

// nextSharedTurn varies the turns, in the same way in every run. Equal ones can keep step with a loop, so that
// another thread only ever finds a lock taken.
func (p *Process) nextSharedTurn() uint64 {
	const goldenRatio = 40503 // of sharedTurn, whose multiples spread most evenly
	p.turns++
	return sharedTurn/2 + p.turns*goldenRatio%sharedTurn
}

// crowded reports whether the current thread has anything to give way to.
func (p *Process) crowded() bool { return len(p.threads) > 1 || len(p.timers) > 0 }

func (p *Process) switchTo(t *thread) {
	if t == p.current {
		return
	}
	if p.current.wait == nil {
		p.current.wake()
	}
	p.chargeTime()
	p.current, t.hart.Reservation = t, hart.Reservation{}
}

// idle waits until some thread may be able to run. It reports false if none ever will.
func (p *Process) idle(ctx context.Context) bool {
	if len(p.ready) > 0 {
		return true
	}
	p.releaseStreams()
	start, deadline := p.clock.now(), p.nextTimer()
	if len(p.deadlines) > 0 {
		deadline = min(deadline, p.deadlines[0].deadline)
	}
	span := max(deadline-start, 0)
	switch {
	case deadline == forever && p.opts.Host.Signals == nil && !p.outside.awaited():
		return false
	case p.clock.real || deadline == forever || p.outside.awaited():
		began := time.Now()
		p.outside.sleep(ctx, span)
		span = min(span, time.Since(began))
	}
	if deadline != forever { // otherwise what the guest sees would depend on how quick its input is
		p.clock.advance(span)
	}
	p.clock.idle += p.clock.now() - start
	return true
}

func (t *thread) yield() result {
	t.p.turnLeft = 0
	return ok
}
