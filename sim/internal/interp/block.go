package interp

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/sim/internal/event"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/sim/internal/slab"
)

// Inst is an instruction made ready to execute.
type Inst struct {
	isa.Inst
	// run executes whatever the switch in execute does not. To go on anywhere but at the next
	// instruction, it returns jumping or changing.
	run func(*core, *Inst) *hart.Stop
	// plans holds a vector instruction's plan for each vtype that it has met.
	plans  *plan
	before func(pc uint64, in *isa.Inst)
}

// Prepare makes an instruction ready to execute.
func Prepare(in isa.Inst) *Inst { return &Inst{Inst: in, run: executor(in.Op)} }

// baseExecutors has those of the base set, which is most of any code. A table spares its decoding
// some branches that the host could not predict.
var baseExecutors [isa.SRAW + 1]func(*core, *Inst) *hart.Stop

func init() {
	for op := range baseExecutors {
		baseExecutors[op] = newExecutor(isa.Op(op))
	}
}

func executor(op isa.Op) func(*core, *Inst) *hart.Stop {
	if int(op) < len(baseExecutors) {
		return baseExecutors[op]
	}
	return newExecutor(op)
}

func newExecutor(op isa.Op) func(*core, *Inst) *hart.Stop {
	switch r := op.Info(); {
	case op == isa.Invalid:
		return func(c *core, _ *Inst) *hart.Stop { _, stop := c.fetch(c.PC, new(isa.Inst)); return stop }
	case r.Unit == isa.VectorConfig:
		return configurer()
	case r.IsVector():
		return vector
	case op == isa.FMVH_X_D || op == isa.FMVP_D_X:
		return moveHalves
	case r.Unit >= isa.FloatALU:
		return floatExecutor(r)
	case op == isa.FLW || op == isa.FLD:
		return floatLoad
	case op == isa.FSW || op == isa.FSD:
		return floatStore
	case r.Unit == isa.Load:
		return load
	case r.Unit == isa.Store:
		return store
	case r.Unit == isa.Atomic:
		return atomic
	case r.Unit == isa.System:
		return system
	}
	return rare
}

func (in *Inst) alone() []Inst { return unsafe.Slice(in, 1) }

// block is a run of instructions of which only the last may jump.
type block struct {
	pc       uint64
	insts    []Inst
	observed bool   // it has brackets or events
	jumps    bool   // it ends in a branch or jump
	vectors  bool   // it has an instruction of the vector unit
	watched  bool   // an observer has a hook in it
	size     uint16 // in bytes
	runs     uint64 // times that all of it retired
	physical uint64 // of pc, if the hart is not Direct
	words    []uint32
	*extras
}

// extras is what few blocks have. The rest share noExtras, since cold code is as quick as it is small.
type extras struct {
	decoded  []isa.Inst    // what insts were adapted from, or nil
	brackets []bracket     // one for each instruction, or nil if all would be empty
	events   []event.Event // the same, or nil if none are recorded
	bounds   []*Bounds     // for the first so many instructions
	hooked   []bool        // beside events: which instructions have an observer's Before, and not just a filler
}

var noExtras extras

// ownExtras makes the block's extras its own to change.
func (b *block) ownExtras() {
	if b.extras == &noExtras {
		b.extras = new(extras)
	}
}

const (
	maxBlockLength = 256
	// maxBlocks bounds the cache for programs that keep generating code.
	maxBlocks = 1 << 18
)

// roomFor returns how many bytes of code are worth decoding when so many instructions may run. A
// caller that steps would otherwise decode a whole block at each of its instructions.
func roomFor(budget uint64) uint64 { return pick(budget == 1, uint64(0), 4*maxBlockLength) }

func (e *Engine) find(budget uint64) (*block, *hart.Stop) {
	e.PC = e.XLEN.Unsigned(e.PC)
	pc := e.PC
	if e.version != e.mem.CodeVersion() || len(e.blocks) >= maxBlocks {
		e.flush()
	}
	b := e.blocks[pc]
	if b == nil {
		var stop *hart.Stop
		if b, stop = e.decodeWithin(pc, roomFor(budget)); stop != nil {
			return nil, stop
		}
		e.blocks[pc] = b
	}
	e.recent[pc>>1%recentBlocks] = b
	return b, nil
}

func (e *Engine) flush() {
	e.settleCounts()
	if t := e.translated; t != nil {
		clear(t.blocks)
		clear(t.recent[:])
	}
	clear(e.blocks)
	clear(e.recent[:])
	e.version = e.ram.CodeVersion()
}

func (e *Engine) decode(pc uint64) (*block, *hart.Stop) { return e.decodeWithin(pc, 4*maxBlockLength) }

