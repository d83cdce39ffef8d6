package codegen

import (
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

// runtime has the offsets of the routines that all regions share.
type runtime struct {
	// enter is called from Go with the context in rax.
	enter int
	// exits return to Go. They take the PC in rax, and registers in the standard layout.
	exits [Missed + 1]int
	// secondWay goes on with a look-up in the jump table.
	secondWay int
}

// memoryBias is added to memoryReg. Its low bits then make it a shift count that turns an address
// into a page number, without a copy.
const memoryBias = mem.PageShift

// guestMemory returns the place of a guest address that has been checked.
func guestMemory(base x86.Reg, offset int) x86.Mem {
	return x86.At(memoryReg, offset-memoryBias).Index(base, 0)
}

// pageTable returns the place of the permissions of page zero.
func (c *Cache) pageTable() x86.Mem {
	return x86.At(memoryReg, int(c.Memory.Table()-c.Memory.Base())-memoryBias)
}

func (c *Cache) emitRuntime() (r runtime) {
	r.enter = c.asm.Here()
	c.emitEnter()

	leave := c.asm.NewLabel()
	for _, exit := range []Exit{Missed, Interpret, Left} {
		r.exits[exit] = c.asm.Here()
		c.asm.StoreImm(x86.Byte, field(atExit), int64(exit))
		c.asm.Jump(leave)
	}
	c.asm.Bind(leave)
	c.emitLeave()

	r.secondWay = c.asm.Here()
	probeJumpTable(&c.asm, 1, c.asm.LabelAt(r.exits[Left]))
	return r
}

func (c *Cache) emitEnter() {
	a := &c.asm
	a.Push(contextReg)
	a.Lea(qword, contextReg, x86.At(x86.RAX, contextBias))
	a.MovImm(memoryReg, uint64(c.Memory.Base())+memoryBias)
	a.Mov(qword, budgetReg, field(atBudget))
	for i, r := range standardLayout.guests {
		a.Mov(qword, hostRegs[i], homeOfX(r))
	}
	ready := a.NewLabel()
	a.StoreMXCSR(field(atHostMXCSR))
	c.compareMXCSR()
	a.Binary(x86.TEST, dword, x86.RAX, field(atStaleMXCSR))
	a.JumpIf(x86.Equal, ready)
	a.LoadMXCSR(field(atGuestMXCSR))
	a.Bind(ready)
	a.JumpTo(field(atTarget))
}

// emitLeave restores Go's rounding mode. Go never reads the flags, so they may stay.
func (c *Cache) emitLeave() {
	a := &c.asm
	a.Mov(qword, field(atPC), x86.RAX)
	a.Mov(qword, field(atBudget), budgetReg)
	for i, r := range standardLayout.guests {
		a.Mov(qword, homeOfX(r), hostRegs[i])
	}
	restored := a.NewLabel()
	a.StoreMXCSR(field(atGuestMXCSR))
	c.compareMXCSR()
	a.TestImm(dword, x86.RAX, mxcsrControl)
	a.JumpIf(x86.Equal, restored)
	a.LoadMXCSR(field(atHostMXCSR))
	a.Bind(restored)
	a.VZeroUpper()
	a.Pop(contextReg)
	a.Ret()
}

// compareMXCSR leaves in eax the bits in which the host's and the guest's values differ.
func (c *Cache) compareMXCSR() {
	c.asm.Mov(dword, x86.RAX, field(atHostMXCSR))
	c.asm.Arith(x86.XOR, dword, x86.RAX, field(atGuestMXCSR))
}
