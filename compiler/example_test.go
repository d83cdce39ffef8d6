package compiler_test

import (
	"context"
	"log"
	"os"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// Build a C program, and run it on a machine with 256-bit registers.
func ExampleCompiler_Build() {
	source := compiler.Source{Name: "lanes.c", Text: []byte(`
		#include <riscv_vector.h>
		#include <stdio.h>
		int main(void) { printf("%zu lanes\n", __riscv_vsetvlmax_e32m2()); }`)}
	elf, err := new(compiler.Compiler).Build([]compiler.Source{source}, compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	program, err := sim.Parse("lanes", elf)
	if err != nil {
		log.Fatal(err)
	}
	m, err := sim.New(program, sim.Options{Vector: vstate.Config{VLEN: 256}, Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	if _, err := m.Run(context.Background(), sim.NoLimit); err != nil {
		log.Print(err)
	}
	// Output: 16 lanes
}
