package parse

import (
	"encoding/base64"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/rvsim/rvsim/isa/asm/internal/debug"
	"github.com/rvsim/rvsim/isa/asm/internal/layout"
	"github.com/rvsim/rvsim/isa/asm/internal/object"
)

func integers(size int) func(*parser) {
	return func(p *parser) {
		p.list(func() {
			m := p.Mark()
			p.sections.current.Data(p.Pos(m), p.expr(), size)
		})
	}
}

// octa reads 128-bit integers: long literals, or expressions to be sign-extended.
func (p *parser) octa() {
	const size = 16
	p.list(func() {
		m, word := p.Mark(), p.Word()
		var v *big.Int
		if len(word) <= len("0b")+8*size {
			v, _ = new(big.Int).SetString(word, 0)
		}
		if v == nil || v.IsInt64() || v.BitLen() > 8*size {
			p.Reset(m)
			v := p.constant()
			p.sections.current.AppendUint(uint64(v), size/2)
			p.sections.current.AppendUint(uint64(v>>63), size/2)
			return
		}
		b := v.FillBytes(make([]byte, size))
		slices.Reverse(b)
		p.sections.current.Append(b...)
	})
}

func leb128(signed bool) func(*parser) {
	encode := func(v int64, atLeast int) ([]byte, error) { return debug.AppendLEB(nil, v, signed, atLeast), nil }
	return func(p *parser) {
		p.list(func() { p.encodeWhenKnown(p.Mark(), p.expr(), encode) })
	}
}

func text(terminated bool) func(*parser) {
	return func(p *parser) {
		p.list(func() {
			for more := true; more; more = p.Peek() == '"' {
				p.sections.current.Append([]byte(p.Quoted())...)
			}
			if terminated {
				p.sections.current.Append(0)
			}
		})
	}
}

func (p *parser) base64() {
	p.list(func() {
		m := p.Mark()
		b, err := base64.StdEncoding.DecodeString(p.Quoted())
		p.check(m, err)
		p.sections.current.Append(b...)
	})
}

// pattern reads a value to fill with, of the given size.
func (p *parser) pattern(size int) []byte {
	b := make([]byte, size)
	object.PutUint(b, uint64(p.constant()))
	return b
}

func (p *parser) fillWithOptionalByte(count layout.Expr) {
	pattern := []byte{0}
	if p.Accept(',') {
		pattern = p.pattern(1)
	}
	p.fillWith(count, pattern)
}

func (p *parser) fillWith(count layout.Expr, pattern []byte) {
	if !p.Failed() {
		p.sections.current.Fill(p.pos(), count, pattern)
	}
}

func (p *parser) space() { p.fillWithOptionalByte(p.expr()) }

// fill reads `count, size, value`.
func (p *parser) fill() {
	const valueSize = 4 // GNU as takes no more of the value, whatever the size
	count, pattern := p.expr(), []byte{0}
	if p.Accept(',') {
		pattern = make([]byte, p.bounded("the size", 0, 8))
	}
	if p.Accept(',') {
		copy(pattern, p.pattern(valueSize))
	}
	p.fillWith(count, pattern)
}

// org pads up to an address, or to an offset in the section.
func (p *parser) org() {
	m, target := p.Mark(), p.foldedExpr()
	if target.IsConst() {
		target.Add = layout.Label(p.sections.current.Start()).Add
	}
	p.fillWithOptionalByte(p.apply(m, "-", target, p.here()))
}

// boundary reads an alignment in bytes.
func (p *parser) boundary() uint64 {
	m, n := p.Mark(), uint64(p.bounded("the alignment", 0, object.MaxAlign))
	if n&(n-1) != 0 {
		p.Failf(m, "the alignment must be a power of two, not %d", n)
		return 1
	}
	return max(n, 1)
}

func (p *parser) logBoundary() uint64 {
	return 1 << p.bounded("the alignment, as a power of two,", 0, int64(bits.Len(object.MaxAlign)-1))
}

// align returns a directive that reads `alignment, fill, most bytes to add`.
func align(readBoundary func(*parser) uint64, patternSize int) func(*parser) {
	return func(p *parser) {
		boundary := readBoundary(p)
		limit := boundary
		var pattern []byte
		if p.Accept(',') && p.Peek() != ',' && !p.Done() {
			pattern = p.pattern(patternSize)
		}
		if p.Accept(',') {
			if n := p.bounded("the limit", 0, math.MaxInt64); n > 0 {
				limit = uint64(n)
			}
		}
		p.sections.current.Align(p.pos(), boundary, limit, pattern)
	}
}

// file reads a file's name and fetches the file.
func (p *parser) file() (path string, content []byte) {
	m, name := p.Mark(), p.Quoted()
	if p.Include == nil {
		p.Failf(m, "cannot read %s: no files are available here", name)
	}
	if p.Failed() {
		return "", nil
	}
	path, content, err := p.Include(name, p.pos().File)
	if err != nil {
		p.Failf(m, "cannot read %s: %v", name, err)
	}
	return path, content
}

func (p *parser) include() {
	if path, content := p.file(); !p.Failed() {
		p.reader.PushFile(p.pos(), path, content)
	}
}

// incbin reads `"file", skip, count`.
func (p *parser) incbin() {
	_, content := p.file()
	if !p.reader.Charge(p.pos(), content) {
		return
	}
	if p.Accept(',') && p.Peek() != ',' {
		content = content[p.bounded("the bytes to skip", 0, int64(len(content))):]
	}
	if p.Accept(',') {
		content = content[:p.bounded("the count", 0, int64(len(content)))]
	}
	p.sections.current.Append(content...)
}
