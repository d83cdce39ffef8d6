// Package codegen turns regions into x86-64 code, keeps the code, and runs it.
//
// Generated code does only what it can finish. Whatever is rare, such as a fault, it leaves to the
// interpreter before the instruction has done anything that the interpreter would not do again,
// which makes every trap precise.
package codegen

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/rvsim/rvsim/sim/internal/event"
	"github.com/rvsim/rvsim/sim/internal/interp"
	"github.com/rvsim/rvsim/sim/internal/jit/native"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// The errors of Compile, which then has changed nothing that runs.
var (
	ErrFull           = errors.New("the code cache is full")
	ErrUntranslatable = errors.New("the region starts with an instruction that is not translated")
)

// Options configure a Cache.
type Options struct {
	Size   int  // bytes of code: at most MaxSize, and a multiple of eight pages
	Count  bool // the code counts how often each instruction retires
	AVX512 bool // it may use AVX-512's instructions and registers
	Wide   bool // it may also take steps of 64 bytes, and use VBMI and VBMI2
	Crypto native.Crypto
	// Guarded says that the host's protection of the guest's pages is the guest's own whenever code
	// runs. Most accesses then need no test of permissions.
	Guarded bool
	// Events, unless it is nil, gets a record of each instruction that retires. No node may have an Arm.
	Events *event.Log
	// Installed is told where each piece of a region's code is. It may be nil.
	Installed func(r *region.Region, address uintptr, size int)
}

// Cache holds the code for one guest.
type Cache struct {
	region.Guest
	sites *region.Sites
	opts  Options

	context  *context
	arena    *native.Arena
	sections [x86.Sections]section
	runtime  runtime
	compiler compiler

	data          []byte // for constants and counters
	dataUsed      int
	constants     map[string]int
	repeatedWords map[uint64]int // the commonest constants
	counters      []counter
	bounds        []*interp.Bounds // that the code has the addresses of

	longestUnchecked [region.Optimised + 1]int // see plan

	linker
	faults
}

// section is the part of the arena that takes one of the assembler's.
type section struct {
	start, next, end int
	provided         int // the host has supplied the pages up to here
}

// The arena's data has constants and counters, the stack, and tables that only Go reads. They are there
// because they grow without being copied, and the collector need not look at them.
const (
	constantsSize = 32 << 20
	// regionData is more than any region adds to the constants and counters.
	regionData = constantsSize / 2
	tableSize  = 16 << 20
	tableCount = int(x86.Sections) + 2
	dataSize   = constantsSize + stackSize + tableCount*tableSize

	// MaxSize is the most code that a cache can hold.
	MaxSize = native.MaxSize / 2
)

// NewCache returns an empty cache for the code at some sites.
func NewCache(g region.Guest, sites *region.Sites, opts Options) (*Cache, error) {
	arena, err := native.New(dataSize, opts.Size)
	if err != nil {
		return nil, err
	}
	c := &Cache{Guest: g, sites: sites, opts: opts, context: new(context), arena: arena}
	c.data, c.dataUsed = arena.Data()[:constantsSize], native.HeaderSize
	c.constants, c.repeatedWords = map[string]int{}, map[uint64]int{}
	c.compiler.Assembler, c.compiler.cache = &x86.Assembler{AVX512: opts.AVX512}, c

	tables := arena.Data()[constantsSize+stackSize:]
	for s := range c.faultSites {
		c.faultSites[s] = tableIn[faultSite](&tables)
	}
	c.linker = newLinker(tableIn[link](&tables), tableIn[use](&tables))
	start := dataSize
	for s, eighths := range [...]int{x86.Hot: 1, x86.Warm: 5, x86.Cold: 2} {
		end := start + eighths*opts.Size/8
		c.sections[s] = section{start: start, next: start, end: end, provided: start}
		start = end
	}
	c.startRuntime()
	return c, nil
}

// tableIn returns an empty slice with room in the first of some tables, and takes that from them.
func tableIn[T any](tables *[]byte) []T {
	first := (*T)(unsafe.Pointer(&(*tables)[0]))
	*tables = (*tables)[tableSize:]
	return unsafe.Slice(first, tableSize/unsafe.Sizeof(*first))[:0]
}

// Used returns how many bytes of code the cache has taken.
func (c *Cache) Used() (n int) {
	for _, s := range c.sections {
		n += s.next - s.start
	}
	return n
}

// Close frees the code.
func (c *Cache) Close() { c.arena.Close() }

