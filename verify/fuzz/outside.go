package fuzz

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rvsim/rvsim/compiler"
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim"
)

// compileTimeout ends an outside compiler that hangs.
const compileTimeout = 2 * time.Minute

// refusal is the error of an outside compiler that ran and failed.
type refusal struct{ output string }

func (r *refusal) Error() string { return "the outside compiler fails:\n" + r.output }

func (c *Checker) checkOutside(ctx context.Context, src compiler.Source, m trial) (*Failure, error) {
	if path.Ext(src.Name) != ".c" {
		return nil, fmt.Errorf("%s: an outside compiler takes only C", src.Name)
	}
	// Our own compiler is much the quicker to refuse what is not a program.
	if _, err := c.compiler.Emit(src, compiler.SSA, c.Build); err != nil {
		return nil, err
	}
	p, err := c.buildOutside(ctx, src.Text)
	if r, ok := errors.AsType[*refusal](err); ok {
		_, message, _ := strings.Cut(r.output, "error")
		return &Failure{Signature: "the outside compiler fails" + general(message), Report: r.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	return c.againstReference(ctx, src, p, m)
}

func (c *Checker) buildOutside(ctx context.Context, text []byte) (*sim.Program, error) {
	dir, err := os.MkdirTemp("", "rvsim-fuzz-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	source, out := filepath.Join(dir, "program.c"), filepath.Join(dir, "program")
	if err := os.WriteFile(source, text, 0o666); err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, compileTimeout)
	defer cancel()
	cmd := exec.CommandContext(limited, c.CC[0], slices.Concat(c.CC[1:], []string{"-static", source, "-o", out})...)
	cmd.WaitDelay = time.Second
	switch output, err := cmd.CombinedOutput(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && cmd.ProcessState != nil:
		return nil, &refusal{strings.ReplaceAll(string(output), dir+string(filepath.Separator), "") + err.Error() + "\n"}
	case err != nil:
		return nil, err
	}
	elf, err := os.ReadFile(out)
	if err != nil {
		return nil, fmt.Errorf("%s wrote no executable", c.CC[0])
	}
	return sim.Parse(filepath.Base(c.CC[0]), elf)
}

// probe returns the optional extensions that the outside compiler's flags leave out.
func (c *Checker) probe(ctx context.Context) (without isa.Ext, err error) {
	p, err := c.buildOutside(ctx, []byte(`
		#include <riscv_vector.h>
		#ifndef __riscv_v
		#error the flags must enable the V extension
		#endif
		int main(void) { return 0
		#ifndef __riscv_zvfh
		| 1
		#endif
		#ifndef __riscv_zvbb
		| 2
		#endif
		; }`))
	if r, ok := errors.AsType[*refusal](err); ok {
		lines := strings.Split(strings.TrimSpace(r.output), "\n")
		cause := lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") }), 0)]
		return 0, fmt.Errorf("%s cannot build a program for RISC-V with V; clang needs --target=riscv64-linux-gnu -march=rv64gcv. It says: %s", c.CC[0], cause)
	} else if err != nil {
		return 0, err
	}
	m, err := sim.New(p, sim.Options{})
	if err != nil {
		return 0, err
	}
	defer m.Close()
	r, err := m.Run(ctx, generatedLimit)
	return []isa.Ext{0, isa.Zvfh, isa.Zvbb | isa.Zvkb, isa.Zvfh | isa.Zvbb | isa.Zvkb}[r.Status&3], err
}
