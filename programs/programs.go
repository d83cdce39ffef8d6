// Package programs bundles the kernels, benchmarks and regression programs that ship with rvsim.
package programs

import "embed"

// FS holds the bundled programs, one folder for each kind.
//
//go:embed */*
var FS embed.FS
