package check

import (
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
	"github.com/rvsim/rvsim/compiler/internal/cfront/tree"
	"github.com/rvsim/rvsim/compiler/internal/cfront/types"
	"github.com/rvsim/rvsim/internal/lazy"
)

var floatLiteral = lazy.Regexp(`^(0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[-+]?\d+|(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)(.*)$`)

var floatSuffixes = map[string]types.Kind{
	"": types.Double, "f": types.Float, "l": types.LongDouble, "f16": types.Float16, "f32": types.Float, "f64": types.Double,
}

func number(n *syntax.Number) tree.Expr {
	lower := strings.ToLower(n.Text)
	if k := integerLiteral(n, lower); k != nil {
		return k
	}
	m := floatLiteral().FindStringSubmatch(lower)
	if m == nil {
		fail(n, "invalid number '%s'", n.Text)
	}
	kind, ok := floatSuffixes[m[2]]
	if !ok {
		fail(n, "invalid suffix '%s' on floating constant", n.Text[len(m[1]):])
	} else if kind == types.LongDouble {
		unsupported(n, "long double is")
	}
	precision := 64
	if kind == types.Float {
		precision = 32 // rounding twice could differ
	}
	x, err := strconv.ParseFloat(m[1], precision)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		fail(n, "invalid number '%s'", n.Text)
	}
	return floating(n, kind.Type(), x)
}

// integerLiteral returns nil if the text is not an integer constant.
func integerLiteral(n *syntax.Number, lower string) *tree.Int {
	digits := strings.TrimRight(lower, "ul")
	suffix := lower[len(digits):]
	if strings.Contains(digits, "_") || strings.HasPrefix(digits, "0o") || !slices.Contains([]string{"", "u", "l", "ul", "lu", "ll", "ull", "llu"}, suffix) {
		return nil
	}
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		if errors.Is(err, strconv.ErrRange) && !floatLiteral().MatchString(lower) {
			fail(n, "integer literal is too large to be represented in any integer type")
		}
		return nil
	}
	x, unsigned := new(big.Int).SetUint64(value), strings.Contains(suffix, "u")
	for k := types.Int + 2*types.Kind(strings.Count(suffix, "l")); k < types.ULongLong; k++ {
		t := k.Type()
		if allowed := t.IsSigned() != unsigned || !unsigned && digits[0] == '0'; allowed && t.Holds(x) {
			return &tree.Int{Typed: typed(n, t), Value: x}
		}
	}
	return &tree.Int{Typed: typed(n, types.ULongLong.Type()), Value: x}
}

var simpleEscapes = map[byte]uint32{'a': 7, 'b': 8, 'e': 27, 'E': 27, 'f': 12, 'n': 10, 'r': 13, 't': 9, 'v': 11}

// units decodes a quoted literal into its element type and its code units.
func units(at syntax.Node, quoted string) (*types.Type, []uint32) {
	elem := types.Char.Type()
	if quoted[0] == 'L' {
		elem = types.Int.Type()
	}
	wide := elem.Size() > 1
	var out []uint32
	for rest := quoted[strings.IndexAny(quoted, `"'`)+1 : len(quoted)-1]; rest != ""; {
		unit, size, isRune := uint32(rest[0]), 1, false
		if rest[0] == '\\' {
			unit, size, isRune = escape(at, rest, elem)
		} else if wide {
			r, n := utf8.DecodeRuneInString(rest)
			unit, size = uint32(r), n
		}
		if rest = rest[size:]; wide || !isRune {
			out = append(out, unit)
			continue
		}
		for _, b := range utf8.AppendRune(nil, rune(unit)) {
			out = append(out, uint32(b))
		}
	}
	return elem, out
}

// escape decodes the escape sequence that starts s. isRune says that it names a character
// rather than a code unit.
func escape(at syntax.Node, s string, elem *types.Type) (unit uint32, size int, isRune bool) {
	start, limit, base, digits := 2, len(s), 16, "0123456789abcdefABCDEF"
	switch c := s[1]; {
	case '0' <= c && c <= '7':
		start, limit, base, digits = 1, 4, 8, "01234567"
	case c == 'u':
		limit, isRune = 6, true
	case c == 'U':
		limit, isRune = 10, true
	case c != 'x':
		if unit, ok := simpleEscapes[c]; ok {
			return unit, 2, false
		}
		return uint32(c), 2, false
	}
	run := s[start:min(limit, len(s))]
	run = run[:len(run)-len(strings.TrimLeft(run, digits))]
	value, err := strconv.ParseUint(run, base, 32)
	if err != nil || isRune && !utf8.ValidRune(rune(value)) || !isRune && value>>elem.Bits() != 0 {
		fail(at, "escape sequence out of range")
	}
	return uint32(value), start + len(run), isRune
}

func character(x *syntax.Char) tree.Expr {
	_, all := units(x, x.Text)
	if len(all) == 0 {
		fail(x, "empty character constant")
	}
	var value int64
	for _, u := range all {
		value = value<<8 | int64(u)
	}
	return integer(x, intT, value)
}

// encode returns a literal's element type and its bytes, without the terminator.
func encode(s *syntax.String) (*types.Type, string) {
	elem, all := units(s, s.Text)
	bytes := make([]byte, 0, len(all))
	for _, u := range all {
		for i := range elem.Size() {
			bytes = append(bytes, byte(u>>(8*i)))
		}
	}
	return elem, string(bytes)
}

func text(s *syntax.String) string {
	_, bytes := encode(s)
	return bytes
}

// stringObject returns the array that holds a string. Equal strings share one.
func (c *checker) stringObject(at syntax.Node, elem *types.Type, bytes string) tree.Expr {
	key := elem.String() + bytes
	v := c.strings[key]
	if v == nil {
		v = c.newStatic(at.Position(), ".L.str", types.ArrayOf(elem.With(types.Const), int64(len(bytes))/elem.Size()+1))
		v.Data = &tree.Data{Size: v.Type.Size(), Bytes: []byte(bytes)}
		c.strings[key], c.literals[v] = v, bytes
	}
	return &tree.Ref{Typed: typed(at, types.ArrayOf(elem, v.Type.Len)), Var: v}
}
