// Package lockstep checks a core against rvsim, an instruction at a time. Wherever the specification
// leaves a choice, it takes the core's and goes on. docs/lockstep.md lists the choices.
package lockstep

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/sim/internal/bare"
	"github.com/rvsim/rvsim/sim/internal/hart"
)

// Checker follows one run of a program.
type Checker struct {
	m     *sim.Machine
	h     *hart.Hart
	bare  *bare.Machine // nil under Linux
	steps uint64
	// ended is set once the program has, under Linux.
	ended *sim.Result

	code        fetchState
	decoded     [decodedSize]decoded
	accesses    []access // of the instruction at hand
	stored      []byte   // that accesses point into
	vector      vectorState
	latestTraps [hart.Machine + 1]latestTrap // by the mode that took it
	// hasTriggers is set once the core has written to tdata1.
	hasTriggers bool
}

// decoded is an instruction that need not be decoded again.
type decoded struct {
	word uint32
	isa.Inst
}

const decodedSize = 1 << 10

// New loads a program. The options describe the core; those that choose among legal behaviours have
// no effect. The caller must Close the Checker.
func New(p *sim.Program, opts sim.Options) (*Checker, error) {
	opts.Engine, opts.DiscardVector = sim.Interpreter, false
	opts.Vector = vstate.Config{VLEN: opts.Vector.VLEN, Embedded: opts.Vector.Embedded,
		Agnostic: vstate.FillUndisturbed}
	if opts.Board != nil {
		board := *opts.Board
		board.ThroughROM, board.TrapMisaligned = false, false
		opts.Board = &board
	}
	m, err := sim.New(p, opts)
	if err != nil {
		return nil, err
	}
	c := &Checker{m: m, h: m.System().Hart(), vector: vectorState{grants: map[request]uint64{}}}
	c.bare, _ = m.System().(*bare.Machine)
	if c.bare != nil {
		c.bare.Follow()
		c.code.ran = map[uint64]uint32{}
	}
	c.Forget()
	return c, nil
}

// Close releases the machine.
func (c *Checker) Close() { c.m.Close() }

// Machine returns the machine, in the state that the core must have. It is for looking at.
func (c *Checker) Machine() *sim.Machine { return c.m }

// Forget lets the vector registers, vl and vtype hold anything, as they may after a reset, a system
// call, or a call to a function.
func (c *Checker) Forget() { c.vector.unknown, c.vector.typeUnknown = math.MaxUint32, true }

// Mismatch is a result that the specification does not allow.
type Mismatch struct {
	Line        int    `json:"line,omitempty"` // of the log, if there is one
	Step        uint64 `json:"step"`           // counts commits from 1
	PC          uint64 `json:"pc"`
	Instruction string `json:"instruction"`
	Location    string `json:"location,omitempty"`
	Vector      string `json:"vector,omitempty"` // vl and vtype, for a vector instruction
	What        string `json:"what"`             // such as "v8, lane 3 (tail)"
	Allowed     string `json:"allowed"`
	Seen        string `json:"seen"`
}

