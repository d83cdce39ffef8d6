package opt

import (
	"slices"

	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// variable is a stack slot that is only loaded and stored whole, with one type.
type variable struct {
	typ     ssa.Type
	stores  []*ssa.Block
	exposed bool // some block loads it before storing it
	escapes bool
	current *ssa.Value
}

// promote turns variables into SSA values, by Cytron's method.
func promote(f *ssa.Func) {
	variables, bySlot := findVariables(f)
	if len(variables) == 0 {
		return
	}
	dom := f.Dominators()
	r := renamer{bySlot: bySlot, phis: placePhis(f, dom, variables)}
	for _, x := range variables {
		x.current = f.Undef(x.typ)
	}
	dom.Walk(r.enter, r.leave)
	f.Sweep()
}

func findVariables(f *ssa.Func) ([]*variable, []*variable) {
	var variables []*variable
	bySlot := make([]*variable, f.NumValues())
	for v := range f.Values() {
		for i, a := range v.Args {
			if a.Op != ssa.OpSlot {
				continue
			}
			if bySlot[a.ID] == nil {
				bySlot[a.ID] = &variable{typ: accessType(v)}
				variables = append(variables, bySlot[a.ID])
			}
			bySlot[a.ID].note(v, i)
		}
	}
	return slices.DeleteFunc(variables, func(x *variable) bool { return x.escapes }), bySlot
}

// accessType returns what a plain load or store moves, and Void for any other instruction.
func accessType(v *ssa.Value) ssa.Type {
	switch {
	case v.Has(ssa.Volatile):
		return ssa.Void
	case v.Op == ssa.OpLoad:
		return v.Type
	case v.Op == ssa.OpStore:
		return v.Args[1].Type
	}
	return ssa.Void
}

// note records that the variable's address is operand number i of v.
func (x *variable) note(v *ssa.Value, i int) {
	storedHere := len(x.stores) > 0 && x.stores[len(x.stores)-1] == v.Block
	switch {
	case i != 0 || x.typ == ssa.Void || accessType(v) != x.typ:
		x.escapes = true
	case storedHere:
	case v.Op == ssa.OpStore:
		x.stores = append(x.stores, v.Block)
	default:
		x.exposed = true
	}
}

func dominanceFrontiers(f *ssa.Func, dom *ssa.DomTree) [][]*ssa.Block {
	frontiers := make([][]*ssa.Block, f.NumBlocks())
	for _, b := range dom.Order {
		for _, p := range b.Preds {
			for ; p != dom.Parent(b); p = dom.Parent(p) {
				if known := frontiers[p.ID]; len(known) > 0 && known[len(known)-1] == b {
					break
				}
				frontiers[p.ID] = append(frontiers[p.ID], b)
			}
		}
	}
	return frontiers
}

type variablePhi struct {
	variable *variable
	phi      *ssa.Value
}

// placePhis returns, by block ID, the phis that it adds on each variable's iterated frontier.
func placePhis(f *ssa.Func, dom *ssa.DomTree, variables []*variable) [][]variablePhi {
	frontiers := dominanceFrontiers(f, dom)
	phis := make([][]variablePhi, f.NumBlocks())
	for _, x := range variables {
		for work := x.stores; x.exposed && len(work) > 0; work = work[1:] {
			for _, b := range frontiers[work[0].ID] {
				if placed := phis[b.ID]; len(placed) > 0 && placed[len(placed)-1].variable == x {
					continue
				}
				phi := f.NewValue(ssa.OpPhi, x.typ, make([]*ssa.Value, len(b.Preds))...)
				phi.Block = b
				phis[b.ID] = append(phis[b.ID], variablePhi{x, phi})
				work = append(work, b)
			}
		}
	}
	return phis
}

// renamer walks the dominator tree, knowing each variable's current value.
type renamer struct {
	bySlot []*variable
	phis   [][]variablePhi
	undo   []assignment // the values that were current before
	marks  []int        // the length of undo at each block being visited
}

type assignment struct {
	variable *variable
	value    *ssa.Value
}

func (r *renamer) assign(x *variable, v *ssa.Value) {
	r.undo = append(r.undo, assignment{x, x.current})
	x.current = v
}

func (r *renamer) enter(b *ssa.Block) {
	r.marks = append(r.marks, len(r.undo))
	var phis []*ssa.Value
	for _, p := range r.phis[b.ID] {
		r.assign(p.variable, p.phi)
		phis = append(phis, p.phi)
	}
	for _, v := range b.Values {
		r.access(v)
	}
	b.Values = slices.Insert(b.Values, 0, phis...)
	for _, s := range b.Succs {
		if len(r.phis[s.ID]) == 0 {
			continue
		}
		i := s.PredIndex(b)
		for _, p := range r.phis[s.ID] {
			p.phi.Args[i] = p.variable.current
		}
	}
}

func (r *renamer) access(v *ssa.Value) {
	if accessType(v) == ssa.Void || v.Args[0].Op != ssa.OpSlot {
		return
	}
	switch x := r.bySlot[v.Args[0].ID]; {
	case x.escapes:
	case v.Op == ssa.OpLoad:
		v.ReplaceWith(x.current)
	default:
		r.assign(x, v.Args[1])
		v.Remove()
	}
}

func (r *renamer) leave(*ssa.Block) {
	mark := r.marks[len(r.marks)-1]
	for _, a := range slices.Backward(r.undo[mark:]) {
		a.variable.current = a.value
	}
	r.undo, r.marks = r.undo[:mark], r.marks[:len(r.marks)-1]
}
