package verify

import (
	"errors"

	"github.com/rvsim/rvsim/vstate"
)

// Matrix is a set of machines: every combination of its values. An empty list means the default.
type Matrix struct {
	VLENs    []int             // 128, 256, 512 and 1024
	Fills    []vstate.Fill     // all three
	Policies []vstate.VLPolicy // max and half
	Seed     uint64            // for the random fill and policy
}

// Configs returns the machines, the plainest first, or why one of them cannot exist.
func (m Matrix) Configs() ([]vstate.Config, error) {
	var all []vstate.Config
	for _, vlen := range orDefault(m.VLENs, 128, 256, 512, 1024) {
		for _, policy := range orDefault(m.Policies, vstate.VLMax, vstate.VLHalf) {
			for _, fill := range orDefault(m.Fills, vstate.FillOnes, vstate.FillUndisturbed, vstate.FillRandom) {
				c := vstate.Config{VLEN: vlen, Agnostic: fill, VLPolicy: policy, Seed: m.Seed}
				if vlen == 0 {
					return nil, errors.New("VLEN cannot be 0")
				}
				if err := c.Validate(); err != nil {
					return nil, err
				}
				all = append(all, c)
			}
		}
	}
	return all, nil
}

func orDefault[T any](list []T, defaults ...T) []T {
	if len(list) == 0 {
		return defaults
	}
	return list
}
