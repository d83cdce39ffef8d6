package asm_test

import (
	"debug/dwarf"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/isa/asm"
)

// lineAt finds an address's source line as a debugger does: by its unit, then in that one's table.
func lineAt(t *testing.T, program []byte, pc uint64) string {
	t.Helper()
	data, err := parseELF(t, program).DWARF()
	require.NoError(t, err)
	unit, err := data.Reader().SeekPC(pc)
	require.NoError(t, err)
	lines, err := data.LineReader(unit)
	require.NoError(t, err)
	var entry dwarf.LineEntry
	require.NoError(t, lines.SeekPC(pc, &entry))
	return fmt.Sprintf("%s:%d:%d", entry.File.Name, entry.Line, entry.Column)
}

func TestLineTables(t *testing.T) {
	handWritten, err := asm.Assemble("hand.s", []byte(`.macro two; nop; nop; .endm
_start:	beqz a0, far
called:	two
	.skip 5000
far:	ret
	.section .text.cold
# 90 "macros.h"
cold:	ret
`), asm.Options{Lines: true})
	require.NoError(t, err)
	compiled := assemble(t, `
	.file 1 "k.c"
	.file 3 "include" "k.h"
	.loc 1 100 5 prologue_end
first:	nop
	.loc 3 2 0 is_stmt 0 discriminator 4 view .LVU1
second:	nop
	.loc 1 101
third:	nop`)
	program, err := asm.Link([]*asm.Object{handWritten, compiled})
	require.NoError(t, err)
	table := symbols(t, program)
	for name, want := range map[string]string{
		"_start": "hand.s:2:0", "called": "hand.s:3:0", "far": "hand.s:5:0", "cold": "macros.h:90:0",
		"first": "k.c:100:5", "second": "include/k.h:2:0", "third": "k.c:101:0",
	} {
		assert.Equal(t, want, lineAt(t, program, table[name].Value+1), name)
	}
}

func TestCallFramesUnwindAsThoseOfLLVM(t *testing.T) {
	const text = `
	.cfi_startproc
	addi sp, sp, -32
	.cfi_def_cfa_offset 32
	sd ra, 24(sp)
	.cfi_offset ra, -8
	.cfi_adjust_cfa_offset 16
	.cfi_rel_offset fs0, 8
	beqz a0, 1f
	.cfi_remember_state
	.cfi_def_cfa s0, 0
	.cfi_register s1, a0
	.skip 300
1:	.cfi_restore_state
	.cfi_undefined 5
	nop
	.cfi_restore ra
	.cfi_def_cfa_register t1
	.cfi_escape 0x08, 9
	ret
	.cfi_endproc
	.cfi_startproc
	.cfi_signal_frame
	ret
	.cfi_endproc`
	rules := func(object []byte) []string {
		program := oracle.File(t, "program", linkWithLLD(t, object))
		return regexp.MustCompile(`pc=.*|0x\w+: CFA=.*`).FindAllString(oracle.Output(t, oracle.Objdump, "--dwarf=frames", program), -1)
	}
	want := rules(llvmObject(t, text, ""))
	require.Len(t, want, 9)
	assert.Equal(t, want, rules(assemble(t, text).Bytes()))
}

func TestAttributesListExtensions(t *testing.T) {
	program := link(t, `.attribute arch, "rv64imc_zvl256b"; _start: sh1add a0, a0, a0`, `.attribute 5, "rv64i2p1_zve32x1p0_zicsr2p0"`)
	assert.Contains(t, string(content(t, program, ".riscv.attributes")), "\x05rv64i2p1_m2p0_c2p0_zicsr2p0_zba1p0_zve32x1p0_zvl256b1p0\x00")
}
