package parse

import (
	"debug/elf"

	"github.com/rvsim/rvsim/isa/asm/internal/layout"
	"github.com/rvsim/rvsim/isa/asm/internal/object"
)

// directive runs a directive, and reports whether name is one.
func (p *parser) directive(name string) bool {
	if run := directives[name]; run != nil {
		run(p)
		return true
	}
	return p.conditional(name) || p.callFrame(name)
}

func ignore(p *parser) { p.TakeRest() }

var global = mark(func(s *layout.Symbol) { s.Bind = max(s.Bind, elf.STB_GLOBAL) })

var directives = map[string]func(*parser){
	".text":        shorthand(".text"),
	".data":        shorthand(".data"),
	".rodata":      shorthand(".rodata"),
	".bss":         shorthand(".bss"),
	".section":     (*parser).sectionDirective,
	".pushsection": (*parser).pushSection,
	".popsection":  (*parser).popSection,
	".previous":    (*parser).previousSection,
	".subsection":  func(p *parser) { p.enter(p.sections.current.Name, p.subsection()) },

	".globl":      global,
	".global":     global,
	".weak":       mark(func(s *layout.Symbol) { s.Bind = elf.STB_WEAK }),
	".local":      mark(func(s *layout.Symbol) { s.Bind, s.Local = elf.STB_LOCAL, true }),
	".variant_cc": mark(func(s *layout.Symbol) { s.Other |= object.VariantCC }),
	".hidden":     visibility(elf.STV_HIDDEN),
	".internal":   visibility(elf.STV_INTERNAL),
	".protected":  visibility(elf.STV_PROTECTED),
	".type":       (*parser).symbolType,
	".size":       (*parser).symbolSize,
	".comm":       common(false),
	".common":     common(false),
	".lcomm":      common(true),
	".set":        set(false),
	".equ":        set(false),
	".equiv":      set(true),
	".eqv":        set(true),

	".byte":     integers(1),
	".half":     integers(2),
	".short":    integers(2),
	".hword":    integers(2),
	".2byte":    integers(2),
	".word":     integers(4),
	".long":     integers(4),
	".int":      integers(4),
	".4byte":    integers(4),
	".dword":    integers(8),
	".quad":     integers(8),
	".8byte":    integers(8),
	".octa":     (*parser).octa,
	".uleb128":  leb128(false),
	".sleb128":  leb128(true),
	".float16":  half.directive,
	".bfloat16": bfloat.directive,
	".float":    single.directive,
	".single":   single.directive,
	".double":   double.directive,
	".ascii":    text(false),
	".asciz":    text(true),
	".string":   text(true),
	".base64":   (*parser).base64,
	".zero":     (*parser).space,
	".space":    (*parser).space,
	".skip":     (*parser).space,
	".fill":     (*parser).fill,
	".org":      (*parser).org,
	".incbin":   (*parser).incbin,
	".insn":     (*parser).insn,

	".align":    align((*parser).logBoundary, 1),
	".p2align":  align((*parser).logBoundary, 1),
	".p2alignw": align((*parser).logBoundary, 2),
	".p2alignl": align((*parser).logBoundary, 4),
	".balign":   align((*parser).boundary, 1),
	".balignw":  align((*parser).boundary, 2),
	".balignl":  align((*parser).boundary, 4),

	".include":    (*parser).include,
	".macro":      (*parser).defineMacro,
	".endm":       unopened(".macro"),
	".exitm":      (*parser).exitMacro,
	".purgem":     (*parser).purgeMacro,
	".altmacro":   func(p *parser) { p.reader.Evaluate = p.constant },
	".noaltmacro": func(p *parser) { p.reader.Evaluate = nil },
	".rept":       (*parser).repeat,
	".rep":        (*parser).repeat,
	".irp":        iterate(false),
	".irpc":       iterate(true),
	".endr":       unopened(".rept or .irp"),
	".error":      (*parser).userError,
	".err":        (*parser).userError,
	".end":        func(p *parser) { p.TakeRest(); p.reader.Stop() },

	".option":    (*parser).option,
	".attribute": (*parser).attribute,
	".file":      (*parser).fileDirective,
	".loc":       (*parser).loc,

	// These change nothing in a static program.
	".extern":       ignore,
	".ident":        ignore,
	".addrsig":      ignore,
	".addrsig_sym":  ignore,
	".cg_profile":   ignore,
	".cfi_sections": ignore,
	".func":         ignore,
	".endfunc":      ignore,
	".warning":      ignore,
	".print":        ignore,
	".list":         ignore,
	".nolist":       ignore,
	".title":        ignore,
}
