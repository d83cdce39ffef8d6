package region

import (
	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// block is a run of instructions that is entered only at its start.
type block struct {
	site   *Site // nil if the interpreter never started here
	insts  []Inst
	weight int
	// next lists where control may go, a branch's fall-through first, and succs the blocks there
	// that belong to the region.
	next  []uint64
	succs [2]*block

	needed, written Parts
	live            Parts // needed here or later, before being written
	loopsToEntry    bool
}

const maxBlockInsts = 256

func (b *builder) decode(pc uint64) *block {
	bl := &block{site: b.site(pc)}
	for {
		in, ok := b.Fetch(pc)
		if !ok {
			break
		}
		bl.insts = append(bl.insts, in)
		needed, written := effect(&in.Inst)
		bl.needed |= needed &^ bl.written
		bl.written |= written
		if next, ends := successors(&in); ends {
			bl.next = next
			return bl
		}
		if pc = in.Next(); len(bl.insts) == maxBlockInsts || b.site(pc) != nil {
			break
		}
	}
	bl.next = []uint64{pc}
	return bl
}

// successors reports whether an instruction ends its block, and where control may then go.
func successors(in *Inst) (next []uint64, ends bool) {
	switch in.Op {
	case isa.Invalid, isa.JALR, isa.ECALL, isa.EBREAK, isa.FENCE_I, isa.VSETVL:
		return nil, true
	case isa.JAL:
		return []uint64{in.PC + uint64(in.Imm)}, true
	case isa.VSETVLI, isa.VSETIVLI:
		if !vstate.VType(in.Imm).Supported() {
			return nil, true
		}
		if ReadsAVL(&in.Inst) {
			return []uint64{in.Next()}, true
		}
	}
	if in.Op.Info().Unit == isa.Branch {
		return []uint64{in.Next(), in.PC + uint64(in.Imm)}, true
	}
	return nil, false
}

// discover decodes the blocks that have run and that can be reached from pc without a call,
// nearest first.
func (b *builder) discover(pc uint64) []*block {
	entry := b.decode(pc)
	entry.weight = max(entry.site.Visits, 1)
	blocks, byPC, size := []*block{entry}, map[uint64]*block{pc: entry}, len(entry.insts)
	for i := 0; i < len(blocks); i++ {
		from := blocks[i]
		for j, pc := range from.next {
			if len(from.insts) == 0 || !b.follows(from, pc) {
				continue
			}
			if byPC[pc] == nil && size < maxInsts {
				to := b.decode(pc)
				if len(to.insts) == 0 {
					continue
				}
				if to.weight = from.weight; len(from.next) > 1 {
					to.weight = max(to.site.Visits, 1)
				}
				blocks, byPC[pc], size = append(blocks, to), to, size+len(to.insts)
			}
			from.succs[j] = byPC[pc]
		}
	}
	return blocks
}

func (b *builder) follows(from *block, pc uint64) bool {
	last := &from.insts[len(from.insts)-1]
	isCall := last.Op == isa.JAL && last.Rd != 0
	return !isCall && (len(from.next) == 1 || b.site(pc) != nil)
}

// analyse finds which parts of the shape matter at each block. It also cuts off the blocks that
// have regions of their own, unless they share a loop with the entry.
func analyse(blocks []*block) {
	blocks[0].loopsToEntry = true
	for changed := true; changed; {
		changed = false
		for i := len(blocks) - 1; i >= 0; i-- {
			bl := blocks[i]
			live, loops := bl.needed, bl.loopsToEntry
			for _, s := range bl.succs {
				if s != nil {
					live, loops = live|s.live&^bl.written, loops || s.loopsToEntry
				}
			}
			changed = changed || live != bl.live || loops != bl.loopsToEntry
			bl.live, bl.loopsToEntry = live, loops
		}
	}
	for _, bl := range blocks {
		for i, s := range bl.succs {
			if s != nil && s.site != nil && s.site.Translated && !s.loopsToEntry {
				bl.succs[i] = nil
			}
		}
	}
}
