package main

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/internal/observers/trace"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/timing"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a program",
		ArgsUsage: "PROGRAM " + guestArgs,
		Description: "PROGRAM is an ELF executable, a .c, .s, .S or .vmir file, or a bundled program.\n" +
			"Flags come before it; all that follows goes to the guest.\n\n" +
			"Example: rvsim run --vlen 256 --agnostic undisturbed v_saxpy 10",
		Flags: slices.Concat(machineFlags(), []cli.Flag{
			&cli.StringFlag{Name: "engine", Value: "auto", Usage: "`ENGINE` is auto, interp or jit"},
			varyFlag(),
			maxInstsFlag(),
			sysrootFlag(),
			envFlag(),
			&cli.StringFlag{Name: "stats", Usage: "write instruction counts, and cycles with --core, to `FILE` as JSON"},
			&cli.BoolFlag{Name: "trace", Usage: "log each instruction and its result to standard error"},
			&cli.BoolFlag{Name: "strace", Usage: "log each system call to standard error"},
			&cli.StringFlag{Name: "system", Value: "auto", Usage: "`SYSTEM` to run on: auto, linux or bare"},
			&cli.StringFlag{Name: "gdb", Aliases: []string{"g"}, Usage: "wait for GDB at `ADDR`: a port on loopback, or HOST:PORT"},
			&cli.BoolFlag{Name: "discard-vector", Usage: "discard the vector state at each system call, as Linux 6.5 does"},
			&cli.Uint64Flag{Name: "max-memory", Usage: "let the guest map at most `MIB` mebibytes", DefaultText: "no limit"},
		}, runCheckFlags(), translatorFlags(), timingFlags(), sourceFlags(),
			boardFlags(), spikeOutputFlags(), qemuFlags(), dialectFlags()),
		Action: run,
	}
}

func run(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("run needs a program; see rvsim run --help")
	}
	core, err := timedCore(c)
	if err != nil {
		return err
	}
	if err := needsCheck(c); err != nil {
		return err
	}
	program, err := loadToRun(c)
	if err != nil {
		return err
	}
	if err := takeLateSignature(c, program); err != nil {
		return err
	}
	opts, err := runOptions(c, program, core)
	if err != nil {
		return err
	}
	if c.Bool("check") {
		return runWithCheck(c, program, opts, func(opts sim.Options) error { return runOnce(c, program, opts, core) })
	}
	return runOnce(c, program, opts, core)
}

func loadToRun(c *cli.Context) (*sim.Program, error) {
	if c.Bool("check") {
		return loadToCheck(c)
	}
	return loadProgram(c, c.Args().First())
}

// runOnce returns a cli.ExitCoder if the program has run, even with status 0.
func runOnce(c *cli.Context, program *sim.Program, opts sim.Options, core *timing.Core) error {
	log := &checkedWriter{Writer: c.App.ErrWriter}
	if c.Bool("strace") {
		opts.Strace = log
	}
	signals := make(chan os.Signal, signalBacklog)
	opts.Host.Signals = signals
	finish, err := applyTranslatorFlags(c, &opts)
	if err != nil {
		return err
	}
	defer finish()
	m, err := sim.New(program, opts)
	if err != nil {
		return err
	}
	defer endRun(c.Context, m)
	measured, err := measure(c, m, core)
	if err != nil {
		return err
	}
	if err := applyVaryFlag(c, m); err != nil {
		return err
	}
	if c.Bool("trace") {
		trace.Attach(m, log)
	}
	finishOutputs, err := attachSpikeOutputs(c, m, log)
	if err != nil {
		return err
	}
	limit, limitFails := instructionLimit(c)
	var result sim.Result
	if isSet(c, "gdb") {
		result, err = debugProgram(c, m)
	} else {
		var stop func()
		if stop, err = relaySignals(c.Context, signals, !c.Bool("check")); err != nil {
			return err
		}
		defer stop()
		result, err = m.Run(c.Context, limit)
	}
	if result.Outcome == sim.LimitReached && !limitFails {
		result = sim.Result{Outcome: sim.Exited}
	}
	err = cmp.Or(err, finishOutputs())
	if err == nil {
		err = measured.write(c, log)
	}
	if err == nil && c.Bool("fallbacks") {
		writeFallbacks(log, m)
	}
	if err := cmp.Or(err, log.failure("standard error")); err != nil {
		return err
	}
	if result.Outcome == sim.Killed {
		dieLater(c.Context, result.Status-signalled)
	}
	return exitWith(m, result)
}