func (m *Mismatch) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "instruction %d has an illegal result\n", m.Step)
	for _, row := range [][2]string{
		{"at", strings.TrimSpace(fmt.Sprintf("%#x %s", m.PC, m.Location))}, {"executing", m.Instruction},
		{"with", m.Vector}, {"in", m.What}, {"allowed", m.Allowed}, {"seen", m.Seen},
	} {
		if row[1] != "" {
			fmt.Fprintf(&b, "  %-10s %s\n", row[0], row[1])
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func differs(what string, allowed, seen uint64) *Mismatch {
	return &Mismatch{What: what, Allowed: fmt.Sprintf("%#x", allowed), Seen: fmt.Sprintf("%#x", seen)}
}

// Step checks the next instruction that the core has committed, after any traps that led to it.
// The error is a *Mismatch, or else says why the commit cannot be this machine's. No Step may follow one.
func (c *Checker) Step(commit *Commit) error {
	if err := c.validate(commit); err != nil {
		return err
	}
	c.steps++
	if c.steps == 1 && c.bare != nil && commit.PC == bare.ROMBase {
		c.bare.StartInROM()
	}
	mismatch := c.reach(commit)
	vl, vtype := c.h.V.VL, c.h.V.VType
	if mismatch == nil {
		mismatch = c.execute(commit)
	}
	if mismatch == nil {
		return nil
	}
	in := c.h.XLEN.Decode(commit.Word)
	mismatch.Step, mismatch.PC, mismatch.Instruction = c.steps, commit.PC, in.At(commit.PC)
	mismatch.Location = c.m.Locate(commit.PC).String()
	if in.Op.Info().NeedsVType() {
		mismatch.Vector = fmt.Sprintf("vl=%d, %v", vl, vtype)
	}
	return mismatch
}

func (c *Checker) validate(commit *Commit) error {
	for _, writes := range [][]Write{commit.X, commit.F} {
		for _, w := range writes {
			if uint(w.Number) >= 32 {
				return fmt.Errorf("there is no register numbered %d", w.Number)
			}
		}
	}
	for _, w := range commit.V {
		if uint(w.Number) >= 32 {
			return fmt.Errorf("there is no register numbered %d", w.Number)
		}
		if vlen := c.h.V.Config.VLEN; 8*len(w.Value) != vlen {
			return fmt.Errorf("v%d has %d bits, and the machine's VLEN is %d", w.Number, 8*len(w.Value), vlen)
		}
	}
	return nil
}

// Summary is how far a log went, all of it legal.
type Summary struct {
	Instructions uint64 `json:"instructions"`
	// Ended says that the program has exited or been killed, with Status.
	Ended  bool `json:"ended"`
	Status int  `json:"status"`
}

// maxLine holds the longest that a segment store makes at the greatest VLEN.
const maxLine = 8 << 20

// Follow checks up to limit instructions of a log in Spike's format, in constant memory. An error
// that is about a line starts with its number, and may wrap a *Mismatch.
func (c *Checker) Follow(ctx context.Context, log io.Reader, limit uint64) (Summary, error) {
	lines := bufio.NewScanner(log)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	var commit Commit
	n := 0
	for c.steps < limit && ctx.Err() == nil && lines.Scan() {
		n++
		isCommit, err := commit.Parse(lines.Bytes())
		if isCommit {
			err = c.Step(&commit)
		}
		if err != nil {
			if mismatch, is := errors.AsType[*Mismatch](err); is {
				mismatch.Line = n
			}
			return Summary{}, fmt.Errorf("line %d: %w", n, err)
		}
	}
	switch err := lines.Err(); {
	case ctx.Err() != nil:
		return Summary{}, ctx.Err()
	case errors.Is(err, bufio.ErrTooLong):
		return Summary{}, fmt.Errorf("line %d: it is longer than the limit of %d MiB", n+1, maxLine>>20)
	case err != nil:
		return Summary{}, err
	case c.steps == 0:
		return Summary{}, errors.New("it holds no commit, such as Spike writes under --log-commits")
	}
	return c.Finish(), nil
}

// Finish says how the program stands after the last Step. It takes the system call or the trap that
// may end it, since neither is a commit.
func (c *Checker) Finish() Summary {
	s := Summary{Instructions: c.steps}
	if c.bare != nil {
		s.Status, s.Ended = c.bare.Exited()
		return s
	}
	if c.ended == nil {
		c.stepLinux()
	}
	if c.ended != nil {
		s.Status, s.Ended = c.ended.Status, true
	}
	return s
}

func (c *Checker) decode(word uint32) *isa.Inst {
	const scramble = 0x9e3779b1
	d := &c.decoded[(word*scramble>>16)%decodedSize]
	if d.word != word || d.Size == 0 {
		*d = decoded{word, c.h.XLEN.Decode(word)}
	}
	return &d.Inst
}

// step executes one instruction, and returns its exception if it has one. A bare machine's is not taken.
func (c *Checker) step() *hart.Stop {
	if c.bare != nil {
		return c.stepBare()
	}
	retired := c.m.Retired()
	result := c.stepLinux()
	if result.Trap != nil && c.m.Retired() == retired {
		return &hart.Stop{Cause: hart.IllegalInstruction, Reason: result.Trap.Cause + ": " + result.Trap.Reason}
	}
	return nil
}

func (c *Checker) stepLinux() sim.Result {
	result, _ := c.m.Step(context.Background()) // the only error is the context's
	c.h = c.m.System().Hart()
	if result.Outcome != sim.LimitReached && result.Outcome != sim.Paused {
		c.ended = new(result)
	}
	return result
}
