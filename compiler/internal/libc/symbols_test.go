package libc

import (
	"maps"
	"slices"
)

// Symbols returns all that the library defines.
func Symbols() []string { return slices.Sorted(maps.Keys(index())) }
