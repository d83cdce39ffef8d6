// Package heap follows a program's calls of malloc and its kin, and finds the vector accesses that
// leave their block. It knows the allocator only by the names of its functions.
package heap

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/symbols"
	"github.com/rvsim/rvsim/sim"
)

const (
	ra = 1
	sp = 2
	a0 = 10
	a1 = 11
	a2 = 12
	a7 = 17
)

// function is what a function of the allocator does.
type function uint8

const (
	malloc function = iota + 1
	calloc
	realloc
	memalign
	posixMemalign
	usableSize
	free
)

var functions = map[string]function{
	"malloc": malloc, "valloc": malloc, "calloc": calloc, "realloc": realloc, "free": free, "cfree": free,
	"memalign": memalign, "aligned_alloc": memalign, "posix_memalign": posixMemalign, "malloc_usable_size": usableSize,
}

func functionNamed(name string) function {
	name = strings.TrimLeft(name, "_")
	for _, prefix := range []string{"libc_", "interceptor_"} { // glibc's and the sanitizers' other names
		name = strings.TrimPrefix(name, prefix)
	}
	return functions[name]
}

// Heap knows the live blocks of each of a machine's processes.
type Heap struct {
	m       *sim.Machine
	spaces  map[sim.AddressSpace]*blocks
	calls   map[int]*call // by thread, the one that has not returned
	symbols symbols.Cursor
	forks   forks
}

// call is a call of the allocator.
type call struct {
	function
	arguments    [3]uint64
	returnTo, sp uint64
	detour       uint64 // the ret by way of which it returns
}

// Attach starts following a machine, whose program has allocated the given blocks so far.
//
// An allocator may return from any function that it has jumped to, and watching every return would
// be slow. So each call is made to come back by way of one ret in the function that was called.
func Attach(m *sim.Machine, allocated []Block) *Heap {
	h := &Heap{m: m, spaces: map[sim.AddressSpace]*blocks{}, calls: map[int]*call{}, symbols: symbols.NewCursor(m)}
	for _, b := range allocated {
		h.blocks().add(b)
	}
	m.Observe(sim.Observer{Watches: h.watches, Bind: h.bind})
	h.watchForks()
	return h
}

// Allocated returns the blocks of the running process. ok is false inside the allocator, from which only
// this Heap could lead the program back.
func (h *Heap) Allocated() (all []Block, ok bool) {
	h.blocks().sorted().Ascend(func(b Block) bool {
		all = append(all, b)
		return true
	})
	return all, !h.inAllocator()
}

func (h *Heap) watches(pc uint64, in isa.Inst) bool {
	s := h.symbols.At(pc, in)
	return (pc == s.Addr || isReturn(in)) && functionNamed(s.Name) != 0
}

func isReturn(in isa.Inst) bool {
	return in.Op == isa.JALR && in.Rd == 0 && in.Rs1 == ra && in.Imm == 0
}

func (h *Heap) bind(pc uint64, _ isa.Inst) func(uint64, *isa.Inst) {
	s, _ := h.m.SymbolAt(pc)
	if pc != s.Addr {
		return h.leave
	}
	f, detour := functionNamed(s.Name), h.findDetour(s)
	return func(uint64, *isa.Inst) { h.enter(f, detour) }
}

// findDetour returns the address of a ret in a function, or else in the allocator's others, or zero.
func (h *Heap) findDetour(s sim.Symbol) uint64 {
	if at := h.firstReturn(s); at != 0 {
		return at
	}
	for _, p := range h.m.Loaded() {
		symbols := p.Symbols()
		i := slices.IndexFunc(symbols, func(own sim.Symbol) bool { return own.Name == s.Name && own.Size == s.Size })
		if i < 0 {
			continue
		}
		for _, other := range symbols {
			if functionNamed(other.Name) == 0 {
				continue
			}
			other.Addr += s.Addr - symbols[i].Addr // where it was loaded
			if at := h.firstReturn(other); at != 0 {
				return at
			}
		}
	}
	return 0
}

// firstReturn passes over the first instruction, which is watched as an entry.
func (h *Heap) firstReturn(s sim.Symbol) uint64 {
	for pc := s.Addr; pc < s.Addr+s.Size; {
		in := h.m.InstAt(pc)
		if isReturn(in) && pc != s.Addr {
			return pc
		}
		pc += max(uint64(in.Size), 2)
	}
	return 0
}

// inAllocator reports whether the running thread is inside a call of the allocator.
func (h *Heap) inAllocator() bool {
	c := h.calls[h.m.ThreadID()]
	return c != nil && c.function != 0 && h.m.X(sp) <= c.sp
}

func (h *Heap) enter(f function, detour uint64) {
	m := h.m
	switch {
	case h.inAllocator(): // only the outermost call says what the program asked for
	case f == free, f == realloc && detour == 0:
		h.blocks().remove(m.X(a0))
	case detour != 0:
		c := h.calls[m.ThreadID()]
		if c == nil {
			c = new(call)
			h.calls[m.ThreadID()] = c
		}
		*c = call{f, [3]uint64{m.X(a0), m.X(a1), m.X(a2)}, m.X(ra), m.X(sp), detour}
		m.SetX(ra, detour)
	}
}

func (h *Heap) leave(_ uint64, _ *isa.Inst) {
	m := h.m
	c := h.calls[m.ThreadID()]
	// The first time that a ret finds the detour in ra, the function is returning.
	if c == nil || c.function == 0 || m.X(ra) != c.detour || m.X(sp) != c.sp {
		return
	}
	m.SetX(ra, c.returnTo)
	h.record(c, m.X(a0))
	c.function = 0
}

func (h *Heap) record(c *call, result uint64) {
	first, second, third := c.arguments[0], c.arguments[1], c.arguments[2]
	b := Block{Start: result, ReturnTo: c.returnTo}
	switch c.function {
	case malloc:
		b.Size = first
	case calloc:
		b.Size = first * second
	case memalign:
		b.Size = second
	case realloc:
		b.Size = second
		if result != 0 || second == 0 {
			h.blocks().remove(first)
		}
	case posixMemalign:
		var pointer [8]byte
		if result != 0 || h.m.ReadMemory(first, pointer[:]) != nil {
			return
		}
		b.Start, b.Size = binary.LittleEndian.Uint64(pointer[:]), third
	case usableSize: // a program that asks may use it all
		b, _ = h.blocks().before(first + 1)
		if b.Start != first {
			return
		}
		b.Size = result
	}
	if b.Start != 0 {
		h.blocks().add(b)
	}
}

// blocks returns those of the running process.
func (h *Heap) blocks() *blocks {
	space := h.m.AddressSpace()
	b := h.spaces[space]
	if b == nil {
		b = newBlocks()
		h.spaces[space] = b
	}
	return b
}
