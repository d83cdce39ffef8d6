package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/internal/disarm"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/verify/check"
)

// runCheckFlags are --check, and then those that need it.
func runCheckFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.BoolFlag{
			Name: "check", Usage: "also check portability; findings go to standard error, and turn status 0 into 1",
		},
		&cli.BoolFlag{Name: "full", Usage: "make that the whole of rvsim check, not the quick part"},
		&cli.StringFlag{Name: "report-dir", Usage: "leave the check's report in `FOLDER`, for rvsim merge"},
		timeLimitFlag(),
	}, suppressionFlags()...)
}

// reportSuffix ends the name of each report in a --report-dir.
const reportSuffix = ".rvsim.json"

// checkedRun is run --check: one ordinary run, and a check whose runs keep to themselves.
type checkedRun struct {
	c       *cli.Context
	program *sim.Program
	opts    check.Options
	file    string // for the report, if it is to be kept
}

// runWithCheck checks first, since the ordinary run may change the files that the program starts
// from. But input that arrives as it goes may depend on its output, so then the check comes second.
func runWithCheck(c *cli.Context, program *sim.Program, guest sim.Options, ordinary func(sim.Options) error) error {
	r := &checkedRun{c: c, program: program}
	if err := r.prepare(guest); err != nil {
		return err
	}
	report, err := r.checkFirst(guest.Stdin)
	var ended error
	switch {
	case errors.Is(err, errLiveInput):
		input := &tee{source: guest.Stdin}
		guest.Stdin = input
		ended = ordinary(guest)
		if _, ran := errors.AsType[cli.ExitCoder](ended); !ran {
			return ended
		}
		r.opts.Stdin = input.replay()
		report, err = runCheck(c, program, r.opts)
	case err == nil:
		ended = ordinary(guest)
	}
	exit, ran := errors.AsType[cli.ExitCoder](ended)
	if err != nil || !ran {
		return cmp.Or(err, ended, r.publish(report))
	}
	report.CompareWithRun(exit.ExitCode())
	if err := r.publish(report); err != nil {
		return err
	}
	return r.status(exit, report)
}

func (r *checkedRun) prepare(guest sim.Options) (err error) {
	c := r.c
	if r.opts, err = checkOptions(c); err != nil {
		return err
	}
	if r.opts.VLENs, r.opts.MinVLEN, err = checkVLENs(c, r.program); err != nil {
		return err
	}
	r.opts.ExpectStatus = verify.AnyStatus // the suite judges that
	// The check's runs may map what the ordinary one may. AddressSanitizer alone maps tens of gigabytes.
	r.opts.MaxMemory = cmp.Or(guest.MaxMemory, math.MaxUint64)
	r.opts.NoPipes = true
	r.opts.Quick, r.opts.NoScope = !c.Bool("full"), !isSet(c, "report-dir")
	if isTerminal(c.App.ErrWriter) {
		r.opts.Progress = checkProgress(c)
	}
	if !isSet(c, "report-dir") {
		return nil
	}
	if err := os.MkdirAll(c.String("report-dir"), 0o777); err != nil {
		return fmt.Errorf("--report-dir: %w", err)
	}
	name := fmt.Sprintf("%.64s-%.12s%s", filepath.Base(r.program.Name()), rand.Text(), reportSuffix)
	r.file = filepath.Join(c.String("report-dir"), name)
	// A suite kills a test that takes too long, and that must not look like one that never ran.
	return r.save(&check.Report{
		Program: r.program.Name(), Args: c.Args().Tail(), Verdict: check.Limit, Incomplete: true,
		Message: "rvsim was stopped before it had a report; --time-limit makes it stop by itself",
	})
}

var errLiveInput = errors.New("the program reads a pipe or a terminal")

// checkFirst leaves standard input as it is. It gives up with errLiveInput if it cannot.
func (r *checkedRun) checkFirst(stdin io.Reader) (*check.Report, error) {
	c, opts := r.c, r.opts
	parent := c.Context
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	c.Context = ctx
	defer func() { c.Context = parent }()
	opts.Stdin = lookAhead(stdin, func() { cancel(errLiveInput) })
	report, err := runCheck(c, r.program, opts)
	if err == nil && report.Verdict != check.Portable {
		err = r.save(report) // in case the ordinary run hangs, for the very reason that it gives
	}
	return report, err
}

// lookAhead returns a reader of what stdin has yet to give. If that cannot be had without taking
// it, the reader calls unavailable.
func lookAhead(stdin io.Reader, unavailable func()) io.Reader {
	if f, isFile := stdin.(*os.File); isFile {
		info, err := f.Stat()
		null, _ := os.Stat(os.DevNull)
		if err != nil || os.SameFile(info, null) {
			return nil
		}
		if at, err := f.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(f, at, info.Size()-at)
		}
	}
	return tripwire(unavailable)
}

// tripwire is a reader that only tells of being read.
type tripwire func()

func (t tripwire) Read([]byte) (int, error) {
	t()
	return 0, errLiveInput
}

// tee keeps what is read through it. The guest may leave a read under way when it ends.
type tee struct {
	source io.Reader
	mu     sync.Mutex
	kept   []byte
}

// maxKept is more than a check takes, so that it knows when it has not had all.
const maxKept = 1<<30 + 1

func (t *tee) Read(p []byte) (int, error) {
	n, err := t.source.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[:min(n, maxKept-len(t.kept))]...)
	return n, err
}

func (t *tee) replay() io.Reader {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.NewReader(t.kept)
}

func (r *checkedRun) save(report *check.Report) error {
	if r.file == "" {
		return nil
	}
	text, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return writeFile(r.file, text, 0o666)
}

// publish says nothing of a program that passes, as a suite may compare standard error.
func (r *checkedRun) publish(report *check.Report) error {
	if report == nil {
		return nil
	}
	if err := r.save(report); err != nil {
		return err
	}
	log, name := r.c.App.ErrWriter, disarm.Line(report.Program)
	brief := *report
	brief.Notes, brief.Scope = nil, nil
	switch {
	case report.Verdict == check.Unportable:
		fmt.Fprint(log, &brief)
	case report.Verdict != check.Portable:
		why := strings.Join(append([]string{report.Message}, report.Left...), "\n  left undone: ")
		fmt.Fprintf(log, "rvsim: the check of %s was not completed: %s\n", name, disarm.Text(why))
	case len(report.Refused) > 0:
		fmt.Fprintf(log, "rvsim: the check ran %s without %s\n", name, disarm.Line(strings.Join(report.Refused, ", ")))
	case len(report.Skipped) > 0:
		fmt.Fprintf(log, "rvsim: not checked in %s: %s\n", name, strings.Join(report.Skipped, "; "))
	}
	return nil
}

// status is the guest's, unless that would hide what the check has to say. A suite shows no output
// of a test that passes, so a check that has no answer must fail unless merge will tell of it.
func (r *checkedRun) status(guest cli.ExitCoder, report *check.Report) error {
	switch {
	case guest.ExitCode() != 0 || report.Verdict == check.Portable:
		return guest
	case report.Verdict == check.Unportable:
		return cli.Exit("", statusFound)
	case r.file != "":
		return guest
	case report.Verdict == check.Limit:
		return cli.Exit("", statusLimit)
	}
	return cli.Exit("", statusCannotRun)
}

// needsCheck refuses the flags that would silently do nothing without --check.
func needsCheck(c *cli.Context) error {
	for _, flag := range runCheckFlags()[1:] {
		if name := flag.Names()[0]; isSet(c, name) && !c.Bool("check") {
			return fmt.Errorf("--%s needs --check", name)
		}
	}
	return nil
}
