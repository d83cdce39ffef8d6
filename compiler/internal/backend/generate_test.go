package backend_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file makes random programs over mutable variables. Each statement is both .vmir text and a
// Go function, so what a program must print is known without the back end.

const vlenb = 16

type variable struct {
	class string
	size  int // in bytes
}

// state holds the bytes of each variable.
type state [][]byte

func (s state) word(v int) uint64 { return binary.LittleEndian.Uint64(s[v]) }

func (s state) setWord(v int, x uint64) { s[v] = binary.LittleEndian.AppendUint64(nil, x) }

type randomBlock struct {
	text   strings.Builder
	steps  []func(state)
	names  []string // of each variable's value so far
	preds  []int
	succs  []int
	choose int // the variable that picks the successor
	// constants are defined at the block's start, and used in it or, if it is the entry, anywhere.
	constants []constant
}

type constant struct {
	name  string
	value uint64
}

type generator struct {
	*rand.Rand
	vars   []variable
	blocks []*randomBlock
	block  *randomBlock
	temps  int
	nested bool // whether blocks only fall through or go back, which makes loops that nest
}

// fuel is the variable that counts down the blocks left to run.
const fuel = 0

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), vars: []variable{{"x", 8}}}
	g.nested = g.IntN(2) == 0
	most := []int{2, 4, 12}[g.IntN(3)]
	for _, v := range []variable{{"x", 8}, {"x", 8}, {"x", 8}, {"f64", 8}, {"f64", 8}, {"f64", 8}} {
		for range 1 + g.IntN(most) {
			g.vars = append(g.vars, v)
		}
	}
	for _, v := range []variable{{"mask", vlenb}, {"m1", vlenb}, {"m2", 2 * vlenb}, {"m4", 4 * vlenb}, {"m8", 8 * vlenb}, {"m1x3", 3 * vlenb}, {"m2x3", 6 * vlenb}} {
		for range 1 + g.IntN(most/2) {
			g.vars = append(g.vars, v)
		}
	}
	return g
}

// pick returns a variable of a class.
func (g *generator) pick(class string) int {
	for {
		if v := 1 + g.IntN(len(g.vars)-1); g.vars[v].class == class {
			return v
		}
	}
}

func (g *generator) name(v int) string { return g.block.names[v] }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.block.text, "  "+format+"\n", args...)
}

// temp prints an instruction and returns the name of its result.
func (g *generator) temp(class, format string, args ...any) string {
	g.temps++
	name := fmt.Sprintf("%%t%d", g.temps)
	g.line("%s:%s = %s", name, class, fmt.Sprintf(format, args...))
	return name
}

// assign prints an instruction that gives a variable a new value.
func (g *generator) assign(v int, step func(state), format string, args ...any) {
	g.block.names[v] = g.temp(g.vars[v].class, format, args...)
	g.block.steps = append(g.block.steps, step)
}

func (g *generator) scalarStatement() {
	d, a, b, f := g.pick("x"), g.pick("x"), g.pick("x"), g.pick("f64")
	switch g.IntN(9) {
	case 0:
		n := g.Uint64() >> g.IntN(64)
		g.assign(d, func(s state) { s.setWord(d, n) }, "const %d", n)
	case 1:
		g.assign(d, func(s state) { s.setWord(d, s.word(a)*s.word(b)) }, "mul %s, %s", g.name(a), g.name(b))
	case 2:
		g.assign(f, func(s state) { s[f] = s[a] }, "fmv.d.x %s", g.name(a))
	case 3:
		bits := g.temp("x", "fmv.x.d %s", g.name(f))
		g.assign(d, func(s state) { s.setWord(d, s.word(f)^s.word(a)) }, "xor %s, %s", bits, g.name(a))
	case 4:
		g.assign(d, func(s state) { s.setWord(d, s.word(a)-s.word(b)) },
			`asm "li t1, 0\n li s2, 0\n sub %%0, %%0, %%1", inout %s, in %s, clobber "t1", clobber "s2"`, g.name(a), g.name(b))
	case 5, 6, 7:
		constants := slices.Concat(g.blocks[0].constants, g.block.constants)
		c := constants[g.IntN(len(constants))]
		g.assign(d, func(s state) { s.setWord(d, s.word(a)^c.value) }, "xor %s, %s", g.name(a), c.name)
	default:
		g.assign(d, func(s state) { s.setWord(d, s.word(a)+s.word(b)) }, "add %s, %s", g.name(a), g.name(b))
	}
}

