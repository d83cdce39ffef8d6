package check

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/sanitize"
	"github.com/rvsim/rvsim/internal/observers/vary"
	"github.com/rvsim/rvsim/sim"
)

// witness watches a run closely enough to describe what goes wrong in it.
type witness struct {
	follower
	program    *sim.Program
	m          *sim.Machine
	run, right *run

	agreed    [2]int   // how much of each stream is known to be as in the right run
	strayed   bool     // the output is no longer
	lastCall  []uint64 // the stack of the latest system call before that
	origin    sanitize.Step
	elsewhere *Finding // the origin, if it is in another program
	vill      villStory
	// usedSmallLMUL says that vector work was done under SEW > LMUL*ELEN, and not after a probe.
	usedSmallLMUL, probed bool
}

// follower knows where a run is. A sanitize.Tracker is one, and knows of unspecified bits too.
type follower interface {
	Run(ctx context.Context, n uint64) (sim.Result, error)
	Step(pc uint64) sanitize.Step
	Stack(pc uint64) []uint64
	Suspects() []sanitize.Suspect
}

// lightFollower leaves all but the vsetvlis to the translator, and those too unless it is asked.
type lightFollower struct {
	*sim.Machine
	vsetvlis map[int]uint64 // by thread, the latest
}

// watchVsetvlis does so until the flag is set.
func (f *lightFollower) watchVsetvlis(enough *bool) {
	f.Observe(sim.Observer{
		Watches: func(_ uint64, in isa.Inst) bool { return !*enough && in.Op.Info().Unit == isa.VectorConfig },
		Before: func(pc uint64, _ *isa.Inst) {
			f.vsetvlis[f.ThreadID()] = pc
			if *enough {
				f.WatchAgain(pc)
			}
		},
	})
}

func (f *lightFollower) Step(pc uint64) sanitize.Step {
	v := f.Vector()
	return sanitize.Step{PC: pc, VL: v.VL, VType: v.VType, Vsetvli: f.vsetvlis[f.ThreadID()]}
}

func (f *lightFollower) Stack(pc uint64) []uint64 { return stackAt(f.Machine, pc) }

// stackAt returns pc, which is the running thread's, and then the addresses of the calls that led to it.
func stackAt(m *sim.Machine, pc uint64) []uint64 {
	const maxFrames = 32
	stack := []uint64{pc}
	for i, frame := range m.Backtrace(maxFrames) {
		if i > 0 {
			stack = append(stack, callBefore(m, frame.PC))
		}
	}
	return stack
}

func (*lightFollower) Suspects() []sanitize.Suspect { return nil }

// watch attaches a witness. Only a deep one knows of unspecified bits and of vill, which slows a
// long run many times over.
func (c *checker) watch(m *sim.Machine, r, right *run, deep bool) *witness {
	w := &witness{program: c.program, m: m, run: r, right: right}
	if r.mix == nil && (deep || right.retired <= brief) {
		w.follower = attachTracker(m, r)
		w.watchVill()
	} else {
		w.follower = &lightFollower{m, map[int]uint64{}}
	}
	m.Observe(sim.Observer{
		Watches: isEcall,
		Before: func(pc uint64, _ *isa.Inst) {
			w.compareOutput()
			// Unwinding is slow, and only a call that may write or end the program can be a use.
			if !w.strayed && slices.Contains(writesOrEnds, m.X(a7)) && !w.writesAsExpected() {
				w.lastCall = w.Stack(pc)
			}
		},
	})
	return w
}

func attachTracker(m *sim.Machine, r *run) *sanitize.Tracker {
	if r.skipped == nil && r.from == 0 {
		return sanitize.Attach(m)
	}
	return sanitize.Attach(m, stackAt(m, m.PC())[1:]...)
}

// writesOrEnds holds the numbers of write, writev, pwrite64, sendfile, exit, exit_group, kill, tkill and tgkill.
var writesOrEnds = []uint64{64, 66, 68, 71, 93, 94, 129, 130, 131}

