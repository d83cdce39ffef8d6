package main

import (
	"encoding"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
)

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
				words = append(words, dashed(name))
			}
		case cli.StringSlice:
			for _, v := range value.Value() {
				words = append(words, dashed(name), v)
			}
		default:
			if c.IsSet(name) {
				words = append(words, dashed(name), fmt.Sprint(value))
			}
		}
	}
	return words
}

// shellCommand returns a line for the user to run.
func shellCommand(command string, flags []string, operands ...string) string {
	if slices.ContainsFunc(operands, isFlag) {
		operands = append([]string{"--"}, operands...)
	}
	return shellescape.QuoteCommand(slices.Concat([]string{"rvsim", command}, flags, operands))
}
