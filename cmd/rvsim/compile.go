package main

import (
	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
)

// sourceFlags say how a PROGRAM that is source text is built.
func sourceFlags() []cli.Flag { return nil }

// loadProgram returns the executable that a PROGRAM argument names.
func loadProgram(_ *cli.Context, name string) (*sim.Program, error) { return sim.Open(name) }
