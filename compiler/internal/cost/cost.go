// Package cost tells the optimiser what instructions take on a core, from the profiles of the timing model.
package cost

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Core gives the costs of instructions on one processor. Goroutines may share it.
type Core struct {
	profile.Vector
	Vsetvli float64 // its latency
	Backlog float64 // the cycles of vector work that can wait in queues while later instructions issue

	profile *profile.Profile
	costs   sync.Map
}

var cores sync.Map

// Open returns the costs of a bundled core.
func Open(name string) (*Core, error) {
	name = strings.ToLower(name)
	if c, ok := cores.Load(name); ok {
		return c.(*Core), nil
	}
	p, err := profile.Bundled(name)
	if err != nil {
		return nil, err
	}
	const typicalLength = 4 // of a queued instruction, in cycles
	c := &Core{
		profile: p,
		Vector:  p.Vector,
		Vsetvli: p.Classes[p.ClassOf(isa.VSETVLI.Info(), vstate.E8)].Latency,
		Backlog: float64(p.Vector.PipeQueue + typicalLength*p.Vector.Queue),
	}
	cores.Store(name, c)
	return c, nil
}

// RunsAheadInOrder reports whether scalars go on while vector instructions queue, until one needs their result.
func (c *Core) RunsAheadInOrder() bool { return c.Queue > 0 && !c.profile.OutOfOrder() }

// Inst is what an instruction asks of the core, in cycles. A vector is taken to be full.
type Inst struct {
	Slot    float64 // of the front end
	Busy    float64 // of a pipe
	Latency float64
	Pipes   []int
	Split   bool // it takes all its pipes
	Vector  bool
	Chains  bool // its result can be read as it is made
	Follows bool // it can read its operands as they are made
}

// Of returns the cost of an instruction under a vtype, which is 0 for a scalar one.
func (c *Core) Of(op isa.Op, vtype vstate.VType) Inst {
	type key struct {
		op    isa.Op
		vtype vstate.VType
	}
	known, ok := c.costs.Load(key{op, vtype})
	if !ok {
		known = c.lookUp(op.Info(), vtype)
		c.costs.Store(key{op, vtype}, known)
	}
	return known.(Inst)
}

// OfConflicts returns what a lane of an indexed store loses on average, at random places in a table of some bytes.
func (c *Core) OfConflicts(bytes int64) float64 {
	const remembered = 8 // lines, as the profile's key is defined
	lines := math.Ceil(float64(bytes) / float64(c.profile.L1.Line))
	return c.profile.L1.ScatterConflict * min(lines-1, remembered) / lines
}

func (c *Core) lookUp(row *isa.Info, t vstate.VType) Inst {
	p := c.profile
	class := &p.Classes[p.ClassOf(row, t.SEW())]
	out := Inst{Slot: 1 / float64(p.Scalar.IssueWidth), Busy: class.Cycles, Latency: class.Latency}
	for _, name := range class.Pipes {
		out.Pipes = append(out.Pipes, slices.Index(p.Pipes, name))
	}
	if !row.IsVector() {
		return out
	}
	registers, fields := 1, 1
	out.Vector, out.Split, out.Chains = true, class.Split, p.Vector.Chaining
	out.Follows = row.Lanes != isa.Reduction && row.Lanes != isa.Indexed && row.Lanes != isa.Strided
	for i := range row.Operands {
		o := &row.Operands[i]
		if o.Kind != isa.VReg {
			out.Chains = out.Chains && !o.Write
			continue
		}
		g := o.Group(0, t)
		registers, fields = max(registers, g.Regs()), max(fields, o.Fields)
		if o.Write && (g.Mask || o.Shape == isa.Element0 || o.Fields > 1) {
			out.Chains = false
		}
	}
	beats := float64(registers * p.Vector.VLEN / p.Vector.Datapath)
	elements := float64(t.VLMax(p.Vector.VLEN))
	out.Busy += beats*(class.PerBeat*float64(fields)+class.PerPair*beats) +
		elements*(class.PerElement+class.PerField*float64(fields))
	if class.Split {
		out.Busy /= float64(len(out.Pipes))
	}
	out.Busy = max(out.Busy, class.Least, 1)
	if p.Vector.Queue == 0 { // the sequencer holds up the front end
		out.Slot = p.Vector.PerRegister
		if row.Unit != isa.VectorLoad && row.Unit != isa.VectorStore {
			out.Slot *= float64(registers)
		}
	}
	return out
}
