// Rvsim runs RISC-V Vector programs, compiles them, and checks the compiler by running its output.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	_ "github.com/rvsim/rvsim/cmd/rvsim/internal/hugeheap" // for a quick start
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
	os.Exit(execute(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		verifyCommand(),
		checkCommand(),
		diffCommand(),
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
	err := app.RunContext(ctx, flagsFirst(app, args))
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		fmt.Fprintln(stderr, "rvsim:", err)
	}
	if exit, ok := errors.AsType[cli.ExitCoder](err); ok {
		return exit.ExitCode()
	}
	return statusCannotRun
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "rvsim",
		Usage:                     "a RISC-V Vector (RVV 1.0) simulator with its own compiler",
		Version:                   version(),
		Commands:                  commands(),
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true,
		EnableBashCompletion:      true,
	}
	for _, c := range app.Commands {
		c.OnUsageError, c.HideHelpCommand = usageError, true
	}
	app.Commands = append(app.Commands, helpCommand())
	return app
}

// helpCommand replaces the library's, which has its own exit status for an unknown topic.
func helpCommand() *cli.Command {
	return &cli.Command{
		Name: "help", Usage: "list the commands, or explain one", ArgsUsage: "[COMMAND]", HideHelp: true, OnUsageError: usageError,
		Action: func(c *cli.Context) error {
			root := c.Lineage()[1]
			if c.App.Command(c.Args().First()) != nil {
				return cli.ShowCommandHelp(root, c.Args().First())
			}
			return unknownCommand(c)
		},
	}
}

func unknownCommand(c *cli.Context) error {
	name := c.Args().First()
	if name == "" {
		return cli.ShowAppHelp(c)
	}
	if _, err := os.Stat(name); err == nil {
		return fmt.Errorf("%q is not a command; to run it, use: rvsim run %s", name, name)
	}
	return fmt.Errorf("%q is not a command; rvsim --help lists them", name)
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
