package types

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// halfValue decodes a finite, positive binary16 as IEEE 754 defines it.
func halfValue(bits uint64) float64 {
	exponent, fraction := int(bits>>10), float64(bits&0x3ff)
	if exponent == 0 {
		return math.Ldexp(fraction, -24)
	}
	return math.Ldexp(1024+fraction, exponent-25)
}

func TestEveryHalfRoundsToNearestEven(t *testing.T) {
	half := Float16.Type()
	encode := func(x float64) uint64 { return half.FloatBits(half.Round(x)) }
	for bits := range uint64(halfInf) {
		x := halfValue(bits)
		tie := (x + halfValue(bits+1)) / 2
		want := [4]uint64{bits | 0x8000, bits, bits + bits&1, bits + 1}
		if got := [4]uint64{encode(-x), encode(math.Nextafter(tie, 0)), encode(tie), encode(math.Nextafter(tie, 1e9))}; got != want {
			require.Equal(t, want, got, "around %g", x)
		}
	}
}

func TestWrap(t *testing.T) {
	for _, tt := range []struct {
		kind     Kind
		in, want int64
	}{
		{Bool, -256, 1}, {Char, -1, 255}, {SChar, 128, -128}, {SChar, -128, -128}, {SChar, -129, 127},
		{UShort, 65536, 0}, {Int, 1 << 31, math.MinInt32}, {Int128, -5, -5},
	} {
		assert.Equal(t, tt.want, tt.kind.Type().Wrap(big.NewInt(tt.in)).Int64(), "%v(%d)", tt.kind.Type(), tt.in)
	}
}

func TestString(t *testing.T) {
	intT := Int.Type()
	function := &Type{Kind: Func, Elem: PointerTo(intT), Sig: &Signature{Params: []*Type{intT}, Prototype: true, Variadic: true}}
	for want, typ := range map[string]*Type{
		"const int *":              PointerTo(intT.With(Const)),
		"int *const *":             PointerTo(PointerTo(intT).With(Const)),
		"int *[2]":                 ArrayOf(PointerTo(intT), 2),
		"int (*)[2][3]":            PointerTo(ArrayOf(ArrayOf(intT, 3), 2)),
		"int *(*)(int, ...)":       PointerTo(function),
		"volatile union (unnamed)": (&Type{Kind: Union, Record: &Record{}}).With(Volatile),
	} {
		assert.Equal(t, want, typ.String())
	}
}