func (g *generator) defineConstants() {
	for range 3 {
		n := g.Uint64() >> g.IntN(64)
		g.block.constants = append(g.block.constants, constant{g.temp("x", "const %d", n), n})
	}
}

// rename swaps two variables, or assigns one to another, with no instruction: phis have to do it.
func (g *generator) rename() {
	a := 1 + g.IntN(len(g.vars)-1)
	b, names, swap := g.pick(g.vars[a].class), g.block.names, g.IntN(2) == 0
	if swap {
		names[a], names[b] = names[b], names[a]
		g.block.steps = append(g.block.steps, func(s state) { s[a], s[b] = s[b], s[a] })
		return
	}
	g.assign(a, func(s state) { s[a] = s[b] }, "copy %s", g.name(b))
}

// lanewise assigns to d bytes computed by lane, under a random length and mask that keep the rest.
func (g *generator) lanewise(d int, lmul string, lane func(s state, i int) byte, format string, args ...any) {
	old, mask, size := g.pick(g.vars[d].class), -1, g.vars[d].size
	vl, request := size, fmt.Sprintf(" [vlmax, e8, %s]", lmul)
	if g.IntN(2) == 0 {
		vl = 1 + g.IntN(size)
		request = fmt.Sprintf(" [%d, e8, %s, tu, mu, passthru %s", vl, lmul, g.name(old))
		if g.IntN(2) == 0 {
			mask = g.pick("mask")
			request += ", mask " + g.name(mask)
		}
		request += "]"
	}
	g.assign(d, func(s state) {
		result := slices.Clone(s[old])
		for i := range vl {
			if mask < 0 || s[mask][i/8]>>(i%8)&1 != 0 {
				result[i] = lane(s, i)
			}
		}
		s[d] = result
	}, "%s", fmt.Sprintf(format, args...)+request)
}

var groupClasses = []string{"m1", "m2", "m4", "m8"}

func (g *generator) vectorStatement() {
	size := g.IntN(3)
	lmul, wideLMUL := groupClasses[size], groupClasses[size+1]
	d, a, b, wide, other := g.pick(lmul), g.pick(lmul), g.pick(lmul), g.pick(wideLMUL), g.pick(wideLMUL)
	switch g.IntN(6) {
	case 0:
		g.lanewise(d, lmul, func(s state, i int) byte { return s[a][i] + s[b][i] }, "vadd.vv %s, %s", g.name(a), g.name(b))
	case 1:
		g.lanewise(d, lmul, func(s state, i int) byte { return s[wide][2*i+1] }, "vnsrl.wi %s, 8", g.name(wide))
	case 2:
		g.lanewise(wide, wideLMUL, func(s state, i int) byte { return s[other][3] }, "vrgather.vi %s, 3", g.name(other))
	case 3:
		g.assign(wide, func(s state) {
			var result []byte
			for i, x := range s[a] {
				result = binary.LittleEndian.AppendUint16(result, binary.LittleEndian.Uint16(s[other][2*i:])+uint16(x))
			}
			s[wide] = result
		}, "vwaddu.wv %s, %s [vlmax, e8, %s]", g.name(other), g.name(a), lmul)
	case 4:
		x := g.pick("x")
		g.lanewise(wide, wideLMUL, func(s state, i int) byte { return s[other][i] ^ s[x][0] }, "vxor.vx %s, %s", g.name(other), g.name(x))
	default:
		g.compare()
	}
}

