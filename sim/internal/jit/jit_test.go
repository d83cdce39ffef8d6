package jit

import (
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/softfloat"
	"github.com/rvsim/rvsim/internal/stem"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
	"github.com/rvsim/rvsim/sim/internal/mem"
)

const a0, a1 = 10, 11

var vlen256 = vstate.Config{VLEN: 256}

// forever repeats some instructions.
func forever(body ...isa.Inst) []isa.Inst {
	return append(body, isa.Inst{Op: isa.JAL, Imm: -span(body)})
}

func started(t *testing.T, opts Options, program ...isa.Inst) *pair {
	p := newPair(t, opts)
	p.load(program...)
	p.start(hart.New(vlen256))
	return p
}

// interpreted returns how many instructions a counting engine has left to the interpreter.
func (p *pair) interpreted() (total uint64) {
	p.engine().Interpreted(func(_ uint64, _ uint32, n uint64) { total += n })
	return total
}

// TestWhatIsTranslated keeps the other tests from passing by way of the interpreter.
func TestWhatIsTranslated(t *testing.T) {
	p, v := newPair(t, Options{Threshold: 1, Count: true}), newValues(0)
	left := map[string]bool{}
	const interpreted = isa.Zimop | isa.Zacas | isa.Zabha | isa.Zbkb | isa.Zbkx | isa.Zknd | isa.Zkne | isa.Zknh | isa.Zksed | isa.Zksh
	for _, op := range straightOps() {
		info := op.Info()
		if info.Unit == isa.System || info.Unit == isa.VectorConfig || info.Ext&interpreted != 0 {
			continue
		}
		for sew := vstate.E8; sew <= vstate.E64; sew++ {
			in, vtype, ok := v.legalAt(op, sew)
			if !ok || !info.IsVector() && sew > vstate.E8 {
				continue
			}
			before := p.interpreted()
			p.start(harmless(&in, vtype))
			p.load(in)
			if p.run(10); p.interpreted() > before {
				left[pick(info.Stem == stem.FCVT, info.Name, info.Stem.String())] = true
			}
		}
	}
	assert.Equal(t, []string{
		"fcvt.bf16.s", "fcvt.s.bf16", "fcvtmod",
	}, slices.Sorted(maps.Keys(left)))
}

// harmless gives an instruction operands that are nothing rare, and returns a hart that has them.
func harmless(in *isa.Inst, t vstate.VType) *hart.Hart {
	h := hart.New(vlen256)
	if size := in.Op.Info().GroupSize; size > 0 {
		in.Rd, in.Rs1, in.Rs2 = 8, 16, 24
		h.V.SetVL(uint64(2*size), vstate.NewVType(t.SEW(), vstate.M2, true, true))
	} else {
		h.V.SetVL(1, t)
	}
	h.Reservation = hart.Reservation{Addr: dataStart, Valid: true}
	for _, o := range in.Op.Info().Operands {
		switch {
		case o.Base:
			in.Rs1, h.X[a0] = a0, dataStart
		case o.Kind == isa.XReg:
			in.Set(o.Slot, a1)
		case o.Kind == isa.Offset:
			in.Imm = 0
		case o.Kind == isa.Rounding && o.Fits(isa.Dyn):
			in.RM = isa.Dyn
		case o.Kind == isa.FReg && o.Read:
			h.F[in.Get(o.Slot)] = math.MaxUint64 << pick(in.Op.Info().IsVector(), t.SEW(), o.EEW).Bits() // zero
		case o.Kind == isa.VReg && o.Read && o.Type == isa.Float:
			g := in.Group(&o, t)
			h.V.Bytes(g)[g.EEW.Bytes()-1] = 0x40 // two
		}
	}
	return h
}

func TestHotLoopsLeaveTheInterpreter(t *testing.T) {
	e32 := int64(vstate.NewVType(vstate.E32, vstate.M2, true, true))
	p := started(t, Options{Count: true}, forever(
		isa.Inst{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1},
		isa.Inst{Op: isa.ANDI, Rd: a1, Rs1: a0, Imm: 31},
		isa.Inst{Op: isa.VSETVLI, Rs1: a1, Imm: e32},
		isa.Inst{Op: isa.VAADD_VX, Rd: 8, Rs2: 8, Rs1: a0},
	)...)
	p.run(50_000)
	warm := p.interpreted()
	p.run(50_000)
	assert.Equal(t, warm, p.interpreted())
}

