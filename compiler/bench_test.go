package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
)

// BenchmarkBuild builds one corpus program: from nothing as a command does, and again as a fuzzer does.
func BenchmarkBuild(b *testing.B) {
	sources := []compiler.Source{bundled(b, "i_diamond")}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			_, err := new(compiler.Compiler).Build(sources, compiler.Options{})
			require.NoError(b, err)
		}
	})
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			build(b, compiler.Options{}, sources...)
		}
	})
	b.Run("tiny-pair", func(b *testing.B) {
		tiny := []compiler.Source{c("#include <riscv_vector.h>\n#include <stdio.h>\nint main(void) { return puts(\"\"); }")}
		for b.Loop() {
			_, err := shared.BuildPair(tiny, compiler.Options{})
			require.NoError(b, err)
		}
	})
}

// BenchmarkLongFunction shows how time grows with the number of statements in one function.
func BenchmarkLongFunction(b *testing.B) {
	shapes := []struct{ name, statement string }{
		{"straight", "x = x * 3 + p[%d]; "},
		{"stores", "p[%d] = x += q[x & 7]; "},
		{"branches", "if (p[%d] > x) x += q[1]; else q[2] = x; "},
		{"loops", "for (int i = 0; i < n; i++) x += p[i] * %d; "},
		{"calls", "x += g(x, %d); "},
		{"vectors", "v = __riscv_vadd(v, __riscv_vle32_v_i32m1(p + %d, n), n); "},
		{"vector-branches", "if (p[%d]) v = __riscv_vadd(v, x, n); else __riscv_vse8((char *)q, __riscv_vid_v_u8m1(4), 4); "},
	}
	for _, shape := range shapes {
		for _, n := range []int{1000, 10000} {
			var body strings.Builder
			for i := range n {
				fmt.Fprintf(&body, shape.statement+"\n", i)
			}
			src := c("#include <riscv_vector.h>\nint g(int, int);\nint f(int *p, int *q, int x, int n) {\n" +
				"vint32m1_t v = __riscv_vle32_v_i32m1(q, n);\n" + body.String() + "__riscv_vse32(q, v, n); return x; }")
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				for b.Loop() {
					_, err := shared.Emit(src, compiler.Object, compiler.Options{})
					require.NoError(b, err)
				}
			})
		}
	}
}