// runOptions hands the guest all that a program of the host's own would have.
func runOptions(c *cli.Context, program *sim.Program, core *timing.Core) (opts sim.Options, err error) {
	opts = sim.Options{
		Args: guestArguments(c), Stdin: c.App.Reader, Stdout: c.App.Writer, Stderr: c.App.ErrWriter,
		Host:    sim.Host{Files: true, Clock: true, Random: randomness(c), Processes: true, Network: true},
		Sysroot: c.String("sysroot"), Stats: isSet(c, "stats") || isSet(c, "profile") && !isSet(c, "core"),
		DiscardVector: c.Bool("discard-vector"), MaxMemory: min(c.Uint64("max-memory"), 1<<40) << 20,
		StackSize: qemuVariables(c).StackSize, KernelRelease: qemuVariables(c).Release,
		Warn: func(message string) { fmt.Fprintln(c.App.ErrWriter, "rvsim:", message) },
	}
	opts.Host.Self = processOf(c.Context) != nil
	if opts.ISA, opts.Vector, err = machine(c, program, core); err != nil {
		return opts, err
	}
	if opts.Env, err = environment(c); err != nil {
		return opts, err
	}
	err = cmp.Or(parseFlag(c, "engine", &opts.Engine), parseFlag(c, "system", &opts.System))
	if err == nil {
		err = applyBoardFlags(c, program, &opts)
	}
	return opts, err
}

// randomness returns the host's, unless a seed is given for it.
func randomness(c *cli.Context) io.Reader {
	seed := qemuVariables(c).Seed
	if isSet(c, "core") && isSet(c, "seed") { // so that the cycles repeat
		seed = new(c.Uint64("seed"))
	}
	if seed == nil {
		return rand.Reader
	}
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], *seed)
	return mathrand.NewChaCha8(key)
}

// exitWith turns the end of a run into rvsim's own status and message.
func exitWith(m *sim.Machine, r sim.Result) error {
	switch {
	case r.Outcome == sim.LimitReached:
		where := strings.TrimSpace(fmt.Sprintf("%#x %v", m.PC(), m.Locate(m.PC())))
		return cli.Exit(fmt.Sprintf("stopped by --max-insts after %d instructions, at %s", m.Retired(), where), statusLimit)
	case r.Outcome == sim.Deadlocked:
		return cli.Exit("deadlock: every thread waits for something that cannot happen", statusLimit)
	case r.Trap != nil:
		return cli.Exit(r.Trap.String()+backtrace(m), r.Status)
	case r.Signal == "SIGABRT":
		return cli.Exit("the program was killed by SIGABRT"+backtrace(m), r.Status)
	case r.Outcome == sim.Killed && r.Signal != "SIGPIPE" && r.Signal != "SIGINT": // shells are silent on these too
		return cli.Exit("the program was killed by "+r.Signal, r.Status)
	}
	return cli.Exit("", r.Status)
}

// backtrace returns further lines for a message, unless they would only repeat where the program is.
func backtrace(m *sim.Machine) string {
	const shown = 24
	frames := m.Backtrace(shown + 1)
	if len(frames) == 1 && frames[0].Library == "" {
		return ""
	}
	text := "\n  backtrace:"
	for i, frame := range frames[:min(len(frames), shown)] {
		text += fmt.Sprintf("\n    #%-2d %v", i, frame)
	}
	if len(frames) > shown {
		text += "\n    ..."
	}
	return text
}
