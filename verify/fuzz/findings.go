package fuzz

import (
	"context"
	"strings"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/verify/internal/shrink"
)

// classify reduces a program before it groups it. That outputs differ says nothing of the cause,
// but the intrinsics that are left do.
func (c *Campaign) classify(ctx context.Context, f *Finding) error {
	c.mu.Lock()
	err := c.announce(f)
	c.mu.Unlock()
	if err == nil {
		err = c.reduce(ctx, f)
	}
	if used := shrink.Intrinsics(f.Program); len(used) > 0 {
		f.Signature += ", with " + strings.Join(used, " ")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.add(f)
	return err
}

// maxDuplicates keeps a common failure from filling the disk.
const maxDuplicates = 100

func (c *Campaign) record(f *Finding) (isNew bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.report.Findings) > 0 && !c.KeepGoing {
		return false, nil
	}
	first := c.report.add(f)
	if first.Count <= maxDuplicates {
		f.Count = first.Count
		err = c.announce(f)
	}
	return first == f, err
}

func (c *Campaign) announce(f *Finding) error {
	if c.Found == nil {
		return nil
	}
	return c.Found(f)
}

func (c *Campaign) reduce(ctx context.Context, f *Finding) error {
	src, failure := c.Checker.Reduce(ctx, compiler.Source{Name: f.Name, Text: []byte(f.Program)}, &f.Failure)
	c.mu.Lock()
	defer c.mu.Unlock()
	f.Program, f.Failure, f.Reduced = string(src.Text), *failure, true
	return c.announce(f)
}

const (
	shortProgram = 30   // lines
	maxSought    = 1000 // programs
)

// seekShorter goes on past the one finding if that has stayed long, as when it needs many registers
// in use. The shortest program of its signature then stands for it, and the rest are duplicates.
func (c *Campaign) seekShorter(ctx context.Context) error {
	best := c.report.Findings[0]
	for n, i := 0, best.Index; n < maxSought && best.lines() > shortProgram; n++ {
		if i += max(c.Shards, 1); c.Count > 0 && i >= c.Count || ctx.Err() != nil {
			break
		}
		f := c.check(ctx, i)
		if f == nil || f.Signature != best.Signature {
			continue
		}
		if err := c.reduce(ctx, f); err != nil {
			return err
		}
		c.Checked.Add(1)
		if f.lines() < best.lines() {
			best, f = f, best
		}
		c.report.Findings[0] = best
		c.report.add(f)
	}
	return nil
}

func (f *Finding) lines() int { return strings.Count(f.Program, "\n") }
