package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

const ra, sp, a7 = 1, 2, 17

// profile is what the instructions that see VLEN have done in a run.
type profile struct {
	*run
	m     *sim.Machine
	sites map[uint64]*site
	order []*site // by first execution

	// Functions are told by the targets of calls, which a stripped program has too.
	entries []uint64 // in order
	entrySP map[uint64]uint64

	knownAVL  uint64 // the latest whose vl went to a register
	atVLMax   bool   // the latest vsetvli asked for VLMAX
	registers [32]written
	slots     map[uint64]*site // by address, the store of each spill that no scalar access has touched
}

// written is the latest write to a vector register.
type written struct {
	group vstate.Group
	vl    uint64
}

// site is what one instruction has done in a run.
type site struct {
	pc, function uint64
	info         *isa.Info
	marks        marks
	planner

	elements  uint64 // loaded or stored
	low, high uint64 // the bounds of their addresses
	checksum  uint64 // of their values, in any order
	// spills says that it moves whole registers to or from a frame, and frame is the size of that.
	spills bool
	frame  uint64
}

// seesVLEN reports whether an instruction can tell what VLEN is.
func seesVLEN(_ uint64, in isa.Inst) bool {
	return in.Op.Info().IsVector() || readsCSR(in, isa.VLENB, isa.VL)
}

// profile repeats a run, unless it has before. It is not safe for concurrent use.
func (c *checker) profile(of *run) *profile {
	if of.profiled != nil {
		return of.profiled
	}
	p := &profile{run: of, sites: map[uint64]*site{}, entrySP: map[uint64]uint64{}, slots: map[uint64]*site{}}
	on := of.machine
	on.whole = !slices.ContainsFunc(c.program.Symbols(), isMain) // so that it sees every call
	c.run(on, of.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		p.m, p.run = m, r
		m.Observe(sim.Observer{Watches: seesVLEN, Bind: p.bind})
		p.watchScalarCode(of.retired)
		m.Observe(sim.Observer{After: p.moved, Watches: accessesVectors})
		m.Observe(sim.Observer{After: p.extracted, Watches: func(_ uint64, in isa.Inst) bool {
			return makesScalar(in.Op.Info())
		}})
		return m.Run, func() {
			for _, s := range p.order {
				s.function = p.functionAt(s.pc)
			}
		}
	})
	of.profiled = p
	return p
}

func isMain(s sim.Symbol) bool { return s.Name == "main" }

// watchScalarCode watches calls and scalar accesses. Unless the run is brief that would cost too much, so
// it keeps to the functions that have vector instructions, if the program names its functions.
func (p *profile) watchScalarCode(length uint64) {
	functions, named := newVectorFunctions(p.m), !p.whole
	everywhere := length <= brief || !named && length <= 1<<24
	p.m.Observe(sim.Observer{Before: p.scalarAccess, Watches: func(pc uint64, in isa.Inst) bool {
		_, vectorised := functions.at(pc, in)
		return (everywhere || vectorised) && (in.Op.Info().Unit == isa.Load || in.Op.Info().Unit == isa.Store)
	}})
	if named && !everywhere {
		p.m.Observe(sim.Observer{Watches: functions.enters, Before: func(pc uint64, _ *isa.Inst) { p.enter(pc) }})
		return
	}
	p.m.Observe(sim.Observer{Before: p.call, Watches: func(_ uint64, in isa.Inst) bool {
		return in.Op.Info().Unit == isa.Jump && in.Rd == ra
	}})
}

func movesData(r *isa.Info) bool { return r.Unit == isa.VectorLoad || r.Unit == isa.VectorStore }

func makesScalar(r *isa.Info) bool { return r.Lanes == isa.ScalarExtract || r.Lanes == isa.MaskCount }

func (p *profile) call(pc uint64, in *isa.Inst) {
	if in.Op == isa.JALR {
		pc = p.m.X(in.Rs1)
	}
	p.enter(pc + uint64(in.Imm))
}

func (p *profile) enter(target uint64) {
	if _, known := p.entrySP[target]; !known {
		i, _ := slices.BinarySearch(p.entries, target)
		p.entries = slices.Insert(p.entries, i, target)
	}
	p.entrySP[target] = p.m.X(sp)
}

// functionAt returns the address of the function that holds pc, or zero.
func (p *profile) functionAt(pc uint64) uint64 {
	if s, ok := p.m.SymbolAt(pc); ok {
		return s.Addr
	}
	if i, _ := slices.BinarySearch(p.entries, pc+1); i > 0 {
		return p.entries[i-1]
	}
	return 0
}

