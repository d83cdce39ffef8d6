package sanitize

import (
	"math/bits"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// combination is how the taint of an instruction's result follows from its sources, for those
// instructions that can be followed eight bytes at a time.
type combination uint8

const (
	byLane    combination = iota // it cannot
	absorbing                    // a lane is wholly unspecified if that of any source is
	merging
	anding
	oring
)

func (p *plan) combination() combination {
	if p.Lanes != isa.Elementwise || p.constant || p.Fields[0].Mask {
		return byLane
	}
	for _, in := range []input{p.a, p.b, p.old} {
		if in.vector && (in.group.Mask || in.group.EEW != p.Fields[0].EEW) {
			return byLane
		}
	}
	switch p.Stem {
	case "vmerge", "vfmerge":
		return merging
	case "vand":
		return anding
	case "vor":
		return oring
	case "vandn":
		return byLane
	}
	return absorbing
}

// words is the shadow and the value of an input, eight bytes at a time.
type words struct {
	bits, values []uint64 // nil for a scalar
	from         []label
	splat        uint64
	// label and renamed are the latest label that was read, before and after.
	label, renamed label
}

func (t *Tracker) words(p *plan, in *input, n int, lowBits uint64) words {
	if !in.vector {
		return words{splat: t.operand(&p.Inst, in.Operand).value & low(p.Fields[0].EEW.Bits()) * lowBits}
	}
	s := t.vectors.lanes(in.group, 0, n*8>>in.group.EEW)
	return words{bits: vstate.View[uint64](s.bits), from: s.from, values: vstate.View[uint64](t.v.Bytes(in.group))}
}

// word returns word i of an input, within the lanes that are taken, and notes that they are read.
func (t *Tracker) word(p *plan, w *words, i int, taken uint64) operand {
	if w.bits == nil {
		return operand{value: w.splat}
	}
	x := w.bits[i] & taken
	if x == 0 {
		return operand{value: w.values[i]}
	}
	if at := 8*i + bits.TrailingZeros64(x)/8; w.from[at] != w.label {
		w.label, w.renamed = w.from[at], t.read(p.pc, at>>p.Fields[0].EEW, taint{x, w.from[at]}).from
	}
	return operand{w.values[i], taint{x, w.renamed}}
}

// spreadBits returns a word whose lanes are all ones where their bit is set.
func spreadBits(mask uint64, eew vstate.SEW) uint64 {
	switch eew {
	case vstate.E8:
		mask = (mask&0x7f)*0x2040810204081&0x0101010101010101 | mask&0x80<<49
	case vstate.E16:
		mask = (mask & 15) * 0x200040008001 & 0x0001000100010001
	case vstate.E32:
		mask = mask&1 | mask&2<<31
	default:
		mask &= 1
	}
	return mask * low(eew.Bits())
}

// writeWords is a quicker write. It declines a lane that is unspecified only in part, where that
// calls for the exact rule.
func (t *Tracker) writeWords(p *plan, body vstate.Body) bool {
	d := p.Fields[0]
	if p.words == byLane || body.Start > 0 || !t.vectors.clean(v0, body.End) && (p.Masked || p.ReadsV0()) ||
		!p.b.vector && t.operand(&p.Inst, p.b.Operand).bits != 0 {
		return false
	}
	lane, perWord := low(d.EEW.Bits()), 8>>d.EEW
	lowBits, n := spreadBits(0xff, d.EEW)/lane, (body.End+perWord-1)/perWord
	a, b, old := t.words(p, &p.a, n, lowBits), t.words(p, &p.b, n, lowBits), t.words(p, &p.old, n, lowBits)
	t.results = t.results[:0]
	for i, mask := 0, t.v.Mask(0); i < n; i++ {
		first := i * perWord
		active, _ := body.Word(first >> 6)
		taken := spreadBits(active>>(first&63), d.EEW)
		var x taint
		switch p.words {
		case merging:
			chosen := spreadBits(mask[first>>6]>>(first&63), d.EEW)
			x = either(t.word(p, &a, i, taken&^chosen).taint, t.word(p, &b, i, taken&chosen).taint)
		case anding:
			x = and(t.word(p, &a, i, taken), t.word(p, &b, i, taken), 0)
		case oring:
			x = or(t.word(p, &a, i, taken), t.word(p, &b, i, taken), 0)
		default:
			x = either(either(t.word(p, &a, i, taken).taint, t.word(p, &b, i, taken).taint), t.word(p, &old, i, taken).taint)
			if x.bits != x.bits&lowBits*lane {
				return false
			}
		}
		t.results = append(t.results, x)
	}
	t.define(p, body)
	t.vectors.addWords(d, t.results)
	return true
}

// addWords makes more bits of a group unspecified, from its start.
func (r *registers) addWords(g vstate.Group, words []taint) {
	var s shadow
	for i, x := range words {
		if x.bits == 0 {
			continue
		} else if s.bits == nil {
			s = r.lanes(g, 0, len(words)*8>>g.EEW)
		}
		word, from := &vstate.View[uint64](s.bits)[i], (*[8]label)(s.from[8*i:])
		if l := x.from; *word == 0 {
			*from = [8]label{l, l, l, l, l, l, l, l}
		}
		for rest := x.bits; *word != 0 && rest != 0; rest &^= 0xff << (bits.TrailingZeros64(rest) &^ 7) {
			from[bits.TrailingZeros64(rest)/8] = x.from
		}
		*word |= x.bits
	}
}