// TestVsetvlIsTranslated sets two vtypes in turn, and then vill, as test drivers do between calls.
func TestVsetvlIsTranslated(t *testing.T) {
	const vtype, illegal = 5, 6
	p := started(t, Options{Count: true}, forever(
		isa.Inst{Op: isa.XORI, Rd: vtype, Rs1: vtype, Imm: int64(vstate.NewVType(vstate.E32, vstate.M2, true, true))},
		isa.Inst{Op: isa.ADDI, Rd: a0, Imm: 20},
		isa.Inst{Op: isa.VSETVL, Rd: a1, Rs1: a0, Rs2: vtype},
		isa.Inst{Op: isa.VADD_VX, Rd: 8, Rs2: 8, Rs1: a1},
		isa.Inst{Op: isa.ADDI, Rd: illegal, Imm: -1},
		isa.Inst{Op: isa.VSETVL, Rs2: illegal},
	)...)
	require.Nil(t, p.run(50_000))
	warm := p.interpreted()
	require.Nil(t, p.run(50_000))
	assert.Equal(t, warm, p.interpreted())
}

// TestOnlyAnInexactConversionNeedsItsStaticMode goes past the greatest of the integers that are all exact.
func TestOnlyAnInexactConversionNeedsItsStaticMode(t *testing.T) {
	p := newPair(t, Options{Threshold: 1, Count: true})
	for op, precision := range map[isa.Op]int{isa.FCVT_H_W: 11, isa.FCVT_S_W: 24, isa.FCVT_D_L: 53, isa.FCVT_D_LU: 53} {
		p.load(isa.Inst{Op: op, Rs1: a0, RM: uint8(softfloat.RMM)})
		greatest := int64(1) << precision
		for _, n := range []int64{0, -1, greatest, greatest + 1, -greatest, -greatest - 1} {
			h, before := hart.New(vlen256), p.interpreted()
			h.X[a0] = uint64(n)
			p.start(h)
			p.run(10)
			exact := n <= greatest && n >= pick(op == isa.FCVT_D_LU, 0, -greatest)
			assert.Equal(t, exact, p.interpreted() == before, "%v of %d", op, n)
		}
	}
}

func TestColdCodeNeedsNoCache(t *testing.T) {
	p := started(t, Options{}, forever(isa.Inst{Op: isa.ADDI})...)
	p.run(defaultThreshold)
	assert.Nil(t, p.engine().cache)
}

func TestNothingIsTranslatedDuringTheWarmUp(t *testing.T) {
	p := started(t, Options{Threshold: 1, WarmUp: 100}, forever(isa.Inst{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1})...)
	p.run(100)
	assert.Nil(t, p.engine().cache)
	p.run(100)
	assert.NotNil(t, p.engine().cache)
}

func TestHotCodeIsOptimised(t *testing.T) {
	p := started(t, Options{}, forever(isa.Inst{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1})...)
	p.run(1000)
	assert.Equal(t, region.Quick, p.engine().sites.Find(codeStart).Tier)
	p.run(100_000)
	assert.Equal(t, region.Optimised, p.engine().sites.Find(codeStart).Tier)
}

// TestNoHotLoopStaysInQuickCode has loops that no sample would otherwise move on.
func TestNoHotLoopStaysInQuickCode(t *testing.T) {
	const ra, head = 1, codeStart + 8
	tests := map[string][]isa.Inst{
		"its head follows a call": {
			{Op: isa.JAL, Imm: 8}, {Op: isa.JAL, Rd: ra, Imm: 12},
			{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}, {Op: isa.JAL, Imm: -8},
			{Op: isa.ADDI, Rd: a1, Rs1: a1, Imm: 1}, {Op: isa.JALR, Rs1: ra},
		},
		"it often leaves for the interpreter": forever(
			isa.Inst{Op: isa.CSRRS, Rd: a0, Imm: int64(isa.VStart)},
			isa.Inst{Op: isa.ADDI, Rd: a1, Imm: 1000},
			isa.Inst{Op: isa.ADDI, Rd: a1, Rs1: a1, Imm: -1},
			isa.Inst{Op: isa.BNE, Rs1: a1, Imm: -4}),
		"what leads to it is translated later": forever(
			isa.Inst{Op: isa.LUI, Rd: a1, Imm: 3},
			isa.Inst{Op: isa.VSETVLI, Rs1: a1, Imm: int64(vstate.NewVType(vstate.E32, vstate.M1, true, true))},
			isa.Inst{Op: isa.VADD_VV, Rd: 1, Rs1: 1, Rs2: 2},
			isa.Inst{Op: isa.ADDI, Rd: a1, Rs1: a1, Imm: -1},
			isa.Inst{Op: isa.BNE, Rs1: a1, Imm: -8}),
	}
	for name, program := range tests {
		t.Run(name, func(t *testing.T) {
			p := started(t, Options{Threshold: 8}, program...)
			require.Nil(t, p.run(1_000_000))
			before := p.engine().sites.Find(head).Runs()
			require.Nil(t, p.run(500_000))
			assert.Less(t, p.engine().sites.Find(head).Runs()-before, 100)
		})
	}
}

