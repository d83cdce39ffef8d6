// Command cycles sets the code of rvsim cc beside other compilers', in the cycles of the timing model and in
// the vsetvlis executed. It counts the functions whose names begin with "kernel", and all that they call.
//
//	go run ./internal/tools/cycles [-core NAME] [-cc COMMAND]... [FILE.c]...
//
// The default files are the corpus, and the default command is clang 22 at -O2.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
)

const clang = "clang-22 --target=riscv64-linux-gnu -O2 -fuse-ld=lld"

// A comparison is the compilers, and what they build for.
type comparison struct {
	core  *timing.Core
	arch  string
	peers []string // commands
	ours  compiler.Compiler
}

// A run is what one build prints, and what its kernels take.
type run struct {
	output           string
	cycles, vsetvlis uint64
}

func main() {
	log.SetFlags(0)
	var c comparison
	core := flag.String("core", "x60", "the core to time, and to tune our code for")
	flag.StringVar(&c.arch, "march", "rv64gcv", "the target of every compiler")
	flag.Func("cc", "another compiler's `command`; may be repeated", func(command string) error {
		c.peers = append(c.peers, command)
		return nil
	})
	flag.Parse()
	if c.peers == nil {
		c.peers = []string{clang}
	}
	sources, err := readSources(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	c.core, err = timing.OpenCore(*core)
	if err != nil {
		log.Fatal(err)
	}
	if err := c.print(os.Stdout, sources); err != nil {
		log.Fatal(err)
	}
}

func readSources(names []string) (sources []compiler.Source, err error) {
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, compiler.Source{Name: name, Text: text})
	}
	for _, p := range programs.All() {
		if len(names) == 0 && strings.HasPrefix(p.Path, "corpus/") {
			sources = append(sources, compiler.Source{Name: p.Path, Text: p.Source()})
		}
	}
	return sources, nil
}

func (c *comparison) print(out io.Writer, sources []compiler.Source) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(w, "\tcycles\tvsetvlis\t")
	for _, peer := range c.peers {
		name, _, _ := strings.Cut(peer, " ")
		fmt.Fprintf(w, "ours/%s\tits vsetvlis\t", filepath.Base(name))
	}
	totals := make([]run, 1+len(c.peers))
	logRatios := make([]float64, len(totals))
	for _, src := range sources {
		runs, err := c.measure(src)
		if err != nil {
			return fmt.Errorf("%s: %w", src.Name, err)
		}
		fmt.Fprintf(w, "\n%s\t%d\t", filepath.Base(src.Name), runs[0].cycles)
		for i, r := range runs {
			ratio := float64(runs[0].cycles) / float64(r.cycles)
			if i > 0 {
				fmt.Fprintf(w, "%.2f\t", ratio)
			}
			fmt.Fprintf(w, "%d\t", r.vsetvlis)
			logRatios[i] += math.Log(ratio)
			totals[i].vsetvlis += r.vsetvlis
		}
	}
	fmt.Fprintf(w, "\ngeometric mean; sum\t\t%d\t", totals[0].vsetvlis)
	for i := 1; i < len(totals); i++ {
		fmt.Fprintf(w, "%.3f\t%d\t", math.Exp(logRatios[i]/float64(len(sources))), totals[i].vsetvlis)
	}
	fmt.Fprintln(w)
	return w.Flush()
}

// measure returns the run of our build, and then those of the peers'.
func (c *comparison) measure(src compiler.Source) ([]run, error) {
	src.Text = slices.Concat(src.Text, []byte(warmStack))
	opts := compiler.Options{Arch: c.arch, Tune: c.core.Name(), ReadFile: os.ReadFile}
	elf, err := c.ours.Build([]compiler.Source{src}, opts)
	if err != nil {
		return nil, err
	}
	ours, err := c.execute(elf)
	if err != nil {
		return nil, err
	}
	runs := []run{ours}
	for _, peer := range c.peers {
		elf, err := c.buildWith(peer, src)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", peer, err)
		}
		theirs, err := c.execute(elf)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", peer, err)
		}
		if theirs.output != ours.output {
			return nil, fmt.Errorf("our build prints %q, and that of %s prints %q", ours.output, peer, theirs.output)
		}
		runs = append(runs, theirs)
	}
	return runs, nil
}

func (c *comparison) buildWith(command string, src compiler.Source) ([]byte, error) {
	dir, err := os.MkdirTemp("", "cycles")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	elf := filepath.Join(dir, "program")
	args := strings.Fields(command)
	args = append(args, "-march="+c.arch, "-static", "-I", filepath.Dir(src.Name), "-x", "c", "-", "-lm", "-o", elf)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(src.Text), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(elf)
}

func (c *comparison) execute(elf []byte) (run, error) {
	program, err := sim.Parse("program", elf)
	if err != nil {
		return run{}, err
	}
	var output strings.Builder
	m, err := sim.New(program, sim.Options{Stdout: &output, Vector: vstate.Config{VLEN: c.core.VLEN()}})
	if err != nil {
		return run{}, err
	}
	defer m.Close()
	timer, err := timing.Attach(m, c.core, timing.Options{})
	if err != nil {
		return run{}, err
	}
	kernels := attachMeter(m, timer, program)
	result, err := m.Run(context.Background(), sim.NoLimit)
	if err != nil {
		return run{}, err
	}
	r := run{output.String(), kernels.cycles, kernels.vsetvlis}
	if result.Status != 0 || r.cycles == 0 {
		return r, fmt.Errorf("a build exits with status %d after %d cycles in its kernels", result.Status, r.cycles)
	}
	return r, nil
}
