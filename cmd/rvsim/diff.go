package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify"
)

func diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "run two builds on many machines, and compare their output",
		ArgsUsage: "A B " + guestArgs,
		Description: "A and B are any PROGRAMs that run takes. Every run gets the same arguments, input, clock and\n" +
			"random numbers. Flags come before B; all that follows goes to the guest.\n\nExample: rvsim diff --vlen 128,1024 kernel.c kernel-by-clang",
		Flags:  slices.Concat(matrixFlags(), []cli.Flag{maxInstsFlag(), sysrootFlag(), envFlag(), jsonFlag()}, sourceFlags()),
		Action: diff,
	}
}

func diff(c *cli.Context) (err error) {
	if c.NArg() < 2 {
		return errors.New("diff needs two programs; see rvsim diff --help")
	}
	opts := verify.DiffOptions{
		MaxInsts: max(maxInsts(c), 1), Args: c.Args().Slice()[2:], Stdin: c.App.Reader, Sysroot: c.String("sysroot"), Files: true,
	}
	if opts.Matrix, err = matrix(c); err != nil {
		return err
	}
	if opts.Env, err = environment(c.StringSlice("env")); err != nil {
		return err
	}
	var programs [2]*sim.Program
	for i := range programs {
		if programs[i], err = openOrBuild(c, c.Args().Get(i)); err != nil {
			return err
		}
	}
	r, err := verify.Diff(c.Context, programs[0], programs[1], opts)
	if err != nil {
		return err
	}
	err = writeDiffReport(c, r)
	switch {
	case err != nil || r.Verdict == verify.Same:
		return err
	case r.Verdict == verify.Limit:
		return cli.Exit("a run hit the limit or deadlocked before there was an answer", statusLimit)
	}
	return cli.Exit("", statusFound)
}

// writeDiffReport adds the command that shows the first difference again.
func writeDiffReport(c *cli.Context, r *verify.DiffReport) error {
	text, command := r.String(), ""
	if r.Verdict == verify.Differs {
		flags := repeatFlags(c, "max-insts", "sysroot", "env", "O0", "I", "D", "vsetvli", "with")
		command = shellCommand("diff", append(strings.Fields(r.Differing[0].String()), flags...), c.Args().Slice()...)
		text += "  rerun      " + command + "\n"
	}
	if c.Bool("json") {
		return writeJSON(c.App.Writer, struct {
			*verify.DiffReport
			Rerun string `json:"rerun,omitempty"`
		}{r, command})
	}
	_, err := io.WriteString(c.App.Writer, text)
	return err
}
