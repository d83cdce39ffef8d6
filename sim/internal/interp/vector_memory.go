package interp

import (
	"fmt"
	"unsafe"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/sim/internal/hart"
	"github.com/rvsim/rvsim/sim/internal/mem"
	"github.com/rvsim/rvsim/vstate"
)

func memoryDriver(p *plan) driver {
	if p.Lanes == isa.Strided || p.Lanes == isa.Indexed || p.Operands[0].Fields > 1 {
		return elementDrivers[p.d.EEW](p)
	}
	general := transferring(p, func(c *core, lo, hi int) (int, *hart.Stop) {
		size := p.d.EEW
		addr, regs := c.X[p.Rs1]+uint64(lo)<<size, c.V.Bytes(p.d)[lo<<size:hi<<size]
		memory, stop := c.accessPrefix(addr, uint64(len(regs)), p.permission())
		n := len(memory) >> size
		memory = memory[:n<<size]
		if p.Unit == isa.VectorLoad {
			copy(regs, memory)
		} else {
			copy(memory, regs)
		}
		return lo + n, stop
	})
	if p.Lanes == isa.MaskMemory {
		return general
	}
	return shortcut(p, general)
}

// shortcut copies at once when all lanes are active and in one page.
//
//go:noinline
func shortcut(p *plan, general driver) driver {
	perm, offset, whole := p.permission(), p.dAt, p.Lanes == isa.WholeMemory
	return func(c *core) *hart.Stop {
		size := pick(whole, p.room, int(c.V.VL)) << (p.d.EEW & 3)
		start := c.mem.InPage(c.X[p.Rs1&31], uint64(size), perm)
		switch {
		case start == nil || !c.plain(p):
			return general(c)
		case perm == mem.Write:
			copy(unsafe.Slice((*byte)(start), size), at[byte](c, offset, size))
		default:
			if copy(at[byte](c, offset, size), unsafe.Slice((*byte)(start), size)); !whole {
				c.settlePlain(p)
			}
		}
		return nil
	}
}

// alignedOnly makes an access trap, before it moves anything, if an active element is misaligned.
func alignedOnly(p *plan, run driver) driver {
	address, size := addressing(p), uint64(p.d.EEW.Bytes())
	cause := pick(p.Unit == isa.VectorLoad, hart.LoadMisaligned, hart.StoreMisaligned)
	return func(c *core) *hart.Stop {
		if p.Lanes != isa.Indexed && (c.X[p.Rs1]|c.stride(p))&(size-1) == 0 {
			return run(c)
		}
		body, addr := p.Written(&c.V, 0), vstate.View[uint64](c.scratch.a)[:1]
		for lane := body.Start; lane < body.End && size > 1; lane++ {
			if address(c, addr, lane); body.Mask.Bit(lane) && addr[0]%size != 0 {
				return &hart.Stop{Cause: cause, Addr: addr[0], Reason: fmt.Sprintf("lane %d is not aligned to its %d bytes", lane, size)}
			}
		}
		return run(c)
	}
}

func (p *plan) permission() mem.Perm { return pick(p.Unit == isa.VectorLoad, mem.Read, mem.Write) }

// transferring drives a load or store. move transfers a run of lanes; after a fault it returns the
// first lane that it did not.
//
//go:noinline
func transferring(p *plan, move func(c *core, lo, hi int) (int, *hart.Stop)) driver {
	loaded := pick(p.Unit == isa.VectorLoad, p.Groups(&p.Operands[0], p.vtype), nil)
	return func(c *core) *hart.Stop {
		body := c.V.Body(p.Masked)
		switch p.Lanes {
		case isa.MaskMemory:
			body.End = (body.End + 7) / 8
		case isa.WholeMemory:
			body.End = c.V.Lanes(p.d)
		}
		for lo, hi := body.NextRun(body.Start); lo < hi; lo, hi = body.NextRun(hi) {
			lane, stop := move(c, lo, hi)
			if stop == nil {
				continue
			}
			body.End = lane
			if lane == 0 || !p.Has(isa.FirstFault) {
				for _, g := range loaded {
					c.V.SettleInactive(g, body)
				}
				c.V.VStart = uint64(lane)
				return stop
			}
			if c.V.VL = uint64(lane); body.Empty() {
				body = vstate.Body{End: lane} // it was not empty at the start, so it has a tail
			}
			break
		}
		if p.Lanes == isa.MaskMemory && !body.Empty() {
			body = vstate.Body{End: 8 * body.End}
		}
		for _, g := range loaded {
			c.V.Settle(g, body)
		}
		return nil
	}
}