func TestTranslatedCodePaysForMoreTranslation(t *testing.T) {
	p := started(t, Options{Threshold: 1}, forever(isa.Inst{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1})...)
	require.Nil(t, p.run(1000*waitPerByte))
	p.engine().payFor(900)
	assert.Zero(t, p.engine().pause)
	p.engine().payFor(900)
	assert.Positive(t, p.engine().pause)
}

func TestRevokedPermissionsFault(t *testing.T) {
	p := started(t, Options{Threshold: 1}, forever(
		isa.Inst{Op: isa.LUI, Rd: a0, Imm: dataStart / mem.PageSize},
		isa.Inst{Op: isa.LD, Rd: a1, Rs1: a0},
		isa.Inst{Op: isa.SD, Rs2: a0, Rs1: a0, Imm: 8},
	)...)
	require.Nil(t, p.run(100))
	for _, m := range p.machines() {
		require.NoError(t, m.memory.Protect(dataStart, mem.PageSize, mem.Read))
	}
	assert.Equal(t, &hart.Stop{Cause: hart.StoreFault, Addr: dataStart + 8}, p.run(100))
}

func TestJumpsToWhatIsNotCodeFault(t *testing.T) {
	for _, target := range []uint64{0, dataStart, codeStart + 1<<40} {
		p := started(t, Options{Threshold: 1}, isa.Inst{Op: isa.JALR, Rd: 31, Rs1: a0})
		for _, m := range p.machines() {
			m.hart.X[a0] = target
		}
		assert.Equal(t, &hart.Stop{Cause: hart.FetchFault, Addr: target}, p.run(100))
	}
}

func TestIndirectJumpsToCollidingAddresses(t *testing.T) {
	// Three targets 16 KiB apart share the two ways of an entry in the jump table, and jump to each other.
	const apart, targets = 4096, 3
	program := slices.Repeat([]isa.Inst{{Op: isa.EBREAK}}, targets*apart)
	for i := range uint8(targets) {
		at := program[int(i)*apart:]
		at[0], at[1] = isa.Inst{Op: isa.ADDI, Rd: 20 + i, Rs1: 20 + i, Imm: 1}, isa.Inst{Op: isa.JALR, Rs1: a0 + i}
	}
	for _, used := range []uint64{2, 3} {
		p := started(t, Options{Threshold: 1}, program...)
		for _, m := range p.machines() {
			for i := range used {
				m.hart.X[a0+i] = codeStart + 4*apart*((i+1)%used)
			}
		}
		require.Nil(t, p.run(200*used))
		assert.EqualValues(t, 100, p.jit.hart.X[21])
	}
}

func TestALongRunWithoutLoopsKeepsToTheOvershoot(t *testing.T) {
	p := started(t, Options{Threshold: 1}, forever(slices.Repeat([]isa.Inst{{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}}, 3*hart.Overshoot)...)...)
	for range 20 {
		p.run(1)
	}
}

func TestAFullCacheIsUsedForLongBeforeItIsEmptied(t *testing.T) {
	// The calls together need several times the cache.
	call := []isa.Inst{{Op: isa.ADDI, Rd: a0, Rs1: a0, Imm: 1}, {Op: isa.JAL, Rd: regLink, Imm: 4}}
	calls := slices.Repeat(call, 2000)
	p := started(t, Options{Threshold: 1, Count: true, cacheSize: 8 * mem.PageSize}, forever(calls...)...)
	p.run(20_000)
	assert.Equal(t, 1, p.engine().refills)
	assert.Less(t, p.interpreted(), uint64(19_000))
	p.run(1_000_000)
	assert.Contains(t, []int{2, 3, 4}, p.engine().refills)
	assert.Equal(t, counts(p.want.engine), counts(p.jit.engine))
}

// TestDeepRecursionFitsTheStack makes every instruction a call.
func TestDeepRecursionFitsTheStack(t *testing.T) {
	p := started(t, Options{Threshold: 1, hotRuns: math.MaxInt}, isa.Inst{Op: isa.JAL, Rd: regLink})
	require.Nil(t, p.run(300_000))
}

