package sim_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// lanes builds a small program. One that is on disk needs only sim.Open.
func lanes() *sim.Program {
	source := compiler.Source{Name: "lanes.c", Text: []byte(`
		#include <riscv_vector.h>
		#include <stdio.h>
		int main(void) { printf("%zu lanes\n", __riscv_vsetvl_e32m2(100)); }`)}
	elf, err := new(compiler.Compiler).Build([]compiler.Source{source}, compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	program, err := sim.Parse("lanes", elf)
	if err != nil {
		log.Fatal(err)
	}
	return program
}

func Example() {
	m, err := sim.New(lanes(), sim.Options{Vector: vstate.Config{VLEN: 512}, Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	result, _ := m.Run(context.Background(), sim.NoLimit)
	fmt.Println("status", result.Status)
	// Output:
	// 32 lanes
	// status 0
}

func ExampleMachine_Observe() {
	m, err := sim.New(lanes(), sim.Options{Vector: vstate.Config{VLEN: 128}})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	m.Observe(sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool { return in.Op == isa.VSETVLI && m.Locate(pc).Function == "main" },
		After:   func(uint64, *isa.Inst) { fmt.Println("vl is", m.Vector().VL) },
	})
	_, _ = m.Run(context.Background(), sim.NoLimit)
	// Output: vl is 8
}
