package vectorize_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/compiler/internal/runtest"
	"github.com/rvsim/rvsim/internal/mir"
	"github.com/rvsim/rvsim/internal/vstate"
)

const kernel = `int g(int);
long f(int *restrict a, int *restrict b, int *p, int *q, unsigned char *restrict c, float *restrict x, int n, int s, unsigned u) {
  int m = 0;
  float sum = 0;
  for (int i = 0; i < n; i++) { %s }
  return m + sum;
}`

// compile returns the assembly of a source, and its remarks.
func compile(t *testing.T, c *compiler.Compiler, source string, opts compiler.Options) (assembly string, remarks []string) {
	t.Helper()
	opts.Remark = func(pos mir.Pos, text string) { remarks = append(remarks, fmt.Sprintf("%d: %s", pos.Line, text)) }
	return runtest.Emit(t, c, source, compiler.Assembly, opts), remarks
}

// lmul matches the LMUL in a remark, which follows the profile of the core.
var lmul = regexp.MustCompile(`, mf?[1248]`)

func TestLoopsThatAreVectorised(t *testing.T) {
	var c compiler.Compiler
	for _, test := range []struct{ body, uses, remark string }{
		{"a[i] = b[i] + 1;", "vadd.vi", "e32"},
		{"a[i] = b[n - i];", "vlse32.v", "e32"},
		{"a[i] = b[2 * i] - b[2 * i + 1];", "vlseg2e32.v", "e32"},
		{"a[3 * i] = i; a[3 * i + 1] = s;", "vssseg2e32.v", "e32"},
		{"a[b[i] & 0x3fff] = i;", "vsoxei16.v", "e32"},
		{"if (b[i] > 0) a[i] = 1;", "v0.t", "e32"},
		{"c[i] = (c[i] + c[i + 1]) >> 1;", "vaaddu.vv", "e8"},
		{"if (b[i] > m) m = b[i];", "vredmax.vs", "e32"},
		{"if (b[i] < 0) m = i;", "vcompress.vm", "e32"},
		{"a[i] = b[i] - m; m = b[i];", "vslide1up.vx", "e32"},
		{"switch (c[i]) { case 1: a[i] = 5; break; case 2: b[i]++; }", "vmseq.vi", "e32"},
		{"p[i + *q] = 1;", "vse32.v", "e32; run-time checks for overlap or wrap: 1"},
		{"m = u *= b[i];", "vmul.vv", "e32"},
		{"a[i] = m + s; s = m; m = b[i];", "vslide1up.vx", "e32"},
		{"if (b[i]) a[m++] = 1; else a[m++] = 2;", "vse32.v", "e32"},
		{"*p += q[i];", "vredsum.vs", "e32; run-time checks for overlap or wrap: 1"},
		{"*p = i + *q;", "vsetvli", "e8; run-time checks for overlap or wrap: 1"},
		{"p[i] = q[c[i]];", "vluxei16.v", "e32; run-time checks for overlap or wrap: 1"},
		{"x[i] = __builtin_floorf(x[i]);", "vfcvt.rtz.x.f.v", "e32"},
		{"for (int j = 0; j < 8; j++) a[i] += b[i + j] * j;", "vle32.v", "e32"},
		{"m += b[i];", "tu, ma", "e32"},
		{"c[i] = (c[i] + c[i + 1]) >> 2;", "vwaddu.vv", "e16"},
		{"a[i] = b[i] < 0 ? -b[i] : b[i];", "vmax.vv", "e32"},
		{"a[i] = b[i] > 9 ? 9 : b[i] < 2 ? 2 : b[i];", "vminu.vx", "e32"},
		{"while (s--) a[s] ^= b[s];", "vse32.v", "e32"},
		{"m += a[i] * b[i];", "vmacc.vv", "e32"},
		{"x[i] -= x[i + 1] * x[i + 2];", "vfnmsac.vv", "e32"},
		{"sum += x[i] / x[i + 1];", "vfredosum.vs", "e32"},
		{"a[i + 8] = a[i];", "vle32.v", "e32, at most 8 iterations at a time"},
		{"p[i] = q[i] + 1;", "vle32.v", "e32; run-time checks for overlap or wrap: 1"},
		{"a[i] = b[i + u];", "vle32.v", "e32; run-time checks for overlap or wrap: 1"},
		{"a[i * s] = 1;", "vsse32.v", "e32; run-time checks for overlap or wrap: 1"},
	} {
		assembly, remarks := compile(t, &c, fmt.Sprintf(kernel, test.body), compiler.Options{Tune: "x280"})
		require.Len(t, remarks, 1, test.body)
		assert.Equal(t, "5: loop vectorised with "+test.remark, lmul.ReplaceAllString(remarks[0], ""), test.body)
		assert.Contains(t, assembly, test.uses, test.body)
	}
	assembly, _ := compile(t, &c, fmt.Sprintf(kernel, "sum += x[i]; sum += b[i];"), compiler.Options{FastMath: true})
	assert.Contains(t, assembly, "vfredusum.vs")
}

// On x60 a strip costs the same however few its lanes, so a slow instruction makes idle ones dear.
func TestLMULFollowsTheCore(t *testing.T) {
	var c compiler.Compiler
	on := func(core string) string {
		_, remarks := compile(t, &c, fmt.Sprintf(kernel, "a[i] = b[n - i] / s;"), compiler.Options{Tune: core})
		return lmul.FindString(remarks[0])
	}
	assert.Less(t, on("x60"), on("x280"))
}

