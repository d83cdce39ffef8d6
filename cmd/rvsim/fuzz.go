package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/verify/fuzz"
)

func fuzzCommand() *cli.Command {
	return &cli.Command{
		Name:      "fuzz",
		Usage:     "generate programs, and check a compiler on them",
		ArgsUsage: "[--merge REPORT...]",
		Description: "It compares naive with optimised vsetvli placement and -O0 with -O2, or an outside compiler with\n" +
			"our -O0. A program that fails is reduced and saved.\n\n" +
			"Example: rvsim fuzz --count 2000 --inject ignore-zero-vl",
		Flags: append(checkerFlags(),
			&cli.Uint64Flag{Name: "seed", Usage: "`N` picks the series of programs"},
			&cli.Uint64Flag{Name: "count", Usage: "stop after `N` programs, over all shards", DefaultText: "until one fails, or Ctrl-C"},
			&cli.StringFlag{Name: "shard", Usage: "take one share, `I/N`, of the programs; I may count from 0 or from 1"},
			&cli.StringFlag{Name: "kind", Usage: "comma `LIST` of vmir, intrinsics and loops", DefaultText: "all"},
			&cli.BoolFlag{Name: "keep-going", Usage: "go on after a failure, save each, and group those that are alike"},
			&cli.StringFlag{Name: "out", Value: "rvsim-fuzz", Usage: "save failing programs in `FOLDER`"},
			&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "check `N` programs at once", DefaultText: "one a processor"},
			&cli.BoolFlag{Name: "merge", Usage: "add up the --json reports of several shards"},
			jsonFlag(),
		),
		Action: fuzzAction,
	}
}

func fuzzAction(c *cli.Context) error {
	produce := runCampaign
	if c.Bool("merge") {
		produce = mergeReports
	}
	report, err := produce(c)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = writeJSON(c.App.Writer, report)
	} else {
		printFuzzReport(c, report)
	}
	if err == nil && len(report.Findings) > 0 {
		return cli.Exit("", statusFound)
	}
	return err
}

func runCampaign(c *cli.Context) (*fuzz.Report, error) {
	campaign, err := newCampaign(c)
	if err != nil {
		return nil, err
	}
	var printing sync.Mutex
	progress := func(format string, args ...any) {
		printing.Lock()
		defer printing.Unlock()
		fmt.Fprintf(c.App.ErrWriter, "rvsim: "+format+"\n", args...)
	}
	campaign.Found = func(f *fuzz.Finding) error {
		if !f.Reduced && f.Count == 1 {
			progress("program %d fails, and is being reduced: %s", f.Index, f.Signature)
		}
		if err := os.MkdirAll(c.String("out"), 0o777); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		return writeFile(filepath.Join(c.String("out"), f.Name), []byte(f.Program), 0o666)
	}
	defer interruptible(c)()
	defer every(5*time.Second, func(elapsed time.Duration) {
		n := campaign.Checked.Load()
		progress("%d programs, %.0f a second", n, float64(n)/elapsed.Seconds())
	})()
	return campaign.Run(c.Context)
}

// every calls f at intervals, until the function that it returns is called.
func every(interval time.Duration, f func(elapsed time.Duration)) (stop func()) {
	start, ticker, done := time.Now(), time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				f(time.Since(start))
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func newCampaign(c *cli.Context) (campaign *fuzz.Campaign, err error) {
	campaign = &fuzz.Campaign{Seed: c.Uint64("seed"), Count: c.Uint64("count"), KeepGoing: c.Bool("keep-going"), Workers: max(c.Int("jobs"), 0)}
	switch {
	case c.Args().Present():
		return nil, errors.New("fuzz writes its own programs: --count says how many, and rvsim verify checks one of yours")
	case c.IsSet("count") && campaign.Count == 0:
		return nil, errors.New("--count: 0 programs would check nothing")
	}
	if c.IsSet("shard") {
		i, n, _ := strings.Cut(c.String("shard"), "/")
		campaign.Shard, err = strconv.ParseUint(i, 10, 32)
		if campaign.Shards, _ = strconv.ParseUint(n, 10, 32); err != nil || campaign.Shards == 0 || campaign.Shard > campaign.Shards {
			return nil, fmt.Errorf("--shard: %q is not I/N with I from 0 to N", c.String("shard"))
		}
	}
	if campaign.Kinds, err = commaList(c, "kind", (*fuzz.Kind).UnmarshalText); err != nil {
		return nil, err
	}
	campaign.Checker, err = newChecker(c)
	return campaign, err
}

func mergeReports(c *cli.Context) (*fuzz.Report, error) {
	if !c.Args().Present() {
		return nil, errors.New("--merge needs the reports that fuzz --json wrote")
	}
	total := &fuzz.Report{Findings: []*fuzz.Finding{}}
	for _, name := range c.Args().Slice() {
		text, err := readInput(name)
		if err != nil {
			return nil, err
		}
		var shard fuzz.Report
		if err := json.Unmarshal(text, &shard); err != nil || shard.Findings == nil {
			return nil, fmt.Errorf("%s is not a report that fuzz --json wrote", name)
		}
		total.Merge(&shard)
	}
	return total, nil
}

func printFuzzReport(c *cli.Context, r *fuzz.Report) {
	var failed uint64
	for _, f := range r.Findings {
		failed += f.Count
		heading := f.Signature
		if f.Count > 1 {
			heading += fmt.Sprintf(" (%d programs)", f.Count)
		}
		fmt.Fprintf(c.App.Writer, "%s\n\n%s\n%s", heading, f.Program, f.Report)
		if !c.Bool("merge") {
			flags := append(strings.Fields(f.Machine), repeatFlags(c, "inject", "no-strict", "cc")...)
			fmt.Fprintf(c.App.Writer, "  rerun      %s\n", shellCommand("reduce", flags, filepath.Join(c.String("out"), f.Name)))
		}
		fmt.Fprintln(c.App.Writer)
	}
	if r.Interrupted {
		fmt.Fprint(c.App.Writer, "interrupted: ")
	}
	fmt.Fprintf(c.App.Writer, "%d passed, %d failed\n", r.Programs-min(failed, r.Programs), failed)
}
