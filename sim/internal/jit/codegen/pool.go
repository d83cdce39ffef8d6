package codegen

import (
	"encoding/binary"
	"slices"

	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/vstate"
)

// The host's vector registers never hold the only copy of a guest's: every result is stored at
// once, and stays in its register only to spare a load.

const (
	poolSize = 14
	// The scratch registers are for cold code and run-time loops, which cannot use the pool.
	scratch0 x86.Vec = 14
	scratch1 x86.Vec = 15
)

const (
	e8  = vstate.E8
	e16 = vstate.E16
	e32 = vstate.E32
	e64 = vstate.E64
)

// vec is a value in a register of the pool. It never changes. It lasts until the end of the step,
// or until all other registers have been used more recently, unless it is held.
type vec struct {
	x86.Vec
	born int
}

// pool hands out registers, the least recently used first.
type pool struct {
	born, used [poolSize]int
	clock      int
	stepStart  int
	held       regSet
	kept       regSet // held from step to step
}

// beginStep lets go of all values that are not copies.
func (p *pool) beginStep() { p.stepStart, p.held = p.clock, p.kept }

// vectorCopy says that a register has a value that can be made again.
type vectorCopy struct {
	recipe
	reg x86.Vec
}

// recipe identifies a value that is computed from size bytes of the context.
type recipe struct {
	kind     recipeKind
	at, size int
	e        vstate.SEW
	arg      int
}

type recipeKind uint8

const (
	ofBytes       recipeKind = iota // the bytes, in the low part
	ofSplat                         // the bytes in each lane of width e; arg is the isa.Type that extends them
	ofMaskBits                      // a lane of ones for each set bit from bit arg on, good for lanes under vl
	ofCount                         // a lane of ones for each lane from arg on that is under the count there
	ofConstant                      // the constant at offset arg in the data
	ofInstruction                   // what the current instruction calls arg
)

func (c *compiler) newVec() vec {
	p, best := &c.pool, -1
	busy := p.held
	for _, k := range c.facts.copies {
		busy |= 1 << k.reg
	}
	for r := range poolSize {
		if !busy.has(uint8(r)) && p.used[r] <= p.stepStart {
			best = r
			break
		}
		if !p.held.has(uint8(r)) && (best < 0 || p.used[r] < p.used[best]) {
			best = r
		}
	}
	reg := x86.Vec(best)
	c.drop(func(k vectorCopy) bool { return k.reg == reg })
	p.clock++
	p.born[reg], p.used[reg] = p.clock, p.clock
	return vec{reg, p.clock}
}

func (c *compiler) isLive(v vec) bool { return c.pool.born[v.Vec] == v.born }

// use returns a value's register.
func (c *compiler) use(v vec) x86.Vec {
	if !c.isLive(v) {
		panic("jit: " + c.info.Name + " lost a value that it should have held")
	}
	c.pool.clock++
	c.pool.used[v.Vec] = c.pool.clock
	return v.Vec
}

// useAny is use for what may also be a constant, memory or a general register.
func (c *compiler) useAny(o x86.Operand) x86.Operand {
	switch o := o.(type) {
	case vec:
		return c.use(o)
	case constant:
		return o.Mem
	}
	return o
}

// hold keeps a value until the end of the step or scope.
func (c *compiler) hold(v vec) vec {
	c.pool.held |= 1 << c.use(v)
	return v
}

// scoped lets go of what compute holds.
func (c *compiler) scoped(compute func() vec) vec {
	held := c.pool.held
	v := compute()
	c.pool.held = held
	return v
}

// cached returns the value of a recipe, making it only if no register has it.
func (c *compiler) cached(r recipe, compute func() vec) vec {
	if v, ok := c.find(r); ok {
		return v
	}
	v := compute()
	c.note(r, v)
	return v
}

