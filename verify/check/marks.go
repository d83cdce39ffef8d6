package check

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// symptom is an instruction that behaves differently at two VLENs.
type symptom struct {
	pc        uint64
	note      string
	certain   bool // it does something suspect, rather than just see VLEN
	atSmaller bool // and it is the smaller VLEN at which it does
}

// mark is something suspect that an instruction has done.
type mark uint8

const (
	clamps mark = iota
	numbersWrap
	cutsScalar
	cutsMask
	passesVLMax
	overflowsUnsigned
	overflowsSigned
)

var markNotes = [...]string{
	clamps:            "grants less than it is asked for, and nothing reads vl",
	numbersWrap:       "numbers more lanes than an element can count",
	cutsScalar:        "its scalar does not fit an element",
	cutsMask:          "takes fewer bits than the mask has",
	passesVLMax:       "reads past VLMAX, which gives zero, at only one of the two VLENs",
	overflowsUnsigned: "overflows its elements",
	overflowsSigned:   "overflows its signed elements",
}

// site is what one instruction has done in a run.
type site struct {
	pc, function uint64
	info         *isa.Info
	marks        uint8
	elements     uint64 // loaded or stored
	low, high    uint64 // the bounds of their addresses
	onStack      bool
}

// profile is what the instructions that see VLEN have done in a run.
type profile struct {
	*run
	sites map[uint64]*site
	order []*site // by first execution

	knownAVL uint64     // the latest whose vl went to a register
	maskBits [32]uint64 // for a register that holds a mask, its vl
}

func (c *checker) profile(of *run) *profile {
	p := &profile{sites: map[uint64]*site{}}
	p.run = c.run(of.machine, of.limit(), func(m *sim.Machine, _ *run) (runner, func()) {
		m.Observe(sim.Observer{Watches: seesVLEN, Before: func(pc uint64, in *isa.Inst) {
			s := p.sites[pc]
			if s == nil {
				s = &site{pc: pc, function: functionAt(m, pc), info: in.Op.Info(), low: math.MaxUint64}
				p.sites[pc], p.order = s, append(p.order, s)
			}
			if s.info.Unit == isa.VectorConfig {
				p.configure(m, s, in)
			} else if s.info.IsVector() && in.Check(m.Vector().VType) == nil {
				p.execute(m, s, in)
			}
		}})
		return m.Run, func() {}
	})
	return p
}

// footprint is the same at every VLEN for a loop that goes through its data in strips.
func (s *site) footprint() string {
	return fmt.Sprintf("%d elements within %d bytes", s.elements, s.high-min(s.low, s.high))
}

func (s *site) mark(m mark, happened bool) {
	if happened {
		s.marks |= 1 << m
	}
}

func (p *profile) configure(m *sim.Machine, s *site, in *isa.Inst) {
	avl := m.X(in.Rs1)
	if in.Op == isa.VSETIVLI {
		avl = uint64(in.Rs1)
	}
	if in.Rd != 0 {
		p.knownAVL = avl
	} else if in.Op != isa.VSETVL && avl != p.knownAVL && int64(avl) > 0 {
		s.mark(clamps, avl > uint64(vstate.VType(in.Imm).VLMax(m.Vector().Config.VLEN)))
	}
}

func (p *profile) execute(m *sim.Machine, s *site, in *isa.Inst) {
	r, v := s.info, m.Vector()
	sew := v.VType.SEW().Bits()
	switch {
	case r.Unit == isa.VectorLoad || r.Unit == isa.VectorStore:
		const nearby = 1 << 20
		s.onStack = m.X(in.Rs1)-m.X(2) < nearby
		for access := range m.Accesses(in) {
			s.elements, s.low, s.high = s.elements+1, min(s.low, access.Addr), max(s.high, access.Addr+access.Size)
		}
	case in.Op == isa.VID_V || in.Op == isa.VIOTA_M:
		s.mark(numbersWrap, v.VL > 0 && bits.Len64(v.VL-1) > sew)
	case in.Op == isa.VMV_X_S:
		s.mark(cutsMask, p.maskBits[in.Rs2] > uint64(sew))
	case r.Lanes == isa.Gather || r.Stem == "vslidedown" || arithmetic[r.Stem] != nil:
		markLanes(m, s, in)
	}
	if o := r.Operand(isa.SlotRs1); o != nil && o.Kind == isa.XReg && (r.Lanes == isa.Elementwise || r.Lanes == isa.ScalarInsert) {
		x := int64(m.X(in.Rs1))
		s.mark(cutsScalar, sew < 64 && x>>sew != 0 && x>>(sew-1) != -1)
	}
	if d := &r.Operands[0]; d.Kind == isa.VReg && d.Write {
		if p.maskBits[in.Rd] = 0; d.Shape == isa.MaskBits {
			p.maskBits[in.Rd] = v.VL
		}
	}
}

