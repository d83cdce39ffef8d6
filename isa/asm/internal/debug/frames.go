package debug

import (
	"debug/elf"
	"encoding/binary"

	"github.com/rvsim/rvsim/isa/asm/internal/layout"
	"github.com/rvsim/rvsim/isa/asm/internal/source"
)

// DWARF's call frame instructions.
const (
	cfaNop              = 0x00
	cfaAdvanceLoc4      = 0x04
	cfaRestoreExtended  = 0x06
	cfaUndefined        = 0x07
	cfaSameValue        = 0x08
	cfaRegister         = 0x09
	cfaRememberState    = 0x0a
	cfaRestoreState     = 0x0b
	cfaDefCFA           = 0x0c
	cfaDefCFARegister   = 0x0d
	cfaDefCFAOffset     = 0x0e
	cfaOffsetExtendedSF = 0x11
	cfaAdvanceLoc       = 0x40 // with a delta below this in its low bits

	dataAlignment = -1 // so that every offset can be written
	returnAddress = 1
	stackPointer  = 2
)

// Frame describes how to unwind one function. Its methods are the .cfi_ directives, and take
// effect at the end of the function's section as it stands.
type Frame struct {
	// Signal says that the function returns from a signal handler.
	Signal bool
	// ReturnColumn is the register that holds the return address.
	ReturnColumn int64

	start, end layout.Place
	steps      []step
	offset     int64 // of the CFA from its register
	remembered []int64
}

type step struct {
	place layout.Place
	code  []byte
}

// BeginFrame starts a frame at the end of s.
func BeginFrame(s *layout.Section) *Frame {
	return &Frame{ReturnColumn: returnAddress, start: s.Here()}
}

// End closes the frame.
func (f *Frame) End() { f.end = f.start.Section.Here() }

// Escape adds raw call frame instructions.
func (f *Frame) Escape(code ...byte) { f.steps = append(f.steps, step{f.start.Section.Here(), code}) }

// SetCFARegister makes the CFA relative to a register.
func (f *Frame) SetCFARegister(register int64) {
	f.Escape(uleb([]byte{cfaDefCFARegister}, register)...)
}

// SetCFA defines the CFA afresh.
func (f *Frame) SetCFA(register, offset int64) {
	f.offset = offset
	f.Escape(uleb(uleb([]byte{cfaDefCFA}, register), offset)...)
}

// SetCFAOffset sets the CFA's distance from its register.
func (f *Frame) SetCFAOffset(offset int64) {
	f.offset = offset
	f.Escape(uleb([]byte{cfaDefCFAOffset}, offset)...)
}

// AdjustCFAOffset adds to the CFA's distance from its register.
func (f *Frame) AdjustCFAOffset(by int64) { f.SetCFAOffset(f.offset + by) }

// Offset says that a register is saved at an offset from the CFA.
func (f *Frame) Offset(register, offset int64) {
	f.Escape(sleb(uleb([]byte{cfaOffsetExtendedSF}, register), offset/dataAlignment)...)
}

// RelativeOffset says that a register is saved at an offset from the CFA's register.
func (f *Frame) RelativeOffset(register, offset int64) { f.Offset(register, offset-f.offset) }

// Register says that a register is saved in another.
func (f *Frame) Register(register, in int64) {
	f.Escape(uleb(uleb([]byte{cfaRegister}, register), in)...)
}

// Restore gives a register the rule that it had on entry.
func (f *Frame) Restore(register int64) { f.Escape(uleb([]byte{cfaRestoreExtended}, register)...) }

// Undefined says that a register's old value is lost.
func (f *Frame) Undefined(register int64) { f.Escape(uleb([]byte{cfaUndefined}, register)...) }

// SameValue says that a register is unchanged.
func (f *Frame) SameValue(register int64) { f.Escape(uleb([]byte{cfaSameValue}, register)...) }

// RememberState pushes all the rules.
func (f *Frame) RememberState() {
	f.remembered = append(f.remembered, f.offset)
	f.Escape(cfaRememberState)
}

// RestoreState pops the rules, and reports whether any were pushed.
func (f *Frame) RestoreState() bool {
	last := len(f.remembered) - 1
	if last >= 0 {
		f.offset, f.remembered = f.remembered[last], f.remembered[:last]
		f.Escape(cfaRestoreState)
	}
	return last >= 0
}

// WriteFrames adds .eh_frame to a relaxed unit.
func WriteFrames(u *layout.Unit, frames []*Frame) {
	if len(frames) == 0 {
		return
	}
	s, _ := u.Section(".eh_frame", 0)
	s.Flags |= elf.SHF_ALLOC
	s.RequireAlignment(addressSize)
	var cie layout.Place
	for i, f := range frames {
		if i == 0 || f.Signal != frames[i-1].Signal || f.ReturnColumn != frames[i-1].ReturnColumn {
			cie = s.Here()
			f.writeCIE(s)
		}
		f.writeFDE(s, cie)
	}
}

// writeCIE writes the common information entry: what holds on entry to a function.
func (f *Frame) writeCIE(s *layout.Section) {
	const cieVersion, codeAlignment, pcRelativeSigned4 = 1, 1, 0x1b
	defer beginRecord(s)()
	augmentation := "zR"
	if f.Signal {
		augmentation += "S"
	}
	s.AppendUint(0, offsetSize)
	b := sleb(append(cstring([]byte{cieVersion}, augmentation), codeAlignment), dataAlignment)
	appendPadded(s, append(b, byte(f.ReturnColumn), 1, pcRelativeSigned4, cfaDefCFA, stackPointer, 0))
}

func (f *Frame) writeFDE(s *layout.Section, cie layout.Place) {
	defer beginRecord(s)()
	s.AppendUint(s.Here().Address()-cie.Address(), offsetSize)
	s.Data(source.Pos{}, layout.Expr{Add: layout.Label(f.start).Add, Sub: layout.Label(s.Here()).Add}, offsetSize)
	address := f.start.Address()
	s.AppendUint(f.end.Address()-address, offsetSize)
	b := []byte{0} // no augmentation data
	for _, step := range f.steps {
		if delta := step.place.Address() - address; delta >= cfaAdvanceLoc {
			b = binary.LittleEndian.AppendUint32(append(b, cfaAdvanceLoc4), uint32(delta))
		} else if delta > 0 {
			b = append(b, cfaAdvanceLoc|byte(delta))
		}
		b, address = append(b, step.code...), step.place.Address()
	}
	appendPadded(s, b)
}

func appendPadded(s *layout.Section, code []byte) {
	for s.Append(code...); s.Here().Address()%addressSize != 0; {
		s.Append(cfaNop)
	}
}