// writesAsExpected reports whether the system call at hand writes what the right run did next.
func (w *witness) writesAsExpected() bool {
	const write, a0, a1, a2 = 64, 10, 11, 12
	stream, size := w.m.X(a0)-1, w.m.X(a2)
	if w.m.X(a7) != write || stream > 1 {
		return false
	}
	rest := streams(w.right)[stream][w.agreed[stream]:]
	if size > uint64(len(rest)) {
		return false
	}
	text := make([]byte, size)
	return w.m.ReadMemory(w.m.X(a1), text) == nil && bytes.HasPrefix(rest, text)
}

// describe repeats a run that goes wrong, and blames the instruction at origin.
func (c *checker) describe(right, wrong *run, kind Kind, origin uint64, note string) (f Finding) {
	c.run(wrong.machine, wrong.limit(), func(m *sim.Machine, r *run) (runner, func()) {
		w := c.watch(m, r, right, false)
		w.follow(origin)
		return w.Run, func() {
			if r.Trap != nil && r.Trap.PC == origin {
				w.origin = w.Step(origin)
			}
			f = w.placed(w.finding(kind, w.origin, note))
		}
	})
	return f
}

func (w *witness) compareOutput() {
	got, want := streams(w.run), streams(w.right)
	for i := 0; i < len(got) && !w.strayed; i++ {
		w.strayed = !bytes.HasPrefix(want[i][w.agreed[i]:], got[i][w.agreed[i]:])
		w.agreed[i] = len(got[i])
	}
}

func streams(r *run) (text [2][]byte) {
	text[0], _ = r.Stdout.Text()
	text[1], _ = r.Stderr.Text()
	return text
}

// follow keeps the state at the first execution of an instruction. Another program that the first
// has started may have its own at that address, so a vector instruction goes before any other.
func (w *witness) follow(at uint64) {
	w.origin.PC = at
	seen, settled := false, false
	if light, is := w.follower.(*lightFollower); is {
		if in := w.m.InstAt(at); in.Op.Info().NeedsVType() || in.Op == isa.Invalid { // which may yet be loaded
			light.watchVsetvlis(&settled)
		}
	}
	w.m.Observe(sim.Observer{
		Watches: func(pc uint64, _ isa.Inst) bool { return pc == at && !settled },
		Before: func(pc uint64, in *isa.Inst) {
			if settled || seen && !in.Op.Info().IsVector() {
				return
			}
			seen, settled = true, in.Op.Info().IsVector()
			w.origin, w.elsewhere = w.Step(pc), nil
			w.m.WatchAgain(pc)
			if running := w.m.Loaded()[0]; !bytes.Equal(running.ELF(), w.program.ELF()) {
				w.elsewhere = new(findingAt(running, w.m, "", pc, "is in "+running.Name()))
			}
		},
	})
}

// placed corrects a finding whose origin is in another program. By the end of the run, that one's
// addresses mean nothing.
func (w *witness) placed(f Finding) Finding {
	if w.elsewhere != nil {
		f.Origin, f.Use = w.elsewhere.Origin, w.elsewhere.Use
		f.Read, f.Lane = nil, nil
	}
	return f
}

func isAt(at uint64) func(uint64, isa.Inst) bool {
	return func(pc uint64, _ isa.Inst) bool { return pc == at }
}

func (w *witness) place(pc uint64) Place { return placeOf(w.program, w.m, pc) }

func placeOf(program *sim.Program, m *sim.Machine, pc uint64) Place {
	at := outOfHeaders(program, m.Locate(pc))
	p := Place{
		PC: pc, Function: at.Function, Offset: at.Offset, File: at.File, Line: at.Line,
		Instruction: m.InstAt(pc).At(pc),
	}
	if name := m.CodeName(pc); p.Function == "" && name != "(unknown)" {
		p.Library = strings.Trim(name, "()")
	}
	return p
}

func (w *witness) step(s sanitize.Step, note string) Step {
	step := Step{Place: w.place(s.PC), Note: note}
	if w.m.InstAt(s.PC).Op.Info().NeedsVType() && !s.VType.Ill() && s.Vsetvli != 0 {
		set := w.place(s.Vsetvli)
		step.VL, step.VType = &s.VL, s.VType.String()
		step.Vsetvli = &set
	}
	return step
}