func (g *generator) compare() {
	d, a, b := g.pick("mask"), g.pick("m8"), g.pick("m8")
	g.assign(d, func(s state) {
		bits := make([]byte, vlenb)
		for i := range s[a] {
			if s[a][i] < s[b][i] {
				bits[i/8] |= 1 << (i % 8)
			}
		}
		s[d] = bits
	}, "vmsltu.vv %s, %s [vlmax, e8, m8]", g.name(a), g.name(b))
}

func (g *generator) partStatement() {
	pair := [][2]string{{"m2", "m1"}, {"m4", "m1"}, {"m4", "m2"}, {"m8", "m2"}, {"m8", "m4"}, {"m1x3", "m1"}, {"m2x3", "m2"}}[g.IntN(7)]
	whole, d, part := g.pick(pair[0]), g.pick(pair[0]), g.pick(pair[1])
	size := g.vars[part].size
	at := g.IntN(g.vars[whole].size/size) * size
	if g.IntN(2) == 0 {
		g.assign(part, func(s state) { s[part] = s[whole][at : at+size] }, "extract %s, %d", g.name(whole), at/vlenb)
		return
	}
	g.assign(d, func(s state) { s[d] = slices.Concat(s[whole][:at], s[part], s[whole][at+size:]) },
		"insert %s, %s, %d", g.name(whole), g.name(part), at/vlenb)
}

// call passes random arguments to a new function that destroys registers and returns one of them.
func (g *generator) call(callees *strings.Builder) {
	var params, args []string
	var vars []int
	scalarsOnly := g.IntN(2) == 0
	for len(vars) == 0 || g.IntN(12) > 0 {
		if v := 1 + g.IntN(len(g.vars)-1); !scalarsOnly || g.vars[v].size == 8 {
			params, args, vars = append(params, fmt.Sprintf("%%p%d:%s", len(vars), g.vars[v].class)), append(args, g.name(v)), append(vars, v)
		}
	}
	chosen := g.IntN(len(vars))
	callee, d := fmt.Sprintf("@callee%d_%d", g.Uint32(), g.temps), g.pick(g.vars[vars[chosen]].class)
	fmt.Fprintf(callees, "func %s {\n %s = params\n call @scramble\n return %%p%d\n}\n", callee, strings.Join(params, ", "), chosen)
	g.assign(d, func(s state) { s[d] = s[vars[chosen]] }, "call %s, %s", callee, strings.Join(args, ", "))
}

// transfer loads or stores every variable at the address %memory, a register at a time.
func (g *generator) transfer(store bool) {
	offset := 0
	for v, info := range g.vars {
		address := func(n int) string { return g.temp("x", "add %%memory, %s", g.temp("x", "const %d", offset+n*vlenb)) }
		scalar := map[string]string{"x": "", "f64": "f"}
		switch prefix, ok := scalar[info.class]; {
		case ok && store:
			g.line("%ssd %s, (%s)", prefix, g.name(v), address(0))
		case ok:
			g.block.names[v] = g.temp(info.class, "%sld (%s)", prefix, address(0))
		case store:
			for n := range info.size / vlenb {
				g.line("vs1r.v %s, (%s)", g.temp("m1", "extract %s, %d", g.name(v), n), address(n))
			}
		default:
			g.block.names[v] = g.temp(info.class, "undef")
			for n := range info.size / vlenb {
				g.block.names[v] = g.temp(info.class, "insert %s, %s, %d", g.name(v), g.temp("m1", "vl1re8.v (%s)", address(n)), n)
			}
		}
		offset += info.size
	}
}

