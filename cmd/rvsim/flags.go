package main

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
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

// vectorFlags choose one machine among those that the specification allows.
func vectorFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "vlen", Value: vstate.MinVLEN, Usage: "`BITS` in a vector register: a power of two up to 65536"},
		&cli.StringFlag{Name: "agnostic", Value: "ones", Usage: "`FILL` of agnostic lanes: ones, undisturbed or random"},
		&cli.StringFlag{Name: "vl-policy", Value: "max", Usage: "vl when VLMAX < AVL < 2*VLMAX: `POLICY` is max, half or random"},
		&cli.Uint64Flag{Name: "seed", Usage: "`N` seeds the random fill and vl policy"},
	}
}

func vectorConfig(c *cli.Context) (vstate.Config, error) {
	config := vstate.Config{VLEN: c.Int("vlen"), Seed: c.Uint64("seed")}
	if config.VLEN == 0 {
		return config, errors.New("--vlen: VLEN cannot be 0")
	}
	if err := config.Validate(); err != nil {
		return config, fmt.Errorf("--vlen: %w", err)
	}
	if err := parseFlag(c, "agnostic", &config.Agnostic); err != nil {
		return config, err
	}
	err := parseFlag(c, "vl-policy", &config.VLPolicy)
	return config, err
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
