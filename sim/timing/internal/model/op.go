package model

import (
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Op is what the model needs to know of an instruction under one vtype. It stays valid while a
// profile's costs are being fitted.
type Op struct {
	Inst  isa.Inst
	VType vstate.VType
	jump

	kind kind
	unit isa.Unit
	fact Fact // what holds for every execution: that a plain j is taken, or which variant of its Site it is
	registers
	drains  bool // it waits for all before it
	readsVL bool // the CSR
	class   int
	size    int // bytes in a scalar access
	*shape      // nil unless it goes to the vector unit
}

// jump is what the predictor needs to know of one. Other instructions have the zero value.
type jump struct {
	// Call and Return follow the specification's hints for a return-address stack.
	Call, Return bool
	direct       bool
	size         uint8
}

// kind says which facts an instruction has.
type kind uint8

const (
	plainKind kind = iota // none
	loadKind
	storeKind // or an atomic
	branchKind
	jumpKind
	vectorKind
)

func kindOf(in *isa.Inst) kind {
	r := in.Op.Info()
	switch {
	case in.Op == isa.JAL && in.Rd == 0: // it always goes the same way
		return plainKind
	case r.Lanes != isa.NoLanes:
		return vectorKind
	case r.Unit == isa.Load:
		return loadKind
	case r.Unit == isa.Store || r.Unit == isa.Atomic:
		return storeKind
	case r.Unit == isa.Branch:
		return branchKind
	case r.Unit == isa.Jump:
		return jumpKind
	}
	return plainKind
}

// registers is an instruction's scalar operands, with x0 where there is none.
type registers struct {
	reads  [3]uint8
	writes uint8
}

// shape describes a vector instruction's operands.
type shape struct {
	lanes      isa.Lanes
	mask       bool // it reads or writes one
	sources    []group
	result     group // of no registers if there is none
	vlmax      int
	fixedVL    int // the elements of a whole-register instruction
	fields     int
	widest     int // bits in an element of the widest operand
	data       int // and of the first vector operand
	firstFault bool

	// work is its latest, which holds for as long as the unit and vl stay the same.
	work     work
	workUnit *vectorUnit
	workVL   int
}

// group is the vector registers of an operand.
type group struct {
	first, regs int
	// atOnce says that the registers are not worked through in order, so chaining does not apply.
	atOnce bool
}

const (
	floatRegs = 32 // the number of f0 among the scalar registers
	ra, t0    = 1, 5
)

// decoder prepares instructions for the models of a profile.
type decoder struct {
	profile *profile.Profile
	classes map[classKey]int // as matching the patterns is slow
}

type classKey struct {
	op  isa.Op
	sew vstate.SEW
}

func newDecoder(p *profile.Profile) *decoder { return &decoder{p, map[classKey]int{}} }

func (d *decoder) class(key classKey) int {
	class, known := d.classes[key]
	if !known {
		class = d.profile.ClassOf(key.op.Info(), key.sew)
		d.classes[key] = class
	}
	return class
}

func (d *decoder) decode(in isa.Inst, t vstate.VType) *Op {
	r := in.Op.Info()
	op := &Op{Inst: in, VType: t, kind: kindOf(&in), unit: r.Unit, class: d.class(classKey{in.Op, t.SEW() & vstate.E64}), size: r.Width.Bytes()}
	n := 0
	for i := range r.Operands {
		o := &r.Operands[i]
		if o.Kind != isa.XReg && o.Kind != isa.FReg {
			continue
		}
		reg := uint8(in.Get(o.Slot))
		if o.Kind == isa.FReg {
			reg += floatRegs
		}
		if o.Write {
			op.writes = reg
		} else {
			op.reads[n] = reg
			n++
		}
	}
	switch {
	case r.Unit == isa.Jump:
		op.fact = flagIf(in.Imm != int64(in.Size), taken)
		op.jump = jump{direct: in.Op == isa.JAL, size: in.Size}
		op.Call = in.Rd == ra || in.Rd == t0
		op.Return = !op.Call && in.Op == isa.JALR && (in.Rs1 == ra || in.Rs1 == t0)
	case r.Unit == isa.System:
		csr, ok := csrOf(&in)
		op.drains = !ok || csr == isa.Time || ReadsCycles(&in)
		op.readsVL = ok && csr == isa.VL
	case r.Lanes != isa.NoLanes && in.Check(t) == nil: // an illegal one traps, and does no work
		op.shape = newShape(&in, t, d.profile.Vector.VLEN)
	}
	return op
}

func csrOf(in *isa.Inst) (csr isa.CSR, ok bool) {
	o := in.Op.Info().Operand(isa.SlotImm)
	return isa.CSR(in.Imm), o != nil && o.Kind == isa.CSRNumber
}

// ReadsCycles reports whether an instruction reads cycle, or machine mode's mcycle.
func ReadsCycles(in *isa.Inst) bool {
	const mcycle = 0xb00
	csr, ok := csrOf(in)
	return ok && (csr == isa.Cycle || csr == mcycle)
}

func newShape(in *isa.Inst, t vstate.VType, vlen int) *shape {
	r := in.Op.Info()
	s := &shape{lanes: r.Lanes, fields: 1, widest: 1, firstFault: strings.HasSuffix(r.Name, "ff.v")}
	if !t.Ill() {
		s.vlmax = t.VLMax(vlen)
	}
	plan := lanes.PlanOf(in, t)
	for o, g := range plan.Vectors() {
		s.add(o, g, vlen)
	}
	if r.Lanes == isa.ScalarInsert || r.Lanes == isa.ScalarExtract {
		s.fixedVL = 1
	}
	return s
}

func (s *shape) add(o *isa.Operand, g vstate.Group, vlen int) {
	bits, fields := g.EEW.Bits(), max(o.Fields, 1)
	if g.Mask {
		bits, s.mask = 1, true
	}
	if o.Shape != isa.Element0 {
		s.widest = max(s.widest, bits)
	}
	if s.data == 0 {
		s.data, s.fields = bits, fields
	}
	if o.Shape == isa.Whole {
		s.fixedVL = g.Regs() * vlen / bits
	}
	regs := group{first: int(g.Reg), regs: g.Regs() * fields, atOnce: g.Mask || o.Shape == isa.Element0 || fields > 1}
	if o.Write {
		s.result = regs
	}
	if o.Read {
		regs.atOnce = regs.atOnce || (s.lanes == isa.Gather || s.lanes == isa.Indexed) && o.Slot == isa.SlotRs2
		s.sources = append(s.sources, regs)
	}
}

// ends reports whether a run ends with it.
func (op *Op) ends() bool { return op.kind == branchKind || op.kind == jumpKind }

func (op *Op) accessesMemory() bool { return op.unit == isa.VectorLoad || op.unit == isa.VectorStore }

// elements returns how many elements the instruction works on.
func (s *shape) elements(vl int) int {
	if s.fixedVL != 0 {
		return s.fixedVL
	}
	return vl
}

// bytes returns the size of a contiguous access.
func (s *shape) bytes(vl int) uint64 { return uint64(s.elements(vl)*s.data*s.fields+7) / 8 }

func (s *shape) scatters() bool { return s.lanes == isa.Strided || s.lanes == isa.Indexed }
