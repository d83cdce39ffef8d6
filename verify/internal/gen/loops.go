package gen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Loops returns a C program of plain loops, for the vectoriser. Its integer arithmetic is
// unsigned or cannot overflow, its floating point is in order, and every index is in bounds.
func Loops(rng *rand.Rand) []byte {
	g := loopGenerator{dice: dice{rng}}
	var b strings.Builder
	b.WriteString("#include <stddef.h>\n#include <stdint.h>\n#include <unistd.h>\n")
	types := []string{"uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t", "int64_t", "float", "double"}
	g.types = [3]string{choose(g.dice, types...), choose(g.dice, types...), choose(g.dice, types...)}
	// The second array may be the first under another name.
	aliased, restrict := g.oneIn(2), ""
	if aliased {
		g.types[1] = g.types[0]
	} else if g.oneIn(2) {
		restrict = "restrict "
	}
	fmt.Fprintf(&b, "struct { %s a[%d]; %s b[%[2]d]; %[4]s c[%[2]d]; uint64_t sum; } all;\n", g.types[0], arrayLength, g.types[1], g.types[2])
	fmt.Fprintf(&b, "__attribute__((noinline)) uint64_t f(%s *%sa, %s *%[2]sb, %[4]s *%[2]sc, int n, int k) {\n", g.types[0], restrict, g.types[1], g.types[2])
	fmt.Fprintf(&b, "  %s r = %d; float total = 0;\n", choose(g.dice, types[:8]...), g.IntN(100))
	for range 1 + g.IntN(2) {
		g.loop(&b)
	}
	b.WriteString("  return (uint64_t)r + (total > 1000); }\nint main(void) {\n")
	for i, name := range []string{"a", "b", "c"} {
		fmt.Fprintf(&b, "  for (unsigned i = 0; i < %d; i++) all.%s[i] = (int32_t)(i * %du) >> %d;\n", arrayLength, name, g.Uint32()|1, 8*i+g.IntN(8))
	}
	for _, n := range []int{g.IntN(maxLength + 1), maxLength, g.IntN(3)} {
		second := "all.b"
		if aliased {
			second = choose(g.dice, "all.b", "all.a")
		}
		fmt.Fprintf(&b, "  all.sum = f(all.a + %d, %s + %d, all.c, %d, %d); write(1, &all, sizeof all);\n", g.IntN(8), second, g.IntN(8), n, g.IntN(4))
	}
	b.WriteString("}\n")
	return []byte(b.String())
}

// arrayLength covers three times the longest loop, its offsets, and an index of seven bits.
const arrayLength = 3*maxLength + 24

type loopGenerator struct {
	dice
	types [3]string
}

func (g *loopGenerator) loop(b *strings.Builder) {
	counter := choose(g.dice, "int", "int", "size_t", "unsigned", "uint8_t", "long")
	header := choose(g.dice, "i = 0; i < n; i++", "i = 0; i < n; i++", "i = n; i > 0; i--", "i = k; i <= n; i++", "i = 0; i < n; i += 2", "i = 0; i != n; i++")
	fmt.Fprintf(b, "  for (%s %s) {\n", counter, header)
	for range 1 + g.IntN(3) {
		guard := ""
		if g.oneIn(4) {
			guard = "if (" + g.condition(1) + ") "
		}
		fmt.Fprintf(b, "    %s%s;\n", guard, g.statement())
	}
	b.WriteString("  }\n")
}

func (g *loopGenerator) statement() string {
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("r = (uint64_t)r %s %s", choose(g.dice, "+", "^", "|", "&"), g.integer(2))
	case 1:
		x, _ := g.element(false)
		return fmt.Sprintf("r = %s %s r ? %[1]s : r", x, choose(g.dice, "<", ">"))
	case 2:
		return "total += " + g.real(1)
	}
	if target, isFloat := g.element(true); isFloat {
		return target + " = " + g.real(2)
	} else {
		return target + " = " + g.integer(2)
	}
}

// element returns an array element. Unless any type will do, a float gives way to the counter.
func (g *loopGenerator) element(anyType bool) (text string, isFloat bool) {
	n := g.IntN(3)
	if isFloat = !strings.HasSuffix(g.types[n], "_t"); isFloat && !anyType {
		return "i", false
	}
	index := choose(g.dice, "i", "i", "i", "i", "i + 1", "i + k", "2 * i", "2 * i + 1", "3 * i + 2", "n - i", "i * k", "k", "(i ^ 5) & 63")
	if g.oneIn(16) {
		inner, _ := g.element(false)
		index = inner + " & 127"
	}
	return fmt.Sprintf("%c[%s]", 'a'+n, index), isFloat
}

func (g *loopGenerator) condition(depth int) string {
	x, _ := g.element(true)
	return fmt.Sprintf("%s %s %s", x, choose(g.dice, "<", ">", "<=", "==", "!="), choose(g.dice, "0", "k", "37", g.integer(depth-1)))
}

func (g *loopGenerator) integer(depth int) string {
	if x, _ := g.element(false); depth <= 0 {
		return choose(g.dice, x, x, x, "i", "k", fmt.Sprint(g.IntN(300)))
	}
	a, b, wide := g.integer(depth-1), g.integer(depth-1-g.IntN(2)), choose(g.dice, "uint32_t", "uint32_t", "uint64_t")
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("(%s ? %s : %s)", g.condition(0), a, b)
	case 1:
		return fmt.Sprintf("(%s >> %d)", a, g.IntN(8))
	case 2:
		return fmt.Sprintf("(%s)%s", choose(g.dice, "int8_t", "uint8_t", "int16_t", "int32_t"), a)
	case 3:
		return fmt.Sprintf("((%s)%s %s ((%s & 15) + 1))", wide, a, choose(g.dice, "/", "%", "<<"), b)
	case 4:
		return fmt.Sprintf("((int16_t)%s * (int8_t)%s)", a, b)
	}
	return fmt.Sprintf("((%s)%s %s %s)", wide, a, choose(g.dice, "+", "-", "*", "&", "|", "^"), b)
}

// real never multiplies by anything but a power of two, so fusing changes nothing.
func (g *loopGenerator) real(depth int) string {
	if x, _ := g.element(true); depth <= 0 {
		return "(" + choose(g.dice, "float", "double") + ")" + x
	}
	a, b := g.real(depth-1), g.real(0)
	return choose(g.dice, "("+a+" + "+b+")", "("+a+" - "+b+")", "("+a+" * 0.5f)", "("+g.condition(0)+" ? "+a+" : "+b+")")
}
