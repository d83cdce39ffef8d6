package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/profile"
	"github.com/rvsim/rvsim/isa/asm"
)

// On x280, slow takes 12 cycles a byte: one division after another. The others read a line at a time.
const routines = `.globl _start, utf8_count_slow, utf8_count_lines, LUT4_lines
_start: nop
utf8_count_slow: div a2, a2, a2; addi a1, a1, -1; bnez a1, utf8_count_slow; ret
LUT4_lines: mv a0, a1; mv a1, a2
utf8_count_lines: ld a2, (a0); addi a0, a0, 64; addi a1, a1, -64; bgtz a1, utf8_count_lines; ret`

// madeUp returns a folder with the routines, and curves that are given as a kernel, a variant, a
// size and the cycles for each byte. Each takes 100 cycles at size 1.
func madeUp(t *testing.T, curves ...[4]any) string {
	object, err := asm.Assemble("k.s", []byte(routines), asm.Options{})
	require.NoError(t, err)
	elf, err := asm.Link([]*asm.Object{object})
	require.NoError(t, err)
	table := "core,kernel,variant,size,bytes_per_cycle,source_commit\n"
	for _, c := range curves {
		size := float64(c[2].(int))
		table += fmt.Sprintf("x280,%s,%s,1,0.01,abc\nx280,%[1]s,%[2]s,%d,%v,abc\n", c[0], c[1], c[2], size/(100+size*c[3].(float64)))
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"abc.elf": string(elf), "kernels.csv": table,
		"x280-instructions.csv": "instruction,operands,masked,sew,lmul,vl,policy,cycles\n" +
			"vadd.vv,,0,8,m8,max,ta_ma,16.14\nvadd.vv,,0,8,m4,max,ta_ma,16.14\nvdiv.vv,,0,8,m4,max,ta_ma,1\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func output(t *testing.T, o options) string {
	var b strings.Builder
	o.core, o.stretch = "x280", 8192
	require.NoError(t, calibrate(&b, o))
	return b.String()
}

func TestErrorsOfMadeUpMeasurements(t *testing.T) {
	dir := madeUp(t, [4]any{"utf8_count_aligned", "slow", 100_000, 16.0})
	assert.Regexp(t, `instructions +mean +25\.0% .* 50\.0% of +2\n`, output(t, options{data: dir}))
	assert.Regexp(t, `beyond L1 +mean +25\.0% `, output(t, options{data: dir, kernels: dir}))
}

func TestAPickIsBadIfAnotherVariantWasFaster(t *testing.T) {
	for perByte, want := range map[float64]string{11: "good picks: 1 of 1", 13: "good picks: 0 of 1"} {
		dir := madeUp(t, [4]any{"utf8_count_aligned", "slow", 2000, 12.0}, [4]any{"utf8_count_aligned", "lines", 2000, perByte})
		assert.Contains(t, output(t, options{data: dir, kernels: dir}), want)
	}
	dir := madeUp(t, [4]any{"utf8_count_aligned", "slow", 2000, 12.0}, [4]any{"utf8_count_aligned", "lines", 2000, 18.0})
	assert.Regexp(t, `bad pick: at 2000, utf8_count aligned lines is 50% slower than slow`, output(t, options{data: dir, kernels: dir, verbose: true}))
}

// One kernel says that a line from memory takes 40 cycles and the other 80, so each is wrong by the other's figure.
func TestAKernelIsLeftOutOfItsFit(t *testing.T) {
	const size = 16 << 20
	dir := madeUp(t, [4]any{"utf8_count_aligned", "lines", size, 40.0 / 64}, [4]any{"LUT4", "lines", size, 80.0 / 64})
	text := output(t, options{data: dir, kernels: dir, leaveOut: true})
	assert.Regexp(t, `utf8_count +mean +(9[7-9]|10[0-2])\.\d%`, text)
	assert.Regexp(t, `LUT4 +mean +(49|50)\.\d%`, text)
}

func TestEveryKnobNamesAKey(t *testing.T) {
	for _, name := range profile.Names() {
		p, err := profile.Bundled(name)
		require.NoError(t, err)
		assert.NotEqual(t, p, guesses(allKnobs).apply(p), name)
	}
}
