package hart

// Cause says why an instruction stopped the engine. The values are those of mcause.
type Cause uint8

// The causes.
const (
	IllegalInstruction Cause = 2
	Breakpoint         Cause = 3 // ebreak
	LoadMisaligned     Cause = 4
	StoreMisaligned    Cause = 6
	Ecall              Cause = 8
	FetchFault         Cause = 12
	LoadFault          Cause = 13
	StoreFault         Cause = 15

	// Paused is no exception: an observer or a debugger's breakpoint asked for control.
	Paused Cause = 64
)

// Stop describes an exception. The hart's PC is at the instruction, an ecall too, and the
// instruction has had no effect, apart from the vector elements below vstart.
type Stop struct {
	Cause  Cause
	Addr   uint64 // the address that a fault or misaligned access was for
	Reason string // the broken rule, in the user's terms
}
