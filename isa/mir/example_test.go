package mir_test

import (
	"fmt"
	"log"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/isa/mir"
)

func Example() {
	f := &mir.Func{Symbol: mir.Symbol{Name: "next"}}
	n, sum := f.NewReg(mir.Int), f.NewReg(mir.Int)
	f.NewBlock().Append(
		mir.Pseudo(mir.Params, n),
		mir.New(isa.ADDI, sum, mir.R(n), mir.Imm(1)),
		mir.Pseudo(mir.Return, mir.NoReg, mir.R(sum)),
	)
	if err := mir.Check(f); err != nil {
		log.Fatal(err)
	}
	fmt.Print(&mir.Module{Funcs: []*mir.Func{f}})
	// Output:
	// vmir 1
	//
	// func @next {
	// b0:
	//   %0 = params
	//   %1 = addi %0, 1
	//   return %1
	// }
}
