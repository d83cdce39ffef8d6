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
// library looks for them; but where a guest takes arguments, the flags end at the first that is
// none. It also splits -DN=1 and -Idir, which people type as they do for any C compiler.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 {
		return args
	}
	command := app.Command(args[1])
	if command == nil || command.SkipFlagParsing {
		return args
	}
	flags, rest := slices.Clone(args[:2]), []string{"--"}
	for i := 2; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, rest, args[i+1:])
		case (len(arg) < 2 || arg[0] != '-') && strings.HasSuffix(command.ArgsUsage, guestArgs):
			return slices.Concat(flags, rest, args[i:])
		case len(arg) < 2 || arg[0] != '-':
			rest = append(rest, arg)
		case len(arg) > 2 && arg[2] != '=' && (arg[1] == 'D' || arg[1] == 'I') && takesValue(command, arg[1:2]):
			flags = append(flags, arg[:2], arg[2:])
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

func envFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "env", Usage: "add `K=V` to the guest's environment"}
}

// repeatFlags returns the words that give another command the named flags, as this one got them.
func repeatFlags(c *cli.Context, names ...string) (words []string) {
	for _, name := range names {
		switch value := c.Value(name).(type) {
		case bool:
			if value {
				words = append(words, "--"+name)
			}
		case cli.StringSlice:
			for _, v := range value.Value() {
				words = append(words, "--"+name, v)
			}
		default:
			if c.IsSet(name) {
				words = append(words, "--"+name, fmt.Sprint(value))
			}
		}
	}
	return words
}