// An ordered sum takes x60 three cycles a lane and x280 nearly six; a scalar addition takes four.
func TestAnOrderedSumIsVectorisedOnlyWhereThatPays(t *testing.T) {
	var c compiler.Compiler
	const source = "float f(float *x) { float sum = 0; for (int i = 0; i < 1000; i++) sum += x[i]; return sum; }"
	for core, want := range map[string]string{"x60": "loop vectorised", "x280": "which must keep its order"} {
		_, remarks := compile(t, &c, source, compiler.Options{Tune: core})
		assert.Contains(t, remarks[0], want, core)
	}
}

// On x280 an indexed store waits whenever it comes back to a cache line.
func TestAScatterIntoASmallTableIsVectorisedOnlyWhereThatPays(t *testing.T) {
	var c compiler.Compiler
	for core, want := range map[string]string{"x60": "loop vectorised", "x280": "keep meeting in a small table"} {
		_, remarks := compile(t, &c, fmt.Sprintf(kernel, "a[c[i]] = b[i];"), compiler.Options{Tune: core})
		assert.Contains(t, remarks[0], want, core)
	}
}

func TestOnlyTheFirstAndLastStripsSetVL(t *testing.T) {
	const source = `int a[1001], b[1001];
		__attribute__((noinline)) void kernel(int *restrict p, int *restrict q, int n) { while (n--) *p++ += *q++; }
		int main(void) { kernel(a, b, 1001); }`
	elf := runtest.Build(t, new(compiler.Compiler), source, compiler.Options{})
	assert.EqualValues(t, 2, runtest.Run(t, elf, vstate.Config{}).Kernels.Vsetvli)
}

func TestLoopsThatStayScalar(t *testing.T) {
	const carried = "a value is carried from one iteration to the next, and is no counter or reduction"
	var c compiler.Compiler
	for body, why := range map[string]string{
		"a[i] = g(i);":                                   "it calls a function",
		"if (p[i]) break; q[i] = 1;":                     "its count is not known on entry, and its stores may overlap its other accesses",
		"if (a[i]) break; m += b[i];":                    "its count is not known on entry, and it carries a value that is no counter",
		"a[i] = 0; i += b[i];":                           "its count is not known on entry, and it does not go through memory an element at a time",
		"m = m * 31 + a[i];":                             carried,
		"m += a[i]; b[i] = m;":                           carried,
		"switch (m += b[i]) { case 1: case 2: a[i]++; }": carried,
		"((char *)a)[4 * i + 5] = a[i];":                 "an iteration depends on memory that is accessed 1 before it",
		"sum += x[i]; sum += b[i];":                      "it adds to a floating-point sum more than once; -ffast-math would allow reordering",
		"a[i + 3] = a[i];":                               "an iteration depends on memory that is accessed 3 before it",
		"a[c[i]]++;":                                     "an indexed access may depend on another iteration",
		"p[1] += p[i];":                                  "each iteration stores to the same place",
		"if (b[i]) *p = i;":                              "each iteration stores to the same place",
		"((volatile int *)a)[i] = 1;":                    "it has a volatile access",
	} {
		assembly, remarks := compile(t, &c, fmt.Sprintf(kernel, body), compiler.Options{})
		assert.Equal(t, []string{"5: loop not vectorised: " + why}, remarks, body)
		assert.NotContains(t, assembly, "vset", body)
	}
}

func TestSerialKernelsOfTheCorpusStayScalar(t *testing.T) {
	assembly, _ := compile(t, new(compiler.Compiler), runtest.Corpus(t, "a_dependence")[0].Source, compiler.Options{})
	serial := strings.Split(assembly, "\nkernel_serial_")[1:]
	assert.Len(t, serial, 5)
	for _, text := range serial {
		function, _, _ := strings.Cut(text, ".size")
		assert.NotContains(t, function, "vset")
	}
}

func TestALoopIsVectorisedThanksToItsOwnFlags(t *testing.T) {
	var c compiler.Compiler
	source := fmt.Sprintf(kernel, "a[i * s + 1] += b[i];")
	_, remarks := compile(t, &c, source, compiler.Options{})
	assert.Contains(t, remarks[0], "loop vectorised")
	_, remarks = compile(t, &c, source, compiler.Options{Wrap: true})
	assert.Contains(t, remarks[0], "not vectorised: an indexed access")
}

// The signed index, which is never reached, comes first and cannot wrap. Its unsigned twin is
// 0, 2^31, 0, ... as an int: given the other's flags, it would stride 8 GiB at a time.
const twins = `#include <stdio.h>
__attribute__((noinline)) long kernel(const int *p, int step, int safe, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    if (i < safe) sum += p[i * step];
    long at = (int)((unsigned)i * (unsigned)step);
    if (i % 2 == 0) sum += p[at];
    sum += at >> 31;
  }
  return sum;
}
int main(void) { int five = 5; printf("%ld\n", kernel(&five, -2147483647 - 1, 0, 100)); }`

func TestFlagsDoNotLeakToAnotherUse(t *testing.T) {
	result := runtest.Run(t, runtest.Build(t, new(compiler.Compiler), twins, compiler.Options{}), vstate.Config{})
	assert.Equal(t, fmt.Sprintln(50*5-50), result.Stdout)
	assert.NotZero(t, result.Kernels.Vector)
}
