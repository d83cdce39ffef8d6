package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/vstate"
)

// matrixVLENs is how many VLENs a matrix has by default.
const matrixVLENs = 4

// matrixFlags are machineFlags for the commands that run on many machines.
func matrixFlags() []cli.Flag {
	return append(vlenFlags("128,256,512,1024"),
		&cli.StringFlag{Name: "agnostic", Usage: "comma `LIST` of fills", DefaultText: "ones,undisturbed,random"},
		&cli.StringFlag{Name: "vl-policy", Usage: "comma `LIST` of max, half and random", DefaultText: "max,half"},
		&cli.Uint64Flag{Name: "seed", Usage: "`N` seeds the random fill and vl policy"},
	)
}

// vlenFlags choose a list of VLENs. Of QEMU's and Spike's flags only VLEN counts, since their one
// fill and policy would hide what these commands look for.
func vlenFlags(byDefault string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "vlen", Usage: "comma `LIST` of VLENs", DefaultText: byDefault},
		&cli.StringFlag{Name: "isa", Usage: "start at the least VLEN of an `ISA` string such as rv64gcv_zvl256b"},
		&cli.StringFlag{Name: "cpu", Usage: "take the VLEN from QEMU's `OPTIONS`, such as rv64,v=true,vlen=256"},
	}
}

// vlens reads vlenFlags. It gives at most count VLENs for an ISA string, and nil for the default.
func vlens(c *cli.Context, count int) ([]int, error) {
	if err := applyQEMUOptions(c, "vlen"); err != nil {
		return nil, fmt.Errorf("--cpu: %w", err)
	}
	list, err := commaList(c, "vlen", parseVLEN)
	if err != nil || !c.IsSet("isa") {
		return list, err
	}
	switch target, err := isa.ParseArch(c.String("isa")); {
	case err != nil:
		return nil, fmt.Errorf("--isa: %w", err)
	case !target.Ext.Has(isa.V):
		return nil, fmt.Errorf("--isa: %s lacks V, which every machine of %s has", c.String("isa"), c.Command.Name)
	case list != nil:
		return list, checkLeastVLEN(slices.Min(list), target.MinVLEN)
	case target.MinVLEN > vstate.MinVLEN:
		for vlen := target.MinVLEN; vlen <= vstate.MaxVLEN && len(list) < count; vlen *= 2 {
			list = append(list, vlen)
		}
	}
	return list, nil
}

func matrix(c *cli.Context) (m verify.Matrix, err error) {
	m.Seed = c.Uint64("seed")
	if m.VLENs, err = vlens(c, matrixVLENs); err != nil {
		return m, err
	}
	if m.Fills, err = commaList(c, "agnostic", (*vstate.Fill).UnmarshalText); err != nil {
		return m, err
	}
	m.Policies, err = commaList(c, "vl-policy", (*vstate.VLPolicy).UnmarshalText)
	return m, err
}

func parseVLEN(vlen *int, text []byte) (err error) {
	if *vlen, err = readVLEN(string(text)); err != nil {
		return err
	}
	return vstate.Config{VLEN: *vlen}.Validate()
}

func commaList[T any](c *cli.Context, flag string, parse func(*T, []byte) error) ([]T, error) {
	if !c.IsSet(flag) {
		return nil, nil
	}
	words := strings.Split(c.String(flag), ",")
	list := make([]T, len(words))
	for i, word := range words {
		if err := parse(&list[i], []byte(strings.TrimSpace(word))); err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
	}
	return list, nil
}