func (p *profile) bind(uint64, isa.Inst) func(uint64, *isa.Inst) {
	var s *site
	return func(pc uint64, in *isa.Inst) {
		if s == nil {
			s = p.siteAt(pc, in)
		}
		p.before(s, in)
	}
}

// siteAt makes a new site if another program has had another instruction at the address.
func (p *profile) siteAt(pc uint64, in *isa.Inst) *site {
	if s := p.sites[pc]; s == nil || s.info != in.Op.Info() {
		p.sites[pc] = &site{pc: pc, info: in.Op.Info(), low: math.MaxUint64}
		p.order = append(p.order, p.sites[pc])
	}
	return p.sites[pc]
}

func (p *profile) before(s *site, in *isa.Inst) {
	switch {
	case s.info.Unit == isa.VectorConfig:
		p.configure(s, in)
	case !s.info.IsVector() || s.under(in, p.m.Vector().VType) == nil:
	default:
		if movesData(s.info) {
			p.access(s, in)
		}
		p.execute(s, in)
	}
}

func (p *profile) access(s *site, in *isa.Inst) {
	if s.elements == 0 {
		const nearby = 1 << 20
		whole := p.atVLMax || s.info.Lanes == isa.WholeMemory
		s.spills = whole && p.m.X(in.Rs1)-p.m.X(sp) < nearby
		s.frame = p.entrySP[p.functionAt(s.pc)] - p.m.X(sp)
	}
	if s.spills && s.info.Unit == isa.VectorStore {
		p.slots[p.m.X(in.Rs1)] = s
	}
	v := p.m.Vector()
	if plan := s.under(in, v.VType); plan.Lanes == isa.UnitStride && !in.Masked && v.VL > v.VStart {
		base, size := p.m.X(in.Rs1), uint64(plan.SegmentSize())
		s.elements += (v.VL - v.VStart) * uint64(plan.NumFields)
		s.low, s.high = min(s.low, base+v.VStart*size), max(s.high, base+v.VL*size)
		return
	}
	for access := range p.m.Accesses(in) {
		s.elements++
		s.low, s.high = min(s.low, access.Addr), max(s.high, access.Addr+access.Size)
	}
}

// scalarAccess tells a buffer from a spill, which only vector instructions read.
func (p *profile) scalarAccess(_ uint64, in *isa.Inst) {
	addr := p.m.X(in.Rs1) + uint64(in.Imm)
	if s := p.slots[addr]; s != nil {
		s.spills = s.spills && in.Op.Info().Unit == isa.Store
		delete(p.slots, addr)
	}
}

// moved adds the data of a load or a store to its checksum.
func (p *profile) moved(pc uint64, in *isa.Inst) {
	s, v := p.siteAt(pc, in), p.m.Vector()
	plan := s.under(in, v.VType)
	data, body := plan.Data, plan.Written(v, 0)
	if body.Mask == nil && data.LaneBits() == 8 { // the most lanes, which are worth a loop of their own
		for _, x := range v.Bytes(data)[:body.End] {
			s.addToChecksum(uint64(x))
		}
		return
	}
	for i := range body.End {
		if body.Mask.Bit(i) {
			s.addToChecksum(v.Lane(data, i))
		}
	}
}

// extracted does the same for a scalar result.
func (p *profile) extracted(pc uint64, in *isa.Inst) {
	s, x := p.sites[pc], p.m.X(in.Rd)
	if in.Op == isa.VFMV_F_S {
		x = p.m.F(in.Rd)
	}
	s.addToChecksum(x)
	s.checksum++ // so that a zero counts too
}

func (s *site) addToChecksum(x uint64) {
	const mixer = 0x9e3779b97f4a7c15
	x *= mixer
	s.checksum += x ^ x>>32
}

func (s *site) span() uint64 { return s.high - min(s.low, s.high) }

// footprint is the same at every VLEN for a loop that goes through its data in strips.
func (s *site) footprint() string {
	return fmt.Sprintf("%d elements within %d bytes", s.elements, s.span())
}

// spillsLike reports whether a site spills to a frame that grows with VLEN, as it should.
func (s *site) spillsLike(other *site) bool {
	return s.spills && other.spills && s.frame != other.frame
}

// sameWork reports whether two runs stored the same data from vectors, and in some functions made
// the same scalars of them. What else differs is then only about lengths.
func sameWork(a, b *profile, functions []uint64) bool {
	for _, s := range slices.Concat(a.order, b.order) {
		x, y := a.sites[s.pc], b.sites[s.pc]
		switch {
		case s.info.Unit != isa.VectorStore && (!makesScalar(s.info) || !slices.Contains(functions, s.function)):
		case x == nil || y == nil:
			return false
		case !x.spillsLike(y) && (x.footprint() != y.footprint() || x.checksum != y.checksum):
			return false
		}
	}
	return true
}
