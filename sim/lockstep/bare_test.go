package lockstep_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/lockstep"
)

const t0, t1, a0 = 5, 6, 10

// core writes a bare core's commits by hand.
type core struct {
	*lockstep.Checker
	t     *testing.T
	start uint64
}

func startCore(t *testing.T, text string) core {
	checker, err := lockstep.New(assemble(".option norvc\n"+text), sim.Options{System: sim.BareMetal})
	require.NoError(t, err)
	t.Cleanup(checker.Close)
	return core{checker, t, checker.Machine().PC()}
}

// try commits the instruction at an offset from the start: the one in memory, unless the commit has its own.
func (c core) try(offset uint64, commit lockstep.Commit) *lockstep.Mismatch {
	commit.Mode, commit.PC = 3, c.start+offset
	if commit.Word == 0 {
		commit.Word, _ = c.Machine().WordAt(commit.PC)
	}
	err := c.Step(&commit)
	mismatch, is := errors.AsType[*lockstep.Mismatch](err)
	if !is {
		require.NoError(c.t, err)
	}
	return mismatch
}

func (c core) commit(offset uint64, commit lockstep.Commit) {
	c.t.Helper()
	require.Nil(c.t, c.try(offset, commit))
}

func writes(register int, value uint64) lockstep.Commit {
	return lockstep.Commit{X: []lockstep.Write{{Number: register, Value: value}}}
}

func TestChangedCodeMayBeSeenOrNotUntilAFence(t *testing.T) {
	const addOne, addTwo, addThree = 0x00150513, 0x00250513, 0x00350513 // to a0
	for _, c := range []struct {
		between string
		word    uint32
		a0      uint64
		wrong   string
	}{
		{"nop", addTwo, 3, ""},
		{"nop", addOne, 2, ""},
		{"nop", addOne, 3, "a0"},
		{"nop", addThree, 4, "the instruction's bits"},
		{"fence.i", addTwo, 3, ""},
		{"fence.i", addOne, 2, "the instruction's bits"},
	} {
		core := startCore(t, "1: addi a0, a0, 1; auipc t0, 0; li t1, 0x25; sh t1, -2(t0); "+c.between+"; j 1b")
		core.commit(0, writes(a0, 1))
		core.commit(4, writes(t0, core.start+4))
		core.commit(8, writes(t1, 0x25))
		core.commit(12, lockstep.Commit{Stores: []lockstep.Store{{Addr: core.start + 2, Value: []byte{0x25, 0}}}})
		core.commit(16, lockstep.Commit{})
		core.commit(20, lockstep.Commit{})
		again, wrong := writes(a0, c.a0), ""
		again.Word = c.word
		if mismatch := core.try(0, again); mismatch != nil {
			wrong = mismatch.What
		}
		assert.Equal(t, c.wrong, wrong, fmt.Sprint(c))
	}
}

func TestMISAMayTurnAnExtensionOff(t *testing.T) {
	const misa, withC = 0x301, 0x800000000034112f
	for value, legal := range map[uint64]bool{withC: true, withC &^ 4: false} {
		core := startCore(t, "csrci misa, 4; .option rvc; c.li a0, 1")
		core.commit(0, lockstep.Commit{CSRs: []lockstep.Write{{Number: misa, Value: value}}})
		compressed := writes(a0, 1)
		compressed.Word = 0x4505
		assert.Equal(t, legal, core.try(4, compressed) == nil, "misa %#x", value)
	}
}

func TestOnlyACoreWithATriggerMayBreak(t *testing.T) {
	const mtvec, tdata1, onExecute, breakpoint = 0x305, 0x7a1, 0x2000000000000044, 3
	for value, legal := range map[uint64]bool{onExecute: true, 0: false} {
		core := startCore(t, "auipc t0, 0; addi t0, t0, 20; csrw mtvec, t0; csrw tdata1, t1; nop; csrr a0, mcause")
		handler := core.start + 20
		core.commit(0, writes(t0, core.start))
		core.commit(4, writes(t0, handler))
		core.commit(8, lockstep.Commit{CSRs: []lockstep.Write{{Number: mtvec, Value: handler}}})
		core.commit(12, lockstep.Commit{CSRs: []lockstep.Write{{Number: tdata1, Value: value}}})
		assert.Equal(t, legal, core.try(20, writes(a0, breakpoint)) == nil, "tdata1 %#x", value)
	}
}

// inHandler returns a core that has taken an ecall in machine mode, and is to run a handler at offset 16.
func inHandler(t *testing.T, handler string) core {
	const mtvec = 0x305
	core := startCore(t, "auipc t0, 0; addi t0, t0, 16; csrw mtvec, t0; ecall; "+handler)
	core.commit(0, writes(t0, core.start))
	core.commit(4, writes(t0, core.start+16))
	core.commit(8, lockstep.Commit{CSRs: []lockstep.Write{{Number: mtvec, Value: core.start + 16}}})
	return core
}

func TestATrapExplainsOnlyItsOwnCauseAndValue(t *testing.T) {
	const machineCall = 11
	for name, test := range map[string]struct {
		handler      string
		legal, wrong uint64
	}{
		"the cause is overwritten": {"csrw mcause, zero; csrr a0, mcause", 0, machineCall},
		"the value is overwritten": {"csrwi mtval, 5; csrr a0, mtval", 5, 0},
		"another mode's cause":     {"csrwi scause, 2; csrr a0, scause", 2, machineCall},
		"another mode's, as reset": {"csrw mscratch, zero; csrr a0, scause", 0, machineCall},
		"another mode's value":     {"csrwi stval, 5; csrr a0, stval", 5, 0},
	} {
		for _, value := range []uint64{test.legal, test.wrong} {
			core := inHandler(t, test.handler)
			core.commit(16, lockstep.Commit{})
			assert.Equal(t, value == test.legal, core.try(20, writes(a0, value)) == nil, "%s: %d", name, value)
		}
	}
}
