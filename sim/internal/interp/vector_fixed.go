package interp

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// roundsUp says, for each vxrm, when one is added to a truncated value. Its bits are indexed by
// the value's lowest bit (4), the first bit shifted out (2), and whether any later one is set (1).
var roundsUp = [4]uint8{vstate.RNU: 0b11001100, vstate.RNE: 0b11001000, vstate.RDN: 0, vstate.ROD: 0b00001110}

// round rounds a truncated value, given the bits shifted out of it, aligned to the top of lost.
func round[T elem](rule uint8, kept T, lost uint64) T {
	index := uint8(kept)&1<<2 | uint8(lost>>63)<<1
	if lost<<1 != 0 {
		index |= 1
	}
	return kept + T(rule>>index&1)
}

func roundShift[T elem](rule uint8, x T, n uint) T { return round(rule, x>>n, uint64(x)<<(64-n)) }

// limits returns the range of an integer of n bits, signed if T is.
func limits[T elem](n uint) (lo, hi T) {
	if signed[T]() {
		return ^T(0) << (n - 1), ^(^T(0) << (n - 1))
	}
	return 0, ^(^T(0) << n)
}

// saturate returns v, or limit if there was an overflow.
func saturate[T elem](c *core, overflow bool, v, limit T) T {
	if overflow {
		c.V.VXSat = true
		return limit
	}
	return v
}

func fixedPointKernel[T elem](r *isa.Info) kernel[T] {
	lo, hi := limits[T](width[T]())
	switch r.Stem {
	case "vsadd", "vsaddu":
		return func(c *core, d, a, b []T) {
			zip(d, a, b, func(x, y T) T { return saturate(c, (x+y < x) != (y < 0), x+y, pick(y < 0, lo, hi)) })
		}
	case "vssub", "vssubu":
		return func(c *core, d, a, b []T) {
			zip(d, a, b, func(x, y T) T { return saturate(c, (x-y > x) != (y < 0), x-y, pick(y < 0, hi, lo)) })
		}
	case "vaadd", "vaaddu":
		return func(c *core, d, a, b []T) {
			rule := roundsUp[c.V.VXRM]
			zip(d, a, b, func(x, y T) T { return round(rule, x&y+(x^y)>>1, uint64(x^y)<<63) })
		}
	case "vasub", "vasubu":
		return func(c *core, d, a, b []T) {
			rule := roundsUp[c.V.VXRM]
			zip(d, a, b, func(x, y T) T { return round(rule, x>>1-y>>1-y&^x&1, uint64(x^y)<<63) })
		}
	case "vsmul":
		return func(c *core, d, a, b []T) {
			rule := roundsUp[c.V.VXRM]
			zip(d, a, b, func(x, y T) T {
				low := uint64(x*y) << (64 - width[T]())
				return saturate(c, x == lo && y == lo, round(rule, mulHigh(x, y, false)<<1|T(low>>63), low<<1), hi)
			})
		}
	case "vssrl", "vssra":
		return func(c *core, d, a, b []T) {
			rule := roundsUp[c.V.VXRM]
			zip(d, a, b, func(x, y T) T { return roundShift(rule, x, amount(y)) })
		}
	case "vnclip", "vnclipu":
		lo, hi := limits[T](width[T]() / 2)
		return func(c *core, d, a, b []T) {
			rule := roundsUp[c.V.VXRM]
			zip(d, a, b, func(x, y T) T {
				v := roundShift(rule, x, amount(y))
				return saturate(c, v < lo || v > hi, v, pick(v < lo, lo, hi))
			})
		}
	}
	panic(unimplemented(r))
}
