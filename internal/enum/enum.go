// Package enum spells and reads the values of small enumerations, given their names in order.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Name returns the name of v, or its number if it has none.
func Name[T ~uint8](names []string, v T) string {
	if int(v) >= len(names) {
		return fmt.Sprint(uint8(v))
	}
	return names[v]
}

// Parse sets v to the value that text names, in any letter case.
func Parse[T ~uint8](names []string, text []byte, v *T) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*v = T(i)
	return nil
}
