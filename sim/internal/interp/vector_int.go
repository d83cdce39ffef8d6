package interp

import (
	"math/bits"

	"github.com/rvsim/rvsim/isa"
)

// integerDriver binds an integer instruction. T is signed where the instruction is, so that one
// kernel serves vmin and vminu, and widening and narrowing forms share the single-width kernel.
func integerDriver[T elem](p *plan) driver {
	switch {
	case p.Lanes == isa.Reduction:
		return reducing(p, integerReducer[T](p.Info))
	case p.d.Mask:
		return comparing(p, integerPredicate[T](p.Info))
	case p.Op == isa.VID_V:
		return numbering[T](p)
	case p.Stem == "vzext" || p.Stem == "vsext":
		return extending[T](p)
	case p.Has(isa.UsesVXRM | isa.SetsVXSat):
		return elementwise(p, fixedPointKernel[T](p.Info))
	case p.Unit != isa.VectorALU:
		return elementwise(p, multiplyKernel[T](p.Info))
	}
	return elementwise(p, integerKernel[T](p.Info))
}

// amount keeps the bits of a shift amount that count.
func amount[T elem](y T) uint { return uint(y) & (width[T]() - 1) }

func integerKernel[T elem](r *isa.Info) kernel[T] {
	switch r.Stem {
	case "vadd", "vwadd", "vwaddu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x + y }) }
	case "vsub", "vwsub", "vwsubu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x - y }) }
	case "vrsub":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return y - x }) }
	case "vmin", "vminu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return choose(x < y, x, y) }) }
	case "vmax", "vmaxu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return choose(x > y, x, y) }) }
	case "vand":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x & y }) }
	case "vandn":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x &^ y }) }
	case "vor":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x | y }) }
	case "vxor":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x ^ y }) }
	case "vsll", "vwsll":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x << amount(y) }) }
	case "vsrl", "vsra", "vnsrl", "vnsra":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x >> amount(y) }) }
	case "vrol":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return rotateLeft(x, y) }) }
	case "vror":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return rotateLeft(x, -y) }) }
	case "vadc":
		return func(c *core, d, a, b []T) {
			zipV0(c, d, a, b, func(x, y T, carry bool) T { return x + y + flag[T](carry) })
		}
	case "vsbc":
		return func(c *core, d, a, b []T) {
			zipV0(c, d, a, b, func(x, y T, borrow bool) T { return x - y - flag[T](borrow) })
		}
	case "vmerge", "vfmerge":
		return func(c *core, d, a, b []T) { zipV0(c, d, a, b, func(x, y T, bit bool) T { return choose(bit, y, x) }) }
	case "vmv", "vfmv":
		return func(_ *core, d, _, b []T) { copy(d, b) }
	}
	return unaryKernel[T](r)
}

func unaryKernel[T elem](r *isa.Info) kernel[T] {
	unused := 64 - width[T]()
	switch r.Stem {
	case "vbrev":
		return func(_ *core, d, a, _ []T) { each(d, a, func(x T) T { return T(bits.Reverse64(uint64(x)) >> unused) }) }
	case "vbrev8":
		return func(_ *core, d, a, _ []T) {
			each(d, a, func(x T) T { return T(bits.ReverseBytes64(bits.Reverse64(uint64(x)))) })
		}
	case "vrev8":
		return func(_ *core, d, a, _ []T) {
			each(d, a, func(x T) T { return T(bits.ReverseBytes64(uint64(x)) >> unused) })
		}
	case "vclz":
		return func(_ *core, d, a, _ []T) {
			each(d, a, func(x T) T { return T(bits.LeadingZeros64(uint64(x))) - T(unused) })
		}
	case "vctz":
		return func(_ *core, d, a, _ []T) {
			each(d, a, func(x T) T { return min(T(bits.TrailingZeros64(uint64(x))), T(width[T]())) })
		}
	case "vcpop":
		return func(_ *core, d, a, _ []T) { each(d, a, func(x T) T { return T(bits.OnesCount64(uint64(x))) }) }
	}
	panic(unimplemented(r))
}