// Compile translates a region, and makes all jumps to its entries go there.
func (c *Cache) Compile(r *region.Region) error {
	if len(r.Nodes) == 0 {
		return ErrUntranslatable
	}
	if c.dataUsed+regionData > len(c.data) {
		return ErrFull
	}
	before := c.mark()
	var skipped []uint64
	for {
		c.compiler.compile(r, skipped)
		if c.compiler.overflowed == nil {
			break
		}
		skipped = append(skipped, c.compiler.overflowed.PC)
		c.rollBack(before)
	}
	if !c.compiler.translated {
		c.rollBack(before)
		return ErrUntranslatable
	}
	if !c.fits() {
		c.rollBack(before)
		return ErrFull
	}
	c.install(r)
	c.addUnit(r, c.compiler.entries, before.links)
	return nil
}

// mark has the lengths of the tables that the compiler adds to.
type mark struct {
	links      int
	faultSites [x86.Sections]int
}

func (c *Cache) mark() (m mark) {
	m.links = len(c.links)
	for s := range c.faultSites {
		m.faultSites[s] = len(c.faultSites[s])
	}
	return m
}

func (c *Cache) rollBack(m mark) {
	c.links = c.links[:m.links]
	for s := range c.faultSites {
		c.faultSites[s] = c.faultSites[s][:m.faultSites[s]]
	}
}

// origins returns where the next code of each section goes.
func (c *Cache) origins() (origins [x86.Sections]int) {
	for s := range origins {
		origins[s] = c.sections[s].next
	}
	return origins
}

func (c *Cache) fits() bool {
	for s := range x86.Sections {
		if c.sections[s].next+len(c.compiler.Code(s)) > c.sections[s].end {
			return false
		}
	}
	return true
}

// install copies the assembler's code to the arena. The region is nil for the runtime.
func (c *Cache) install(r *region.Region) {
	const provideAhead = 32 << 10
	for i := range x86.Sections {
		s, code := &c.sections[i], c.compiler.Code(i)
		if len(code) == 0 {
			continue
		}
		at := s.next
		s.next += len(code)
		if s.next > s.provided {
			end := min(roundUp(s.next, provideAhead), s.end)
			c.arena.Provide(s.provided, end-s.provided)
			s.provided = end
		}
		copy(c.arena.Code(at, len(code)), code)
		if c.opts.Installed != nil {
			c.opts.Installed(r, c.arena.Address(at), len(code))
		}
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// allocate returns the offset of n zeroed bytes of data.
func (c *Cache) allocate(n int) int {
	at := roundUp(c.dataUsed, min(n, wideSize))
	c.dataUsed = at + n
	return at
}

// constant returns a place that holds b.
func (c *Cache) constant(b []byte) int {
	at, ok := c.constants[string(b)]
	if !ok {
		at = c.allocate(len(b))
		c.constants[string(b)] = at
		copy(c.data[at:][:len(b)], b)
	}
	return at
}

// Where a profile's fields are.
const (
	atRuns    = int(unsafe.Offsetof(region.Profile{}.Runs))
	atChanges = int(unsafe.Offsetof(region.Profile{}.Changes))
	atLastPC  = int(unsafe.Offsetof(region.Profile{}.Target))
)

// profile returns the place in which quick code keeps a site's.
func (c *Cache) profile(s *region.Site) x86.Mem {
	if s.Profile == nil {
		s.Profile = (*region.Profile)(unsafe.Pointer(&c.data[c.allocate(int(unsafe.Sizeof(*s.Profile)))]))
	}
	return x86.Fixed(int(uintptr(unsafe.Pointer(s.Profile)) - c.arena.Address(0)))
}

// counter counts how often some instructions were begun or, if negative, then left undone.
type counter struct {
	at       int
	insts    []region.Inst
	negative bool
}

func (c *Cache) newCounter(insts []region.Inst, negative bool) (at int) {
	at = c.allocate(8)
	c.counters = append(c.counters, counter{at: at, insts: insts, negative: negative})
	return at
}

// Counts reports changes to how often instructions have retired. The changes for one instruction
// add up, modulo 2^64, to its count.
func (c *Cache) Counts(yield func(in *region.Inst, change uint64)) {
	for _, k := range c.counters {
		n := binary.LittleEndian.Uint64(c.data[k.at:])
		if k.negative {
			n = -n
		}
		for i := 0; n != 0 && i < len(k.insts); i++ {
			yield(&k.insts[i], n)
		}
	}
}
