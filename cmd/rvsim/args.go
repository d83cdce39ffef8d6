package main

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// guestArgs ends the ArgsUsage of a command that hands its last arguments to the guest.
const guestArgs = "[ARG...]"

// commandLine is a command line in the one order that the library reads.
type commandLine struct {
	args []string
	late string // a flag of the command's that goes to the guest, perhaps by a slip
}

// arrange lets flags go anywhere, by moving them ahead of the other arguments; but where a guest
// takes arguments, the flags end at the program. It also takes -DN=1, -Idir and several -O flags as
// any C compiler does.
func arrange(app *cli.App, args []string) commandLine {
	if args = commandFirst(app, args); len(args) < 2 {
		return commandLine{args: args}
	}
	command := app.Command(args[1])
	if command == nil || command.SkipFlagParsing {
		return commandLine{args: args}
	}
	programs, hasGuest := programsBeforeGuest(command)
	var flags, level, operands []string
	line := func(rest []string) []string {
		return slices.Concat(args[:2], flags, level, []string{"--"}, operands, rest)
	}
	for i := 2; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return commandLine{args: line(args[i+1:])}
		case hasGuest && isProxyKernel(arg) && i+1 < len(args):
		case !isFlag(arg) && hasGuest && len(operands)+1 == programs:
			return commandLine{line(args[i:]), firstFlag(command, args[i+1:])}
		case !isFlag(arg):
			operands = append(operands, arg)
		case slices.Contains(cli.HelpFlag.Names(), flagName(arg)): // the library would take an operand for a topic
			return commandLine{args: []string{args[0], "help", args[1]}}
		case strings.HasPrefix(flagName(arg), "O") && findFlag(command, flagName(arg)) != nil:
			level = []string{arg}
		case len(arg) > 2 && arg[2] != '=' && strings.Contains("DIL", arg[1:2]) && needsValue(command, arg[:2]):
			flags = append(flags, arg[:2], arg[2:])
		case !needsValue(command, arg):
			flags = append(flags, arg)
		case i+1 == len(args):
			return commandLine{args: slices.Concat(args[:2], flags, args[i:])} // for the library to report
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	return commandLine{args: line(nil)}
}

// programsBeforeGuest returns how many arguments are the command's own, if the rest go to a guest.
func programsBeforeGuest(command *cli.Command) (n int, hasGuest bool) {
	operands, hasGuest := strings.CutSuffix(command.ArgsUsage, guestArgs)
	return len(strings.Fields(operands)), hasGuest
}

// commandFirst mends a line that starts with a command's flag. If it names no command, as one
// written for QEMU or Spike does not, it means run.
func commandFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || !isFlag(args[1]) || len(commandsWith(app, flagName(args[1]))) == 0 {
		return args
	}
	for i := 1; i < len(args); i++ {
		switch {
		case app.Command(args[i]) != nil:
			return slices.Concat(args[:1], args[i:i+1], args[1:i], args[i+1:])
		case !isFlag(args[i]) || args[i] == "--":
			return slices.Concat(args[:1], []string{"run"}, args[1:])
		case slices.ContainsFunc(app.Commands, func(c *cli.Command) bool { return needsValue(c, args[i]) }):
			i++
		}
	}
	return args
}

// isProxyKernel recognises the pk that Spike needs before a program, and rvsim does not.
func isProxyKernel(arg string) bool {
	if arg != "pk" {
		return false
	}
	_, err := os.Stat(arg)
	return errors.Is(err, fs.ErrNotExist)
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func flagName(arg string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return name
}

// dashed spells a flag as the manual does.
func dashed(name string) string {
	if len(name) > len("O2") || name == "cc" {
		return "--" + name
	}
	return "-" + name
}

// findFlag returns nil if the command has no flag of that name.
func findFlag(command *cli.Command, name string) cli.Flag {
	for _, f := range command.Flags {
		if slices.Contains(f.Names(), name) {
			return f
		}
	}
	return nil
}

// needsValue reports whether the argument after arg belongs to it.
func needsValue(command *cli.Command, arg string) bool {
	f, ok := findFlag(command, flagName(arg)).(cli.DocGenerationFlag)
	return ok && f.TakesValue() && !strings.Contains(arg, "=")
}

func firstFlag(command *cli.Command, args []string) string {
	for _, arg := range args {
		if isFlag(arg) && findFlag(command, flagName(arg)) != nil {
			return dashed(flagName(arg))
		}
	}
	return ""
}

func commandsWith(app *cli.App, flag string) (names []string) {
	for _, command := range app.Commands {
		if flag != "help" && flag != "h" && findFlag(command, flag) != nil {
			names = append(names, command.Name)
		}
	}
	return names
}
