package asm_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"log"

	"github.com/rvsim/rvsim/isa/asm"
)

func Example() {
	object, err := asm.Assemble("exit.s", []byte(`
	.globl _start
_start:	li a0, 0
	li a7, 93
	ecall
`), asm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	program, err := asm.Link([]*asm.Object{object})
	if err != nil {
		log.Fatal(err)
	}

	f, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(object.Defines(), f.Type, f.Machine, f.Section(".text").Size, "bytes of code")
	// Output: [_start] ET_EXEC EM_RISCV 10 bytes of code
}

func ExampleError() {
	_, err := asm.Assemble("sum.s", []byte(`
.macro bump n
  vadd.vi v8, v8, \n
.endm
  vlw.v v8, (a0)
  bump 16
`), asm.Options{})
	fmt.Println(err)
	// Output:
	// sum.s:5:3: error: vlw.v is from RVV 0.7; in RVV 1.0 write vle32.v, and then vsext if SEW is wider
	//   vlw.v v8, (a0)
	//   ^
	// sum.s:3:19: error: vadd.vi: the immediate must be from -16 to 15, not 16
	//   vadd.vi v8, v8, 16
	//                   ^
	// sum.s:6:3: note: in the macro expanded here
	//   bump 16
	//   ^
}
