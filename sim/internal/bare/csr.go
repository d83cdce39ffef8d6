package bare

import "github.com/rvsim/rvsim/isa"

// The CSRs of machine mode.
const (
	satp          isa.CSR = 0x180
	mstatus       isa.CSR = 0x300
	misa          isa.CSR = 0x301
	medeleg       isa.CSR = 0x302
	mideleg       isa.CSR = 0x303
	mie           isa.CSR = 0x304
	mtvec         isa.CSR = 0x305
	mcounteren    isa.CSR = 0x306
	menvcfg       isa.CSR = 0x30a
	mcountinhibit isa.CSR = 0x320
	mhpmevent3    isa.CSR = 0x323
	mscratch      isa.CSR = 0x340
	mepc          isa.CSR = 0x341
	mcause        isa.CSR = 0x342
	mtval         isa.CSR = 0x343
	mip           isa.CSR = 0x344
	pmpcfg0       isa.CSR = 0x3a0
	pmpaddr63     isa.CSR = 0x3ef
	tselect       isa.CSR = 0x7a0
	tcontrol      isa.CSR = 0x7a5
	mcycle        isa.CSR = 0xb00
	minstret      isa.CSR = 0xb02
	mhpmcounter31 isa.CSR = 0xb1f
	mvendorid     isa.CSR = 0xf11
	mconfigptr    isa.CSR = 0xf15
)

// The fields of mstatus.
const (
	statusMIE  = 1 << 3
	statusMPIE = 1 << 7
	statusVS   = 3 << 9
	statusMPP  = 3 << mppShift
	statusFS   = 3 << 13
	statusMPRV = 1 << 17
	statusTW   = 1 << 21
	statusUXL  = 2 << 32 // 64 bits
	statusSD   = 1 << 63

	mppShift     = 11
	mpieDistance = 4 // from MIE
)

const machineMode = 3

// machineState is what machine mode adds to a hart.
type machineState struct {
	mode uint64
	// values holds the CSRs that can change. While a counter counts, it is kept less Instret.
	values map[isa.CSR]uint64
}

func resetState() machineState {
	return machineState{mode: machineMode, values: map[isa.CSR]uint64{}}
}

// writable gives the bits that a write changes in each CSR that has any.
var writable = map[isa.CSR]uint64{
	mstatus: statusMIE | statusMPIE | statusVS | statusMPP | statusFS | statusMPRV | statusTW,
	mie:     1<<3 | 1<<7 | 1<<11, mtvec: ^uint64(2), mcountinhibit: 1<<0 | 1<<2, mepc: ^uint64(1),
	mscratch: ^uint64(0), mcause: ^uint64(0), mtval: ^uint64(0), mcycle: ^uint64(0), minstret: ^uint64(0),
}

// readsZero reports whether a CSR belongs to something that this machine lacks, but that start-up
// code sets up: supervisor mode, memory protection, triggers, interrupts and event counters.
func readsZero(csr isa.CSR) bool {
	for _, span := range [][2]isa.CSR{
		{satp, satp}, {medeleg, mideleg}, {menvcfg, menvcfg}, {mhpmevent3, mscratch - 1}, {mip, mip},
		{pmpcfg0, pmpaddr63}, {tselect, tcontrol}, {minstret + 1, mhpmcounter31}, {mvendorid, mconfigptr},
	} {
		if span[0] <= csr && csr <= span[1] {
			return true
		}
	}
	return false
}

// Privilege returns the hart's mode: 0 for user, or 3 for machine.
func (m *Machine) Privilege() int { return int(m.csrs.mode) }

// counting returns 1 unless mcountinhibit stops a counter.
func (m *Machine) counting(counter isa.CSR) uint64 {
	return ^m.csrs.values[mcountinhibit] >> (counter - mcycle) & 1
}

// CSR reads a CSR of machine mode, if there is one of that number.
func (m *Machine) CSR(csr isa.CSR) (uint64, bool) {
	v := m.csrs.values[csr]
	switch csr {
	case mstatus:
		if v |= statusUXL; v&statusFS == statusFS || v&statusVS == statusVS {
			v |= statusSD
		}
	case misa:
		const rv64 = 2 << 62
		v = rv64 | 1<<('u'-'a')
		for _, name := range m.opts.ISA.Names() {
			if len(name) == 1 {
				v |= 1 << (name[0] - 'a')
			}
		}
	case mcounteren:
		v = 7 // user mode may always read cycle, time and instret
	case mcycle, minstret:
		v += m.counting(csr) * m.hart.Instret
	default:
		return v, writable[csr] != 0 || readsZero(csr)
	}
	return v, true
}

// SetCSR writes a CSR of machine mode, if there is a writable one of that number.
func (m *Machine) SetCSR(csr isa.CSR, v uint64) bool {
	const readOnly = 3 << 10
	if _, exists := m.CSR(csr); !exists || csr&readOnly == readOnly {
		return false
	}
	values, withheld := m.csrs.values, m.Withheld()
	switch v &= writable[csr]; csr {
	case mstatus:
		if v&statusMPP != statusMPP {
			v &^= statusMPP // there is no supervisor mode
		}
	case mcycle, minstret:
		v -= m.counting(csr) * m.hart.Instret
	case mcountinhibit:
		cycles, _ := m.CSR(mcycle)
		retired, _ := m.CSR(minstret)
		values[csr] = v
		return m.SetCSR(mcycle, cycles) && m.SetCSR(minstret, retired)
	}
	if values[csr] = v; m.Withheld() != withheld {
		m.mem.InvalidateCode()
	}
	return true
}
