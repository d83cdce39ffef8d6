package opt

import (
	"math"
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/cost"
	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
	"github.com/rvsim/rvsim/compiler/internal/ssa/alias"
	"github.com/rvsim/rvsim/internal/isa"
)

const (
	maxSegmentRegisters = 8
	// maxSegmentChecks is the most pairs of accesses that are tested for overlap before a loop.
	maxSegmentChecks = 6
)

// A segment is what the copies of a strided access become when each is one element on from the last, as in a walk
// over the columns of a matrix. It visits each row once, where they would each visit every row.
// A load takes the place of the first copy, and a store that of the last.
type segment struct {
	op      isa.Op
	stride  *ssa.Value
	tuple   *ssa.Value
	address *ssa.Value // of the first field
}

// dataType returns the type that a vector access loads or stores.
func dataType(access *ssa.Value) ssa.Type {
	if access.WritesMemory() {
		return storedValue(access).Type
	}
	return access.Type
}

func newSegment(access *ssa.Value, fields int) *segment {
	form, t := access.Vector().MemoryForm(), dataType(access)
	form.Fields = fields
	return &segment{op: form.Op(), stride: laneStride(access), tuple: access.Block.Func.Undef(ssa.Tuple(t.Elem(), t.LMUL(), fields))}
}

// addField appends to a block what stands for copy number n of the access, and returns that copy's result.
func (s *segment) addField(to *ssa.Block, access *ssa.Value, n int) *ssa.Value {
	b, inst, t := ssa.At(to, access.Pos), access.Vector(), s.tuple.Type
	inst.Op = s.op
	if n == 0 {
		s.address = access.Args[inst.AddressArg()]
	}
	args := ssa.VectorArgs{AVL: access.Args[ssa.ArgAVL], Operands: []*ssa.Value{s.address, s.stride}}
	if access.ReadsMemory() {
		if n == 0 {
			s.tuple = b.Vector(inst, t, args)
		}
		return b.Extract(t.Field(), s.tuple, n)
	}
	s.tuple = b.Insert(s.tuple, n, storedValue(access))
	if n == t.Fields()-1 {
		args.Operands = slices.Insert(args.Operands, 0, s.tuple)
		b.Vector(inst, ssa.Void, args)
	}
	return nil
}

// chooseSegments changes u to make segments, if the core is quicker with them.
func (u *unrolling) chooseSegments(a *scev.Analysis, aliases *alias.Analysis, core *cost.Core, body cost.Body) {
	var sweeps, columns []*sweep
	for _, v := range u.Header.Values {
		if !v.ReadsMemory() && !v.WritesMemory() {
			continue
		}
		s := newSweep(u.Loop, a, v)
		sweeps = append(sweeps, s)
		if s.walksColumns() {
			columns = append(columns, s)
		}
	}
	if len(columns) == 0 {
		return
	}
	cycles := func(copies int) float64 { return u.cyclesWithSegments(columns, copies, core, body) }
	copies := bestCopies(u.Loop, cycles)
	if copies == 1 || cycles(copies) >= worthwhile*body.Cycles(u.copies) {
		return
	}
	pairs, ok := mustNotMeet(a, sweeps, aliases)
	if !ok {
		return
	}
	b := ssa.At(u.Preheader, u.Header.Term.Pos)
	unsafe := b.Const(ssa.I1, 0)
	for _, pair := range pairs {
		unsafe = b.Binary(ssa.OpOr, unsafe, pair[0].extent(b, a).meets(b, pair[1].extent(b, a)))
	}
	u.copies, u.segments = copies, map[*ssa.Value]*segment{}
	for _, s := range columns {
		u.segments[s.Value] = newSegment(s.Value, copies)
		if s.WritesMemory() { // its rows must not run into each other
			unsafe = b.Binary(ssa.OpOr, unsafe, isShorter(b, laneStride(s.Value), int64(copies)*s.size))
		}
	}
	u.safe = b.Not(unsafe)
}

// cyclesWithSegments returns the time of an iteration, which is endless if the segments do not fit the registers.
func (u *unrolling) cyclesWithSegments(columns []*sweep, fields int, core *cost.Core, body cost.Body) float64 {
	cycles, registers := body.Cycles(1), ssa.VectorPressure(u.Blocks)
	if fields == 1 {
		return cycles
	}
	for _, column := range columns {
		s := newSegment(column.Value, fields)
		registers += s.tuple.Type.Registers() - s.tuple.Type.GroupRegisters()
		if s.tuple.Type.Registers() > maxSegmentRegisters || registers > vectorBudget {
			return math.Inf(1)
		}
		cycles -= core.OfValue(column.Value).Busy - core.Of(s.op, column.Vector().VType()).Busy/float64(fields)
	}
	return cycles
}

// mustNotMeet returns the accesses that segments would reorder, and that may overlap. It fails if no test before the
// loop could clear them.
func mustNotMeet(a *scev.Analysis, sweeps []*sweep, aliases *alias.Analysis) (pairs [][2]*sweep, ok bool) {
	for i, later := range sweeps {
		for _, earlier := range sweeps[:i] {
			switch {
			case !earlier.walksColumns() && !later.walksColumns():
			case !mayClobber(aliases, earlier.Value, later.Value) && !mayClobber(aliases, later.Value, earlier.Value):
			case later.putsBack(earlier):
			case earlier.start == nil || later.start == nil || a.Sub(earlier.start, later.start).Kind == scev.Const:
				return nil, false
			default:
				pairs = append(pairs, [2]*sweep{earlier, later})
			}
		}
	}
	return pairs, len(pairs) <= maxSegmentChecks
}
