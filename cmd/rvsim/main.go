// Rvsim runs RISC-V Vector programs, compiles them, and checks the compiler by running its output.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/rvsim/rvsim/internal/disarm"
)

// The exit statuses that all commands share.
const (
	statusFound     = 1   // a difference, a finding, or an error in the source
	statusLimit     = 124 // a limit was hit before there was an answer
	statusCannotRun = 125 // rvsim itself cannot do the job
)

func main() {
	if os.Getenv("GOGC") == "" {
		// The heap is small, as guest memory is outside it, and compiling makes much garbage.
		debug.SetGCPercent(400)
	}
	os.Exit(runProcess())
}

func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		verifyCommand(),
		checkCommand(),
		mergeCommand(),
		diffCommand(),
		lintCommand(),
		fuzzCommand(),
		reduceCommand(),
		explainCommand(),
		serveCommand(),
		ccCommand(),
		disasmCommand(),
		programsCommand(),
		completionCommand(),
	}
}

// execute runs a command line and returns its exit status. A command ends with cli.Exit to choose
// the status; any other error means that it could not do the job.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := newApp()
	app.Reader, app.Writer, app.ErrWriter = stdin, stdout, stderr
	line, err := arrange(app, args)
	checked := &checkedWriter{Writer: stdout}
	if !line.runs("run") && !line.runs("explain") { // which need the file itself, for the guest or its width
		app.Writer = checked
	}
	warn := func() {
		fmt.Fprintf(stderr, "rvsim: %s goes to the program, as it comes after it; rvsim's own flags come before\n", line.late)
	}
	// Under run, a script may compare standard error with what the guest alone would write.
	quiet := line.late != "" && line.runs("run") && !isTerminal(stderr)
	if line.late != "" && !quiet {
		warn()
	}
	if err == nil {
		err = cmp.Or(app.RunContext(ctx, line.args), checked.failure("standard output"))
	}
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintln(stderr, "rvsim:", disarm.Text(err.Error()))
	}
	if exit, ok := errors.AsType[cli.ExitCoder](err); ok {
		return exit.ExitCode()
	}
	if quiet {
		warn()
	}
	return statusCannotRun
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func newApp() *cli.App {
	app := &cli.App{
		Name:  "rvsim",
		Usage: "a RISC-V Vector (RVV 1.0) simulator with its own compiler",
		Description: "rvsim COMMAND --help describes a command.\n\n" +
			"Example: rvsim run --vlen 256 ./prog\nExample: rvsim verify i_diamond\nExample: rvsim explain 04_tail_policy",
		Version:                   version(),
		Flags:                     []cli.Flag{cli.HelpFlag}, // the library adds it only with its own help command
		Commands:                  commands(),
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true,
	}
	for _, c := range app.Commands {
		c.OnUsageError = usageError
		c.Before = func(c *cli.Context) error { return cmp.Or(takeQEMUVariables(c), checkOutputs(c)) }
		skipFlagActions(c)
		c.HideHelpCommand = true
	}
	app.Commands = append(app.Commands, helpCommand())
	return app
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// skipFlagActions hides a command's flags between its Before and its Action. No flag has an action,
// but the library's search for them runs a regular expression for every pair of flags.
func skipFlagActions(command *cli.Command) {
	before, action := command.Before, command.Action
	var flags []cli.Flag
	command.Before = func(c *cli.Context) error {
		if err := before(c); err != nil {
			return err
		}
		flags, command.Flags = command.Flags, nil
		return nil
	}
	command.Action = func(c *cli.Context) error {
		command.Flags = flags
		return action(c)
	}
}
