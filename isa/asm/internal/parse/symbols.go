package parse

import (
	"debug/elf"
	"strings"

	"github.com/rvsim/rvsim/isa/asm/internal/layout"
	"github.com/rvsim/rvsim/isa/asm/internal/object"
	"github.com/rvsim/rvsim/isa/asm/internal/source"
)

// symbol returns the named symbol, which m mentions.
func (p *parser) symbol(name string, m source.Mark) *layout.Symbol {
	if p.Failed() {
		return &layout.Symbol{}
	}
	if s := p.unit.Find(name); s != nil {
		return s
	}
	return p.unit.Add(name, p.userPos(m))
}

func (p *parser) namedSymbol() *layout.Symbol {
	m := p.Mark()
	return p.symbol(p.Name(), m)
}

// claim returns the named symbol, which the statement is about to define for the first time.
func (p *parser) claim(name string, m source.Mark) *layout.Symbol {
	s := p.symbol(name, m)
	if s.Defined() {
		p.Failf(m, "%s is already defined, at %v", name, s.Pos)
		return &layout.Symbol{}
	}
	s.Pos = p.userPos(m)
	return s
}

// A numericLabel is the definitions of a label such as 1 on either side of the current statement.
type numericLabel struct{ previous, next *layout.Symbol }

func (p *parser) numericLabel(digits string) *numericLabel {
	digits = strings.TrimLeft(digits, "0")
	if p.numeric[digits] == nil {
		p.numeric[digits] = &numericLabel{}
	}
	return p.numeric[digits]
}

func (p *parser) numericReference(digits string, forward bool, m source.Mark) layout.Expr {
	label := p.numericLabel(digits)
	switch {
	case !forward && label.previous == nil:
		p.Failf(m, "no label %s comes before this", digits)
	case !forward:
		return layout.Expr{Add: label.previous}
	case label.next == nil:
		label.next = &layout.Symbol{Name: digits + "f"}
	}
	return layout.Expr{Add: label.next}
}

func (p *parser) defineLabel(name string) {
	here := p.sections.current.Here()
	switch {
	case !source.IsDigit(name[0]):
		p.claim(name, p.start).SetLabel(here)
	case allDigits(name):
		label := p.numericLabel(name)
		if label.next == nil {
			label.next = &layout.Symbol{Name: name}
		}
		label.next.SetLabel(here)
		label.previous, label.next = label.next, nil
	default:
		p.Failf(p.start, "a label is a number, or a name that starts with no digit")
	}
}

// assign reads the value of `name = value`. If once is set, name must be new.
func (p *parser) assign(name string, m source.Mark, once bool) {
	if name == "." {
		p.org()
		return
	}
	value := p.foldedExpr()
	if s := p.symbol(name, m); once || !s.Assignable() {
		p.claim(name, m)
	}
	if !p.Failed() {
		p.unit.Assign(p.symbol(name, m), value)
	}
}

func set(once bool) func(*parser) {
	return func(p *parser) {
		m, name := p.Mark(), p.Name()
		p.Expect(',')
		p.assign(name, m, once)
	}
}

// mark returns a directive that changes each symbol in its list.
func mark(change func(*layout.Symbol)) func(*parser) {
	return func(p *parser) { p.list(func() { change(p.namedSymbol()) }) }
}

func visibility(v elf.SymVis) func(*parser) {
	const mask = 3
	return mark(func(s *layout.Symbol) { s.Other = s.Other&^mask | uint8(v) })
}

// typeName reads the likes of @function, which may be spelt with % or in quotes.
func (p *parser) typeName() string {
	_ = p.Accept('@') || p.Accept('%')
	return strings.ToLower(p.Field())
}

func (p *parser) symbolType() {
	s := p.namedSymbol()
	p.Accept(',')
	switch m, name := p.Mark(), p.typeName(); name {
	case "function", "stt_func":
		s.Type = elf.STT_FUNC
	case "object", "stt_object", "common", "stt_common", "gnu_unique_object":
		s.Type = elf.STT_OBJECT
	case "tls_object", "stt_tls":
		s.Type = elf.STT_TLS
	case "notype", "stt_notype":
		s.Type = elf.STT_NOTYPE
	default:
		p.Failf(m, "the type must be @function, @object, @tls_object or @notype")
	}
}

func (p *parser) symbolSize() {
	s := p.namedSymbol()
	p.Expect(',')
	s.Size = p.expr()
}

// common reads .comm or, if local is set, .lcomm.
func common(local bool) func(*parser) {
	return func(p *parser) {
		const naturalLimit = 16
		m, name := p.Mark(), p.Name()
		p.Expect(',')
		size := p.bounded("the size", 0, object.MaxSize)
		align := uint64(1)
		for align < naturalLimit && 2*align <= uint64(size) {
			align *= 2
		}
		if p.Accept(',') {
			align = p.boundary()
		}
		s := p.symbol(name, m)
		if s.CommonAlign == 0 {
			s = p.claim(name, m)
		}
		s.Type, s.Size.Const = elf.STT_OBJECT, max(s.Size.Const, size)
		if !local && !s.Local || s.CommonAlign != 0 {
			s.Bind, s.CommonAlign = elf.STB_GLOBAL, max(s.CommonAlign, align)
			return
		}
		bss, _ := p.section(".bss", 0)
		bss.Align(p.pos(), align, align, nil)
		s.SetLabel(bss.Here())
		bss.Fill(p.pos(), s.Size, []byte{0})
	}
}
