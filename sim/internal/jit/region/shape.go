package region

import (
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Parts is a set of the parts of a Shape.
type Parts uint8

// The parts.
const (
	VType Parts = 1 << iota
	VL
	VXRM
)

// Shape is what code may assume about the vector unit. The parts that are not known are zero.
type Shape struct {
	Known Parts
	VType vstate.VType
	// MinVL and MaxVL bound vl. MinVL is zero only if MaxVL is.
	MinVL, MaxVL int
	VXRM         vstate.VXRM
	// TiesAway says that frm is RMM, which x86 lacks. It is always known: no region starts with it,
	// and only a write of a constant to frm sets it.
	TiesAway bool
}

// only forgets all but the given parts.
func (s Shape) only(p Parts) Shape { return Shape{TiesAway: s.TiesAway}.with(s, p) }

// with takes the given parts from t.
func (s Shape) with(t Shape, p Parts) Shape {
	s.Known = s.Known&^p | t.Known&p
	if p&VType != 0 {
		s.VType = t.VType
	}
	if p&VL != 0 {
		s.MinVL, s.MaxVL = t.MinVL, t.MaxVL
	}
	if p&VXRM != 0 {
		s.VXRM = t.VXRM
	}
	return s
}

func exactly(t vstate.VType, vl int) Shape {
	return Shape{Known: VType | VL, VType: t, MinVL: vl, MaxVL: vl}
}

// After returns the shape that an instruction leaves, if it is translated. For one that
// ReadsAVL, that is the shape when the AVL is too short to give VLMAX.
func (s Shape) After(in *isa.Inst, c vstate.Config) Shape {
	if isa.CSR(in.Imm) == isa.FRM && (in.Op == isa.CSRRW || in.Op == isa.CSRRWI) {
		s.TiesAway = in.Op == isa.CSRRWI && softfloat.Rounding(in.Rs1) == softfloat.RMM
	}
	_, written := effect(in)
	t := vstate.VType(in.Imm)
	next := Shape{Known: VType, VType: t}
	switch {
	case in.Op == isa.CSRRWI:
		next = Shape{Known: VXRM, VXRM: vstate.VXRM(in.Rs1 & 3)}
	case written&VType == 0 || in.Op == isa.VSETVL:
		next = Shape{}
	case lanes.FormOf(in) == lanes.ImmediateAVL:
		next = exactly(t, int(c.VL(uint64(in.Rs1), uint64(t.VLMax(c.VLEN)))))
	case lanes.FormOf(in) == lanes.MaxAVL:
		next = exactly(t, t.VLMax(c.VLEN))
	}
	return s.with(next, written)
}

// AffectsShape reports whether an instruction of a unit can depend on the shape, or change it.
func AffectsShape(u isa.Unit) bool { return u == isa.System || u >= isa.VectorConfig }

// ReadsAVL reports whether an instruction sets vl from a register.
func ReadsAVL(in *isa.Inst) bool {
	return in.Op == isa.VSETVLI && lanes.FormOf(in) == lanes.RegisterAVL
}

// effect returns the parts that an instruction's translation depends on, and those that it writes.
func effect(in *isa.Inst) (needed, written Parts) {
	switch info := in.Op.Info(); {
	case in.Op == isa.VSETVLI && lanes.FormOf(in) == lanes.KeepsVL:
		return VType | VL, VType
	case info.Unit == isa.VectorConfig:
		return 0, VType | VL
	case (in.Op == isa.CSRRW || in.Op == isa.CSRRWI) && isa.CSR(in.Imm) == isa.VXRM:
		return 0, VXRM
	case info.Has(isa.UsesVXRM):
		return VType | VL | VXRM, 0
	case info.NeedsVType():
		return VType | VL, 0
	}
	return 0, 0
}

const (
	// maxShapes bounds the versions of a block.
	maxShapes = 8
	// maxShortVLs is how many values of vl under VLMAX get code of their own before one version
	// serves them all, up to a power of two.
	maxShortVLs = 2
)

// Observe notes the state of the vector unit, and reports whether a region built from now on will
// have a version for it.
func (s *Site) Observe(v *vstate.State) bool {
	vl := int(v.VL)
	for _, old := range s.shapes {
		if old.VType == v.VType && old.VXRM == v.VXRM && old.MinVL <= vl && vl <= old.MaxVL {
			return true
		}
	}
	seen := exactly(v.VType, vl).with(Shape{Known: VXRM, VXRM: v.VXRM}, VXRM)
	short := func(o Shape) bool {
		return o.only(VType|VXRM) == seen.only(VType|VXRM) && 0 < o.MaxVL && o.MaxVL < v.VLMax()
	}
	shortVLs, longest := 0, vl
	for _, old := range s.shapes {
		if short(old) {
			shortVLs, longest = shortVLs+1+old.MaxVL-old.MinVL, max(longest, old.MaxVL)
		}
	}
	if short(seen) && shortVLs >= maxShortVLs {
		s.shapes = slices.DeleteFunc(s.shapes, short)
		seen.MinVL, seen.MaxVL = 1, 1<<bits.Len(uint(longest-1))
	}
	if len(s.shapes) == maxShapes {
		return false
	}
	s.shapes = append(s.shapes, seen)
	return true
}

// guesses returns the ways seen here to complete a shape with the missing parts.
func (s *Site) guesses(known Shape, missing Parts) []Shape {
	var guesses []Shape
	for _, seen := range s.shapes {
		if known.Known&VType != 0 && seen.VType != known.VType {
			continue
		}
		if guess := known.with(seen, missing); !slices.Contains(guesses, guess) {
			guesses = append(guesses, guess)
		}
	}
	return guesses
}
