package sim

import (
	"fmt"
	"path"

	"github.com/rvsim/rvsim/internal/isa"
)

// Counts says how many instructions retired.
type Counts struct {
	Instructions uint64 `json:"instructions"`
	// Vector includes Vsetvli, which includes vsetivli and vsetvl.
	Vector  uint64 `json:"vector_instructions"`
	Vsetvli uint64 `json:"vsetvli"`
}

// Stats holds the counts of a run, and those of each function without its callees.
type Stats struct {
	Counts
	Functions map[string]Counts `json:"functions"`
	// VsetvliSites counts each vsetvli, by the name of its file and then its address there, as "0x1a4".
	VsetvliSites map[string]map[string]uint64 `json:"vsetvli_sites,omitempty"`
}

// CodeName returns the name that reports list the code at pc under: its function, or else its
// library, as "(libc.so.6)", or else "(unknown)".
func (m *Machine) CodeName(pc uint64) string {
	images := m.process.Images()
	if symbol, ok := images.Symbol(pc); ok {
		return symbol.Name
	}
	if l, ok := images.At(pc); ok && l.Image != images[0].Image {
		return "(" + path.Base(l.Name) + ")"
	}
	return "(unknown)"
}

// Stats returns the counts so far. They are kept only under Options.Stats.
func (m *Machine) Stats() Stats {
	all := counts{}
	for e := range m.engines {
		e.Counts(all.add)
	}
	stats := Stats{Functions: map[string]Counts{}, VsetvliSites: map[string]map[string]uint64{}}
	for _, c := range []counts{all, m.closedCounts} {
		for at, n := range c {
			name, r := m.CodeName(at.pc), m.XLEN().Decode(at.word).Op.Info()
			stats.Counts, stats.Functions[name] = stats.plus(r, n), stats.Functions[name].plus(r, n)
			if r.Unit == isa.VectorConfig {
				m.countSite(stats.VsetvliSites, at.pc, n)
			}
		}
	}
	return stats
}

// Counts returns those of Stats for the whole run, at less cost.
func (m *Machine) Counts() (total Counts) {
	add := func(_ uint64, word uint32, n uint64) { total = total.plus(m.XLEN().Decode(word).Op.Info(), n) }
	for e := range m.engines {
		e.Counts(add)
	}
	for at, n := range m.closedCounts {
		add(at.pc, at.word, n)
	}
	return total
}

func (m *Machine) countSite(sites map[string]map[string]uint64, pc, n uint64) {
	l, ok := m.process.Images().At(pc)
	if !ok {
		return
	}
	file := path.Base(l.Name)
	if sites[file] == nil {
		sites[file] = map[string]uint64{}
	}
	sites[file][fmt.Sprintf("%#x", pc-l.Bias)] += n
}

func (c Counts) plus(r *isa.Info, n uint64) Counts {
	c.Instructions += n
	if r.IsVector() {
		c.Vector += n
	}
	if r.Unit == isa.VectorConfig {
		c.Vsetvli += n
	}
	return c
}

type counts map[site]uint64

type site struct {
	pc   uint64
	word uint32
}

func (c counts) add(pc uint64, word uint32, n uint64) {
	if n > 0 {
		c[site{pc, word}] += n
	}
}