func TestNoMemoryIsWritableAndExecutable(t *testing.T) {
	p := started(t, Options{Threshold: 1}, forever(isa.Inst{Op: isa.ADDI})...)
	p.run(100)
	require.NotNil(t, p.engine().cache)
	mappings, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	assert.NotContains(t, string(mappings), " rwx")
}

func TestGoKeepsItsRoundingMode(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p := started(t, Options{Threshold: 1}, forever(isa.Inst{Op: isa.CSRRWI, Rs1: uint8(softfloat.RUP), Imm: int64(isa.FRM)})...)
	p.run(100)
	tiny := 1e-30 * float64(p.jit.hart.Instret)
	assert.Equal(t, 1.0, 1+tiny)
}

// TestTheCollectorCanStopAHotLoop hangs if generated code never returns to Go.
func TestTheCollectorCanStopAHotLoop(t *testing.T) {
	// The loop ends once another goroutine, after a collection, has written to the guest's memory.
	p := started(t, Options{Threshold: 1},
		isa.Inst{Op: isa.LUI, Rd: a0, Imm: dataStart / mem.PageSize},
		isa.Inst{Op: isa.LW, Rd: a1, Rs1: a0},
		isa.Inst{Op: isa.SW, Rs2: a0, Rs1: a0, Imm: 4},
		isa.Inst{Op: isa.BEQ, Rs1: a1, Imm: -8})
	words := vstate.View[uint32](p.jit.data())
	go func() {
		for atomic.LoadUint32(&words[1]) == 0 {
			runtime.Gosched()
		}
		runtime.GC()
		atomic.StoreUint32(&words[0], 1)
	}()
	assert.Equal(t, hart.Breakpoint, p.jit.engine.Run(p.jit.hart, math.MaxUint64).Cause)
}

func TestTheClockSeesInstret(t *testing.T) {
	p := started(t, Options{Threshold: 1}, forever(isa.Inst{Op: isa.ADDI}, isa.Inst{Op: isa.CSRRS, Rd: a0, Imm: int64(isa.Time)})...)
	for _, m := range p.machines() {
		m.hart.Time = func() uint64 { return 10 * m.hart.Instret }
	}
	p.run(100)
	assert.NotZero(t, p.jit.hart.X[a0])
}

func TestHartsShareCodeButNotRegisters(t *testing.T) {
	e8 := int64(vstate.NewVType(vstate.E8, vstate.M1, true, true))
	p := started(t, Options{Threshold: 1}, forever(isa.Inst{Op: isa.VSETVLI, Rd: a0, Imm: e8}, isa.Inst{Op: isa.VADD_VI, Rd: 1, Rs2: 1, Imm: 1})...)
	p.run(100)
	first, before := p.jit.hart, p.jit.hart.Clone()
	p.start(hart.New(vlen256))
	p.run(50)
	assert.Equal(t, before.V.Regs, first.V.Regs)
}

// TestAnIndirectJumpMayLeaveItsUsualTarget calls one function through a register until that is inlined
// or called directly, and then another.
func TestAnIndirectJumpMayLeaveItsUsualTarget(t *testing.T) {
	const t1 = 6
	for _, length := range []int{1, 100} {
		for _, link := range []uint8{0, regLink} {
			loop := forever(
				isa.Inst{Op: isa.AUIPC, Rd: regLink},
				isa.Inst{Op: isa.ADDI, Rd: regLink, Rs1: regLink, Imm: 12},
				isa.Inst{Op: isa.JALR, Rd: link, Rs1: t1})
			function := func(r uint8) []isa.Inst {
				add := []isa.Inst{{Op: isa.ADDI, Rd: r, Rs1: r, Imm: 1}}
				return append(slices.Repeat(add, length), isa.Inst{Op: isa.JALR, Rs1: regLink})
			}
			p := started(t, Options{Threshold: 2, hotRuns: 50}, slices.Concat(loop, function(a0), function(a1))...)
			for _, target := range []int64{span(loop), span(loop) + span(function(a0))} {
				for _, m := range p.machines() {
					m.hart.X[t1] = codeStart + uint64(target)
				}
				for n := range uint64(200) {
					require.Nil(t, p.run(1+n))
				}
			}
			assert.Equal(t, region.Optimised, p.engine().sites.Find(codeStart).Tier)
			assert.NotZero(t, p.jit.hart.X[a1])
		}
	}
}
