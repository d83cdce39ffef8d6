package main

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
)

// kernels returns the workloads of programs/bench.
func kernels() ([]workload, error) {
	tsv, err := programs.FS.ReadFile("bench/expected.tsv")
	if err != nil {
		return nil, err
	}
	var workloads []workload
	for line := range strings.Lines(string(tsv)) {
		file, checksum, _ := strings.Cut(strings.TrimSpace(line), "\t")
		name, isSource := strings.CutSuffix(file, ".c")
		if !isSource {
			continue
		}
		group, isVector := "scalar kernels", strings.HasPrefix(name, "v_")
		if isVector {
			group = "vector kernels"
		}
		workloads = append(workloads, workload{name, group, func(dir string) (job, error) {
			path := filepath.Join(dir, name)
			j := job{guest: []string{path}, want: checksum}
			err := buildKernel(file, path, "--target=riscv64-linux-gnu", "-march=rv64gcv")
			if err != nil || isVector {
				return j, err
			}
			j.native = []string{path + ".native"}
			return j, buildKernel(file, j.native[0], "-march=native", "-funsigned-char", "-fno-math-errno")
		}})
	}
	return workloads, nil
}

func buildKernel(file, path string, target ...string) error {
	source, err := programs.FS.ReadFile("bench/" + file)
	if err != nil {
		return err
	}
	cmd := exec.Command(oracle.Clang, append(target, "-O3", "-static", "-fuse-ld=lld", "-xc", "-", "-o", path)...)
	cmd.Stdin = bytes.NewReader(source)
	_, err = output(cmd)
	return err
}
