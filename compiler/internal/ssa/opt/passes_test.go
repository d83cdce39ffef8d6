package opt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/compiler/internal/runtest"
)

// counts says how often each text must appear in the optimised SSA.
type counts map[string]int

const vectors = "#include <riscv_vector.h>\n"

func TestWhatThePassesLeave(t *testing.T) {
	var c compiler.Compiler
	for _, test := range []struct {
		name, source string
		want         counts
	}{
		{"constants fold", `int f(void) { int x = 6; return x * 7 + (x > 9); }`, counts{"return 42": 1}},
		{"constant data folds", `static const short t[] = {1, -2}; int f(void) { return t[1]; }`, counts{"return -2": 1, "@t": 0}},
		{"structs live in registers", `struct p { int x, y; }; int f(int a) { struct p p = {a, 2}, q = p; return q.x + q.y; }`,
			counts{"slot": 0}},
		{"a union puns", `unsigned f(float x) { union { float f; unsigned u; } p = {x}; return p.u; }`, counts{"bitcast": 1, "slot": 0}},
		{"equal values merge", `long f(long a, long b) { return (a * b) ^ (b * a + 1); }`, counts{"mul": 1}},
		{"a store feeds a load", `int f(int *p, int i) { p[i] = 5; p[i + 1] = 6; return p[i]; }`, counts{"return 5": 1}},
		{"unless another may overlap it", `int f(int *p, short *q) { *p = 5; *q = 6; return *p; }`, counts{"load": 1}},
		{"restrict rules that out", `int f(int *restrict p, short *q) { *p = 5; *q = 6; return *p; }`, counts{"load": 0}},
		{"volatile stays", `int f(void) { volatile int x = 1; x; return x + x; }`, counts{"load volatile": 3, "store volatile": 1}},
		{"a decided test goes", `void g(void); void f(int x) { if (x < 3) { g(); if (x >= 3) g(); } }`, counts{"branch": 1, "call": 1}},
		{"small functions are inlined", `static int g(int x) { return x + 1; } int f(int x) { return g(g(x)); }`, counts{"@g": 0}},
		{"noinline is kept", `__attribute__((noinline)) static int g(void) { return 1; } int f(void) { return g(); }`, counts{"call": 1}},
		{"weak may be overridden", `__attribute__((weak)) int g(void) { return 1; } int f(void) { return g(); }`, counts{"call": 1}},
		{"recursion ends", `int f(int n) { return n ? n * f(n - 1) : 1; }`, counts{"call": 1}},
		{"a minimum is one instruction", `int f(int a, int b) { if (b < a) a = b; return a; }`, counts{"= min ": 1, "branch": 0}},
		{"short loops unroll", `int f(int *p) { int t[3], s = 0; for (int i = 0; i < 3; i++) t[i] = p[i];
			for (int i = 0; i < 3; i++) s += t[i]; return s; }`, counts{"branch": 0, "slot": 0}},
		{"a pointer replaces the counter", `void f(long *p, int n) { for (int i = 0; i < n; i++) *(volatile long *)&p[3 * i] = 1; }`,
			counts{"phi": 1}},
		{"a huge bound keeps its counter", `long *f(long *p, long n) { for (long i = 0; i < n; i++) if (p[i]) return p; return 0; }`,
			counts{"= lt ": 2}},
		{"a sum stays out of memory", `void f(int *restrict s, int *p, int n) { for (int i = 0; i < n; i++) *s += p[i]; }`,
			counts{"store": 1, "load i32 p0": 1}},
		{"an unrolled loop hands a store to the next load", `void f(int *p) { for (int i = 0; i < 400; i++) p[i + 1] += p[i]; }`,
			counts{"store": 8, "load": 9, "branch": 1}},
		{"a stored vector feeds the next iteration", vectors + `void f(int8_t *p, int8_t *end) {
			for (; *end; p += 16) __riscv_vse8(p + 16, __riscv_vneg(__riscv_vle8_v_i8m1(p, 9), 9), 9); }`, counts{"phi i8m1": 1}},
		{"unless it is shorter", vectors + `void f(int8_t *p, int8_t *end) {
			for (; *end; p += 16) __riscv_vse8(p + 16, __riscv_vneg(__riscv_vle8_v_i8m1(p, 9), 9), 8); }`, counts{"phi i8m1": 0}},
		{"or another store may change it", vectors + `void f(int8_t *p, int8_t *q) {
			for (; *q; p += 16, q[1] = 0) __riscv_vse8(p + 16, __riscv_vneg(__riscv_vle8_v_i8m1(p, 9), 9), 9); }`, counts{"phi i8m1": 0}},
		{"an invariant test leaves its loop", `void g(void), h(void); void f(int n, int mode) { do mode ? g() : h(); while (--n); }`,
			counts{"phi": 2, "branch": 3, "call": 2}},
		{"a test of the counter splits its loop", `void f(volatile int *p, int n, int k) { for (int i = 0; i < n; i++) if (i < k) *p = 1; else *p; }`,
			counts{"= min ": 1, "store": 1, "load": 1}},
		{"a reduction needs only lane 0 of a splat", vectors + `vint8m1_t f(vint8m2_t v, size_t n) {
			return __riscv_vredsum(v, __riscv_vmv_v_x_i8m1(1, 16), n); }`, counts{"vmv.s.x": 1, "vmv.v.x": 0}},
		{"one that waits only for itself stays", `double f(double x, int n) { while (n--) x = 1 / x; return x; }`, counts{"fdiv": 1}},
		{"a product and a sum fuse", vectors + `vint8m1_t f(vint8m1_t v, int8_t *p, size_t n) {
			return __riscv_vadd(__riscv_vle8_v_i8m1(p, n), __riscv_vmul(v, 7, n), n); }`, counts{"vmacc.vx": 1, "vadd": 0}},
		{"but not over another length", vectors + `vint8m1_t f(vint8m1_t v, int8_t *p, size_t n) {
			return __riscv_vadd(__riscv_vle8_v_i8m1(p, n), __riscv_vmul(v, 7, 3), n); }`, counts{"vmacc": 0}},
		{"a small AVL is granted", vectors + `size_t f(void) { return __riscv_vsetvl_e32m1(4); }`, counts{"return 4": 1}},
		{"a larger one depends on VLEN", vectors + `size_t f(void) { return __riscv_vsetvl_e32m1(5); }`, counts{"setvl": 1}},
		{"equal AVLs merge", vectors + `vint8m1_t f(vint8m1_t v, size_t n) {
			return __riscv_vneg(__riscv_vneg(v, 2 * n + 2), n + 1 + n + 1); }`, counts{"= add ": 1}},
		{"a splat becomes a scalar", vectors + `vint8m1_t f(vint8m1_t v, int8_t x, size_t n) {
			return __riscv_vadd(__riscv_vmv_v_x_i8m1(x, n), v, n); }`, counts{"vadd.vx": 1, "vmv": 0}},
		{"a merge becomes an undisturbed mask", vectors + `vint8m1_t f(vint8m1_t v, vbool8_t m, size_t n) {
			return __riscv_vmerge(v, __riscv_vadd(v, 1, n), m, n); }`, counts{"vmerge": 0, "ta, mu": 1}},
		{"but not over masked-off lanes", vectors + `vint8m1_t f(vint8m1_t v, vbool8_t m, vbool8_t k, size_t n) {
			return __riscv_vmerge(v, __riscv_vadd(k, v, 1, n), m, n); }`, counts{"vmerge": 1}},
	} {
		text := runtest.Emit(t, &c, test.source, compiler.SSA, compiler.Options{NoVectorize: true})
		for part, n := range test.want {
			assert.Equal(t, n, strings.Count(text, part), "%s: %q in\n%s", test.name, part, text)
		}
	}
}

