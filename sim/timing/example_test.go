package timing_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rvsim/rvsim/isa/asm"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
	"github.com/rvsim/rvsim/vstate"
)

// Both functions look up 256 bytes in a small table, a hundred times.
const lookUps = `.globl _start
_start:	li s0, 100
1:	call one_m8; call eight_m1
	addi s0, s0, -1; bnez s0, 1b
	li a0, 0; li a7, 93; ecall

one_m8:	vsetvli t0, x0, e8, m8, ta, ma
	vrgather.vv v16, v0, v8
	ret

eight_m1: vsetvli t0, x0, e8, m1, ta, ma
	vrgather.vv v16, v0, v8;  vrgather.vv v17, v0, v9
	vrgather.vv v18, v0, v10; vrgather.vv v19, v0, v11
	vrgather.vv v20, v0, v12; vrgather.vv v21, v0, v13
	vrgather.vv v22, v0, v14; vrgather.vv v23, v0, v15
	ret
`

// A gather's cost grows as the square of LMUL.
func Example() {
	core := must(timing.OpenCore("x60"))
	object := must(asm.Assemble("gather.s", []byte(lookUps), asm.Options{}))
	program := must(sim.Parse("gather", must(asm.Link([]*asm.Object{object}))))
	m := must(sim.New(program, sim.Options{Vector: vstate.Config{VLEN: core.VLEN()}}))
	defer m.Close()

	timer := must(timing.Attach(m, core, timing.Options{}))
	must(m.Run(context.Background(), sim.NoLimit))

	for _, name := range []string{"one_m8", "eight_m1"} {
		fmt.Println(name, "takes", timer.Report().Functions[name].Cycles/100, "cycles")
	}
	// Output:
	// one_m8 takes 256 cycles
	// eight_m1 takes 32 cycles
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
