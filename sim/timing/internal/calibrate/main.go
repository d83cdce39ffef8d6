// Calibrate prints the errors of the bundled cores against rvv-bench's measurements, and fits the
// parameters that only whole kernels reveal. docs/timing.md gives the method.
//
//	go run ./sim/timing/internal/calibrate [-kernels DIR [-fit] [-leave-out] [-l1]] [-core NAME] [-v] DATA
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"slices"

	"github.com/rvsim/rvsim/internal/profile"
)

type options struct {
	data, kernels, core string
	fit, leaveOut       bool
	onlyL1, verbose     bool
	stretch             int
}

func main() {
	var o options
	flag.StringVar(&o.kernels, "kernels", "", "`folder` with a static COMMIT.elf that holds the measured routines, for each commit; without it, score the instructions")
	flag.BoolVar(&o.fit, "fit", false, "fit afresh to all kernels, and print the parameters")
	flag.BoolVar(&o.leaveOut, "leave-out", false, "score each kernel by a fit to the others")
	flag.BoolVar(&o.onlyL1, "l1", false, "only the sizes that fit in L1")
	flag.BoolVar(&o.verbose, "v", false, "list the error of each instruction and each curve, and the bad picks")
	flag.IntVar(&o.stretch, "stretch", 16384, "of a call of over twice this `size`, run only so much from the middle")
	flag.StringVar(&o.core, "core", "", "only the core of this `name`, and those that share its pipeline")
	flag.Parse()
	debug.SetGCPercent(400) // the recordings are large and never change
	if flag.NArg() != 1 || o.stretch < smallest || o.stretch > bufferSize/32 || (o.fit || o.leaveOut) && o.kernels == "" {
		fmt.Fprintf(os.Stderr, "usage: calibrate [flags] DATA, where a fit needs -kernels and -stretch is from %d to %d\n", smallest, bufferSize/32)
		flag.PrintDefaults()
		os.Exit(2)
	}
	o.data = flag.Arg(0)
	if err := calibrate(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "calibrate:", err)
		os.Exit(1)
	}
}

// core is a profile and the measurements of its silicon.
type core struct {
	profile  *profile.Profile
	curves   []*curve
	recorder *recorder
}

func calibrate(w io.Writer, o options) error {
	families, err := families(o.core)
	if err != nil {
		return err
	}
	for _, family := range families {
		if err := calibrateFamily(w, family, o); err != nil {
			return err
		}
	}
	return nil
}

func calibrateFamily(w io.Writer, family []*core, o options) (err error) {
	if o.kernels == "" {
		return reportInstructions(w, family, o)
	}
	for _, c := range family {
		c.recorder = newRecorder(c.profile, o.kernels)
		defer c.recorder.close()
		if c.curves, err = readCurves(o.data, c.profile.Name); err != nil {
			return err
		}
	}
	title, profiles, err := profilesToScore(w, family, o)
	if err != nil {
		return err
	}
	for i, c := range family {
		list, err := c.score(o, func(k *kernel) *profile.Profile { return profiles[k][i] })
		if err != nil {
			return err
		}
		fmt.Fprintln(w, c.profile.Name)
		reportCurves(w, title, list, o.verbose)
	}
	return nil
}

// profilesToScore returns, for each kernel, a profile for each core.
func profilesToScore(w io.Writer, family []*core, o options) (title string, profiles map[*kernel][]*profile.Profile, err error) {
	title, profiles = "as bundled", map[*kernel][]*profile.Profile{}
	var chosen []*profile.Profile
	for _, c := range family {
		chosen = append(chosen, c.profile)
	}
	var f *fitter
	if o.fit || o.leaveOut {
		if f, err = newFitter(family, o); err != nil {
			return "", nil, err
		}
	}
	if o.fit {
		title, chosen = "fitted to all", f.fit(w, nil)
	}
	log := io.Discard
	if o.verbose {
		log = w
	}
	for _, k := range kernels {
		if o.leaveOut {
			fmt.Fprintln(log, "fitted without", k.name)
			title, chosen = "each left out of its fit", f.fit(log, k)
		}
		profiles[k] = chosen
	}
	return title, profiles, nil
}

// families groups the bundled cores with those that are based on them. If a core is named, it
// returns only that one's family.
func families(name string) (list [][]*core, err error) {
	root := func(p *profile.Profile) string { return cmp.Or(p.Base, p.Name) }
	for _, each := range profile.Names() {
		p, err := profile.Bundled(each)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(list, func(f []*core) bool { return f[0].profile.Name == root(p) }); i >= 0 {
			list[i] = append(list[i], &core{profile: p})
		} else {
			list = append(list, []*core{{profile: p}})
		}
	}
	if name == "" {
		return list, nil
	}
	p, err := profile.Bundled(name)
	return slices.DeleteFunc(list, func(f []*core) bool { return err != nil || f[0].profile.Name != root(p) }), err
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
	return fmt.Sprintf("mean %5.1f%%  median %5.1f%%  within 15%%: %5.1f%% of %4d",
		100*l.mean(), 100*sizes[len(l)/2], 100*float64(near)/float64(len(l)), len(l))
}
