// Calibrate prints the errors of the bundled cores against rvv-bench's measurements, and fits the
// parameters that only whole kernels reveal. docs/timing.md gives the method.
//
//	go run ./sim/timing/internal/calibrate [-kernels DIR [-fit]] [-core NAME] [-v] DATA
package main

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"slices"

	"github.com/rvsim/rvsim/sim/timing/internal/profile"
)

type options struct {
	data, kernels string
	fit, verbose  bool
	largest       int
}

func main() {
	var o options
	flag.StringVar(&o.kernels, "kernels", "", "`folder` with a static COMMIT.elf that holds the measured routines, for each commit")
	flag.BoolVar(&o.fit, "fit", false, "fit afresh: print the leave-one-kernel-out errors, and the parameters for all kernels")
	flag.BoolVar(&o.verbose, "v", false, "list the error of each instruction and each curve")
	flag.IntVar(&o.largest, "largest", 8192, "run a `size` above this at this size, with the caches shrunk to match")
	core := flag.String("core", "", "only the core of this `name`")
	flag.Parse()
	debug.SetGCPercent(400) // the recordings are large and never change
	if flag.NArg() != 1 || o.largest < smallest || o.fit && o.kernels == "" {
		fmt.Fprintf(os.Stderr, "usage: calibrate [flags] DATA, where -fit needs -kernels and -largest is at least %d\n", smallest)
		flag.PrintDefaults()
		os.Exit(2)
	}
	o.data = flag.Arg(0)
	cores := profile.Names()
	if *core != "" {
		cores = []string{*core}
	}
	for _, name := range cores {
		if err := calibrate(os.Stdout, name, o); err != nil {
			fmt.Fprintln(os.Stderr, "calibrate:", err)
			os.Exit(1)
		}
	}
}

func calibrate(w io.Writer, core string, o options) error {
	p, err := profile.Bundled(core)
	if err != nil {
		return err
	}
	rows, err := readRows(o.data, p.Name)
	if err != nil {
		return err
	}
	if fmt.Fprintln(w, p.Name); !o.fit {
		reportRows(w, p, rows, o.verbose)
	}
	if o.kernels == "" {
		return nil
	}
	curves, err := readCurves(o.data, p.Name)
	if err != nil {
		return err
	}
	if err := record(p, curves, o); err != nil {
		return err
	}
	if o.fit {
		reportFit(w, p, curves, knobs(p, slices.ContainsFunc(rows, row.accessesMemory)), o.verbose)
	} else {
		reportCurves(w, "as bundled", curves, func(*curve) *profile.Profile { return p }, o.verbose)
	}
	return nil
}

// errorList holds relative errors.
type errorList []float64

func (l errorList) mean() (sum float64) {
	for _, e := range l {
		sum += math.Abs(e)
	}
	return sum / float64(len(l))
}

func (l errorList) String() string {
	if len(l) == 0 {
		return "no points"
	}
	sizes := make([]float64, len(l))
	for i, e := range l {
		sizes[i] = math.Abs(e)
	}
	slices.Sort(sizes)
	near, _ := slices.BinarySearch(sizes, 0.15)
	return fmt.Sprintf("mean %5.1f%%  median %5.1f%%  within 15%%: %5.1f%% of %d",
		100*l.mean(), 100*sizes[len(l)/2], 100*float64(near)/float64(len(l)), len(l))
}
