package vary

import (
	"math/rand/v2"
	"slices"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/observers/libc"
	"github.com/rvsim/rvsim/internal/vstate"
	"github.com/rvsim/rvsim/sim"
)

// Screen takes choices everywhere while watching as few instructions as it can, so that the translator
// runs the rest. It cannot say which sites came up, and keeps to Only and Except only roughly. A vsetvli
// that sets vill is left to do so.
//
// It hands to observe the observers with which the machine is legal whichever executions they see. The
// function that it returns ends the screen; an observer must not call that.
func Screen(m *sim.Machine, seed uint64, choices []Choice, observe func(sim.Observer)) (stop func()) {
	s := &screen{m: m, random: rand.New(rand.NewPCG(seed, 0))}
	usual := m.Vector().Config
	config := usual
	fillsOnes := func(c Choice) bool { return c.Point >= Tail && c.Style == Ones }
	if len(choices)-len(slices.DeleteFunc(slices.Clone(choices), fillsOnes)) == int(numPoints-Tail) {
		config.Agnostic = vstate.FillOnes
	}
	var lengths, others []Choice
	var keeping []uint64
	for _, c := range choices {
		switch c.Point {
		case VL:
			if c.Style != Less && c.Multiple == 0 {
				config.VLPolicy, config.Seed = vlPolicies[c.Style], seed
			}
			if config.VLPolicy == vstate.VLMax || len(c.Except) > 0 {
				lengths = append(lengths, c)
			}
		case Registers:
			s.spoilRegisters(c)
		case VXRM:
			if c.Except == nil {
				m.SetCSR(isa.VXRM, roundDown)
			}
		case Clobber: // which sets vill too
			s.undiscarded = append(s.undiscarded, c.Except...)
			observe(s.discarder(c.Style))
		case Vill:
			s.undiscarded = append(s.undiscarded, c.Except...)
		case KeepVL, SmallLMUL:
		default:
			if fillsOnes(c) && config.Agnostic == vstate.FillOnes {
				keeping = append(keeping, c.Except...)
			} else {
				others = append(others, c)
			}
		}
	}
	m.SetPolicies(config)
	granter, rest := newVariation(m, seed, lengths), newVariation(m, seed, others)
	granter.amends = config.VLPolicy != vstate.VLMax
	if lengths != nil {
		m.Observe(granter.observer())
	}
	if keeping != nil {
		m.Observe(s.keeper(keeping))
	}
	observe(rest.observer())
	return func() {
		s.stopped, granter.stopped = true, true
		m.SetPolicies(usual)
		rest.Stop()
	}
}

type screen struct {
	m           *sim.Machine
	random      *rand.Rand
	stopped     bool
	undiscarded []uint64 // the entries and system calls that are spared
}

func (s *screen) spoilRegisters(c Choice) {
	for reg := range uint8(32) {
		if !slices.Contains(c.Except, uint64(reg)) {
			spoil(s.m.Vector().Bytes(vstate.Group{Reg: reg}), c.Style, s.random)
		}
	}
}

// discarder spoils the vector state on the way into the kernel or the C library. It then sets vill,
// which also tells whether there is anything to spoil the next time.
//
// A test's driver may use up the samples of a function such as memcpy, so it also watches the calls
// that vector functions make, each of which has samples of its own.
func (s *screen) discarder(style Style) sim.Observer {
	library, callers := libc.New(s.m), newConfiguring(s.m)
	discards := func(pc uint64, in isa.Inst) bool {
		return (in.Op == isa.ECALL || library.Enters(pc, in)) && !slices.Contains(s.undiscarded, pc)
	}
	return sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool {
			if in.Op.Info().Unit == isa.Jump && in.Rd == ra && callers.hold(pc) {
				entry, known := libc.Callee(s.m, pc, in)
				return !s.stopped && known && !slices.Contains(s.undiscarded, entry)
			}
			return !s.stopped && discards(pc, in)
		},
		Before: func(uint64, *isa.Inst) {
			if v := s.m.Vector(); !v.VType.Ill() {
				spoil(v.Regs, style, s.random)
				s.m.SetVill(discarded)
			}
		},
	}
}

// keeper leaves the agnostic lanes of some instructions undisturbed, on a machine that fills them.
func (s *screen) keeper(at []uint64) sim.Observer {
	return sim.Observer{
		Watches: func(pc uint64, in isa.Inst) bool {
			r := in.Op.Info()
			return !s.stopped && r.Unit > isa.VectorConfig && r.Operands[0].Write && slices.Contains(at, pc)
		},
		Before: func(uint64, *isa.Inst) { s.m.Vector().Config.Agnostic = vstate.FillUndisturbed },
		After:  func(uint64, *isa.Inst) { s.m.Vector().Config.Agnostic = vstate.FillOnes },
	}
}