func TestOnlySafeLoadsLeaveALoop(t *testing.T) {
	var c compiler.Compiler
	for body, hoisted := range map[string]bool{
		"x = x * 3 + *p;":                  true,
		"if (x & 1) x += global; x *= 3;":  true,
		"if (x & 1) x += *p; x *= 3;":      false, // p may be null
		"x += *p; q[i] = x;":               false,
		"g(); x = x * 3 + global;":         false,
		"if (x == 5) break; x = x * 3+*p;": false,
	} {
		source := "long global; void g(void); long f(long *p, long *q, long x, int n) { for (int i = 0; i < n; i++) {" + body + "} return x; }"
		text := runtest.Emit(t, &c, source, compiler.SSA, compiler.Options{NoVectorize: true})
		assert.Equal(t, hoisted, strings.Index(text, "load") < strings.Index(text, "phi"), "%s in\n%s", body, text)
	}
}

// vmv.s.x asks only that vl is not zero, so it can share the setting of the add.
func TestALengthThatCannotBeZeroSavesAVsetvli(t *testing.T) {
	var c compiler.Compiler
	for length, want := range map[string]int{"n": 2, "n + 1": 2, "(n & 7) + 1": 1, "n | 4": 1, "n > 2 ? n : 2": 1, "(uint8_t)n + 1": 1} {
		source := fmt.Sprintf(`#include <riscv_vector.h>
			vint32m1_t f(vint32m1_t v, size_t n) { return __riscv_vmv_s_x_i32m1_tu(__riscv_vadd(v, v, %s), n, 1); }`, length)
		text := runtest.Emit(t, &c, source, compiler.Assembly, compiler.Options{})
		assert.Equal(t, want, strings.Count(text, "vset"), "%s in\n%s", length, text)
	}
}