// use describes a stack. Its place is the innermost that has a source line, if any has.
func (w *witness) use(stack []uint64, note string) (use Use) {
	for _, pc := range stack {
		use.Backtrace = append(use.Backtrace, w.place(pc))
	}
	use.Note = note
	if len(stack) > 0 {
		use.Place = use.Backtrace[max(slices.IndexFunc(use.Backtrace, func(p Place) bool { return p.File != "" }), 0)]
	}
	return use
}

// finding returns a finding whose use is where the run is first seen to go wrong.
func (w *witness) finding(kind Kind, origin sanitize.Step, note string) Finding {
	f := Finding{Kind: kind, Origin: w.step(origin, note)}
	w.compareOutput()
	switch {
	case w.strayed:
		f.Use = w.use(w.lastCall, "writes the first output that differs")
	case w.run.Trap != nil:
		f.Use = w.use(w.Stack(w.run.Trap.PC), "traps")
	case w.run.Unfinished():
		f.Use = w.use(w.Stack(w.m.PC()), "is still running")
	default:
		f.Use = w.use(w.lastCall, "ends the program")
	}
	return f
}

var kindAt = map[vary.Point]Kind{
	vary.VL:         VLAssumption,
	vary.FirstFault: FaultOnlyFirst,
	vary.SumOrder:   UnorderedReduction,
	vary.StoreOrder: UnorderedScatter,
	vary.KeepVL:     ReservedVsetvli,
	vary.SmallLMUL:  Vill,
	vary.Vill:       Vill,
	vary.VXRM:       UnsetVXRM,
	vary.Registers:  UninitializedRegister,
	vary.Clobber:    ClobberedState,
	vary.Tail:       TailAgnostic,
	vary.Inactive:   MaskAgnostic,
	vary.MaskTail:   MaskTail,
}

// blame describes the site that made this run differ. earlier are the reference's suspects.
func (w *witness) blame(site vary.Site, earlier []sanitize.Suspect) Finding {
	if site.Point == vary.Vill && w.vill.needer != 0 {
		return w.villFinding()
	}
	for _, suspect := range slices.Concat(earlier, w.Suspects()) {
		if suspect.Site == site {
			return w.suspected(suspect)
		}
	}
	origin, note := w.origin, ""
	switch site.Point {
	case vary.Registers:
		origin, note = sanitize.Step{}, fmt.Sprintf("v%d is read before it is written", site.At)
	case vary.SmallLMUL:
		note = mayBeRefused
	}
	f := w.finding(kindAt[site.Point], origin, note)
	w.explainOverlap(&f, origin)
	return f
}

// groupOf returns the registers that are read as one operand with a register that was never written.
// They are one fault, though at a great VLEN another instruction may be the first to read some.
func (w *witness) groupOf(site vary.Site, earlier []sanitize.Suspect) (group []vary.Site) {
	suspects := slices.Concat(w.Suspects(), earlier)
	i := slices.IndexFunc(suspects, func(s sanitize.Suspect) bool { return s.Site == site })
	if i < 0 {
		return nil
	}
	origin := suspects[i].Origin
	in := w.m.InstAt(origin.PC)
	for _, o := range in.Op.Info().Operands {
		g := in.Group(&o, origin.VType)
		if o.Kind != isa.VReg || !o.Read || site.At-uint64(g.Reg) >= uint64(g.Regs()) {
			continue
		}
		for reg := range g.Regs() {
			group = append(group, vary.Site{Point: vary.Registers, At: uint64(int(g.Reg) + reg)})
		}
	}
	return group
}

func (w *witness) suspected(s sanitize.Suspect) Finding {
	var note string
	switch s.Site.Point {
	case vary.Registers:
		note = fmt.Sprintf("v%d was never written", s.Site.At)
	case vary.Clobber:
		note = "leaves every vector register unspecified"
	case vary.Inactive:
		note = "the masked-off lanes are agnostic"
	default:
		note = "the tail is agnostic"
	}
	f := w.finding(kindAt[s.Site.Point], s.Origin, note)
	if s.Use != "" {
		f.Use = w.use(s.Stack, "the bits reach "+s.Use)
	}
	f.VLEN = w.run.vlen
	w.explainOverlap(&f, s.Origin)
	if s.Read.PC != 0 {
		read := w.step(s.Read, fmt.Sprint("reads lane ", s.Lane))
		f.Read, f.Lane = &read, &s.Lane
	}
	return f
}
