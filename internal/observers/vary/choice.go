// Package vary makes a machine take other choices that the specification allows, everywhere or at
// chosen instructions only. A portable program ends the same under all of them.
package vary

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rvsim/rvsim/internal/vstate"
)

// Point is something that the specification leaves open.
type Point uint8

// The points. Those from Registers on leave bits of the vector registers unspecified.
const (
	VL         Point = iota // vl when VLMAX < AVL < 2*VLMAX
	FirstFault              // how early a fault-only-first load stops
	SumOrder                // the order of vfredusum
	StoreOrder              // the order of unordered indexed and strided stores
	KeepVL                  // whether a reserved "vsetvli zero, zero" sets vill
	SmallLMUL               // whether SEW > LMUL*ELEN sets vill
	Vill                    // vtype after a system call or a call to the C library
	VXRM                    // the fixed-point rounding mode before the program first sets it
	Registers               // the registers before their first write
	Clobber                 // the registers after a system call or a call to the C library
	Tail                    // agnostic tail elements
	Inactive                // agnostic masked-off elements
	MaskTail                // the tail of a mask result
	numPoints
)

// Style is one legal behaviour at a point.
type Style string

// The styles. Point.Styles says which a point has.
const (
	Random   Style = "random"
	Ones     Style = "ones"
	Computed Style = "computed" // the bits that a longer vl would give
	Half     Style = "half"     // ceil(AVL/2)
	Less     Style = "less"     // one element fewer than the most
	One      Style = "one"      // a single element
	Pairwise Style = "pairwise" // a balanced tree
	Reverse  Style = "reverse"
	Clamp    Style = "clamp"  // no vill; vl is cut to the new VLMAX
	Accept   Style = "accept" // no vill, if VLMAX is at least 1
	Set      Style = "set"
	Down     Style = "down" // round down, where a machine mostly starts with round to nearest
)

// A style that is also a setting of the whole machine is carried out as that setting is, so that
// --vary tail=ones and --agnostic ones, say, cannot come to differ.
var (
	fills      = map[Style]vstate.Fill{Ones: vstate.FillOnes, Random: vstate.FillRandom}
	vlPolicies = map[Style]vstate.VLPolicy{Half: vstate.VLHalf, Random: vstate.VLRandom}
)

var points = [numPoints]struct {
	name   string
	styles []Style
}{
	VL:         {"vl", []Style{Half, Less, Random}},
	FirstFault: {"first-fault", []Style{One, Less, Random}},
	SumOrder:   {"sum-order", []Style{Pairwise, Reverse, Random}},
	StoreOrder: {"store-order", []Style{Reverse, Random}},
	KeepVL:     {"keep-vl", []Style{Clamp}},
	SmallLMUL:  {"small-lmul", []Style{Accept}},
	Vill:       {"vill", []Style{Set}},
	VXRM:       {"vxrm", []Style{Down}},
	Registers:  {"registers", []Style{Ones, Random}},
	Clobber:    {"clobber", []Style{Ones, Random}},
	Tail:       {"tail", []Style{Ones, Random}},
	Inactive:   {"inactive", []Style{Ones, Random}},
	MaskTail:   {"mask-tail", []Style{Ones, Computed, Random}},
}

func (p Point) String() string { return points[p].name }

// IsLengthOrOrder reports whether a point is about how many elements an instruction takes, or in which order.
func (p Point) IsLengthOrOrder() bool { return p <= StoreOrder }

// Styles returns the behaviours that a point has, with Random last if it is one.
func (p Point) Styles() []Style { return slices.Clone(points[p].styles) }

// Site is a place where a point comes up.
type Site struct {
	Point Point
	// At is the address of an instruction. For Registers it is the number of a register.
	At uint64
}

// Choice selects a behaviour at a point.
type Choice struct {
	Point Point
	Style Style
	// Multiple, if it is not zero, rounds up the vl that a style gives. A machine with element groups
	// must grant VLMAX or a multiple of its largest.
	Multiple uint64
	// Only limits the choice to these sites, unless it is nil. Except spares some.
	Only, Except []uint64
	// Private holds the vsetvlis whose answer does not bind the others that make the same request.
	Private []uint64
}

// String returns what --vary takes, such as "tail=ones@0x10234". It leaves out Except and Private.
func (c Choice) String() string {
	text := fmt.Sprintf("%v=%s", c.Point, c.Style)
	if c.Multiple != 0 {
		text += fmt.Sprint(":", c.Multiple)
	}
	for _, at := range c.Only {
		text += fmt.Sprintf("@%#x", at)
	}
	return text
}

// UnmarshalText reads what String returns.
func (c *Choice) UnmarshalText(text []byte) error {
	parts := strings.Split(strings.ToLower(string(text)), "@")
	name, style, _ := strings.Cut(parts[0], "=")
	var names []string
	for _, p := range points {
		names = append(names, p.name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
	}
	style, multiple, rounded := strings.Cut(style, ":")
	*c = Choice{Point: Point(i), Style: Style(style)}
	if rounded {
		c.Multiple = map[string]uint64{"4": 4, "8": 8}[multiple]
		if c.Multiple == 0 || c.Point != VL {
			return fmt.Errorf("%q: only vl takes a colon, and then 4 or 8 for the size of an element group", text)
		}
	}
	if !slices.Contains(points[i].styles, c.Style) {
		return fmt.Errorf("%s= takes one of %v, not %q", name, points[i].styles, style)
	}
	for _, part := range parts[1:] {
		at, err := strconv.ParseUint(part, 0, 64)
		if err != nil {
			return fmt.Errorf("%q is not an address", part)
		}
		c.Only = append(c.Only, at)
	}
	return nil
}
