package isa

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rvsim/rvsim/internal/lazy"
	"github.com/rvsim/rvsim/vstate"
)

// Arch is what an ISA string describes.
type Arch struct {
	Ext     Ext // with all that they imply
	MinVLEN int // 0 without vectors
}

// ELEN returns the width of the widest vector element.
func (t Arch) ELEN() int {
	if t.Ext.Has(Zve32x) && !t.Ext.Has(Zve64x) {
		return 32
	}
	return vstate.ELEN
}

// implied is ordered so that one pass finds everything.
var implied = []struct{ by, also Ext }{
	{V, Zve64d}, {Zve64d, Zve64f | D}, {Zve64f, Zve64x | Zve32f},
	{Zvbb, Zvkb}, {Zvknhb, Zvknha | Zve64x}, {Zvbc, Zve64x},
	{Zvfbfwma, Zvfbfmin | Zfbfmin}, {Zvfh, Zvfhmin | Zfhmin}, {Zvfhmin | Zvfbfmin, Zve32f}, {Zve32f, F},
	{Zve64x | Zve32f | Zvkb | Zvkg | Zvkned | Zvknha | Zvksed | Zvksh, Zve32x},
	{Zfh, Zfhmin}, {D | Zfa | Zfhmin | Zfbfmin, F}, {F | Zve32x | Zicntr, Zicsr}, {Zcb | Zcmop, C},
}

const (
	rva20 = GC | Zicntr
	rva22 = rva20 | Zba | Zbb | Zbs | Zihintpause | Zicbom | Zicboz | Zfhmin
	rva23 = rva22 | V | Zvfhmin | Zvbb | Zihintntl | Zicond | Zimop | Zcmop | Zcb | Zfa | Zawrs
	zvkn  = Zvkned | Zvknhb | Zvkb
	zvks  = Zvksed | Zvksh | Zvkb
)

var (
	profiles = map[string]Ext{"rva20u64": rva20, "rva22u64": rva22, "rva23u64": rva23, "max": All}
	groups   = map[string]Ext{
		"g": GC &^ C, "b": Zba | Zbb | Zbs,
		"zvkn": zvkn, "zvknc": zvkn | Zvbc, "zvkng": zvkn | Zvkg, "zvks": zvks, "zvksc": zvks | Zvbc, "zvksg": zvks | Zvkg,
	}
	// harmless lists the extensions that promise something which rvsim does anyway, and the parts
	// of single letters that compilers spell out beside them.
	harmless = strings.Fields(`zicbop zihpm zic64b ziccamoa ziccif zicclsm ziccrse za64rs za128rs zkt zvkt supm
		zmmul zaamo zalrsc zca zcd`)

	letter  = lazy.Regexp(`([a-y])(\d+(p\d+)?)?`)
	version = lazy.Regexp(`\d+p\d+$`)
)

// ParseArch reads an ISA string such as "rv64gcv_zvl256b", or a profile's name such as
// "rva23u64", which extensions may follow too. "max" is all that rvsim has.
func ParseArch(text string) (Arch, error) {
	var t Arch
	head, tail, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "_")
	names := strings.Split(tail, "_")
	if letters, ok := strings.CutPrefix(head, "rv64"); ok {
		letters, first, long := strings.Cut(letters, "z")
		if long {
			names = append(names, "z"+first)
		}
		for _, m := range letter().FindAllStringSubmatch(letters, -1) {
			names = append(names, m[1])
		}
	} else if t.Ext = profiles[head] | profiles[head+"u64"]; t.Ext == 0 {
		return t, fmt.Errorf("%q starts with neither rv64 nor a profile's name, such as rva23u64", text)
	}
	for _, name := range names {
		if err := t.add(version().ReplaceAllString(name, "")); err != nil {
			return t, err
		}
	}
	for _, rule := range implied {
		if t.Ext&rule.by != 0 {
			t.Ext |= rule.also
		}
	}
	switch {
	case !t.Ext.Has(I):
		return t, errors.New("rv64 must be followed by i or g")
	case t.Ext.Has(V):
		t.MinVLEN = max(t.MinVLEN, vstate.MinVLEN)
	case t.Ext.Has(Zve32x):
		t.MinVLEN = max(t.MinVLEN, t.ELEN())
	case t.MinVLEN != 0:
		return t, errors.New("a zvl extension needs v or a zve extension")
	}
	return t, nil
}

func (t *Arch) add(name string) error {
	if i := slices.Index(extNames, name); i >= 0 {
		t.Ext |= 1 << i
	} else if group, ok := groups[name]; ok {
		t.Ext |= group
	} else if digits, ok := strings.CutPrefix(name, "zvl"); ok {
		n, _ := strconv.Atoi(strings.TrimSuffix(digits, "b"))
		if n < 32 || n > vstate.MaxVLEN || n&(n-1) != 0 {
			return fmt.Errorf("%s does not name a power of two from 32 to %d", name, vstate.MaxVLEN)
		}
		t.MinVLEN = max(t.MinVLEN, n)
	} else if name != "" && !slices.Contains(harmless, name) {
		return fmt.Errorf("rvsim does not have the extension %q", name)
	}
	return nil
}

// Needs returns the extensions that a vector instruction needs when it is legal under t. These
// may be fewer than its row's, since the Zve extensions are subsets of V by element type.
func (in *Inst) Needs(t vstate.VType) Ext {
	r := in.Op.Info()
	needs := r.Ext&^V | Zve32x
	for i := range r.Operands {
		o := &r.Operands[i]
		if o.Kind != VReg && o.Kind != FReg {
			continue
		}
		switch eew := in.Group(o, t).EEW; {
		case o.Type == Float && eew == vstate.E16 && (r.Name == "vfwcvt.f.f.v" || r.Name == "vfncvt.f.f.w"):
			needs |= Zvfhmin
		case o.Type == Float:
			needs |= [...]Ext{vstate.E16: Zvfh, vstate.E32: Zve32f, vstate.E64: Zve64d}[eew]
		case eew != vstate.E64:
		case r.Ext == Zvknha:
			needs |= Zvknhb
		case strings.HasPrefix(r.Stem, "vmulh") || r.Stem == "vsmul":
			needs |= V
		default:
			needs |= Zve64x
		}
	}
	return needs
}