func (c *compiler) find(r recipe) (vec, bool) {
	for _, k := range c.facts.copies {
		if r.kind == ofBytes {
			k.size = min(k.size, r.size)
		}
		if k.recipe == r {
			v := vec{k.reg, c.pool.born[k.reg]}
			c.use(v)
			return v, true
		}
	}
	return vec{}, false
}

// maxCopies keeps look-ups quick when one value is stored in many places.
const maxCopies = 48

func (c *compiler) note(r recipe, v vec) {
	if len(c.facts.copies) == maxCopies {
		c.facts.copies = slices.Delete(c.facts.copies, 0, 1)
	}
	c.facts.copies = append(c.facts.copies, vectorCopy{r, v.Vec})
}

func (c *compiler) drop(stale func(vectorCopy) bool) {
	c.facts.copies = slices.DeleteFunc(c.facts.copies, stale)
}

// forget follows a write to the context.
func (c *compiler) forget(at, size int) {
	c.drop(func(k vectorCopy) bool { return k.size != 0 && k.at < at+size && at < k.at+k.size })
}

func (c *compiler) forgetVL() {
	c.forget(atVL, 8)
	c.drop(func(k vectorCopy) bool { return k.kind == ofMaskBits })
}

func (c *compiler) endInstructionCopies() {
	c.drop(func(k vectorCopy) bool { return k.kind == ofInstruction })
}

// bytes returns some of the context in the low part of a value.
func (c *compiler) bytes(at, size int) vec {
	return c.cached(recipe{at: at, size: size}, func() vec { return c.loadLow(size, field(at)) })
}

// bytesOrField is bytes for an instruction that can read memory itself.
func (c *compiler) bytesOrField(at, size int) x86.Operand {
	if v, ok := c.find(recipe{at: at, size: size}); ok {
		return v
	}
	return field(at)
}

// setBytes writes the low part of a value to the context.
func (c *compiler) setBytes(at, size int, v vec) {
	r := recipe{at: at, size: size}
	if !slices.Contains(c.facts.copies, vectorCopy{r, c.use(v)}) {
		c.VStore(size, field(at), v.Vec)
		c.forget(at, size)
		c.note(r, v)
	}
}

// loadLow reads a power of two of bytes into the low part of a value.
func (c *compiler) loadLow(size int, src x86.Operand) vec {
	if size < 4 {
		return c.op1(broadcastOps[size-1], src)
	}
	v := c.newVec()
	c.VLoad(size, v.Vec, src)
	return v
}

// storeLow writes any number of low bytes of a value.
func (c *compiler) storeLow(size int, dst x86.Mem, v vec) {
	for piece := chunkSize; size > 0; piece /= 2 {
		if size >= piece {
			c.VStore(piece, dst, c.use(v))
			if size, dst = size-piece, dst.Plus(piece); size > 0 {
				v = c.shiftDown(v, piece)
			}
		}
	}
}

// constant is a chunk in the data. It is an operand.
type constant struct {
	x86.Mem
	at int
}

// lanes returns the constant whose lanes f gives.
func (c *compiler) lanes(e vstate.SEW, f func(i int) uint64) constant {
	var b [chunkSize + 8]byte
	for i := range chunkSize >> e {
		binary.LittleEndian.PutUint64(b[i<<e:], f(i))
	}
	at := c.cache.constant(b[:chunkSize])
	return constant{x86.Fixed(at), at}
}

// repeated returns the constant with v in each lane.
func (c *compiler) repeated(e vstate.SEW, v uint64) constant {
	return c.lanes(e, func(int) uint64 { return v })
}

func (c *compiler) allOnes() constant { return c.repeated(e64, ^uint64(0)) }

// value returns a vec or a constant as a vec.
func (c *compiler) value(o x86.Operand) vec {
	k, ok := o.(constant)
	if !ok {
		return o.(vec)
	}
	return c.cached(recipe{kind: ofConstant, arg: k.at}, func() vec { return c.loadLow(chunkSize, k.Mem) })
}
