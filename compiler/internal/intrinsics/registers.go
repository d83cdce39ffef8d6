package intrinsics

import (
	"strconv"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// registerDerivers returns the families that compute no lanes: they ask about vl, or view,
// split and join registers.
func registerDerivers() map[string][]deriver {
	return map[string][]deriver{
		"vlenb":        {vlenb},
		"vsetvl":       {func() []*Intrinsic { return vsetvl("vsetvl_", Param{Name: "avl", Type: sizeType()}) }},
		"vsetvlmax":    {func() []*Intrinsic { return vsetvl("vsetvlmax_") }},
		"vundefined":   {vundefined},
		"vreinterpret": {forPairs(sameRegisters, vreinterpret)},
		"vlmul":        {forPairs(smallerGroup, vlmulExt), forPairs(smallerGroup, vlmulTrunc)},
		"vget":         {forPairs(isPart, vget)},
		"vset":         {forPairs(isPart, vset)},
		"vcreate":      {forPairs(isPart, vcreate)},
	}
}

func vlenb() []*Intrinsic {
	emit := func(b *ssa.Builder, _ *Intrinsic, _ []*ssa.Value) *ssa.Value { return b.VLenB() }
	return []*Intrinsic{{Name: prefix + "vlenb", Result: sizeType(), emit: emit}}
}

func vsetvl(stem string, params ...Param) []*Intrinsic {
	var all []*Intrinsic
	for _, vt := range vtypes() {
		emit := func(b *ssa.Builder, _ *Intrinsic, args []*ssa.Value) *ssa.Value {
			if len(args) == 0 {
				return b.SetVL(nil, vt.SEW(), vt.LMUL())
			}
			return b.SetVL(args[0], vt.SEW(), vt.LMUL())
		}
		name := prefix + stem + vt.SEW().String() + vt.LMUL().String()
		all = append(all, &Intrinsic{Name: name, Result: sizeType(), Params: params, emit: emit})
	}
	return all
}

func vundefined() []*Intrinsic {
	emit := func(b *ssa.Builder, in *Intrinsic, _ []*ssa.Value) *ssa.Value { return b.Undef(in.Result.SSA()) }
	var all []*Intrinsic
	for _, t := range Types() {
		if t.Kind != Mask {
			all = append(all, &Intrinsic{Name: prefix + "vundefined" + t.suffix(), Result: t, emit: emit})
		}
	}
	return all
}

// forPairs derives an intrinsic from each pair of related types, of which the first is no tuple.
func forPairs(related func(a, b Type) bool, derive func(a, b Type) *Intrinsic) deriver {
	return func() []*Intrinsic {
		var all []*Intrinsic
		types := Types()
		for _, a := range types {
			for _, b := range types {
				if a.Fields == 1 && related(a, b) {
					all = append(all, derive(a, b))
				}
			}
		}
		return all
	}
}

// sameRegisters reports whether one vreinterpret turns a into b. It changes the kind of element or
// the width of an integer, but not both.
func sameRegisters(a, b Type) bool {
	switch {
	case a == b || b.Fields > 1 || a.LMUL != b.LMUL:
		return false
	case a.Kind == Mask:
		// The specification pairs vboolN_t with integers of at most N bytes, but clang and GCC take any.
		return b.Kind == Int || b.Kind == Uint
	case b.Kind == Mask:
		return sameRegisters(b, a)
	case a.Kind == Float && b.Kind == BFloat, a.Kind == BFloat && b.Kind == Float:
		return false
	}
	return a.Bits == b.Bits || a.Kind == b.Kind && a.Kind != Float
}

func smallerGroup(a, b Type) bool {
	return a.element() == b.element() && b.Fields == 1 && a.LMUL < b.LMUL
}

// isPart reports whether whole is a tuple of part, or a group of several.
func isPart(part, whole Type) bool {
	if whole.Fields > 1 {
		return part == vector(whole.Kind, whole.Bits, whole.LMUL)
	}
	return smallerGroup(part, whole) && part.LMUL >= 0
}

func countParts(part, whole Type) int { return whole.Fields << (whole.LMUL - part.LMUL) }

func indexParam(part, whole Type) Param {
	return Param{Name: "index", Type: sizeType(), Constant: true, Max: int64(countParts(part, whole) - 1)}
}

// conversion returns an intrinsic that is named after both types, or when overloaded, the result.
func conversion(stem string, from, to Type, emit emitter, others ...Param) *Intrinsic {
	return &Intrinsic{
		Name: prefix + stem + "_v" + from.suffix() + to.suffix(), Overloaded: prefix + stem + to.suffix(),
		Result: to, Params: append([]Param{{Name: "src", Type: from}}, others...), emit: emit,
	}
}

func vreinterpret(from, to Type) *Intrinsic {
	return conversion("vreinterpret", from, to, func(b *ssa.Builder, _ *Intrinsic, args []*ssa.Value) *ssa.Value {
		if from.SSA() == to.SSA() {
			return args[0]
		}
		return b.Reinterpret(to.SSA(), args[0])
	})
}

func vlmulExt(small, large Type) *Intrinsic { return conversion("vlmul_ext", small, large, join) }

func vlmulTrunc(small, large Type) *Intrinsic {
	return conversion("vlmul_trunc", large, small, func(b *ssa.Builder, _ *Intrinsic, args []*ssa.Value) *ssa.Value {
		return b.Extract(small.SSA(), args[0], 0)
	})
}

func vget(part, whole Type) *Intrinsic {
	return conversion("vget", whole, part, func(b *ssa.Builder, _ *Intrinsic, args []*ssa.Value) *ssa.Value {
		return b.Extract(part.SSA(), args[0], int(args[1].Int))
	}, indexParam(part, whole))
}

func vset(part, whole Type) *Intrinsic {
	return &Intrinsic{
		Name: prefix + "vset_v" + part.suffix() + whole.suffix(), Overloaded: prefix + "vset", Result: whole,
		Params: []Param{{Name: "dest", Type: whole}, indexParam(part, whole), {Name: "value", Type: part}},
		emit: func(b *ssa.Builder, _ *Intrinsic, args []*ssa.Value) *ssa.Value {
			return b.Insert(args[0], int(args[1].Int), args[2])
		},
	}
}

func vcreate(part, whole Type) *Intrinsic {
	in := &Intrinsic{Name: prefix + "vcreate_v", Result: whole, emit: join}
	if whole.Fields == 1 {
		in.Name += part.suffix()
	}
	in.Name += whole.suffix()
	for i := range countParts(part, whole) {
		in.Params = append(in.Params, Param{Name: "v" + strconv.Itoa(i), Type: part})
	}
	return in
}

// join makes the arguments the first parts of the result, and leaves any others undefined.
func join(b *ssa.Builder, in *Intrinsic, args []*ssa.Value) *ssa.Value {
	whole := b.Undef(in.Result.SSA())
	for i, part := range args {
		whole = b.Insert(whole, i, part)
	}
	return whole
}
