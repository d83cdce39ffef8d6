// Package hart holds the state of one hardware thread and the events that stop it. The engines
// and the operating system meet here, so it imports none of them.
package hart

import (
	"fmt"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Hart is the state of one thread.
type Hart struct {
	X  [32]uint64 // X[0] is zero between instructions
	F  [32]uint64
	PC uint64
	FP softfloat.Env // frm and fflags
	V  vstate.State

	// XLEN never changes. On RV32 the registers hold their values sign-extended, and PC does not.
	XLEN isa.XLEN
	Mode Mode
	// Priv is nil under Linux, whose kernel is simulated: the hart never leaves user mode.
	Priv *Privileged

	// ID tells the harts of a machine apart. It is zero until the machine first sees the hart.
	ID int

	// Lacks holds the extensions whose instructions are illegal. The engines read it as they
	// decode, so whoever changes it must invalidate the code.
	Lacks isa.Ext
	// VectorsOff says that Linux has turned the vector unit off for the thread, which then lacks it.
	VectorsOff bool

	// Instret counts retired instructions. An ecall retires before it stops the engine.
	Instret uint64
	// Reservation is set by lr. Whoever switches threads clears it.
	Reservation Reservation
	// VillCause explains the latest vill. Whoever sets vill records it.
	VillCause VillCause
	// Time reads the time CSR of a hart without Priv. If nil, it follows Instret.
	Time func() uint64
}

// Reservation is what lr leaves for sc.
type Reservation struct {
	Addr  uint64
	Value uint64 // what lr read, sign-extended; sc fails if another host process has changed it
	Valid bool
}

// Covers reports whether lr has reserved an address.
func (r Reservation) Covers(addr uint64) bool { return r.Valid && r.Addr == addr }

// VillCause says where and why vill was set. The zero value means that vtype was never set.
type VillCause struct {
	PC     uint64
	Reason string // completes "vill was set at PC because ..."
	// Refused says that the reason is rather that the machine would not go from one vtype to another.
	// Test drivers do that at every call, so it is put in words only when asked for.
	Refused       bool
	Before, Asked vstate.VType
}

// Refuse records such a change. Like translated code, it leaves the old Reason, which no longer counts.
func (v *VillCause) Refuse(pc uint64, before, asked vstate.VType) {
	*v = VillCause{PC: pc, Reason: v.Reason, Refused: true, Before: before, Asked: asked}
}

// Explain returns the cause in words.
func (v VillCause) Explain(c vstate.Config) string {
	if v.Refused {
		v.Reason = lanes.WhyVill(c, v.Before, v.Asked)
	}
	if v.Reason == "" {
		return "vill is set because no vsetvli has run yet"
	}
	return fmt.Sprintf("vill was set at %#x because %s", v.PC, v.Reason)
}

// New returns a hart in its initial state.
func New(c vstate.Config) *Hart { return &Hart{V: vstate.New(c)} }

// Clone returns a copy for a new thread or process.
func (h *Hart) Clone() *Hart {
	c := *h
	c.V = h.V.Clone()
	c.ID, c.Reservation = 0, Reservation{}
	return &c
}

// Engine executes instructions from one address space, for any of the harts that share it.
type Engine interface {
	// Run executes until an instruction stops it, or returns nil once h.Instret has reached
	// limit. An engine may overshoot limit by less than Overshoot instructions; the interpreter
	// never does.
	Run(h *Hart, limit uint64) *Stop
	// Counts reports how often each instruction has retired, if counting was asked for. It may
	// report one address more than once.
	Counts(yield func(pc uint64, word uint32, n uint64))
	// Close releases what the garbage collector cannot.
	Close()
}

// Overshoot bounds how far past its limit an Engine may run.
const Overshoot = 4096
