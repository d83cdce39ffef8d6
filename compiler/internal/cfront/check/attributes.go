package check

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cfront/syntax"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// attributes are the GNU attributes that change code.
type attributes struct {
	aligned                             int64
	packed, weak, used, naked, noReturn bool
	section                             string
	vectorCC                            bool
	inline                              ssa.Inlining
	// arrays are the sections, such as .init_array, that list the function.
	arrays []string
	// vector says that a typedef names one of the intrinsics' types; riscv_vector.h uses it.
	vector bool
}

// refusedAttributes would change a program's meaning. Any other is a hint, or unknown to clang
// too, and can be ignored.
var refusedAttributes = []string{
	"alias", "cleanup", "common", "ext_vector_type", "ifunc", "interrupt", "matrix_type", "mode", "ms_struct", "overloadable",
	"preserve_all", "preserve_most", "riscv_rvv_vector_bits", "riscv_vls_cc", "scalar_storage_order",
	"transparent_union", "vector_size", "weakref",
}

const biggestAlignment = 16

func (c *checker) attributes(lists ...[]syntax.Attr) (a attributes) {
	for _, attr := range slices.Concat(lists...) {
		switch attr.Name {
		case "aligned":
			if len(attr.Args) == 0 {
				a.aligned = max(a.aligned, biggestAlignment)
			} else {
				a.aligned = max(a.aligned, c.alignment(attr.Args[0]))
			}
		case "packed":
			a.packed = true
		case "weak":
			a.weak = true
		case "used", "retain":
			a.used = true
		case "naked":
			a.naked, a.inline = true, ssa.InlineNever
		case "riscv_vector_cc", "vector_cc":
			a.vectorCC = true
		case "noreturn":
			a.noReturn = true
		case "noinline", "noipa", "optnone":
			a.inline = ssa.InlineNever
		case "always_inline":
			a.inline = max(a.inline, ssa.InlineAlways)
		case "section":
			a.section = stringArgument(attr)
		case "constructor", "destructor":
			if len(attr.Args) > 0 {
				unsupported(attr, "a "+attr.Name+"'s priority is")
			}
			a.arrays = append(a.arrays, map[string]string{"constructor": ".init_array", "destructor": ".fini_array"}[attr.Name])
		case "rvv_type":
			a.vector = true
		case "pragma_pack":
			c.pragmaPack(attr)
		default:
			if slices.Contains(refusedAttributes, attr.Name) {
				unsupported(attr, "the attribute '"+attr.Name+"' is")
			}
		}
	}
	return a
}

func stringArgument(attr syntax.Attr) string {
	if len(attr.Args) == 1 {
		if s, ok := attr.Args[0].(*syntax.String); ok {
			return text(s)
		}
	}
	fail(attr, "the attribute '%s' takes one string", attr.Name)
	return ""
}

// pragmaPack obeys #pragma pack, which the parser hands over as an attribute.
func (c *checker) pragmaPack(attr syntax.Attr) {
	if len(attr.Args) == 0 {
		c.pack = 0
	}
	for _, arg := range attr.Args {
		word, _ := arg.(*syntax.Ident)
		switch n := len(c.packStack); {
		case word == nil:
			c.pack = c.alignment(arg)
		case word.Name == "push":
			c.packStack = append(c.packStack, c.pack)
		case word.Name == "pop" && n > 0:
			c.pack, c.packStack = c.packStack[n-1], c.packStack[:n-1]
		case word.Name != "pop":
			unsupported(arg, "a named #pragma pack is")
		}
	}
}
