package verify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/vsetvli"
)

// Verify a program with the sound pass, and with one that forgets "tu".
func ExampleSources() {
	p, _ := programs.Find("drop_undisturbed")
	sources := []compiler.Source{{Name: p.Path, Text: p.Source()}}
	for _, pass := range []vsetvli.Options{{}, {Fault: "drop-undisturbed", NoStrict: true}} {
		report, err := verify.Sources(context.Background(), sources, verify.Options{Build: compiler.Options{Vsetvli: pass}})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %q\n", report.Verdict, report.Message)
		if m := report.Mismatch; m != nil {
			fmt.Println(m.Requested, "ran under", m.InForce)
		}
	}
	// Output:
	// same ""
	// differs "lane 2 of v8 is wrong: it is undisturbed, and has lost its old value"
	// vl=2, e32, m1, tu, ma ran under vl=2, e32, m1, ta, ma
}
