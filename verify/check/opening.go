package check

import (
	"context"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/heap"
	"github.com/rvsim/rvsim/internal/observers/snapshot"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/internal/outcome"
)

// opening is what a program does before it can tell one machine from another. It runs once, and the
// runs of a check start where it ends.
type opening struct {
	*snapshot.Snapshot
	blocks []heap.Block // that it has allocated
}

// runOpening leaves c.opening nil if the runs have to start at the beginning.
func (c *checker) runOpening() {
	if c.program.System() != sim.Linux || c.program.XLEN() != isa.RV64 {
		return
	}
	c.run(machine{vlen: c.VLENs[0], opens: true, leads: true}, sim.NoLimit, func(m *sim.Machine, _ *run) (runner, func()) {
		allocator, recorder := heap.Attach(m, nil), snapshot.Record(m)
		return recorder.Run, func() {
			c.loaded = m.Loaded()
			if blocks, ok := allocator.Allocated(); ok {
				if s := recorder.Snapshot(); s != nil {
					c.opening = &opening{s, blocks}
				}
			}
		}
	})
}

// start returns the machine of a run, past the opening if it can be.
func (c *checker) start(r *run) (*sim.Machine, error) {
	if c.stopped() {
		return nil, context.Cause(c.ctx)
	}
	m, err := c.load(r)
	if err != nil || c.opening == nil || r.whole {
		return m, err
	}
	if c.opening.Restore(c.ctx, m) == nil {
		r.skipped = c.opening
		return m, nil
	}
	// Something on the host has changed, as the files in /proc do.
	m.Close()
	r.Ending = outcome.Ending{}
	return c.load(r)
}

// load returns the machine of a run, before its first instruction.
func (c *checker) load(r *run) (*sim.Machine, error) {
	m, err := r.Start(c.program, c.guestOn(r.machine), c.input)
	if err == nil {
		c.timetable.keep(m, r.leads)
	}
	r.leads = false // a repeat follows
	return m, err
}

// wholeLimit returns a run's limit, which leaves out the opening, as its machine counts.
func (c *checker) wholeLimit(r *run, limit uint64) uint64 {
	if r.skipped == nil && c.opening != nil {
		return max(limit, limit+c.opening.Retired) // the sum overflows if there is no limit
	}
	return limit
}

// maxInsts returns Options.MaxInsts, which includes the opening, as a run's machine counts.
func (c *checker) maxInsts(r *run) uint64 {
	if r.skipped != nil {
		return c.MaxInsts - min(r.skipped.Retired, c.MaxInsts)
	}
	return c.MaxInsts
}

// allocated returns the blocks of the heap that a run starts with.
func (r *run) allocated() []heap.Block {
	if r.skipped == nil {
		return nil
	}
	return r.skipped.blocks
}
