package codegen

import (
	"math"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/sim/internal/softfloat"
	"github.com/rvsim/rvsim/vstate"
)

// widenFloat converts lanes to the step's width.
func (s step) widenFloat(from vstate.SEW, v vec) vec {
	if from == e16 && s.e > e16 {
		v = s.op1At(s.at(e32).length(), x86.VCVTPH2PS, v)
	}
	if from < e64 && s.e == e64 {
		v = s.op1At(s.length(), x86.VCVTPS2PD, v)
	}
	return v
}

func (s step) packFloats(lo, hi vec) vec {
	// The upper half of a trimmed value is zero.
	narrow := func(v vec) vec {
		if s.e == e16 {
			return s.extract(x86.Y, x86.VCVTPS2PH, v, byMXCSR)
		}
		if s.dest().EEW == e16 {
			v = s.at(e64).roundToOdd(v, 52-23) // exact as a single, so it is rounded just once
		}
		return s.op1(x86.VCVTPD2PS, v)
	}
	if lo == hi {
		return narrow(lo)
	}
	s.hold(hi)
	return s.concat(narrow(lo), narrow(hi))
}

// roundToOdd clears the low n bits of each lane, and sets the next if any was set.
func (s step) roundToOdd(v vec, n int) vec {
	low := s.splatOf(1<<n - 1)
	return s.andNot(s.or(v, s.plus(s.and(v, low), low)), low)
}

// convertVector translates the conversions, working at width e.
func (s step) convertVector(d vstate.Group, e vstate.SEW) bool {
	to, from := s.info.Operands[0].Type, s.info.Operand(isa.SlotRs2).Type
	switch {
	case s.info.Has(isa.RoundsToOdd):
		return false
	case to != isa.Float:
		s.needInRange(d.EEW, e, to == isa.Signed)
		s.write(d, narrowed(e, step.toInteger, step.packIntegers))
	case from == isa.Float:
		s.write(d, narrowed(e, func(s step) vec { return s.canonical(s.vs2()) }, step.packFloats))
	default:
		s.write(d, narrowed(e, func(s step) vec { return s.toFloat(s.vs2(), from == isa.Signed) }, step.packFloats))
	}
	return true
}

// needInRange bails out unless toInteger can convert all active lanes, and none saturates.
func (s step) needInRange(to, e vstate.SEW, signed bool) {
	limit := float64(min(ones(to)>>pick(signed, 1, 0), pick[uint64](e == e64, 1<<51, 1<<31-128)))
	for s := range s.over(roundUp(s.body.max<<e, chunkSize/2), e) {
		s = s.trimmed()
		magnitude := s.vs2()
		if signed {
			magnitude = s.and(magnitude, s.splatOf(signBit(e)-1))
		}
		// Magnitudes compare as integers, and a negative number or a NaN then counts as huge.
		outside := s.above(magnitude, s.splatOf(floatBits(e, limit)))
		s.V2(x86.VPTEST, s.length(), outside.Vec, outside.Vec)
		s.JumpIf(x86.NotEqual, s.bail())
	}
}

func (s step) toInteger() vec {
	round := func(x vec, mode int) vec {
		return s.op1ImmAt(s.length(), byWidth{e32: x86.VROUNDPS, e64: x86.VROUNDPD}[s.e], x, mode)
	}
	x, truncates, truncate := s.vs2(), s.info.Has(isa.RoundsToZero), hostRounding(softfloat.RTZ)
	if s.shape.TiesAway && !truncates {
		// Twice the fraction, truncated, is what rounding away adds.
		whole := round(x, truncate)
		fraction := s.floatOp(x86.VSUBPS, x, whole)
		x = s.floatOp(x86.VADDPS, whole, round(s.floatOp(x86.VADDPS, fraction, fraction), truncate))
	}
	if s.e == e32 {
		return s.op1At(s.length(), pick(truncates, x86.VCVTTPS2DQ, x86.VCVTPS2DQ), x)
	}
	// Adding this to a small integer leaves it in the low bits.
	magic := s.splatOf(math.Float64bits(3 << 51))
	return s.minus(s.floatOp(x86.VADDPS, round(x, pick(truncates, truncate, byMXCSR)), magic), magic)
}

// toFloat converts what x86 cannot in two exact halves, whose sum rounds once.
func (s step) toFloat(x vec, signed bool) vec {
	if s.e == e32 {
		convert := func(v vec) vec { return s.op1At(s.length(), x86.VCVTDQ2PS, v) }
		if signed {
			return convert(x)
		}
		high, low := convert(s.upperHalves(x)), convert(s.and(x, s.splatOf(ones(e16))))
		return s.fuse(s.length(), x86.VFMADD231PS, high, s.value(s.splatOf(floatBits(e32, 1<<16))), low)
	}
	if s.dest().EEW < e64 {
		x = s.hold(s.exactAsDouble(x, signed))
	}
	// Each half goes in the low bits of a double whose last bit has the half's weight.
	bias := pick[uint64](signed, 1<<31, 0)
	high := s.xor(s.upperHalves(x), s.splatOf(math.Float64bits(1<<84)|bias))
	high = s.floatOp(x86.VSUBPS, high, s.splatOf(math.Float64bits(1<<84+1<<52)|bias))
	low := s.opImmAt(x86.Y, x86.VPBLENDD, x, s.splatOf(math.Float64bits(1<<52)), 0b10101010)
	sum := s.floatOp(x86.VADDPS, high, low)
	return s.andNot(sum, s.equal(x, s.splatOf(0))) // rounding down would make it -0
}

// exactAsDouble drops the bits that a double would, in a way that rounding to a single cannot tell.
func (s step) exactAsDouble(x vec, signed bool) vec {
	const precision = 53
	shifted := x
	if signed {
		shifted = s.plus(x, s.splatOf(1<<(precision-1)))
	}
	long := s.above(shifted, s.splatOf(1<<precision))
	return s.choose(long, s.roundToOdd(x, 64-precision), x)
}
