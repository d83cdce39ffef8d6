package asm_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/isa/asm"
)

const linesPerFunction = 20

// functions returns assembly as a compiler writes it.
func functions(count int) string {
	var text strings.Builder
	text.WriteString("\t.globl _start\n_start:\n")
	for i := range count {
		fmt.Fprintf(&text, `	.p2align 2
	.type f%[1]d, @function
f%[1]d:	addi sp, sp, -16
	sd ra, 8(sp)
	lla a2, f%[1]d
	li a3, 0x12345
	beqz a0, .L%[1]d_2
.L%[1]d_1:	vsetvli a4, a0, e32, m2, ta, ma
	vle32.v v8, (a1)
	vmacc.vx v10, a3, v8, v0.t
	vse32.v v10, (a2)
	sub a0, a0, a4
	slli a4, a4, 2
	add a1, a1, a4
	bnez a0, .L%[1]d_1
.L%[1]d_2:	call _start
	ld ra, 8(sp)
	addi sp, sp, 16
	ret
	.size f%[1]d, .-f%[1]d
`, i)
	}
	return text.String()
}

func BenchmarkAssembleAndLink(b *testing.B) {
	for _, lines := range []int{1000, 10000, 100000} {
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			text := functions(lines / linesPerFunction)
			b.ReportAllocs()
			for b.Loop() {
				_, err := asm.Link([]*asm.Object{assemble(b, text)})
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
		})
	}
}

// BenchmarkBesideLLVM makes an object of a source so long that llvm-mc's start-up hardly counts.
func BenchmarkBesideLLVM(b *testing.B) {
	text := functions(200000 / linesPerFunction)
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		assemble(b, text).Bytes()
		middle := time.Now()
		llvmObject(b, text, "")
		ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
	}
	b.ReportMetric(float64(theirs)/float64(ours), "times-llvm-mc")
}
