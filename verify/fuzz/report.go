package fuzz

import (
	"cmp"
	"slices"
)

// Report is the result of a campaign, or of several shards together.
type Report struct {
	Programs    uint64     `json:"checked"`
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
	Program string `json:"source"`
	Reduced bool   `json:"reduced"`

	Duplicates []string `json:"duplicates,omitempty"` // the names of up to 99 others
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

// add returns the first finding of f's kind.
func (r *Report) add(f *Finding) *Finding {
	if i := slices.IndexFunc(r.Findings, func(g *Finding) bool { return g.Signature == f.Signature }); i >= 0 {
		first := r.Findings[i]
		first.Count += f.Count
		first.Duplicates = slices.Concat(first.Duplicates, []string{f.Name}, f.Duplicates)
		first.Duplicates = first.Duplicates[:min(len(first.Duplicates), maxDuplicates-1)]
		return first
	}
	r.Findings = append(r.Findings, f)
	return f
}

func (r *Report) sort() {
	slices.SortFunc(r.Findings, func(a, b *Finding) int { return cmp.Compare(a.Index, b.Index) })
}
