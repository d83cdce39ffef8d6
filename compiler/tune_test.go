package compiler_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rvsim/rvsim/compiler"
)

// mnemonics returns those instructions of a source that match a pattern, in order.
func mnemonics(t *testing.T, text, pattern string) []string {
	assembly := string(emit(t, c(text), compiler.Assembly, compiler.Options{}))
	return regexp.MustCompile(`\b(`+pattern+`)\b`).FindAllString(assembly, -1)
}

func TestLoadsMoveUpOnlyPastWhatCannotChangeThem(t *testing.T) {
	for parameters, want := range map[string][]string{
		"long *restrict p, int *restrict q":                   {"ld", "lw", "sd", "sw"},
		"long *p, int *q":                                     {"ld", "sd", "lw", "sw"},
		"volatile long *restrict p, volatile int *restrict q": {"ld", "sd", "lw", "sw"},
	} {
		text := "void f(" + parameters + ") { *p += 1; *q += 1; }"
		assert.Equal(t, want, mnemonics(t, text, "[ls][dw]"), parameters)
	}
}

func TestSchedulingDoesNotInterleaveSettings(t *testing.T) {
	text := `#include <riscv_vector.h>
		void f(int *restrict p, signed char *restrict q, long n, long m) {
			__riscv_vse32(p, __riscv_vmul(__riscv_vle32_v_i32m1(p, n), 77, n), n);
			__riscv_vse8(q, __riscv_vmul(__riscv_vle8_v_i8m1(q, m), 77, m), m);
		}`
	assert.Len(t, mnemonics(t, text, "vsetvli"), 2)
}

func TestAnUnknownCoreIsRefused(t *testing.T) {
	_, err := new(compiler.Compiler).Emit(c("int x;"), compiler.Assembly, compiler.Options{Tune: "x61"})
	assert.ErrorContains(t, err, `"x61" is not one of x60`)
}

func TestVectorStateOutlivesOnlyCallsThatCannotTouchIt(t *testing.T) {
	const caller = `
		void f(int *p) { vint32m1_t v = __riscv_vle32_v_i32m1(p, 4); g(p); __riscv_vse32(p, v, 4); }`
	const header = "#include <riscv_vector.h>\n#define APART __attribute__((noinline)) void\n"
	kept, lost := []string{"vsetivli"}, []string{"vsetivli", "vs1r", "vsetivli"}
	for callee, want := range map[string][]string{
		`APART g(int *p) { ++*p; }`:                                                   kept,
		`APART g(int *p) { if (--*p) g(p); ++*p; }`:                                   kept,
		`APART h(void) { __asm__(""); } APART g(int *p) { h(); }`:                     lost,
		`void h(void); APART g(int *p) { h(); }`:                                      lost,
		`void (*h)(void); APART g(int *p) { h(); }`:                                   lost,
		`__attribute__((weak)) void g(int *p) { ++*p; }`:                              lost,
		`APART h(int *p) { *p = __riscv_vsetvl_e8m1(*p); } APART g(int *p) { h(p); }`: lost,
	} {
		assert.Equal(t, want, mnemonics(t, header+callee+caller, "vsetivli|vs1r"), callee)
	}
}

func TestAVectorStaysInARegisterThatTheCalleeLeavesAlone(t *testing.T) {
	const source = `#include <riscv_vector.h>
		__attribute__((noinline)) void g(int *p) { __riscv_vse32(p, __riscv_vmv_v_x_i32m1(1, 4), 4); %s }
		void f(int *p) { vint32m1_t v = __riscv_vle32_v_i32m1(p, 4); g(p); __riscv_vse32(p, v, 4); }`
	for rest, spills := range map[string]int{"": 0, `__asm__("");`: 1, "void h(void); h();": 1} {
		assert.Len(t, mnemonics(t, fmt.Sprintf(source, rest), "vs1r"), spills, rest)
	}
}

func TestTheLengthOfAFirstFaultLoadIsReadLate(t *testing.T) {
	text := `#include <riscv_vector.h>
		long f(unsigned char *p, size_t vl) {
			vuint8m1_t v = __riscv_vle8ff_v_u8m1(p, &vl, vl);
			return __riscv_vfirst(__riscv_vmseq(v, 0, vl), vl) + vl;
		}`
	assert.Equal(t, []string{"vfirst", "csrr"}, mnemonics(t, text, "vfirst|csrr"))
}

func TestOnlyTheFirstAndLastStripsOfIntrinsicsSetVL(t *testing.T) {
	const source = `#include <riscv_vector.h>
		int a[1001];
		__attribute__((noinline)) void kernel(int *p, size_t n) {
			for (size_t vl; n > 0; n -= vl, p += vl) {
				vl = __riscv_vsetvl_e32m1(n);
				__riscv_vse32(p, __riscv_vneg(__riscv_vle32_v_i32m1(p, vl), vl), vl);
			}
		}
		int main(void) { kernel(a, 1001); }`
	_, _, stats := execute(t, build(t, compiler.Options{}, c(source)))
	assert.EqualValues(t, 3, stats.Functions["kernel"].Vsetvli) // for 1001, 5 and 1 elements
}

func TestSegmentsAndLateStoresAllowForOverlap(t *testing.T) {
	const name = "testdata/c/matrices.c"
	src, opts := readSource(t, name), compiler.Options{Tune: "x280"}
	segments := regexp.MustCompile(`v[ls]sseg\d`).FindAllString(string(emit(t, src, compiler.Assembly, opts)), -1)
	assert.Equal(t, []string{"vlsseg8", "vssseg4", "vlsseg4", "vssseg4"}, segments)
	assert.Equal(t, expected(t, name), output(t, build(t, opts, src)))
}

func TestTheResultOfARowIsStoredWhileTheNextLoads(t *testing.T) {
	const source = `#include <riscv_vector.h>
		void f(long rows, size_t n, int *a, %s y) {
			do {
				vint32m1_t sum = __riscv_vmv_s_x_i32m1(0, 1);
				for (size_t left = n, vl; left > 0; left -= vl, a += vl) {
					vl = __riscv_vsetvl_e32m1(left);
					sum = __riscv_vredsum(__riscv_vle32_v_i32m1(a, vl), sum, vl);
				}
				*y++ = __riscv_vmv_x(sum);
			} while (--rows);
		}`
	for pointer, stores := range map[string]int{"volatile int *": 1, "int *restrict": 2, "int *": 3} {
		assembly := emit(t, c(fmt.Sprintf(source, pointer)), compiler.Assembly, compiler.Options{Tune: "x280"})
		assert.Len(t, regexp.MustCompile(`\bsw\b`).FindAll(assembly, -1), stores, pointer)
	}
}
