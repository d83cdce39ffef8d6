package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/verify"
	"github.com/rvsim/rvsim/vstate"
)

// matrixFlags are machineFlags for the commands that run on many machines.
func matrixFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "vlen", Usage: "comma `LIST` of VLENs", DefaultText: "128,256,512,1024"},
		&cli.StringFlag{Name: "agnostic", Usage: "comma `LIST` of fills", DefaultText: "ones,undisturbed,random"},
		&cli.StringFlag{Name: "vl-policy", Usage: "comma `LIST` of max, half and random", DefaultText: "max,half"},
		&cli.Uint64Flag{Name: "seed", Usage: "`N` seeds the random fill and vl policy"},
	}
}

func matrix(c *cli.Context) (m verify.Matrix, err error) {
	m.Seed = c.Uint64("seed")
	if m.VLENs, err = commaList(c, "vlen", parseVLEN); err != nil {
		return m, err
	}
	if m.Fills, err = commaList(c, "agnostic", (*vstate.Fill).UnmarshalText); err != nil {
		return m, err
	}
	m.Policies, err = commaList(c, "vl-policy", (*vstate.VLPolicy).UnmarshalText)
	return m, err
}

func parseVLEN(vlen *int, text []byte) (err error) {
	if *vlen, err = strconv.Atoi(string(text)); err != nil || *vlen == 0 {
		return fmt.Errorf("%q is not a VLEN", text)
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
