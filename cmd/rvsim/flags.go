package main

import (
	"encoding"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
)

// guestArgs ends the ArgsUsage of a command that hands its last arguments to the guest.
const guestArgs = "[ARG...]"

// flagsFirst lets flags go anywhere, by moving them ahead of the other arguments, where the
// library looks for them. It leaves alone the commands that have a guest's arguments.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 {
		return args
	}
	command := app.Command(args[1])
	if command == nil || command.SkipFlagParsing || strings.HasSuffix(command.ArgsUsage, guestArgs) {
		return args
	}
	flags, rest := slices.Clone(args[:2]), []string{"--"}
	for i := 2; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, rest, args[i+1:])
		case len(arg) < 2 || arg[0] != '-':
			rest = append(rest, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // for the library to report
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	return append(flags, rest...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		valued, ok := f.(cli.DocGenerationFlag)
		return ok && valued.TakesValue() && slices.Contains(f.Names(), name)
	})
}

func parseFlag(c *cli.Context, name string, into encoding.TextUnmarshaler) error {
	if err := into.UnmarshalText([]byte(c.String(name))); err != nil {
		return fmt.Errorf("--%s: %w", name, err)
	}
	return nil
}

func maxInstsFlag() cli.Flag {
	return &cli.Uint64Flag{Name: "max-insts", Usage: "stop after `N` instructions, with status 124", DefaultText: "no limit"}
}

func maxInsts(c *cli.Context) uint64 {
	if !c.IsSet("max-insts") {
		return sim.NoLimit
	}
	return c.Uint64("max-insts")
}

func sysrootFlag() cli.Flag {
	return &cli.StringFlag{Name: "sysroot", Aliases: []string{"L"}, Usage: "`FOLDER` with the dynamic loader and libraries"}
}
