package x86

import (
	"encoding/binary"
	"math"
)

// Section is a stream of code. Keeping rare code apart leaves the rest dense in the host's caches.
type Section uint8

// The sections.
const (
	Hot Section = iota
	Warm
	Cold
	Sections // how many there are
)

// Label names a place in the code. The zero value names none.
type Label int32

// Assembler collects machine code. Places are offsets in one space, which data shares.
type Assembler struct {
	// AVX512 says that the host has it. The assembler then keeps Spare, and k1, for itself.
	AVX512 bool
	// inMask is the vector whose lanes k1 has too.
	inMask   expansion
	computed computation // the latest

	stream  // of the current section
	current Section
	streams [Sections]stream // the current one's is stale

	labels []int // the offset of each, or unbound
	jumps  []jump
}

type stream struct {
	origin int // the offset at which the code will run
	code   []byte
}

const unbound = math.MinInt32

// jump is a 32-bit displacement that waits for its label.
type jump struct {
	end     int // in the section's code
	section Section
	target  Label
}

// Reset starts new code in the section Hot, keeping the buffers.
func (a *Assembler) Reset(origins [Sections]int) {
	a.Switch(Hot)
	for s, origin := range origins {
		a.streams[s] = stream{origin, a.streams[s].code[:0]}
	}
	a.stream = a.streams[Hot]
	a.inMask, a.computed = expansion{}, computation{}
	a.labels, a.jumps = a.labels[:0], a.jumps[:0]
}

// Section returns the section that code goes to.
func (a *Assembler) Section() Section { return a.current }

// Switch sends code to another section.
func (a *Assembler) Switch(to Section) {
	a.streams[a.current] = a.stream
	a.stream, a.current = a.streams[to], to
}

// Here returns the offset of the next instruction.
func (a *Assembler) Here() int { return a.origin + len(a.code) }

// Finish resolves the jumps.
func (a *Assembler) Finish() {
	a.Switch(Hot)
	for _, j := range a.jumps {
		at, s := a.labels[j.target-1], &a.streams[j.section]
		if at == unbound {
			panic("x86: jump to a label that was never bound")
		}
		binary.LittleEndian.PutUint32(s.code[j.end-4:], uint32(at-s.origin-j.end))
	}
}

// Code returns a section's code after Finish. It is valid until Reset.
func (a *Assembler) Code(s Section) []byte { return a.streams[s].code }

// NewLabel returns a label to be bound later.
func (a *Assembler) NewLabel() Label { return a.LabelAt(unbound) }

// LabelAt returns a label for an offset.
func (a *Assembler) LabelAt(offset int) Label {
	a.labels = append(a.labels, offset)
	return Label(len(a.labels))
}

// Bind puts l at the next instruction.
func (a *Assembler) Bind(l Label) { a.labels[l-1], a.computed = a.Here(), computation{} }

// Mark returns a new label at the next instruction.
func (a *Assembler) Mark() Label {
	l := a.NewLabel()
	a.Bind(l)
	return l
}
