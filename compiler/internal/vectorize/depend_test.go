package vectorize

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler/internal/scev"
	"github.com/rvsim/rvsim/compiler/internal/ssa"
)

// firstMeeting returns after how many iterations the earlier access touches a byte of the later, or 0.
func firstMeeting(distance, stride, earlierSize, laterSize int64) int64 {
	for k := int64(1); k < 100; k++ {
		if max(k*stride, distance) < min(k*stride+earlierSize, distance+laterSize) {
			return k
		}
	}
	return 0
}

func TestEveryDistanceBetweenTwoWidths(t *testing.T) {
	a, sizes := scev.New(nil), []int64{1, 2, 4, 8}
	for _, stride := range []int64{-12, -8, -4, -1, 1, 2, 3, 4, 8, 12} {
		for _, earlier := range sizes {
			for _, later := range sizes {
				for distance := int64(-70); distance <= 70; distance++ {
					p := &plan{scev: a}
					err := p.orderByDistance(a.Const(ssa.I64, distance), stride, earlier, later)
					k := firstMeeting(distance, stride, earlier, later)
					if tooNear := 0 < k && k < minDistance; (err != nil) != tooNear || !tooNear && p.maxVL != k {
						require.Failf(t, "wrong limit", "stride %d, %d bytes, then %d at %d: they meet after %d, not %d (%v)",
							stride, earlier, later, distance, k, p.maxVL, err)
					}
				}
			}
		}
	}
}
