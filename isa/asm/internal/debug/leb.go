// Package debug writes DWARF: line tables, and the call frame information that unwinds stacks.
package debug

// AppendLEB appends v in LEB128, padded to atLeast bytes.
func AppendLEB(b []byte, v int64, signed bool, atLeast int) []byte {
	const more, sign = 0x80, 0x40
	for n := 1; ; n++ {
		low := byte(v) &^ more
		var last bool
		if signed {
			v >>= 7
			last = v == 0 && low&sign == 0 || v == -1 && low&sign != 0
		} else {
			v = int64(uint64(v) >> 7)
			last = v == 0
		}
		if last && n >= atLeast {
			return append(b, low)
		}
		b = append(b, low|more)
	}
}

func uleb(b []byte, v int64) []byte { return AppendLEB(b, v, false, 0) }
func sleb(b []byte, v int64) []byte { return AppendLEB(b, v, true, 0) }

func cstring(b []byte, s string) []byte { return append(append(b, s...), 0) }
