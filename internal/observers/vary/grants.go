package vary

import (
	"encoding/binary"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/sim"
)

const ra, sp, a0 = 1, 2, 10

// grant is the answer to a request, and the vsetvli that first had it.
type grant struct {
	request
	vl, pc, sp uint64
	returned   bool // by the function that got it
}

// grant returns the vl for a request. Code may repeat a request and count on the same answer, so
// where only some sites vary, a site's answer holds for the others until it runs again, or for as long
// as the program may have kept it.
func (v *Variation) grant(pc uint64, in *isa.Inst, r request, usual uint64) uint64 {
	v.grants = slices.DeleteFunc(v.grants, func(g grant) bool { return g.pc == pc })
	if !lanes.VLIsOpen(r.avl, r.vlmax) {
		return usual
	}
	v.grants = slices.DeleteFunc(v.grants, func(g grant) bool {
		return g.request == r && (!v.reaches(g, pc) || v.isPrivate(g) && !v.restores(g, pc, in))
	})
	if i := slices.IndexFunc(v.grants, func(g grant) bool { return g.request == r }); i >= 0 {
		g := v.grants[i]
		if !slices.Contains(v.shared, g.pc) && !v.restores(g, pc, in) {
			v.shared = append(v.shared, g.pc)
		}
		return g.vl
	}
	vl := usual
	if v.take(VL, pc) != nil {
		vl = r.answer(v.choices[VL], v.seed)
	}
	v.grants = append(v.grants[max(len(v.grants)-maxGrants, 0):], grant{request: r, vl: vl, pc: pc, sp: v.m.X(sp)})
	return vl
}

// Shared returns the vsetvlis whose answer has bound another, which it would not if they were Private.
func (v *Variation) Shared() []uint64 { return slices.Clone(v.shared) }

func (v *Variation) isPrivate(g grant) bool { return slices.Contains(v.choices[VL].Private, g.pc) }

// restores reports whether a vsetvli may only be setting again what its function has asked for, as
// compilers have one do.
func (v *Variation) restores(g grant, pc uint64, in *isa.Inst) bool {
	if in.Rd != 0 {
		return false
	}
	asker, named := v.m.SymbolAt(g.pc)
	return !named || pc-asker.Addr < asker.Size
}

// reaches reports whether code at an address may count on an earlier answer. A caller that will use
// its answer after the call keeps it in a saved register or on the stack.
func (v *Variation) reaches(g grant, pc uint64) bool {
	asker, named := v.m.SymbolAt(g.pc)
	if g.returned || !named || pc-asker.Addr < asker.Size {
		return true
	}
	for _, saved := range []uint8{8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27} {
		if v.m.X(saved) == g.vl {
			return true
		}
	}
	const frame, deepest = 512, 64 << 10 // bytes of the asker's frame, and of those below it
	top := v.m.X(sp)
	if g.sp-top > deepest {
		return true
	}
	var word [4]byte
	for at := top; at < g.sp+frame && v.m.ReadMemory(at, word[:]) == nil; at += uint64(len(word)) {
		if uint64(binary.LittleEndian.Uint32(word[:])) == g.vl {
			return true
		}
	}
	return false
}

// watchReturns forgets a function's answers as it returns, unless it hands one back. Otherwise the
// first function to make a request would be blamed for every other that makes it later.
func (v *Variation) watchReturns() {
	functions := newConfiguring(v.m)
	v.m.Observe(sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool {
			return !v.stopped && in.Op == isa.JALR && in.Rd == 0 && in.Rs1 == ra && functions.hold(pc)
		},
		Bind: func(pc uint64, _ isa.Inst) func(uint64, *isa.Inst) {
			function, _ := v.m.SymbolAt(pc)
			return func(uint64, *isa.Inst) {
				own := func(g grant) bool { return g.pc-function.Addr < function.Size }
				v.grants = slices.DeleteFunc(v.grants, func(g grant) bool { return own(g) && g.vl != v.m.X(a0) })
				for i, g := range v.grants {
					v.grants[i].returned = g.returned || own(g)
				}
			}
		},
	})
}

// configuring tells which functions have a vsetvli.
type configuring struct {
	m     *sim.Machine
	known map[sim.Symbol]bool
}

func newConfiguring(m *sim.Machine) configuring { return configuring{m, map[sim.Symbol]bool{}} }

// hold reports whether one of them holds an address.
func (c configuring) hold(pc uint64) bool {
	function, named := c.m.SymbolAt(pc)
	if _, known := c.known[function]; named && !known {
		c.known[function] = c.scan(function)
	}
	return c.known[function]
}

func (c configuring) scan(function sim.Symbol) bool {
	const mask, opcfg = 0x707f, 0x7057
	code := make([]byte, function.Size)
	if c.m.ReadMemory(function.Addr, code) != nil {
		return false
	}
	for at := 0; at+4 <= len(code); at += isa.Size(uint32(code[at])) {
		if binary.LittleEndian.Uint16(code[at:])&mask == opcfg {
			return true
		}
	}
	return false
}

// maxGrants bounds the answers that are remembered, which every vsetvli looks through.
const maxGrants = 16
