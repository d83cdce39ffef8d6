package fuzz

import (
	"cmp"
	"slices"
)

// Report is the result of a campaign, or of several shards together.
type Report struct {
	Programs    uint64     `json:"programs"`
	Interrupted bool       `json:"interrupted"`
	Findings    []*Finding `json:"findings"`
}

// Finding is one kind of failure, with a program that shows it.
type Finding struct {
	Failure
	Count uint64 `json:"count"` // programs that failed this way

	Seed    uint64 `json:"seed"`
	Index   uint64 `json:"index"` // of the program in its campaign
	Name    string `json:"name"`
	Program string `json:"program"`
	Reduced bool   `json:"reduced"`
}

// Merge adds the results of another shard.
func (r *Report) Merge(other *Report) {
	r.Programs += other.Programs
	r.Interrupted = r.Interrupted || other.Interrupted
	for _, f := range other.Findings {
		if f != nil {
			r.add(new(*f))
		}
	}
	r.sort()
}

// add reports whether f is the first of its kind.
func (r *Report) add(f *Finding) bool {
	if i := slices.IndexFunc(r.Findings, func(g *Finding) bool { return g.Signature == f.Signature }); i >= 0 {
		r.Findings[i].Count += f.Count
		return false
	}
	r.Findings = append(r.Findings, f)
	return true
}

func (r *Report) sort() {
	slices.SortFunc(r.Findings, func(a, b *Finding) int { return cmp.Compare(a.Index, b.Index) })
}