func multiplyKernel[T elem](r *isa.Info) kernel[T] {
	switch r.Stem {
	case "vmul", "vwmul", "vwmulu", "vwmulsu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return x * y }) }
	case "vmulh", "vmulhu", "vmulhsu":
		mixed := r.Stem == "vmulhsu"
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return mulHigh(x, y, mixed) }) }
	case "vclmul":
		return func(_ *core, d, a, b []T) {
			zip(d, a, b, func(x, y T) T { _, lo := carryless(uint64(x), uint64(y)); return T(lo) })
		}
	case "vclmulh":
		return func(_ *core, d, a, b []T) {
			zip(d, a, b, func(x, y T) T { hi, _ := carryless(uint64(x), uint64(y)); return T(hi) })
		}
	case "vdiv", "vdivu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return quotient(x, y) }) }
	case "vrem", "vremu":
		return func(_ *core, d, a, b []T) { zip(d, a, b, func(x, y T) T { return remainder(x, y) }) }
	case "vmacc", "vwmacc", "vwmaccu", "vwmaccsu", "vwmaccus":
		return func(_ *core, d, a, b []T) { zip3(d, a, b, func(old, x, y T) T { return old + x*y }) }
	case "vnmsac":
		return func(_ *core, d, a, b []T) { zip3(d, a, b, func(old, x, y T) T { return old - x*y }) }
	case "vmadd":
		return func(_ *core, d, a, b []T) { zip3(d, a, b, func(old, x, y T) T { return x + old*y }) }
	case "vnmsub":
		return func(_ *core, d, a, b []T) { zip3(d, a, b, func(old, x, y T) T { return x - old*y }) }
	}
	panic(unimplemented(r))
}

func integerPredicate[T elem](r *isa.Info) predicate[T] {
	takesV0 := r.ReadsV0()
	switch r.Stem {
	case "vmseq":
		return func(_ *core, d []uint8, a, b []T) { test(d, a, b, func(x, y T) bool { return x == y }) }
	case "vmsne":
		return func(_ *core, d []uint8, a, b []T) { test(d, a, b, func(x, y T) bool { return x != y }) }
	case "vmslt", "vmsltu":
		return func(_ *core, d []uint8, a, b []T) { test(d, a, b, func(x, y T) bool { return x < y }) }
	case "vmsle", "vmsleu":
		return func(_ *core, d []uint8, a, b []T) { test(d, a, b, func(x, y T) bool { return x <= y }) }
	case "vmsgt", "vmsgtu":
		return func(_ *core, d []uint8, a, b []T) { test(d, a, b, func(x, y T) bool { return x > y }) }
	case "vmadc":
		return func(c *core, d []uint8, a, b []T) {
			zipV0(c, d, a, b, func(x, y T, carry bool) uint8 { return flag[uint8](x > ^y || x == ^y && carry && takesV0) })
		}
	case "vmsbc":
		return func(c *core, d []uint8, a, b []T) {
			zipV0(c, d, a, b, func(x, y T, borrow bool) uint8 { return flag[uint8](x < y || x == y && borrow && takesV0) })
		}
	}
	panic(unimplemented(r))
}

func integerReducer[T elem](r *isa.Info) reducer[T] {
	switch r.Stem {
	case "vredsum", "vwredsum", "vwredsumu":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return x + y }) }
	case "vredand":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return x & y }) }
	case "vredor":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return x | y }) }
	case "vredxor":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return x ^ y }) }
	case "vredmin", "vredminu":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return choose(x < y, x, y) }) }
	case "vredmax", "vredmaxu":
		return func(_ *core, acc T, a []T) T { return fold(acc, a, func(x, y T) T { return choose(x > y, x, y) }) }
	}
	panic(unimplemented(r))
}
