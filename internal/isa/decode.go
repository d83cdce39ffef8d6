package isa

import (
	"math/bits"
	"sync/atomic"
)

// Most of a short program's code runs only once or twice, so it costs what decoding it does, and that is
// mostly the host's mispredicted branches. Each row and compressed form is therefore turned into a
// decoding, which moves the bits of any operands by the same straight code.

// decoding gathers a word's operands in 64 bits, each at its slot's place.
type decoding struct {
	match, mask uint32
	nonzero     uint32 // if these bits are clear, the word is something else
	op          Op
	size        uint8
	unusedBits  uint8 // above a signed immediate

	constant uint64 // flips those of the gathered bits that it has
	immMask  int64
	pieces   [maxPieces]uint32 // the bits of the word that move together
	turns    [maxPieces]uint8  // how far left each piece is rotated
	count    uint8             // of pieces
}

// maxPieces is how many the immediate of c.j has.
const maxPieces = 8

// places says where each slot is among the gathered bits. The immediate is last, for the sake of its sign.
var places = [...]int{SlotRd: 0, SlotRs1: 8, SlotRs2: 16, SlotRs3: 24, SlotRM: 32, SlotVM: 35, SlotV0: 36, SlotImm: immPlace}

const immPlace = 40

// Decode decodes the instruction in the low 16 or 32 bits of word. If there is none, Op is Invalid.
func Decode(word uint32) (in Inst) {
	DecodeTo(&in, word)
	return in
}

// DecodeTo is Decode for a caller that has a place for the result, which is slow to copy when it is new.
func DecodeTo(in *Inst, word uint32) {
	candidates := candidatesFor(word)
	for i := range candidates {
		d := &candidates[i]
		if word&d.mask != d.match || word&d.nonzero == 0 {
			continue
		}
		piece := func(i int) uint64 { return bits.RotateLeft64(uint64(word&d.pieces[i]), int(d.turns[i])) }
		v := d.constant ^ (piece(0) | piece(1) | piece(2) | piece(3) | piece(4) | piece(5) | piece(6) | piece(7))
		in.Op, in.Size = d.op, d.size
		in.Rd, in.Rs1 = uint8(v), uint8(v>>8)
		in.Rs2, in.Rs3 = uint8(v>>16), uint8(v>>24)
		in.RM, in.Masked = uint8(v>>32)&7, (v>>35)&1 != 0
		in.Imm = (int64(v<<(d.unusedBits&63)) >> ((immPlace + d.unusedBits) & 63)) & d.immMask
		if !in.reserved() {
			return
		}
	}
	*in = Inst{Size: uint8(Size(word))}
}

// buckets narrow the search by the quadrant, the major opcode and funct3. Each is filled when it is
// first needed, since few programs need most.
var buckets [4 << 8]atomic.Pointer[[]decoding]

func candidatesFor(word uint32) []decoding {
	long := -(word & (word >> 1) & 1) // all ones or none, in place of a branch
	index := (((word>>12)&7<<7 | word&0x7f) & long) | (((word>>13)&7<<2 | word&3) &^ long)
	if list := buckets[index].Load(); list != nil {
		return *list
	}
	list := decodingsLike(word)
	buckets[index].Store(&list)
	return list
}

// decodingsLike returns those of a word's bucket, in the table's order.
func decodingsLike(word uint32) (list []decoding) {
	if Size(word) == 2 {
		for _, f := range compressedBuckets[compressedBucket(uint16(word))] {
			list = append(list, f.decoding())
		}
		return list
	}
	const opcodeAndFunct3 = 0x707f
	for op := range Ops() {
		if r := op.Info(); (word^r.Match)&r.Mask&opcodeAndFunct3 == 0 {
			list = append(list, op.decoding())
		}
	}
	return list
}

func (op Op) decoding() decoding {
	r := op.Info()
	d := decoding{match: r.Match, mask: r.Mask, nonzero: ^uint32(0), op: op, size: 4, immMask: -1}
	for i := range r.Operands {
		d.gather(&r.Operands[i], r.Operands[i].Slot)
	}
	return d
}

func (f *Form) decoding() decoding {
	d := decoding{match: uint32(f.match), mask: uint32(f.mask), nonzero: ^uint32(0), op: f.Op, size: 2, immMask: -1}
	for i, a := range f.args {
		slot := f.Op.Info().Operands[i].Slot
		if a.operand == 0 {
			d.constant |= uint64(a.value) << places[slot]
			continue
		}
		o := &f.Operands[a.operand-1]
		d.gather(o, slot)
		if o.nonzero {
			d.nonzero = operandBits(f.Operands[a.operand-1 : a.operand])
		}
	}
	return d
}

// gather makes d put an operand in a slot.
func (d *decoding) gather(o *Operand, slot Slot) {
	place := places[slot]
	for _, s := range o.spans {
		d.pieces[d.count] = (1<<s.width - 1) << s.to
		d.turns[d.count] = uint8(place+s.from-s.to) & 63
		d.count++
	}
	d.constant |= uint64(o.bias) << place // no bit of a bias is ever encoded too
	if o.Kind == VM {
		d.constant |= 1 << place
	}
	if o.Kind == Upper {
		d.immMask = 1<<20 - 1
	}
	if o.signed {
		_, sign := o.valueBits()
		d.unusedBits = uint8(bits.LeadingZeros64(uint64(sign)) - immPlace)
	}
}
