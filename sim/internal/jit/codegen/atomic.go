package codegen

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// The guest's own harts take turns, so it takes nothing to be atomic until memory is shared with other
// processes of the host. From then on, atomic instructions are the host's, which also order every access
// around them, and cost some twenty cycles each.

var (
	atomicArith = map[stem.Stem]x86.Arith{stem.AMOXOR: x86.XOR, stem.AMOAND: x86.AND, stem.AMOOR: x86.OR}
	// atomicKeeps says how the old value compares with the operand when it stays.
	atomicKeeps = map[stem.Stem]x86.Cond{
		stem.AMOMIN: x86.Less, stem.AMOMAX: x86.Greater, stem.AMOMINU: x86.Below, stem.AMOMAXU: x86.Above,
	}
)

func (c *compiler) atomic() bool {
	if c.info.Ext != isa.A {
		return false
	}
	size := sizeOf(c.info.Width)
	operation := c.atomicOperation(size)
	if operation == nil {
		return false
	}
	c.TestImm(x86.Byte, c.x(c.in.Rs1), int64(size-1))
	c.JumpIf(x86.NotEqual, c.bail())
	operation(size, c.access(c.in.Rs1, 0, int(size), c.info.Stem != stem.LR))
	c.finish(size, x86.RAX)
	return true
}

// atomicOperation returns what emits the instruction, with its result in rax, or nil.
func (c *compiler) atomicOperation(size x86.Size) func(x86.Size, x86.Mem) {
	if op, ok := atomicArith[c.info.Stem]; ok {
		return c.retrying(func() { c.Arith(op, size, x86.RDX, x86.RAX) })
	}
	if keeps, ok := atomicKeeps[c.info.Stem]; ok {
		return c.retrying(func() {
			c.Arith(x86.CMP, size, x86.RAX, x86.RDX)
			c.Cmov(keeps, x86.RDX, x86.RAX)
		})
	}
	switch c.info.Stem {
	case stem.LR:
		return c.loadReserved
	case stem.SC:
		return c.storeConditional
	case stem.AMOSWAP:
		return c.swap
	case stem.AMOADD:
		return c.fetchAndAdd
	}
	return nil
}

// lockIfShared makes the next instruction atomic.
func (c *compiler) lockIfShared() {
	if c.cache.Shared {
		c.Lock()
	}
}

func (c *compiler) swap(size x86.Size, place x86.Mem) {
	if c.cache.Shared {
		c.copyX(x86.RAX, c.in.Rs2)
		c.Exchange(size, place, x86.RAX)
		return
	}
	c.Mov(size, x86.RAX, place)
	c.Mov(size, place, c.inReg(c.in.Rs2, x86.RDX))
}

func (c *compiler) fetchAndAdd(size x86.Size, place x86.Mem) {
	c.copyX(x86.RAX, c.in.Rs2)
	c.lockIfShared()
	c.ExchangeAdd(size, place, x86.RAX)
}

// retrying returns an operation that tries until nobody has come between its load and its store.
// combine turns the operand in rdx into what is stored, given the old value in rax.
func (c *compiler) retrying(combine func()) func(x86.Size, x86.Mem) {
	return func(size x86.Size, place x86.Mem) {
		c.Mov(size, x86.RAX, place)
		again := c.Mark()
		c.copyX(x86.RDX, c.in.Rs2)
		combine()
		c.lockIfShared()
		c.CompareExchange(size, place, x86.RDX)
		c.JumpIf(x86.NotEqual, again)
	}
}

func (c *compiler) loadReserved(size x86.Size, place x86.Mem) {
	const release = 1
	if c.cache.Shared && c.in.Imm&release != 0 {
		c.Fence()
	}
	c.Extend(true, size, x86.RAX, place)
	c.Mov(qword, field(atReadByLR), x86.RAX)
	c.Mov(qword, field(atReserved), c.inReg(c.in.Rs1, x86.RDX))
	c.StoreImm(x86.Byte, field(atIsReserved), 1)
}

// storeConditional leaves every failure to the interpreter.
func (c *compiler) storeConditional(size x86.Size, place x86.Mem) {
	c.ArithImm(x86.CMP, x86.Byte, field(atIsReserved), 0)
	c.JumpIf(x86.Equal, c.bail())
	c.Arith(x86.CMP, qword, field(atReserved), c.inReg(c.in.Rs1, x86.RAX))
	c.JumpIf(x86.NotEqual, c.bail())
	c.Mov(qword, x86.RAX, field(atReadByLR))
	value := c.inReg(c.in.Rs2, x86.RDX)
	c.lockIfShared()
	c.CompareExchange(size, place, value)
	c.JumpIf(x86.NotEqual, c.bail())
	c.MovImm(x86.RAX, 0)
	c.Mov(x86.Byte, field(atIsReserved), x86.RAX)
	c.Mov(qword, field(atReserved), x86.RAX)
	c.Mov(qword, field(atReadByLR), x86.RAX)
}

// fence needs code only to keep a store before a load: the host keeps every other order.
func (c *compiler) fence() {
	const reads, writes = 0b1010, 0b0101 // of "iorw"
	before, after := c.in.Rs1, c.in.Rs2
	if c.cache.Shared && before&writes != 0 && after&reads != 0 {
		c.Fence()
	}
}
