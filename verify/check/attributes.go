package check

import (
	"bytes"
	"debug/elf"
	"strconv"

	"github.com/rvsim/rvsim/internal/lazy"
	"github.com/rvsim/rvsim/sim"
	"github.com/rvsim/rvsim/vstate"
)

// attributes is the section that holds the ISA string that a program was built for. It may be empty.
type attributes []byte

func attributesOf(p *sim.Program) attributes {
	f, err := elf.NewFile(bytes.NewReader(p.ELF()))
	if err != nil {
		return nil
	}
	s := f.Section(".riscv.attributes")
	if s == nil || s.Flags&elf.SHF_COMPRESSED != 0 {
		return nil
	}
	data, _ := s.Data() // a damaged section promises nothing
	return data
}

var zvl = lazy.Regexp(`zvl(\d+)b`)

func (a attributes) minVLEN() int {
	least := vstate.MinVLEN
	for _, match := range zvl().FindAllSubmatch(a, -1) {
		if vlen, err := strconv.Atoi(string(match[1])); err == nil && (vstate.Config{VLEN: vlen}).Validate() == nil {
			least = max(least, vlen)
		}
	}
	return least
}

func (a attributes) allowMisaligned() bool { return bytes.Contains(a, []byte("zicclsm")) }
