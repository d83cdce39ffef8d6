package main

import (
	"errors"
	"fmt"
	"path"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/programs"
)

func programsCommand() *cli.Command {
	return &cli.Command{
		Name:        "programs",
		Usage:       "list the bundled programs, or print one",
		ArgsUsage:   "[NAME]",
		Description: "A bundled program's name works wherever a file's does.\n\nExample: rvsim programs i_diamond",
		Action:      listPrograms,
	}
}

func listPrograms(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("programs takes at most one name")
	}
	if name := c.Args().First(); name != "" {
		p, ok := programs.Find(name)
		if meant := nearestProgram(name); !ok && meant != "" {
			return fmt.Errorf("no bundled program is named %q; did you mean %s?", name, meant)
		} else if !ok {
			return fmt.Errorf("no bundled program is named %q; rvsim programs lists them", name)
		}
		_, err := c.App.Writer.Write(p.Source())
		return err
	}
	for _, p := range programs.All() {
		if _, err := fmt.Fprintf(c.App.Writer, "%-24s %-11s %s\n", p.Name, path.Dir(p.Path), p.Summary()); err != nil {
			return err
		}
	}
	return nil
}
