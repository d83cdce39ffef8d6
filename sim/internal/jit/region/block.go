package region

import (
	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

// Flow says how control leaves a block.
type Flow uint8

// The flows.
const (
	Direct   Flow = iota // by one of its edges
	Expected             // by its one edge, unless its indirect jump turns out to go elsewhere
	Call                 // to a function, which is expected to return to its one edge
	Return               // to a caller outside the region
	Indirect             // to any address
)

// block is a run of instructions that is entered only at its start.
type block struct {
	site  *Site // nil if the interpreter never started here
	frame *frame
	insts []Inst
	rest  []Inst // those that follow in the interpreter's block
	flow  Flow
	arm   Arm
	// callee is where a call goes, or nearly always has gone, or zero.
	callee uint64
	// ways lists where control may go, a branch's fall-through first.
	ways   []way
	weight int // grows with how often the block has run

	needed, written Parts
	live            Parts // needed here or later, before being written
	affectsShape    bool
	loopsToEntry    bool

	twin     *block // for the same site, in another frame
	versions *Node
}

// way is an edge between blocks.
type way struct {
	pc     uint64
	site   *Site
	to     *block // nil if it leaves the region
	weight int
}

func (bl *block) pc() uint64 { return bl.insts[0].PC }

func (bl *block) last() *Inst { return &bl.insts[len(bl.insts)-1] }

// siteBlock makes the block that starts at a site. It returns nil if none of it may be translated.
func (b *Builder) siteBlock(s *Site, f *frame) *block {
	insts, pc := b.insts.Take(s.Block.Len()), s.PC
	for i := range insts {
		if !b.Admits(s, i) {
			insts = insts[:i]
			break
		}
		in, word := s.Block.At(i)
		insts[i] = Inst{Inst: *in, PC: pc, Word: word, Bounds: s.Block.Bounds(i)}
		pc += uint64(in.Size)
	}
	if len(insts) == 0 {
		return nil
	}
	bl := b.newBlock(s, insts, f)
	if s.block == nil {
		b.sites = append(b.sites, s)
	}
	bl.twin, s.block = s.block, bl
	return bl
}

// newBlock makes a block of as many of the instructions as belong together.
func (b *Builder) newBlock(s *Site, insts []Inst, f *frame) *block {
	bl := b.blockSlab.New()
	bl.site, bl.frame = s, f
	for i := range insts {
		in := &insts[i]
		if AffectsShape(in.Op.Info().Unit) {
			needed, written := effect(&in.Inst)
			bl.needed |= needed &^ bl.written
			bl.written |= written
			bl.affectsShape = true
		}
		// The interpreter's blocks overlap where a jump leads into one. Quick code has both copies.
		if i == len(insts)-1 || endsBlock(in) || b.tier == Optimised && b.Sites.Find(in.Next()) != nil {
			bl.insts, bl.rest = insts[:i+1], insts[i+1:]
			break
		}
	}
	b.findWays(bl)
	b.blocks = append(b.blocks, bl)
	b.size += len(bl.insts)
	return bl
}

// endsBlock reports whether an instruction that is no jump needs to be last.
func endsBlock(in *Inst) bool { return stops(in) || ReadsAVL(&in.Inst) || in.Op == isa.VSETVL }

// stops reports whether what follows an instruction is for the engine to decide.
func stops(in *Inst) bool {
	switch in.Op {
	case isa.Invalid, isa.ECALL, isa.EBREAK, isa.FENCE_I:
		return true
	case isa.VSETVLI, isa.VSETIVLI:
		return !vstate.VType(in.Imm).Supported()
	}
	return false
}

// isLink reports whether the calling convention keeps return addresses in a register.
func isLink(r uint8) bool {
	const ra, t0 = 1, 5
	return r == ra || r == t0
}

func isCall(in *isa.Inst) bool { return (in.Op == isa.JAL || in.Op == isa.JALR) && isLink(in.Rd) }

func isReturn(in *isa.Inst) bool { return in.Op == isa.JALR && in.Rd == 0 && isLink(in.Rs1) }

// target returns where the jump that ends a block goes, if that is fixed.
func (bl *block) target() (pc uint64, fixed bool) {
	in := bl.last()
	if in.Op == isa.JAL {
		return in.PC + uint64(in.Imm), true
	}
	if len(bl.insts) < 2 {
		return 0, false
	}
	upper := &bl.insts[len(bl.insts)-2]
	pc = (upper.PC + uint64(int32(upper.Imm<<12)) + uint64(in.Imm)) &^ 1
	return pc, upper.Op == isa.AUIPC && upper.Rd == in.Rs1 && upper.Rd != 0
}

// findWays sets a block's flow and where it may go.
func (b *Builder) findWays(bl *block) {
	in := bl.last()
	switch unit := in.Op.Info().Unit; {
	case stops(in):
	case unit == isa.Branch:
		b.setWays(bl, Direct, in.Next(), in.PC+uint64(in.Imm))
	case unit == isa.Jump:
		b.findJump(bl)
	default:
		b.setWays(bl, Direct, in.Next())
	}
}

func (b *Builder) findJump(bl *block) {
	in := bl.last()
	target, fixed := bl.target()
	if !fixed {
		target = 0
		if b.tier == Optimised {
			target = bl.site.usualTarget()
		}
	}
	switch {
	case isCall(&in.Inst):
		b.setWays(bl, Call, in.Next())
		bl.callee = target
	case fixed:
		b.setWays(bl, Direct, target)
	case bl.frame != nil && isReturn(&in.Inst):
		b.setWays(bl, Expected, bl.frame.returnPC)
	case bl.frame != nil: // such as a stub of the dynamic linker's, whose target returns in its place
		b.setWays(bl, Call, bl.frame.returnPC)
		bl.callee = target
	case target != 0:
		b.setWays(bl, Expected, target)
	case isReturn(&in.Inst):
		bl.flow = Return
	default:
		bl.flow = Indirect
	}
}

func (b *Builder) setWays(bl *block, flow Flow, pcs ...uint64) {
	bl.flow, bl.ways = flow, b.ways.Take(len(pcs))
	for i, pc := range pcs {
		bl.ways[i] = way{pc: pc, site: b.Sites.Find(pc)}
	}
}