// arithmetic holds the exact results of the operations that count, sum or form offsets.
var arithmetic = map[string]func(a, b float64) float64{
	"vadd": sum, "vredsum": sum, "vwredsum": sum, "vwredsumu": sum,
	"vsub":  func(a, b float64) float64 { return a - b },
	"vrsub": func(a, b float64) float64 { return b - a },
	"vmul":  func(a, b float64) float64 { return a * b },
	"vsll":  func(a, b float64) float64 { return math.Ldexp(a, int(b)&63) },
}

func sum(a, b float64) float64 { return a + b }

// reading is a value as an unsigned and as a signed number.
type reading struct{ unsigned, signed float64 }

func read(x uint64, width int) reading {
	x <<= 64 - width
	return reading{float64(x >> (64 - width)), float64(int64(x) >> (64 - width))}
}

func markLanes(m *sim.Machine, s *site, in *isa.Inst) {
	r, v := s.info, m.Vector()
	source := func(slot isa.Slot, i int) reading {
		switch o := r.Operand(slot); {
		case o == nil:
			return reading{float64(in.Imm), float64(in.Imm)}
		case o.Kind == isa.VReg:
			g := in.Group(o, v.VType)
			return read(v.Lane(g, i), g.EEW.Bits())
		case r.Unit == isa.VectorPermute:
			return read(m.X(in.Rs1), 64)
		}
		return read(m.X(in.Rs1), v.VType.SEW().Bits())
	}
	exact, size := arithmetic[r.Stem], math.Ldexp(1, in.Group(&r.Operands[0], v.VType).EEW.Bits())
	var result reading
	if r.Lanes == isa.Reduction {
		result = source(isa.SlotRs1, 0)
	}
	for i, body := 0, v.Body(in.Masked); i < body.End; i++ {
		if !body.Mask.Bit(i) {
			continue
		}
		a, b := source(isa.SlotRs2, i), result
		if r.Lanes != isa.Reduction {
			b = source(isa.SlotRs1, i)
		}
		if r.Lanes == isa.SlideDown {
			b.unsigned += float64(i)
		}
		if exact == nil {
			s.mark(passesVLMax, b.unsigned >= float64(v.VLMax()))
			continue
		}
		result = reading{exact(a.unsigned, b.unsigned), exact(a.signed, b.signed)}
		s.mark(overflowsUnsigned, result.unsigned < 0 || result.unsigned >= size)
		s.mark(overflowsSigned, result.signed < -size/2 || result.signed >= size/2)
	}
}

// firstSymptom returns the first instruction of some functions that does something suspect at only
// one of two VLENs. Weaker signs count only where there is no stronger one.
func firstSymptom(small, large *profile, functions []uint64) symptom {
	trapped := func(p *profile, pc uint64) bool { return p.Trap != nil && p.Trap.PC == pc }
	// A run that is cut short moves fewer elements everywhere.
	cutShort := slices.ContainsFunc(small.order, func(s *site) bool { return trapped(small, s.pc) || trapped(large, s.pc) })
	var weak []symptom
	for _, a := range small.order {
		b := large.sites[a.pc]
		if b == nil || !slices.Contains(functions, a.function) {
			continue
		}
		changed := mark(bits.TrailingZeros8(a.marks ^ b.marks))
		found := symptom{pc: a.pc, certain: true}
		switch {
		case trapped(small, a.pc) || trapped(large, a.pc):
			found.note = "traps"
		case a.marks != b.marks:
			found.note, found.atSmaller = markNotes[changed], a.marks>>changed&1 != 0 && changed != passesVLMax
			found.certain = changed != overflowsSigned
		case a.footprint() != b.footprint() && !cutShort && !a.info.Has(isa.FirstFault):
			found.note = fmt.Sprintf("moves %s at VLEN=%d, but %s at VLEN=%d", a.footprint(), small.vlen, b.footprint(), large.vlen)
			// Spills grow with VLEN by design.
			found.certain = a.info.Lanes != isa.MaskMemory && (a.info.Lanes != isa.WholeMemory || !a.onStack)
		default:
			continue
		}
		if found.certain {
			return found
		}
		weak = append(weak, found)
	}
	return append(weak, small.firstQuery(functions))[0]
}

// firstQuery returns the first instruction by which some functions learn of VLEN.
func (p *profile) firstQuery(functions []uint64) symptom {
	for _, s := range p.order {
		if slices.Contains(functions, s.function) {
			return symptom{pc: s.pc, note: "is the first to see VLEN in the function that makes the difference"}
		}
	}
	return symptom{}
}
