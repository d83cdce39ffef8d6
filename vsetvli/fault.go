package vsetvli

import (
	"fmt"
	"strings"

	"github.com/rvsim/rvsim/vsetvli/internal/fault"
	"github.com/rvsim/rvsim/vsetvli/internal/rules"
)

// Fault names a known-bad behaviour of the pass, such as "cross-block-mutate", with which to test
// a checker. The empty Fault is none.
type Fault string

// Faults returns every fault.
func Faults() []Fault {
	var names []Fault
	for _, f := range fault.All(nil) {
		names = append(names, Fault(f.Name))
	}
	return names
}

// ParseFault returns the fault with a name, or none for the empty name.
func ParseFault(name string) (Fault, error) {
	f := Fault(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-"))
	if _, err := f.over(nil); err != nil {
		return "", err
	}
	return f, nil
}

// Summary says in one line what goes wrong.
func (f Fault) Summary() string {
	for _, known := range fault.All(nil) {
		if known.Name == string(f) {
			return known.Summary
		}
	}
	return ""
}

// over returns the rules r with f in them.
func (f Fault) over(r rules.Rules) (rules.Rules, error) {
	if f == "" {
		return r, nil
	}
	var names []string
	for _, known := range fault.All(r) {
		if known.Name == string(f) {
			return known.Rules, nil
		}
		names = append(names, known.Name)
	}
	return nil, fmt.Errorf("there is no fault %q; the faults are %s", string(f), strings.Join(names, ", "))
}