// body fills a block, and ends it with a choice of successors that gives way to the exit once the
// fuel is spent. Any block may lead to any other, so there are self-loops and irreducible cycles.
func (g *generator) body(i int, callees *strings.Builder) {
	b := g.block
	g.defineConstants()
	for range g.IntN(12) {
		if g.IntN(30) == 0 {
			g.call(callees)
		}
		[]func(){g.scalarStatement, g.scalarStatement, g.rename, g.vectorStatement, g.partStatement}[g.IntN(5)]()
	}
	g.assign(fuel, func(s state) { s.setWord(fuel, s.word(fuel)-1) }, "addi %s, -1", g.name(fuel))
	last := len(g.blocks) - 1
	b.choose, b.succs = g.pick("x"), []int{i + 1, 1 + g.IntN(last), min(i+1+g.IntN(3), last), max(i-g.IntN(2), 1)}
	if g.nested {
		b.succs[1] = 1 + g.IntN(i)
	}
	if g.nested || g.IntN(2) == 0 {
		b.succs[2], b.succs[3] = b.succs[0], b.succs[1]
	}
	// With no fuel the first successor is taken, which leads towards the exit.
	low := g.temp("x", "andi %s, 3", g.temp("x", "add %s, %s", g.name(b.choose), g.name(fuel)))
	index := g.temp("x", "mul %s, %s", low, g.temp("x", "slt zero, %s", g.name(fuel)))
	switch {
	case b.succs[2] != b.succs[0] || b.succs[3] != b.succs[1]:
		g.line("switch %s, b%d, b%d, b%d, b%d", index, b.succs[0], b.succs[1], b.succs[2], b.succs[3])
	case b.succs[0] == b.succs[1]:
		g.line("jump b%d", b.succs[0])
	default:
		g.line("beq %s, zero, b%d, b%d", g.temp("x", "andi %s, 1", index), b.succs[0], b.succs[1])
	}
}

// function returns a function that works on the variables in the memory that it is given.
func (g *generator) function(name string, blocks int) string {
	var out, callees strings.Builder
	for i := range blocks + 2 {
		b := &randomBlock{}
		for v := range g.vars {
			b.names = append(b.names, fmt.Sprintf("%%in%d_%d", i, v))
		}
		g.blocks = append(g.blocks, b)
	}
	for i, b := range g.blocks {
		switch g.block = b; i {
		case 0:
			g.line("%%memory = params")
			g.defineConstants()
			g.transfer(false)
			g.line("jump b1")
			b.succs = []int{1, 1, 1, 1}
		case len(g.blocks) - 1:
			g.transfer(true)
			g.line("return")
		default:
			g.body(i, &callees)
		}
		for _, succ := range slices.Compact(slices.Sorted(slices.Values(b.succs))) {
			g.blocks[succ].preds = append(g.blocks[succ].preds, i)
		}
	}
	for i, b := range g.blocks {
		fmt.Fprintf(&out, "b%d:\n%s%s", i, g.phis(i), &b.text)
	}
	return fmt.Sprintf("func @%s {\n%s}\n%s", name, &out, &callees)
}

func (g *generator) phis(block int) (text string) {
	for v, info := range g.vars {
		var values []string
		for _, pred := range g.blocks[block].preds {
			values = append(values, fmt.Sprintf("b%d %s", pred, g.blocks[pred].names[v]))
		}
		if values != nil {
			text += fmt.Sprintf("  %%in%d_%d:%s = phi %s\n", block, v, info.class, strings.Join(values, ", "))
		}
	}
	return text
}

// evaluate returns random starting memory, and what the function must leave in it.
func (g *generator) evaluate() (before, after []byte) {
	s := make(state, len(g.vars))
	for v, info := range g.vars {
		for range info.size {
			s[v] = append(s[v], byte(g.Uint32()))
		}
	}
	s.setWord(fuel, uint64(3*len(g.blocks)))
	before = slices.Concat(s...)
	for b := g.blocks[0]; b.succs != nil; {
		for _, step := range b.steps {
			step(s)
		}
		index := (s.word(b.choose) + s.word(fuel)) & 3
		if int64(s.word(fuel)) <= 0 {
			index = 0
		}
		b = g.blocks[b.succs[index]]
	}
	return before, slices.Concat(s...)
}
