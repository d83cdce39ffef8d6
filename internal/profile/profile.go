// Package profile reads the TOML files that describe cores. docs/timing.md explains each key.
package profile

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Format is the version of the file format.
const Format = 1

// Profile describes a core. Times are in cycles.
type Profile struct {
	Format   int      `toml:"format"`
	Base     string   `toml:"base"`
	Name     string   `toml:"name"`
	ClockMHz int      `toml:"clock_mhz"`
	Pipes    []string `toml:"pipes"`
	Scalar   Scalar   `toml:"scalar"`
	Window   Window   `toml:"window"`
	Vector   Vector   `toml:"vector"`
	L1       L1       `toml:"l1"`
	L2       Cache    `toml:"l2"`
	L3       Cache    `toml:"l3"`
	Memory   Link     `toml:"memory"`
	Classes  []Class  `toml:"class"`
}

// Scalar describes the front end.
type Scalar struct {
	IssueWidth       int     `toml:"issue_width"`
	PredictorEntries int     `toml:"predictor_entries"`
	TakenBranch      float64 `toml:"taken_branch"`
	Mispredict       float64 `toml:"mispredict"`
	LateALU          float64 `toml:"late_alu"`
}

// Window describes what lets a core run out of order. One of size zero is absent.
type Window struct {
	Size             int `toml:"size"`
	IntegerRegisters int `toml:"integer_registers"`
	FloatRegisters   int `toml:"float_registers"`
	IssueQueue       int `toml:"issue_queue"`
	Loads            int `toml:"loads"`
	Stores           int `toml:"stores"`
}

// OutOfOrder reports whether the core has a window.
func (p *Profile) OutOfOrder() bool { return p.Window.Size > 0 }

// Vector describes the vector unit.
type Vector struct {
	VLEN                int     `toml:"vlen"`
	Datapath            int     `toml:"datapath"`
	Queue               int     `toml:"queue"`
	PipeQueue           int     `toml:"pipe_queue"`
	CostFollowsVL       bool    `toml:"cost_follows_vl"`
	Chaining            bool    `toml:"chaining"`
	WaitsForDestination bool    `toml:"waits_for_destination"`
	PipesOwnMask        bool    `toml:"pipes_own_mask"`
	PerRegister         float64 `toml:"per_register"`
	ScatterLatency      float64 `toml:"scatter_latency"`
	StoreLead           float64 `toml:"store_lead"`
	SplitByRegister     bool    `toml:"split_by_register"`
	AVLStalls           bool    `toml:"avl_stalls"`
	OverwriteLatency    float64 `toml:"overwrite_latency"`
	Turnaround          float64 `toml:"turnaround"`
	VTypeLatency        float64 `toml:"vtype_latency"`
	FirstFaultLatency   float64 `toml:"first_fault_latency"`
	OrderLatency        float64 `toml:"order_latency"`
	Duplex              bool    `toml:"duplex"`
	EarlyLoads          bool    `toml:"early_loads"`
}

// Geometry is the shape of a cache. One of size zero is absent.
type Geometry struct {
	Size int `toml:"size"`
	Ways int `toml:"ways"`
}

// L1 describes the first data cache.
type L1 struct {
	Geometry
	Line             int     `toml:"line"`
	Width            int     `toml:"width"`
	ScatterConflict  float64 `toml:"scatter_conflict"`
	StoreConflict    float64 `toml:"store_conflict"`
	StoreFetches     bool    `toml:"store_fetches"`
	StreamLines      int     `toml:"stream_lines"`
	PartialWrite     float64 `toml:"partial_write"`
	PartialHit       float64 `toml:"partial_hit"`
	PrefetchLines    float64 `toml:"prefetch_lines"`
	HitsBreakStreams bool    `toml:"hits_break_streams"`
	OneLink          bool    `toml:"one_link"`
	Contention       float64 `toml:"contention"`
}

// Link gives the cost of moving a line between the first cache and a further level.
type Link struct {
	Latency           float64 `toml:"latency"`
	PrefetchedLatency float64 `toml:"prefetched_latency"`
	ReadLine          float64 `toml:"read_line"`
	WriteLine         float64 `toml:"write_line"`
	WriteAround       float64 `toml:"write_around"`
	ScatterAround     float64 `toml:"scatter_around"`
	MisalignedLine    float64 `toml:"misaligned_line"`
	PageCrossing      float64 `toml:"page_crossing"`
	Duplex            bool    `toml:"duplex"`
}

// Cache describes a further cache.
type Cache struct {
	Geometry
	Link
	LRU bool `toml:"lru"`
}

// Class gives the cost of a set of instructions.
type Class struct {
	Name  string   `toml:"name"`
	Units []string `toml:"units"`
	Ops   []string `toml:"ops"`
	SEW   int      `toml:"sew"`
	Pipes []string `toml:"pipes"`
	Split bool     `toml:"split"`

	Latency         float64 `toml:"latency"`
	Cycles          float64 `toml:"cycles"`
	PerBeat         float64 `toml:"per_beat"`
	PerPair         float64 `toml:"per_pair"`
	PerElement      float64 `toml:"per_element"`
	PerField        float64 `toml:"per_field"`
	PerLevel        float64 `toml:"per_level"`
	TailShare       float64 `toml:"tail_share"`
	Piece           float64 `toml:"piece"`
	Port            float64 `toml:"port"`
	Least           float64 `toml:"least"`
	Masked          float64 `toml:"masked"`
	MaskedShare     float64 `toml:"masked_share"`
	Misaligned      float64 `toml:"misaligned"`
	MisalignedShare float64 `toml:"misaligned_share"`
}

