package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// kernel says how the benchmark calls a family of routines.
type kernel struct {
	name     string
	routine  string // what their names start with, if not the kernel's
	touches  int    // bytes for each unit of size
	offsets  uint64 // the buffers start at random below this, unless aligned
	chained  bool   // the second offset counts from the first
	limit    int    // if not zero, the work is not in proportion to size, and larger sizes are left out
	fitSize  int    // the size that the fit uses, if not the usual one
	prologue uint64 // bytes for which a slower loop may run first, and which the start of a long call skips
	// setUp returns the arguments, and what is touched before each call, in order, given two buffers.
	setUp func(a, b, n uint64) (args []uint64, touched []span)
	// standIn returns the variant to run for a stretch of a long call, if that can be another.
	standIn func(variant string, size, vlenb int) string
	// input returns what a buffer holds, if that matters.
	input func(n int, seed uint64) []byte
}

type span struct {
	addr, size uint64
	written    bool
}

var kernels = []*kernel{
	{name: "memcpy", touches: 2, standIn: hybrid, offsets: 256, chained: true, setUp: func(a, b, n uint64) ([]uint64, []span) {
		return []uint64{a, b + 9, n}, []span{{b + 9, n, false}, {a, n, true}}
	}},
	{name: "utf8_count", touches: 1, offsets: 512, setUp: func(a, _, n uint64) ([]uint64, []span) {
		return []uint64{a, n}, []span{{a, n, false}, {a, n, true}}
	}},
	{name: "LUT4", touches: 1, setUp: func(a, b, n uint64) ([]uint64, []span) {
		return []uint64{b, a, n}, []span{{b, 256, false}, {a, n, false}, {a, n, true}}
	}},
	{name: "ascii_to_utf16", touches: 3, offsets: 256, chained: true, setUp: widening(2, 1382)},
	{name: "ascii_to_utf32", touches: 5, offsets: 256, chained: true, setUp: widening(4, 2492)},
	{name: "mandelbrot", touches: 4, limit: 9000, fitSize: 15, setUp: func(a, _, n uint64) ([]uint64, []span) {
		const iterations = 100
		return []uint64{uint64(math.Sqrt(float64(n))), iterations, a}, []span{{a, 4 * n, true}}
	}},
	{name: "strlen", touches: 1, offsets: 511, prologue: 3500, input: text, setUp: func(a, _, n uint64) ([]uint64, []span) {
		return []uint64{a}, []span{{a, n + 1, false}}
	}},
	{name: "byteswap", routine: "byteswap32", touches: 4, setUp: func(a, _, n uint64) ([]uint64, []span) {
		return []uint64{a, n}, []span{{a, 4 * n, false}, {a, 4 * n, true}}
	}},
	{name: "hist", touches: 2, input: coordinates, setUp: func(a, b, n uint64) ([]uint64, []span) {
		counts := b + bufferSize*3/4
		return []uint64{counts, a, b, n / 4}, []span{{a, n, false}, {a, n, true}, {b, n, false}, {b, n, true}, {counts, 1 << 13, false}}
	}},
}

// hybrid resolves the variants that align the destination only from 256 register groups up.
func hybrid(variant string, size, vlenb int) string {
	lmul, err := strconv.Atoi(strings.TrimPrefix(variant, "rvv_align_dest_hybrid_m"))
	switch {
	case err != nil:
		return variant
	case size < 256*lmul*vlenb:
		return fmt.Sprint("rvv_m", lmul)
	}
	return fmt.Sprint("rvv_align_dest_m", lmul)
}

// widening sets up a kernel that writes so many bytes for each that it reads, from an offset.
func widening(width, offset uint64) func(a, b, n uint64) ([]uint64, []span) {
	return func(a, b, n uint64) ([]uint64, []span) {
		to, from := a&^(width-1), b+offset
		return []uint64{to, from, n}, []span{{from, n, false}, {from, n, true}, {to, width * n, true}}
	}
}

// text returns a string of n characters.
func text(n int, _ uint64) []byte {
	s := make([]byte, n+1)
	for i := range n {
		s[i] = 'a'
	}
	return s
}

// coordinates returns n bytes of them, for points within 100 of the origin.
func coordinates(n int, seed uint64) (list []byte) {
	const reach = 70.71
	random := rand.New(rand.NewPCG(seed, seed))
	for len(list) < n {
		list = binary.LittleEndian.AppendUint32(list, math.Float32bits((2*random.Float32()-1)*reach))
	}
	return list
}
