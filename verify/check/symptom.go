package check

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
)

// symptom is an instruction that behaves differently at two VLENs.
type symptom struct {
	pc        uint64
	note      string
	strength  strength
	marked    bool // it has a mark at only one of the two
	atSmaller bool // it is the smaller VLEN at which it does something suspect
}

// strength says how surely a symptom is the fault.
type strength int

const (
	seesOnly    strength = iota // it can tell what VLEN is
	crossesLane                 // its result depends on where a strip starts
	differs                     // it may do so by design
	traps                       // perhaps on what another instruction has spoilt
	suspect
)

// firstSymptom returns the first of the strongest symptoms in some functions.
func firstSymptom(small, large *profile, functions []uint64) (best symptom) {
	for _, a := range small.order {
		if !slices.Contains(functions, a.function) {
			continue
		}
		s := symptom{note: "is the first to see VLEN in the function that makes the difference"}
		if b := large.sites[a.pc]; b != nil {
			s = compareSites(a, b, small, large, s)
		} else if movesData(a.info) && !a.spills && !large.failed() {
			s = symptom{note: fmt.Sprint("never runs at VLEN=", large.vlen), strength: differs}
		}
		s.pc = a.pc
		if best.pc == 0 || s.strength > best.strength {
			best = s
		}
	}
	return best
}

// compareSites returns how an instruction differs between two runs, or none if it does not.
func compareSites(a, b *site, small, large *profile, none symptom) symptom {
	changed, covers := a.marks^b.marks, a.footprint() != b.footprint()
	// A run that is cut short does less everywhere, so only what it does more of counts.
	switch {
	case large.cutShort():
		changed, covers = changed&(b.marks|1<<passesVLMax), b.span() > a.span()
	case small.cutShort():
		changed, covers = changed&a.marks, a.span() > b.span()
	}
	trapped := small.trapsAt(a.pc) || large.trapsAt(a.pc)
	switch first := mark(bits.TrailingZeros16(uint16(changed))); {
	case changed != 0:
		s := symptom{note: markNotes[first], strength: suspect, marked: true}
		s.atSmaller = (a.marks>>first)&1 != 0 && first != passesVLMax
		if first == overflowsSigned && a.info.Lanes != isa.Reduction {
			s.strength = differs
		}
		return s
	case trapped && a.info.Unit != isa.VectorStore:
	case a.spillsLike(b) || a.info.Has(isa.FirstFault):
	case covers:
		s := symptom{strength: suspect}
		s.note = fmt.Sprintf("moves %s at VLEN=%d, but %s at VLEN=%d",
			a.footprint(), small.vlen, b.footprint(), large.vlen)
		// Each strip of a mask is rounded up to bytes.
		if a.info.Lanes == isa.MaskMemory && a.span() == b.span() {
			s.strength = differs
		}
		return s
	case a.info.Unit == isa.VectorLoad && a.checksum != b.checksum:
		none = symptom{note: "loads other data at the two VLENs", strength: differs}
	case crossesLanes(a.info):
		none = symptom{note: "works on the lanes of one strip, which differs with VLEN", strength: crossesLane}
	}
	if trapped {
		return symptom{note: "traps", strength: traps}
	}
	return none
}

func crossesLanes(r *isa.Info) bool {
	permutes := r.Unit == isa.VectorPermute && r.Lanes != isa.WholeMove && r.Lanes != isa.ScalarInsert
	return permutes || r.Lanes == isa.MaskScan || r == isa.VID_V.Info()
}

func (p *profile) trapsAt(pc uint64) bool { return p.Trap != nil && p.Trap.PC == pc }

// cutShort reports whether the run trapped among the instructions that see VLEN.
func (p *profile) cutShort() bool { return p.Trap != nil && p.sites[p.Trap.PC] != nil }