var unitNames = [...]string{
	isa.IntALU: "alu", isa.IntMul: "mul", isa.IntDiv: "div", isa.Branch: "branch", isa.Jump: "jump",
	isa.Load: "load", isa.Store: "store", isa.Atomic: "atomic", isa.System: "system",
	isa.FloatALU: "float-alu", isa.FloatAdd: "float-add", isa.FloatMul: "float-mul", isa.FloatDiv: "float-div",
	isa.VectorConfig: "vector-config", isa.VectorALU: "vector-alu", isa.VectorMul: "vector-mul",
	isa.VectorDiv: "vector-div", isa.VectorFloat: "vector-float", isa.VectorFloatDiv: "vector-float-div",
	isa.VectorMask: "vector-mask", isa.VectorPermute: "vector-permute", isa.VectorReduce: "vector-reduce",
	isa.VectorLoad: "vector-load", isa.VectorStore: "vector-store", isa.VectorCrypto: "vector-crypto",
}

// ClassOf returns the index of the first class that holds an instruction. There always is one.
func (p *Profile) ClassOf(r *isa.Info, sew vstate.SEW) int {
	return slices.IndexFunc(p.Classes, func(c Class) bool {
		return (c.SEW == 0 || r.IsVector() && c.SEW == sew.Bits()) && (slices.Contains(c.Units, unitNames[r.Unit]) ||
			slices.ContainsFunc(c.Ops, func(pattern string) bool { return matches(pattern, r.Name) }))
	})
}

func matches(pattern, mnemonic string) bool {
	ok, _ := path.Match(pattern, mnemonic) // a malformed pattern matches nothing, which validate reports
	return ok
}

// Class returns the class of that name, or nil.
func (p *Profile) Class(name string) *Class {
	if i := slices.IndexFunc(p.Classes, func(c Class) bool { return c.Name == name }); i >= 0 {
		return &p.Classes[i]
	}
	return nil
}

// Clone returns a copy whose figures can be changed.
func (p *Profile) Clone() *Profile {
	c := *p
	c.Classes = slices.Clone(p.Classes)
	return &c
}

//go:embed cores
var cores embed.FS

// Names returns the names of the bundled cores.
func Names() []string { return []string{"x60", "c908", "x280", "x100", "a100"} }

// Bundled returns the bundled core of that name.
func Bundled(name string) (*Profile, error) {
	text, err := cores.ReadFile("cores/" + strings.ToLower(name) + ".toml")
	if err != nil {
		return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(Names(), ", "))
	}
	return Parse(text)
}

// Parse reads a profile and checks it.
func Parse(text []byte) (*Profile, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var header struct {
		Format         int
		Base           string
		L2, L3, Memory struct {
			WriteLine any `toml:"write_line"`
		}
	}
	if err := toml.Unmarshal(text, &header); err != nil {
		return nil, locate(err)
	}
	switch {
	case header.Format == 0:
		return nil, fmt.Errorf("it must begin with format = %d", Format)
	case header.Format != Format:
		return nil, fmt.Errorf("it has format %d, and this rvsim reads format %d", header.Format, Format)
	}
	p := new(Profile)
	if header.Base != "" {
		var err error
		if p, err = Bundled(header.Base); err != nil {
			return nil, fmt.Errorf("base: %w", err)
		}
	}
	// A file's write_line holds for every kind of write, unless the file itself says otherwise.
	for link, own := range map[*Link]any{&p.L2.Link: header.L2.WriteLine, &p.L3.Link: header.L3.WriteLine, &p.Memory: header.Memory.WriteLine} {
		if own != nil {
			link.WriteAround, link.MisalignedLine = 0, 0
		}
	}
	inherited := p.Classes
	p.Name, p.Classes = "", nil
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(p); err != nil {
		return nil, locate(err)
	}
	if err := checkNames(p.Classes); err != nil {
		return nil, err
	}
	p.Classes = overlay(p.Classes, inherited)
	return p, p.validate()
}

// overlay puts each class in place of its inherited namesake, or else before all inherited ones.
// A class named "whole: part" goes when the whole is replaced, so that a base can come to tell
// instructions apart without taking them from a class of the user's.
func overlay(own, inherited []Class) []Class {
	inherited = slices.DeleteFunc(inherited, func(c Class) bool {
		whole, _, isPart := strings.Cut(c.Name, ": ")
		return isPart && (&Profile{Classes: own}).Class(whole) != nil
	})
	base := Profile{Classes: inherited}
	var added []Class
	for _, c := range own {
		if old := base.Class(c.Name); old != nil {
			*old = c
		} else {
			added = append(added, c)
		}
	}
	return append(added, inherited...)
}

func locate(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("line %d: unknown key %s", line, strings.Join(first.Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The library names our struct's field, which tells the user nothing.
		message := regexp.MustCompile(`into struct field .* of type (\S+)`).ReplaceAllString(bad.Error(), "where $1 is wanted")
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(message, "toml: "))
	}
	return err
}
