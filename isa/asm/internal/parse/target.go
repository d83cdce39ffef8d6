package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/lazy"
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/isa/asm/internal/object"
	"github.com/rvsim/rvsim/isa/asm/internal/source"
)

// target is what the source says of the machine. Every instruction is accepted whatever it says;
// it decides only which compressed encodings are chosen, and what the attributes record.
type target struct {
	settings
	saved    []settings
	declared []string // by .attribute arch, with versions
	used     isa.Ext
}

// settings is what .option changes.
type settings struct {
	extensions isa.Ext
	pic        bool
}

const defaultExtensions = isa.GC | isa.V

func defaultTarget() target {
	return target{settings: settings{extensions: defaultExtensions}, declared: withVersions(defaultExtensions)}
}

// versions holds those that are not 1.0.
var versions = map[string]string{
	"i": "2p1", "m": "2p0", "a": "2p1", "f": "2p2", "d": "2p2", "c": "2p0", "zicsr": "2p0", "zifencei": "2p0", "zicntr": "2p0",
}

func withVersion(name string) string { return name + cmp.Or(versions[name], "1p0") }

func withVersions(e isa.Ext) []string {
	names := e.Names()
	for i, name := range names {
		names[i] = withVersion(name)
	}
	return names
}

func (t *target) attributes() object.Attributes {
	all := slices.Concat(t.declared, withVersions(t.used))
	return object.Merge([]object.Attributes{{Arch: strings.Join(all, "_")}})
}

// extension returns the set for a name, which is empty if no instruction of ours needs it.
func extension(name string) isa.Ext {
	switch name {
	case "g":
		return isa.GC &^ isa.C
	case "b":
		return isa.Zba | isa.Zbb | isa.Zbs
	case "zca":
		return isa.C
	}
	if i := slices.Index(isa.All.Names(), name); i >= 0 {
		return 1 << i
	}
	return 0
}

// archPart matches the first extension of an ISA string, and its version.
var archPart = lazy.Regexp(`^_?(?:([zsx][a-z0-9]*?[a-z])(\d+(?:p\d+)?)?(?:_|$)|([a-rt-wy])(\d+(?:p\d+)?)?)`)

// arch reads an ISA string, such as rv64gcv_zba, and returns its extensions with versions.
func (p *parser) arch(m source.Mark, text string) (declared []string) {
	const longest = 4096
	rest, ok := strings.CutPrefix(strings.ToLower(text), "rv64")
	if !ok || rest == "" || len(rest) > longest {
		p.Failf(m, "the architecture must be RV64, as in rv64gcv")
		return nil
	}
	p.target.extensions = 0
	for rest != "" {
		part := archPart().FindStringSubmatch(rest)
		if part == nil {
			p.Failf(m, "the architecture is malformed at %.20q", rest)
			return nil
		}
		name, version := part[1]+part[3], part[2]+part[4]
		switch p.target.extensions |= extension(name); {
		case name == "g":
			declared = append(declared, withVersions(extension(name))...)
		case strings.Contains(version, "p"):
			declared = append(declared, name+version)
		default:
			declared = append(declared, withVersion(name))
		}
		rest = rest[len(part[0]):]
	}
	return declared
}

func (p *parser) attribute() {
	switch strings.TrimPrefix(p.lowerWord(), "tag_riscv_") {
	case "arch", "5":
		p.Expect(',')
		p.target.declared = p.arch(p.Mark(), p.Quoted())
	default:
		p.Expect(',')
		p.TakeRest()
	}
}

func (p *parser) option() {
	t := &p.target
	switch m, name := p.Mark(), p.lowerWord(); name {
	case "push":
		t.saved = append(t.saved, t.settings)
	case "pop":
		if !pop(&t.saved, &t.settings) {
			p.Failf(m, "no .option push comes before this")
		}
	case "rvc":
		t.extensions |= isa.C
	case "norvc":
		t.extensions &^= isa.C
	case "pic", "nopic":
		t.pic = name == "pic"
	case "arch":
		p.Expect(',')
		p.list(p.changeArch)
	case "relax", "norelax": // the linker never shortens code
	default:
		p.Reset(m)
		p.Expected("push, pop, rvc, norvc, pic, nopic, arch, relax or norelax")
	}
}

func (p *parser) changeArch() {
	switch {
	case p.Accept('+'):
		p.target.extensions |= extension(object.WithoutVersion(p.lowerWord()))
	case p.Accept('-'):
		p.target.extensions &^= extension(p.lowerWord())
	default:
		p.arch(p.Mark(), p.Word())
	}
}
