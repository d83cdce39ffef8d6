package main

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/profile"
)

// knob is a parameter that the instruction rows do not settle.
type knob struct {
	name                     string // its table or class, a dot, and its key
	guess, least, most, step float64
	cores                    string // that share it, with spaces between
}

// allKnobs are those within L1. Every fit starts from the guesses, which are round or documented figures.
// That of first_fault_latency is how long the rows show that vmv.x.s takes to reach a scalar.
var allKnobs = []knob{
	{"vector.pipe_queue", 6, 2, 16, 1, "x60 c908"},
	{"vector.scatter_latency", 4, 0, 16, 1, "x60 c908"},
	{"vector.turnaround", 0, 0, 6, 0.25, "x60 c908"},
	{"vector.vtype_latency", 1, 0, 6, 0.5, "x60 c908"},
	{"vsetvli.latency", 3, 1, 8, 0.5, "x60 c908"},
	{"vector.first_fault_latency", 5, 1, 24, 1, "x60 c908"},
	{"mask count.latency", 5, 1, 12, 0.5, "x60 c908"},
	{"vector load.latency", 3, 1, 12, 0.5, "x60 c908"},
	{"other arithmetic.piece", 2, 1, 8, 0.5, "x60 c908"},
	{"l1.store_conflict", 0, 0, 8, 0.25, "x60"},
	{"l1.store_conflict", 0, 0, 8, 0.25, "c908"},

	{"vector.queue", 4, 1, 16, 1, "x280"},
	{"vector.pipe_queue", 8, 2, 16, 1, "x280"},
	{"vector.scatter_latency", 4, 0, 16, 1, "x280"},
	{"vector.first_fault_latency", 9, 1, 24, 1, "x280"},
	{"vector.store_lead", 3, 0, 6, 0.5, "x280"},
	{"mask count.latency", 11, 1, 14, 0.5, "x280"},
	{"vector load.latency", 4, 1, 12, 0.5, "x280"},
	{"indexed.per_field", 1, 0.5, 4, 0.05, "x280"},
	{"l1.scatter_conflict", 0, 0, 100, 2, "x280"},
	{"l1.partial_hit", 0, 0, 8, 0.5, "x280"},
	{"segment store.per_beat", 1.5, 1, 4, 0.25, "x280"},
	{"vector.overwrite_latency", 2, 0, 6, 0.5, "x280"},
	{"vector.order_latency", 2, 0, 10, 0.5, "x280"},

	{"vector.pipe_queue", 8, 2, 32, 1, "x100"},
	{"vector.scatter_latency", 4, 0, 16, 1, "x100"},
	{"vector.first_fault_latency", 6, 1, 24, 1, "x100"},
	{"vector.store_lead", 3, 0, 6, 0.5, "x100"},
	{"compare.latency", 3, 1, 6, 0.5, "x100"},
	{"vector load.latency", 3, 1, 12, 0.5, "x100"},
	{"l1.store_conflict", 0, 0, 8, 0.25, "x100"},
	{"other arithmetic.piece", 2, 1, 8, 0.5, "x100"},
	{"vector.overwrite_latency", 2, 0, 6, 0.5, "x100"},
	{"vector.order_latency", 2, 0, 10, 0.5, "x100"},
	{"multiply and float.latency", 4, 2, 6, 0.5, "x100"},
	{"vector load.per_beat", 0.5, 0.5, 1, 0.125, "x100"},
	{"vector store.misaligned_share", 0, 0, 1, 0.05, "x100"},

	{"vector.pipe_queue", 6, 2, 16, 1, "a100"},
	{"vector.scatter_latency", 4, 0, 16, 1, "a100"},
	{"vector.turnaround", 0, 0, 6, 0.25, "a100"},
	{"vector.vtype_latency", 1, 0, 8, 0.5, "a100"},
	{"vsetvli.latency", 3, 1, 8, 0.5, "a100"},
	{"vector.first_fault_latency", 6, 1, 24, 1, "a100"},
	{"mask count.latency", 5, 1, 12, 0.5, "a100"},
	{"vector load.latency", 3, 1, 12, 0.5, "a100"},
	{"l1.store_conflict", 0, 0, 8, 0.25, "a100"},
	{"l1.partial_hit", 0, 0, 8, 0.5, "a100"},
	{"gather.piece", 1, 1, 8, 0.5, "a100"},
	{"half width.piece", 8, 1, 16, 1, "a100"},
	{"vector store.misaligned_share", 0, 0, 1, 0.05, "a100"},
}

func (k *knob) turns(p *profile.Profile) bool {
	return slices.Contains(strings.Fields(k.cores), p.Name)
}

func pipelineKnobs(family []*core) []knob {
	return slices.DeleteFunc(slices.Clone(allKnobs), func(k knob) bool {
		return !slices.ContainsFunc(family, func(c *core) bool { return k.turns(c.profile) })
	})
}

// level is a cache beyond the first, or the memory.
type level struct {
	knobs       []knob
	above, upTo int // the bytes of data that it mostly serves
}

func levels(p *profile.Profile) (list []level) {
	inner := p.L1.Size
	add := func(name string, upTo int, read, write, step float64) {
		list = append(list, level{above: inner * 3 / 2, upTo: upTo, knobs: []knob{
			{name + ".prefetched_latency", read, 0, 200 * step, step, p.Name},
			{name + ".read_line", read, read / 2, 200, step, p.Name},
			{name + ".write_line", write, 0, 200, step, p.Name},
			{name + ".write_around", max(write, step), step, 200, step, p.Name},
			{name + ".scatter_around", 0, 0, 20, 0.5, p.Name},
			{name + ".misaligned_line", step, 0, 60, step, p.Name},
		}})
	}
	write := 0.0
	if p.L2.Duplex { // a channel for writes is presumably like that for reads
		write = 4
	}
	add("l2", p.L2.Size*3/4, 4, write, 0.5)
	list[0].knobs = append(list[0].knobs, knob{"l1.partial_write", 0, 0, 20, 0.5, p.Name})
	inner = p.L2.Size
	if p.L3.Size > 0 {
		add("l3", p.L3.Size*3/4, 8, 0, 0.5)
		inner = p.L3.Size
	}
	add("memory", math.MaxInt, 16, 16, 1)
	memory := &list[len(list)-1]
	memory.knobs = append(memory.knobs, knob{"memory.page_crossing", 0, 0, 600, 20, "a100"}) // the others come out at zero
	if !p.L1.StoreFetches {
		// A line costs the memory the same however it is written, unless the core reads it first.
		memory.knobs = slices.DeleteFunc(memory.knobs, func(k knob) bool { return k.name == "memory.write_around" })
	}
	return list
}

func (k *knob) set(p *profile.Profile, value float64) {
	table, key, _ := strings.Cut(k.name, ".")
	holder := field(reflect.ValueOf(p).Elem(), table)
	if !holder.IsValid() {
		holder = reflect.ValueOf(p.Class(table)).Elem()
	}
	f := field(holder, key)
	f.Set(reflect.ValueOf(value).Convert(f.Type()))
}

// field returns the field of a struct that has a key in the file, if there is one.
func field(v reflect.Value, key string) reflect.Value {
	for _, f := range reflect.VisibleFields(v.Type()) {
		if f.Tag.Get("toml") == key {
			return v.FieldByIndex(f.Index)
		}
	}
	return reflect.Value{}
}
