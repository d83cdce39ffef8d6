package intrinsics

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// types reads a list of vector type names, n for an integer, and p32 or void* for a pointer.
func types(t *testing.T, list string) []Type {
	var all []Type
	for name := range strings.FieldsSeq(list) {
		typ, ok := map[string]Type{
			"n": {Kind: Int, Bits: 32}, "p32": {Kind: Int, Bits: 32, Pointer: true}, "void*": {Kind: Void, Pointer: true},
		}[name]
		if !ok {
			typ, ok = TypeNamed(name)
		}
		require.True(t, ok, name)
		all = append(all, typ)
	}
	return all
}

func paramTypes(in *Intrinsic) []Type {
	args := make([]Type, len(in.Params))
	for i, p := range in.Params {
		args[i] = p.Type
	}
	return args
}

// The counts are those of the specification's lists: for V, Zvfh and Zvbb, and then for bfloat16 and the rest
// of cryptography. To those come vlenb, clang's forms of vid for the 22 signed types, and its 24 other
// reinterpretations of masks.
func TestEachIntrinsicResolvesByBothNames(t *testing.T) {
	var explicit, overloaded int
	for in := range All() {
		for name, count := range map[string]*int{in.Name: &explicit, in.Overloaded: &overloaded} {
			if name == "" {
				continue
			}
			*count++
			if got, err := Resolve(name, paramTypes(in)); got != in {
				require.Fail(t, "wrong intrinsic", "%s as %s: %v, %v", in.Name, name, got, err)
			}
		}
	}
	assert.Equal(t, 63161+3644+1+22*6+24, explicit)
	assert.Equal(t, 61458+3489+22*4+24, overloaded)
	assert.Len(t, Types(), 292+31)
}

func TestEachIntrinsicEmitsValidSSA(t *testing.T) {
	for in := range All() {
		var sig ssa.Signature
		for _, p := range in.Params {
			sig.Params = append(sig.Params, ssa.I64)
			if p.Type.isVector() || p.Type.Kind == Float || p.Type.Kind == BFloat {
				sig.Params[len(sig.Params)-1] = p.Type.SSA()
			}
		}
		b := ssa.NewBuilder(ssa.NewFunc(in.Name, sig))
		args := make([]*ssa.Value, len(in.Params))
		for i, p := range in.Params {
			if args[i] = b.Params[i]; p.Constant {
				args[i] = b.Const(p.Type.SSA(), p.Max)
			}
		}
		if result := in.Emit(b, args); result != nil && result.Type != in.Result.SSA() {
			require.Fail(t, "wrong result", "%s gives %v", in.Name, result.Type)
		}
		b.Return()
		require.NoError(t, ssa.Check(b.Func))
	}
}

func TestMisuse(t *testing.T) {
	for _, c := range []struct {
		name, args string
		arg        int
		message    string
	}{
		{"vadd_vv_i32m1", "vint32m1_t vint32m1_t", -1, "'@vadd_vv_i32m1' takes 3 arguments (vs2, vs1, vl), not 2"},
		{"vaadd_vv_i8m1", "vint8m1_t vint8m1_t n", -1, "'@vaadd_vv_i8m1' takes 4 arguments (vs2, vs1, vxrm, vl), not 3"},
		{"vadd_vv_i32m1_m", "vbool32_t vint32m1_t vint32m1_t vint32m1_t n", -1,
			"'@vadd_vv_i32m1_m' takes 4 arguments (vm, vs2, vs1, vl), not 5; did you mean '@vadd_vv_i32m1_mu'?"},
		{"vadd_vv_i32m1", "vint32m2_t vint32m2_t n", 0,
			"argument 1 (vs2) of '@vadd_vv_i32m1' must be 'vint32m1_t', not 'vint32m2_t'; did you mean '@vadd_vv_i32m2'?"},
		{"vadd_vv_i32m1", "vint32m1_t n n", 1,
			"argument 2 (vs1) of '@vadd_vv_i32m1' must be 'vint32m1_t', not 'int32_t'; did you mean '@vadd_vx_i32m1'?"},
		{"vadd", "vint32m1_t vuint32m1_t n", 1, "argument 2 (vs1) of '@vadd' must be 'vint32m1_t', not 'vuint32m1_t'; " +
			"'@vreinterpret_v_u32m1_i32m1' gives the same bits that type"},
		{"vadd", "vfloat32m1_t vfloat32m1_t n", 0, "no form of '@vadd' takes 'vfloat32m1_t' as its first argument; did you mean '@vfadd'?"},
		{"vmax", "vuint8m1_t n n", 0, "no form of '@vmax' takes 'vuint8m1_t' as its first argument; did you mean '@vmaxu'?"},
		{"vle32", "p32 n", 0, "no form of '@vle32' takes 'int32_t *' as its first argument; did you mean '@vle32_v_i32m1'?"},
		{"vle32", "vbool8_t void* n", 1, "'@vle32' takes its element type from its pointer, which is 'void *'; " +
			"cast it, or use an explicit name such as '@vle32_v_i32m4_m'"},
		{"vadd_vv_f32m1", "", -1, "unknown intrinsic '@vadd_vv_f32m1'; did you mean '@vfadd_vv_f32m1'?"},
		{"vpopc_m_b8", "", -1, "unknown intrinsic '@vpopc_m_b8'; since version 1.0 its name is '@vcpop_m_b8'"},
		{"vquickly", "", -1, "unknown intrinsic '@vquickly'"},
	} {
		_, err := Resolve(prefix+c.name, types(t, c.args))
		assert.Equal(t, &Error{c.arg, strings.ReplaceAll(c.message, "@", prefix)}, err)
	}
}

func TestExplain(t *testing.T) {
	for name, want := range map[string]string{
		"vadd_vv_i32m1":             "since version 1.0 its name is '@vadd_vv_i32m1'",
		"vfredsum_vs_f32m1_f32m1":   "since version 1.0 its name is '@vfredusum_vs_f32m1_f32m1'",
		"vlxei32_v_f32m1":           "since version 1.0 its name is '@vloxei32_v_f32m1'",
		"_riscv_vsetvl_e32m1":       "did you mean '@vsetvl_e32m1'?",
		"@vsetvli_e32m1":            "did you mean '@vsetvl_e32m1'?",
		"@vle32_v_i32M1":            "did you mean '@vle32_v_i32m1'?",
		"@vmsgt_vx_i8m1":            "did you mean '@vmsgt_vx_i8m1_b8'?",
		"@vfadd_vx_f32m1":           "did you mean '@vfadd_vf_f32m1'?",
		"@vadd_vi_i32m1":            "did you mean '@vadd_vx_i32m1'?",
		"vfloat32m1":                "did you mean 'vfloat32m1_t'?",
		"vint32m3_t":                "did you mean 'vint32m1_t'?",
		"vint32m1_t":                "it is declared in <riscv_vector.h>",
		"value":                     "",
		"vector_t":                  "",
		"my_function":               "",
		"":                          "",
		strings.Repeat("vadd_", 99): "",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "@", prefix), Explain(strings.ReplaceAll(name, "@", prefix)), name)
	}
}
