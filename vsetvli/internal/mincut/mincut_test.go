package mincut

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCutAgreesWithTryingEveryCut(t *testing.T) {
	const nodes = 8
	rng := rand.New(rand.NewPCG(1, 1))
	var g Graph
	for range 300 {
		g.Reset()
		for range nodes - 2 {
			g.AddNode()
		}
		var weight [nodes][nodes]int64
		for range 16 {
			from, to, w := rng.IntN(nodes), rng.IntN(nodes), rng.Int64N(4)
			weight[from][to] += w
			g.AddArc(from, to, w)
		}

		// The cheapest cuts are closed under intersection, so one of them is nearest the sink.
		cheapest, nearest := int64(math.MaxInt64), 0
		for side := 1 << Sink; side < 1<<nodes; side += 4 {
			var cost int64
			for i := range nodes * nodes {
				if from, to := i/nodes, i%nodes; side>>from&1 == 0 && side>>to&1 == 1 {
					cost += weight[from][to]
				}
			}
			if cost < cheapest {
				cheapest, nearest = cost, side
			} else if cost == cheapest {
				nearest &= side
			}
		}

		require.Equal(t, cheapest, g.Cut())
		for n := range nodes {
			require.Equal(t, nearest>>n&1 == 1, g.SinkSide(n))
		}
	}
}
