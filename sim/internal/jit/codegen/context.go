package codegen

import (
	"unsafe"

	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/sim/internal/event"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/jit/x86"
)

const (
	// chunkSize is the size in bytes of a host vector register, and wideSize that of a whole one of AVX-512.
	chunkSize = 32
	wideSize  = 64
	// maxGroupSize is the size of the largest vector operand that is translated. Code grows with
	// the operand, while the interpreter's overhead matters less.
	maxGroupSize = 1024
	// maxVLEN is the largest VLEN at which any vector instruction is translated.
	maxVLEN = 4096
)

// context holds all that generated code reads and writes apart from guest memory, so that one
// register reaches it.
type context struct {
	hart hart.Hart

	target uintptr // where to start
	budget int64   // instructions left; the code returns once it is no longer positive
	exit   exit
	window event.Window

	hostSP   uintptr // Go's stack pointer
	stackTop uintptr // of the calls that generated code makes
	// limits holds addressLimit, at a displacement that suits x86.HaltIfAboveEqual.
	limits [256 + 8]byte

	hostMXCSR, guestMXCSR uint32
	staleMXCSR            uint32 // the bits in which the two must agree at the start

	count uint64                      // a number of lanes other than vl
	bits  [maxGroupSize / 64 * 8]byte // a mask
	// vectors has the register file, between margins that slides may read. The first margin also
	// holds results that are built lane by lane.
	vectors [cacheLine + margin + 32*maxVLEN/8 + margin]byte

	// The host's registers at a fault.
	faultRegs [16]uint64
	faultVecs [hostVecs][wideSize]byte

	jumps jumpTable
}

const (
	cacheLine = 64
	margin    = maxGroupSize + 2*cacheLine
)

// The host registers with fixed jobs. Besides these, rax, rcx and rdx are scratch.
const (
	contextReg = x86.RBP
	budgetReg  = x86.R14
	memoryReg  = x86.R15

	// contextBias brings all of x0 to x31 within a one-byte displacement.
	contextBias = 128
)

// Where the context's fields are, as displacements from contextReg.
const (
	atX           = int(unsafe.Offsetof(context{}.hart.X)) - contextBias
	atF           = int(unsafe.Offsetof(context{}.hart.F)) - contextBias
	atPC          = int(unsafe.Offsetof(context{}.hart.PC)) - contextBias
	atFP          = int(unsafe.Offsetof(context{}.hart.FP)) - contextBias
	atFRM         = atFP + int(unsafe.Offsetof(context{}.hart.FP.Rounding))
	atFFlags      = atFP + int(unsafe.Offsetof(context{}.hart.FP.Flags))
	atV           = int(unsafe.Offsetof(context{}.hart.V)) - contextBias
	atVL          = atV + int(unsafe.Offsetof(context{}.hart.V.VL))
	atVType       = atV + int(unsafe.Offsetof(context{}.hart.V.VType))
	atVXRM        = atV + int(unsafe.Offsetof(context{}.hart.V.VXRM))
	atVXSat       = atV + int(unsafe.Offsetof(context{}.hart.V.VXSat))
	atVillCause   = int(unsafe.Offsetof(context{}.hart.VillCause)) - contextBias
	atVillPC      = atVillCause + int(unsafe.Offsetof(context{}.hart.VillCause.PC))
	atVillRefused = atVillCause + int(unsafe.Offsetof(context{}.hart.VillCause.Refused))
	atVillBefore  = atVillCause + int(unsafe.Offsetof(context{}.hart.VillCause.Before))
	atVillAsked   = atVillCause + int(unsafe.Offsetof(context{}.hart.VillCause.Asked))
	atReservation = int(unsafe.Offsetof(context{}.hart.Reservation)) - contextBias
	atReserved    = atReservation + int(unsafe.Offsetof(context{}.hart.Reservation.Addr))
	atReadByLR    = atReservation + int(unsafe.Offsetof(context{}.hart.Reservation.Value))
	atIsReserved  = atReservation + int(unsafe.Offsetof(context{}.hart.Reservation.Valid))
	atTarget      = int(unsafe.Offsetof(context{}.target)) - contextBias
	atBudget      = int(unsafe.Offsetof(context{}.budget)) - contextBias
	atExit        = int(unsafe.Offsetof(context{}.exit)) - contextBias
	atWindow      = int(unsafe.Offsetof(context{}.window)) - contextBias
	atHostMXCSR   = int(unsafe.Offsetof(context{}.hostMXCSR)) - contextBias
	atGuestMXCSR  = int(unsafe.Offsetof(context{}.guestMXCSR)) - contextBias
	atStaleMXCSR  = int(unsafe.Offsetof(context{}.staleMXCSR)) - contextBias
	atCount       = int(unsafe.Offsetof(context{}.count)) - contextBias
	atBits        = int(unsafe.Offsetof(context{}.bits)) - contextBias
	atVectors     = int(unsafe.Offsetof(context{}.vectors)) - contextBias
	atHostSP      = int(unsafe.Offsetof(context{}.hostSP)) - contextBias
	atStackTop    = int(unsafe.Offsetof(context{}.stackTop)) - contextBias
	atLimits      = int(unsafe.Offsetof(context{}.limits)) - contextBias
	atLimit       = atLimits + (x86.Halt-atLimits)&0xff
	atFaultRegs   = int(unsafe.Offsetof(context{}.faultRegs)) - contextBias
	atFaultVecs   = int(unsafe.Offsetof(context{}.faultVecs)) - contextBias
	atJumps       = int(unsafe.Offsetof(context{}.jumps)) - contextBias
)

