package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify/check"
)

func ExampleRun() {
	const source = `.globl _start
_start:
	vsetivli zero, 4, e32, m1, ta, ma
	vmv.v.i v8, 0
	vsetivli zero, 3, e32, m1, ta, ma
	vadd.vi v8, v8, 1
	vsetivli zero, 4, e32, m1, ta, ma
	vredsum.vs v8, v8, v8
	vmv.x.s a0, v8
	li a7, 93
	ecall
`
	// sim.Open reads an executable from any other compiler.
	elf, err := new(compiler.Compiler).Build([]compiler.Source{{Name: "sum.s", Text: []byte(source)}}, compiler.Options{Debug: true})
	if err != nil {
		log.Fatal(err)
	}
	program, err := sim.Parse("sum.s", elf)
	if err != nil {
		log.Fatal(err)
	}
	report, err := check.Run(context.Background(), program, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Printf("%s:%d: %s: %s leaves lane %d for %s\n", f.Origin.File, f.Origin.Line, f.Kind, f.Origin.Instruction, *f.Lane, f.Read.Instruction)
	}
	// Output:
	// sum.s:6: tail-agnostic: vadd.vi v8, v8, 1 leaves lane 3 for vredsum.vs v8, v8, v8
}
