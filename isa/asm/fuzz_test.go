package asm_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/isa/asm"
)

// FuzzAssemble wants an error with a place, or an object that reads back and links the same way.
func FuzzAssemble(f *testing.F) {
	for _, text := range samples(f) {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			f.Add(paragraph)
		}
	}
	f.Add(hello + finish)
	f.Add(`.file 1 "a" "b.c"; .cfi_startproc; .loc 1 2 3 view .LVU1; nop; .cfi_offset ra, -8; .cfi_endproc`)
	f.Add(`.attribute arch, "rv64gc_zba"; .include "a"; .incbin "a", 1; .section .tdata; .weak x; x: .text; la.tls.ie a0, x`)
	options := asm.Options{Lines: true, Include: includeFrom(fstest.MapFS{"a": {Data: []byte("nop")}})}
	start := assemble(f, ".weak _start; _start: nop")
	f.Fuzz(func(t *testing.T, text string) {
		o, err := asm.Assemble("t.s", []byte(text), options)
		if err != nil {
			_, located := errors.AsType[*asm.Error](err)
			require.True(t, located, err.Error())
			return
		}
		again, err := asm.ReadObject("t.o", o.Bytes())
		require.NoError(t, err)
		_, direct := asm.Link([]*asm.Object{o, start})
		_, throughFile := asm.Link([]*asm.Object{again, start})
		require.Equal(t, direct == nil, throughFile == nil, "%v, but %v", direct, throughFile)
	})
}

// FuzzReadObject wants damaged objects refused or linked, and never a panic.
func FuzzReadObject(f *testing.F) {
	f.Add(assemble(f, hello+finish).Bytes())
	f.Add(assemble(f, "_start: lga a0, x; la.tls.gd a0, y; .section .tbss; y: .zero 4; .data; x: .word x - _start").Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if o, err := asm.ReadObject("t.o", data); err == nil {
			program, err := asm.Link([]*asm.Object{o})
			require.NotEqual(t, program == nil, err == nil)
		}
	})
}
