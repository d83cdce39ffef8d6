package playground

import (
	"path"

	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim/timing"
	"github.com/rvsim/rvsim/vsetvli"
)

// catalog is what the page's menus offer.
type catalog struct {
	Lessons []lesson `json:"lessons"`
	Faults  []fault  `json:"faults"`
	Cores   []string `json:"cores"`
}

type lesson struct {
	Name     string `json:"name"`
	Language string `json:"language"`
	Source   string `json:"source"`
}

type fault struct {
	Name    vsetvli.Fault `json:"name"`
	Summary string        `json:"summary"`
}

func newCatalog() catalog {
	c := catalog{Cores: timing.Cores()}
	for _, p := range programs.All() {
		if path.Dir(p.Path) == "lessons" {
			c.Lessons = append(c.Lessons, lesson{p.Name, path.Ext(p.Path)[1:], string(p.Source())})
		}
	}
	for _, f := range vsetvli.Faults() {
		c.Faults = append(c.Faults, fault{f, f.Summary()})
	}
	return c
}
