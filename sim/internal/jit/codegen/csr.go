package codegen

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

// system translates fences, and accesses to the CSRs that loops use.
func (c *compiler) system() bool {
	switch in := c.in; in.Op {
	case isa.FENCE:
		c.fence()
		return true
	case isa.FENCE_TSO:
		return true
	case isa.CSRRS, isa.CSRRSI, isa.CSRRC, isa.CSRRCI:
		if in.Rs1 == 0 {
			return c.readCSR()
		}
		// Regions follow the rounding modes only through plain writes.
		return isa.CSR(in.Imm) != isa.VXRM && isa.CSR(in.Imm) != isa.FRM && c.writeCSR()
	case isa.CSRRW, isa.CSRRWI:
		return c.writeCSR()
	}
	return false
}

func (c *compiler) readCSR() bool {
	switch csr := isa.CSR(c.in.Imm); {
	case csr == isa.VLENB:
		c.setRdTo(uint64(c.vlenb()))
	case csr == isa.VL && c.shape.Known&region.VL != 0 && c.shape.MinVL == c.shape.MaxVL:
		c.setRdTo(uint64(c.shape.MaxVL))
	case c.loadCSR(csr):
		c.setRd(x86.RAX)
	default:
		return false
	}
	return true
}

// loadCSR reads a CSR into rax. It may change rdx.
func (c *compiler) loadCSR(csr isa.CSR) bool {
	switch csr {
	case isa.VL:
		c.Mov(qword, x86.RAX, field(atVL))
	case isa.VType:
		c.Mov(qword, x86.RAX, field(atVType))
	case isa.VXRM:
		c.Extend(false, x86.Byte, x86.RAX, field(atVXRM))
	case isa.VXSat:
		c.Extend(false, x86.Byte, x86.RAX, field(atVXSat))
	case isa.FRM:
		c.Extend(false, x86.Byte, x86.RAX, field(atFRM))
	case isa.FFlags:
		var table [mxcsrFlags + 1]byte
		for i := range table {
			table[i] = byte(guestFlags(uint32(i)))
		}
		c.StoreMXCSR(field(atGuestMXCSR))
		c.Mov(dword, x86.RAX, field(atGuestMXCSR))
		c.ArithImm(x86.AND, dword, x86.RAX, mxcsrFlags)
		c.lookUpByte(x86.RAX, table[:])
		c.Arith(x86.OR, x86.Byte, x86.RAX, field(atFFlags))
	default:
		return false
	}
	return true
}

// lookUpByte replaces r with table[r]. It changes rdx.
func (c *compiler) lookUpByte(r x86.Reg, table []byte) {
	c.Lea(qword, x86.RDX, x86.Fixed(c.cache.constant(table)))
	c.Extend(false, x86.Byte, r, x86.At(x86.RDX, 0).Index(r, 0))
}

func (c *compiler) writeCSR() bool {
	var at int
	var bits int64
	csr := isa.CSR(c.in.Imm)
	switch csr {
	case isa.VXRM:
		at, bits = atVXRM, 3
	case isa.VXSat:
		at, bits = atVXSat, 1
	case isa.FRM:
		at, bits = atFRM, 7
	case isa.FFlags:
		at, bits = atFFlags, 31
	default:
		return false
	}
	if c.info.Operand(isa.SlotRs1).Kind == isa.Imm {
		c.MovImm(x86.RCX, uint64(c.in.Rs1))
	} else {
		c.copyX(x86.RCX, c.in.Rs1)
	}
	if c.in.Rd != 0 || c.in.Op != isa.CSRRW && c.in.Op != isa.CSRRWI {
		c.loadCSR(csr)
	}
	switch c.in.Op {
	case isa.CSRRS, isa.CSRRSI:
		c.Arith(x86.OR, dword, x86.RCX, x86.RAX)
	case isa.CSRRC, isa.CSRRCI:
		c.BMI(x86.ANDN, dword, x86.RCX, x86.RCX, x86.RAX)
	}
	c.ArithImm(x86.AND, dword, x86.RCX, bits)
	// Under RMM, no code rounds by MXCSR.
	tiesAway := csr == isa.FRM && c.shape.After(&c.in.Inst, c.cache.Config).TiesAway
	if csr == isa.FRM && !tiesAway {
		c.ArithImm(x86.CMP, dword, x86.RCX, int64(softfloat.RUP))
		c.JumpIf(x86.Above, c.bail())
	}
	c.setRd(x86.RAX)
	c.Mov(x86.Byte, field(at), x86.RCX)
	if onlySets := c.in.Op == isa.CSRRS || c.in.Op == isa.CSRRSI; !tiesAway && !onlySets {
		c.updateMXCSR(csr)
	}
	return true
}

// updateMXCSR follows a write of rcx to a CSR. Loading MXCSR is slow, and code that saves and restores
// a CSR seldom changes it. So the host keeps the flags that the guest still has.
func (c *compiler) updateMXCSR(csr isa.CSR) {
	mxcsr := field(atGuestMXCSR)
	// Each case leaves in ecx the bits that must change.
	switch csr {
	case isa.FFlags:
		var lacking [32]byte
		for flags := range lacking {
			lacking[flags] = byte(hostFlags(^softfloat.Flags(flags)))
		}
		c.lookUpByte(x86.RCX, lacking[:])
		c.StoreMXCSR(mxcsr)
		c.Arith(x86.AND, dword, x86.RCX, mxcsr)
	case isa.FRM:
		var modes [softfloat.RUP + 1]byte
		for r := range modes {
			modes[r] = byte(hostRounding(softfloat.Rounding(r)))
		}
		c.lookUpByte(x86.RCX, modes[:])
		c.Shift(x86.SHL, dword, x86.RCX, mxcsrRoundingShift)
		c.StoreMXCSR(mxcsr)
		c.Arith(x86.XOR, dword, x86.RCX, mxcsr)
		c.ArithImm(x86.AND, dword, x86.RCX, 3<<mxcsrRoundingShift)
	default:
		return
	}
	done := c.NewLabel()
	c.JumpIf(x86.Equal, done)
	c.Arith(x86.XOR, dword, mxcsr, x86.RCX)
	c.LoadMXCSR(mxcsr)
	c.Bind(done)
}