// bytes returns n bytes of the context at a displacement. They must hold no pointer.
func (c *context) bytes(at, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(c), at+contextBias)), n)
}

// field returns the place in the context at a displacement.
func field(at int) x86.Mem { return x86.At(contextReg, at) }

// regsIndex returns the index in vectors at which v0 starts, on a cache line.
func (c *context) regsIndex() int {
	return margin + int(-uintptr(unsafe.Pointer(&c.vectors))%cacheLine)
}

// The fields of MXCSR.
const (
	mxcsrFlags         = 0x3f
	mxcsrDefault       = 0x1f80
	mxcsrRoundingShift = 13
	mxcsrControl       = 0xffc0
)

// hostRounding returns x86's number for a rounding mode up to RUP.
func hostRounding(r softfloat.Rounding) int {
	return [...]int{softfloat.RNE: 0, softfloat.RDN: 1, softfloat.RUP: 2, softfloat.RTZ: 3}[r]
}

// mxcsrOrder lists the exceptions as MXCSR does. RISC-V has none for a subnormal operand.
var mxcsrOrder = [...]softfloat.Flags{softfloat.NV, 0, softfloat.DZ, softfloat.OF, softfloat.UF, softfloat.NX}

func guestFlags(mxcsr uint32) (flags softfloat.Flags) {
	if mxcsr&mxcsrFlags == 0 {
		return 0
	}
	for i, f := range mxcsrOrder {
		flags |= f * softfloat.Flags(mxcsr>>i&1)
	}
	return flags
}

func hostFlags(flags softfloat.Flags) (mxcsr uint32) {
	for i, f := range mxcsrOrder {
		if flags&f != 0 {
			mxcsr |= 1 << i
		}
	}
	return mxcsr
}

// prepareMXCSR asks for the hart's rounding mode. Loading MXCSR is slow, so it lets the host's
// value stand if that has no flag that the hart lacks.
func (c *context) prepareMXCSR() {
	c.guestMXCSR = mxcsrDefault | uint32(hostRounding(c.hart.FP.Rounding))<<mxcsrRoundingShift
	c.staleMXCSR = mxcsrControl | hostFlags(^c.hart.FP.Flags)
}
