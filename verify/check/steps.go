package check

import (
	"fmt"
	"slices"
	"strings"
)

// Progress says how far a check has come.
type Progress struct {
	Done, Steps  int // a step takes a few runs, or many if it finds something
	Runs         int
	Instructions uint64
	VLEN         int // of the run that reports
}

// work is what a step does.
type work string

const (
	plainRun     work = "a plain run"
	inspecting   work = "heap blocks, alignment and reserved uses"
	otherChoices work = "the other legal choices"
	// These are added once a difference has been seen.
	tracingChoice work = "tracing a choice that changes the result"
	tracingVLEN   work = "tracing why the result changes"
)

// step is a part of a check that is still to do, or done.
type step struct {
	work
	vlen int
}

// expect adds a step to those that the progress counts, unless it is among them.
func (c *checker) expect(w work, vlen int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := (step{w, vlen}); !slices.Contains(c.todo, s) {
		c.todo = append(c.todo, s)
		c.progress.Steps++
	}
}

// did marks a step as done, unless the check has been stopped meanwhile.
func (c *checker) did(w work, vlen int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.todo, step{w, vlen}); i >= 0 && !c.stopped() {
		c.todo = slices.Delete(c.todo, i, i+1)
		c.progress.Done++
	}
}

// stopped reports whether the check has been ended early. Every run is then empty, and proves nothing.
func (c *checker) stopped() bool { return c.ctx.Err() != nil }

// left describes the steps that are not done, the most pressing first.
func (c *checker) left() (all []string) {
	for _, w := range []work{tracingChoice, tracingVLEN, plainRun, inspecting, otherChoices} {
		done := func(vlen int) bool { return !slices.Contains(c.todo, step{w, vlen}) }
		if vlens := slices.DeleteFunc(slices.Clone(c.VLENs), done); len(vlens) > 0 {
			all = append(all, fmt.Sprintf("%s at VLEN %s", w, listOf(vlens)))
		}
	}
	return all
}

func listOf(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}

func (c *checker) tell(r *run, instructions uint64, ended bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ended && !c.stopped() {
		c.progress.Runs++
	}
	c.progress.Instructions += instructions
	c.progress.VLEN = r.vlen
	c.incomplete = c.incomplete || r.cut
	if c.Progress != nil {
		c.Progress(c.progress)
	}
}