// elementAccess drives the loads and stores that go lane by lane: strided, indexed and segment.
func elementAccess[T elem](p *plan) driver {
	fields, perm := p.Operands[0].Fields, p.permission()
	size, address := uint64(fields)<<p.d.EEW, addressing(p)
	return transferring(p, func(c *core, lo, hi int) (int, *hart.Stop) {
		regs, apart := vstate.View[T](c.V.Regs[int(p.Rd)*c.V.VLENB():]), c.V.Lanes(p.d)
		if stride := c.stride(p); p.Lanes != isa.Indexed && size <= stride && stride < 1<<32 {
			if memory := c.mem.Slice(c.X[p.Rs1]+uint64(lo)*stride, uint64(hi-lo-1)*stride+size, perm); memory != nil {
				for f := range fields {
					spaced(regs[f*apart+lo:f*apart+hi], memory[f<<p.d.EEW:], int(stride), perm)
				}
				return hi, nil
			}
		}
		for lo < hi {
			addrs := vstate.View[uint64](c.scratch.a)
			addrs = addrs[:min(hi-lo, len(addrs))]
			address(c, addrs, lo)
			if fields == 1 {
				n := scattered(c.mem, regs[lo:], addrs, perm)
				lo, addrs = lo+n, addrs[n:]
			}
			for _, addr := range addrs {
				var segment []T
				var stop *hart.Stop
				if start := c.mem.InPage(addr, size, perm); start != nil {
					segment = unsafe.Slice((*T)(start), fields)
				} else {
					var b []byte
					b, stop = c.accessPrefix(addr, size, perm)
					segment = vstate.View[T](b)
				}
				if stop != nil && p.Has(isa.FirstFault) && lo > 0 {
					return lo, stop // the lane becomes tail, so none of its fields is loaded
				}
				for f := range segment {
					if perm == mem.Read {
						regs[f*apart+lo] = segment[f]
					} else {
						segment[f] = regs[f*apart+lo]
					}
				}
				if stop != nil {
					return lo, stop
				}
				lo++
			}
		}
		return hi, nil
	})
}

// spaced transfers one field of lanes that neither fault nor overlap.
func spaced[T elem](lanes []T, memory []byte, stride int, perm mem.Perm) {
	start := unsafe.Pointer(&memory[0])
	if perm == mem.Read {
		for i := range lanes {
			lanes[i] = *(*T)(unsafe.Add(start, i*stride))
		}
		return
	}
	for i, x := range lanes {
		*(*T)(unsafe.Add(start, i*stride)) = x
	}
}

// scattered transfers lanes for as long as each lies in a page that permits it, and returns how many.
func scattered[T elem](m *mem.Memory, lanes []T, addrs []uint64, perm mem.Perm) int {
	for i, addr := range addrs {
		switch element := (*T)(m.InPage(addr, uint64(width[T]()/8), perm)); {
		case element == nil:
			return i
		case perm == mem.Read:
			lanes[i] = *element
		default:
			*element = lanes[i]
		}
	}
	return len(addrs)
}

func (c *core) stride(p *plan) uint64 {
	return pick(p.Lanes == isa.Strided, c.X[p.Rs2], uint64(p.Operands[0].Fields)<<p.d.EEW)
}

// addressing returns a function that fills addrs with the addresses of the lanes from lo on.
func addressing(p *plan) func(c *core, addrs []uint64, lo int) {
	if p.Lanes == isa.Indexed {
		offsets := newSource[uint64](p, p.Operand(isa.SlotRs2))
		return func(c *core, addrs []uint64, lo int) {
			base := c.X[p.Rs1]
			each(addrs, offsets(c, c.scratch.b, lo, lo+len(addrs)), func(offset uint64) uint64 { return base + offset })
		}
	}
	return func(c *core, addrs []uint64, lo int) {
		base, stride := c.X[p.Rs1], c.stride(p)
		for i := range addrs {
			addrs[i] = base + uint64(lo+i)*stride
		}
	}
}