// decodeWithin decodes a block whose instructions, but for the first, lie in so many bytes.
func (e *Engine) decodeWithin(pc, room uint64) (*block, *hart.Stop) {
	b := e.room.blocks.New()
	b.pc, b.extras = pc, &noExtras
	insts, words := e.room.insts.Next(maxBlockLength), e.room.words.Next(maxBlockLength)
	n := 0
	for n == 0 || n < maxBlockLength && pc+4-b.pc <= room {
		in := &insts[n]
		word, stop := e.fetch(pc, &in.Inst)
		// A system instruction starts a block so that the counters it may read are up to date.
		unit := in.Op.Info().Unit
		if n > 0 && (stop != nil || unit == isa.System) {
			break
		}
		if stop != nil {
			return nil, stop
		}
		in.run, in.before = executor(in.Op), nil
		words[n] = word
		if e.observer.Hooks != nil {
			b.hook(in, n, e.observer.Hooks(pc, in.Inst))
		}
		n++
		pc += uint64(in.Size)
		b.vectors = b.vectors || unit >= isa.VectorConfig
		b.jumps = unit == isa.Branch || unit == isa.Jump
		if b.jumps || in.Op == isa.FENCE_I {
			break
		}
	}
	b.insts, b.words = e.room.insts.Take(n), e.room.words.Take(n)
	b.size = uint16(pc - b.pc)
	e.finish(b)
	return b, nil
}

// blockRoom is where blocks are kept.
type blockRoom struct {
	blocks slab.Slab[block]
	insts  slab.Slab[Inst]
	words  slab.Slab[uint32]
}

// finish makes a block ready to run.
func (e *Engine) finish(b *block) {
	if e.observer.Events != nil {
		e.prepareEvents(b)
	}
	if e.needsAdapting() {
		b.ownExtras()
		b.decoded = make([]isa.Inst, len(b.insts))
		for i, in := range b.insts {
			b.decoded[i], b.insts[i] = in.Inst, e.adapt(in)
		}
	}
	b.observed = b.brackets != nil || b.events != nil
}

// inst returns an instruction as it was decoded.
func (b *block) inst(i int) *isa.Inst {
	if b.decoded != nil {
		return &b.decoded[i]
	}
	return &b.insts[i].Inst
}

// hook gives hooks to the last instruction so far, which follows n others.
func (b *block) hook(in *Inst, n int, hooks Hooks) {
	bracketed := hooks.Breaks != nil || hooks.After != nil
	if b.brackets == nil && bracketed {
		b.ownExtras()
		b.brackets = make([]bracket, n)
	}
	if b.brackets != nil {
		b.brackets = append(b.brackets, bracket{hooks.Breaks, hooks.After})
	}
	if hooks.Within != nil {
		b.ownExtras()
		b.bounds = append(b.bounds, make([]*Bounds, n+1-len(b.bounds))...)
		b.bounds[n] = hooks.Within
	}
	in.before = hooks.Before
	b.watched = b.watched || bracketed || hooks.Before != nil
}

// fetch decodes the instruction at pc, and returns its encoding.
func (c *core) fetch(pc uint64, in *isa.Inst) (uint32, *hart.Stop) {
	word, stop := c.fetchWord(pc)
	switch {
	case stop != nil:
		return 0, stop
	case c.XLEN == isa.RV64:
		isa.DecodeTo(in, word)
	default:
		*in = c.XLEN.Decode(word)
	}
	if in.Op == isa.Invalid {
		return word, illegal(fmt.Sprintf("%#0*x encodes no instruction that rvsim knows", 2*isa.Size(word), word))
	}
	if c.Lacks != 0 {
		return word, c.need(in, c.XLEN.Missing(word, c.Lacks))
	}
	return word, nil
}

// fetchWord returns the 16 or 32 bits of an instruction.
func (c *core) fetchWord(pc uint64) (word uint32, stop *hart.Stop) {
	if p := (*[4]byte)(c.mem.InPage(pc, 4, mem.Exec)); p != nil {
		word = binary.LittleEndian.Uint32(p[:])
		return pick(isa.Size(word) == 2, word&0xffff, word), nil
	}
	for half := 0; half == 0 || half < isa.Size(word); half += 2 {
		b, stop := c.access(pc+uint64(half), 2, mem.Exec)
		if stop != nil {
			return 0, stop
		}
		word |= uint32(binary.LittleEndian.Uint16(b)) << (8 * half)
	}
	return word, nil
}

// need traps unless the hart has the given extensions.
func (c *core) need(in *isa.Inst, exts isa.Ext) *hart.Stop {
	missing := exts & c.Lacks
	switch {
	case missing == 0:
		return nil
	case missing.Has(isa.Zve32x):
		return illegal(fmt.Sprintf("%v needs the vector unit, which is off", in.Op))
	}
	return illegal(fmt.Sprintf("%v needs the extension %v, which is off", in.Op, missing))
}
