package vsetvli_test

import (
	"fmt"
	"log"

	"github.com/rvsim/rvsim/isa/mir"
	"github.com/rvsim/rvsim/vsetvli"
)

func mustParse(text string) *mir.Func {
	m, err := mir.Parse("f.vmir", []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	return m.Funcs[0]
}

// The load encodes its own width and needs only the SEW/LMUL ratio, so one setting serves both.
func ExampleRun() {
	f := mustParse(`vmir 1
func @f {
  %p, %n = params
  v8 = vle16.v (%p) [%n, e16, m1]
  v10 = vid.v [%n, e32, m2]
  return
}`)
	if err := vsetvli.Run(f, vsetvli.Options{}); err != nil {
		log.Fatal(err)
	}
	for _, in := range f.Entry().Insts {
		fmt.Println(f.Format(f.Entry(), in))
	}
	// Output:
	// %p, %n = params
	// setvl [%n, e32, m2, ta, ma]
	// v8 = vle16.v (%p) [%n, e16, m1, ta, ma]
	// v10 = vid.v [%n, e32, m2, ta, ma]
	// return
}

func ExampleRemark() {
	f := mustParse(`vmir 1
func @widen {
  %p, %n = params
  %vl = setvl [%n, e16, m1]
  v8 = vle16.v (%p) [%vl, e16, m1]
  v10 = vwmul.vv v8, v8 [%vl, e16, m1]
  v10 = vadd.vi v10, 1 [%vl, e32, m2]
  return
}`)
	if err := vsetvli.Run(f, vsetvli.Options{Remark: func(r vsetvli.Remark) { fmt.Println(r) }}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// f.vmir:4:3: remark: no vsetvli here: whatever uses its result can use its AVL instead
	// f.vmir:5:3: remark: vsetvli in block entry, forced by the vl and vtype of vle16.v: (unknown) becomes (vl=grant(%n, VLEN/16), e16, m1, ta, ma)
	// f.vmir:6:3: remark: no vsetvli before vwmul.vv: it needs (vl=grant(%n, VLEN/16), e16, m1), and (vl=grant(%n, VLEN/16), e16, m1, ta, ma) is in force
	// f.vmir:7:3: remark: vsetvli in block entry, forced by the SEW of vadd.vi: (vl=grant(%n, VLEN/16), e16, m1, ta, ma) becomes (vl=grant(%n, VLEN/16), e32, m2, ta, ma)
}

func ExampleStrictError() {
	const text = `vmir 1
func @kernel {
entry:
  %n, %x = params
  jump patch
patch:
  %vl = setvl [%n, e16, m1]
  v8 = vmv.s.x %vl [%vl, e32, m2, tu, passthru v8]
  bne %x, zero, halves, done
halves:
  v10 = vid.v [%vl, e16, m1]
  jump done
done:
  return
}`
	faulty := vsetvli.Options{Fault: "cross-block-mutate"}
	fmt.Println(vsetvli.Run(mustParse(text), faulty))

	swapped := mustParse(text)
	swapped.Blocks[1], swapped.Blocks[2] = swapped.Blocks[2], swapped.Blocks[1]
	fmt.Println("with halves above patch:", vsetvli.Run(swapped, faulty))
	// Output:
	// strict assert failed after insertion: in function kernel, block patch: its exit state is not the one that dataflow predicted
	//   instruction  %vl = setvl [%n, e16, m1, ta, ma]  (f.vmir:7:3)
	//   expected     vl=grant(%n, VLEN/16), e32, m2, tu, ma
	//   found        vl=grant(%n, VLEN/16), e16, m1, ta, ma
	//   path         entry -> patch
	// with halves above patch: <nil>
}
