package main

import (
	"debug/elf"
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/sim"
)

func disasmCommand() *cli.Command {
	return &cli.Command{
		Name:      "disasm",
		Usage:     "disassemble a program",
		ArgsUsage: "FILE",
		Description: "FILE is an ELF executable, library or object, or any PROGRAM that run takes.\n\n" +
			"Example: rvsim disasm --function kernel_blend i_widen_narrow",
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "function", Usage: "list only the function `NAME`"},
		}, sourceFlags()...),
		Action: disasm,
	}
}

func disasm(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("disasm needs one file; see rvsim disasm --help")
	}
	name := c.Args().First()
	file, err := readELF(c, name)
	if err != nil {
		return err
	}
	return sim.Disassemble(c.App.Writer, name, file, c.StringSlice("function")...)
}

// readELF is loadProgram for ELF files that need not be runnable.
func readELF(c *cli.Context, name string) ([]byte, error) {
	program, err := loadProgram(c, name)
	if err == nil {
		return program.ELF(), nil
	}
	if info, statErr := os.Stat(name); statErr == nil && info.Mode().IsRegular() && info.Size() <= sim.MaxFileSize {
		if f, elfErr := elf.Open(name); elfErr == nil {
			f.Close()
			return os.ReadFile(name)
		}
	}
	return nil, err
}
