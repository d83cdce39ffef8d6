package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/lanes"
	"github.com/rvsim/rvsim/internal/observers/heap"
	"github.com/rvsim/rvsim/internal/observers/libc"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// access is what an inspection keeps for a vector load or store.
type access struct {
	planner
	heap.Lease
	// These say that it is excused, or has been blamed already.
	mayOverrun, mayMisalign bool
}

// watchAccesses checks every execution of every vector access. Most are left to translated code,
// which has only to see that they stay where the one before was.
func (i *inspection) watchAccesses() {
	type identity struct {
		space sim.AddressSpace
		pc    uint64
		in    isa.Inst
	}
	const near = 64 // bytes
	all := map[identity]*access{}
	var latest identity
	find := func(pc uint64, in isa.Inst) *access {
		id := identity{i.m.AddressSpace(), pc, in}
		if all[id] == nil {
			all[id] = i.newAccess(pc, in)
			if id.space == latest.space && pc-latest.pc <= near && all[latest] != nil {
				all[latest].Next = &all[id].Lease
			}
			latest = id
		}
		return all[id]
	}
	i.m.Observe(sim.Observer{
		Watches: accessesVectors,
		Within:  func(pc uint64, in isa.Inst) *sim.Bounds { return &find(pc, in).Bounds },
		Bind: func(pc uint64, in isa.Inst) func(uint64, *isa.Inst) {
			a := find(pc, in)
			return func(pc uint64, in *isa.Inst) { i.checkAccess(a, pc, in) }
		},
	})
}

func accessesVectors(_ uint64, in isa.Inst) bool { return movesData(in.Op.Info()) }

func (i *inspection) newAccess(pc uint64, in isa.Inst) *access {
	// The C library knows the allocator, and reads past the end where that is safe.
	knowsBetter := in.Op.Info().Unit == isa.VectorLoad && libc.Holds(i.m, pc)
	followsPointers := in.Op.Info().Lanes == isa.Indexed && in.Rs1 == 0
	return &access{mayOverrun: knowsBetter || followsPointers, mayMisalign: i.hasZicclsm}
}

func (i *inspection) checkAccess(a *access, pc uint64, in *isa.Inst) {
	p := a.under(in, i.m.Vector().VType)
	if p == nil {
		return
	}
	base := i.m.X(in.Rs1)
	if !a.mayOverrun {
		i.heap.Renew(&a.Lease, base)
		a.mayOverrun = !a.keepsToLease(p, base, i.m.Vector().VL) && i.checkBounds(pc, p)
	}
	if a.mayOverrun {
		a.Low, a.High = 0, math.MaxUint64
	}
	a.mayMisalign = a.mayMisalign || i.checkAlignment(pc, p)
	a.Misaligned |= uint64(p.Data.EEW.Bytes() - 1)
	if a.mayMisalign {
		a.Misaligned = 0
	}
}

// keepsToLease is a quick way to tell that of the usual access.
func (a *access) keepsToLease(p *lanes.Plan, base, vl uint64) bool {
	return p.Lanes == isa.UnitStride && a.Low <= base && base < a.High && vl*uint64(p.SegmentSize()) <= a.High-base
}

// planner keeps an instruction's plan for the vtype that it last ran under.
type planner struct {
	plan         lanes.Plan
	known, legal bool
}

// under returns nil if the instruction is illegal.
func (p *planner) under(in *isa.Inst, t vstate.VType) *lanes.Plan {
	if !p.known || p.plan.VType != t {
		*p = planner{plan: lanes.Plan{VType: t}, known: true, legal: in.Check(t) == nil}
		if p.legal {
			p.plan = lanes.PlanOf(in, t)
		}
	}
	if !p.legal {
		return nil
	}
	return &p.plan
}

func (i *inspection) checkBounds(pc uint64, p *lanes.Plan) (faulty bool) {
	o, found := i.heap.Check(p)
	if !found {
		return false
	}
	verb := "reads"
	if p.Unit == isa.VectorStore {
		verb = "writes"
	}
	note := fmt.Sprintf("lane %d %s at offset %d of a block of %d bytes", o.Lane, verb, o.Offset, o.Size)
	if f := i.add(HeapOverrun, pc, note, ""); f != nil {
		f.Lane, f.Machine = &o.Lane, &Machine{VLEN: f.VLEN}
		f.Use.Place, f.Use.Note = placeOf(i.program, i.m, callBefore(i.m, o.ReturnTo)), "allocates the block"
	}
	return true
}

// callBefore returns the address of the call that returns to an address.
func callBefore(m *sim.Machine, returnTo uint64) uint64 {
	if in := m.InstAt(returnTo - 4); in.Size == 4 && in.Op.Info().Unit == isa.Jump {
		return returnTo - 4
	}
	return returnTo - 2
}

func (i *inspection) checkAlignment(pc uint64, p *lanes.Plan) (faulty bool) {
	rs1, rs2, size := i.m.X(p.Rs1), i.m.X(p.Rs2), uint64(p.Data.EEW.Bytes())
	if size == 1 || p.Lanes != isa.Indexed && (rs1|p.Stride(rs2))%size == 0 {
		return false
	}
	for addr := range p.Accesses(i.m.Vector(), rs1, rs2) {
		if addr%size != 0 {
			i.add(Misaligned, pc, fmt.Sprintf("%#x is not aligned to its %d-byte element", addr, size), "")
			return true
		}
	}
	return false
}

// confirmAlignment keeps the misaligned accesses only if the program cannot cope with their trapping.
func (c *checker) confirmAlignment(findings []Finding, reference *run) []Finding {
	misaligned := func(f Finding) bool { return f.Kind == Misaligned }
	if !slices.ContainsFunc(findings, misaligned) {
		return findings
	}
	strict := c.run(machine{vlen: reference.vlen, trapMisaligned: true}, c.limitFor(reference), nil)
	if c.compare(reference, strict) == same {
		return slices.DeleteFunc(findings, misaligned)
	}
	for n := range findings {
		if f := &findings[n]; misaligned(*f) {
			f.Machine, f.Effect = c.described(strict.machine), effect(reference, strict)
			if strict.Trap == nil || strict.Trap.PC != f.Origin.PC {
				f.Effect = "a machine may raise SIGBUS here"
			}
		}
	}
	return findings
}
