package timing_test

import (
	"bytes"
	"encoding/json"
	"testing"

	pprof "github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/sim/timing"
)

const calls = `jal outer; jal leaf
---
outer: mv s1, ra; jal leaf; jal leaf; mv ra, s1; ret
leaf: li a1, 100
1: mul a2, a2, a2; addi a1, a1, -1; bnez a1, 1b; ret`

func TestReportChargesTheInstructionThatWaits(t *testing.T) {
	_, timer := run(t, toy(t), timing.Options{}, calls)
	r := timer.Report()
	var sum uint64
	for _, f := range r.Functions {
		sum += f.Cycles
	}
	assert.Equal(t, timer.Cycles(), r.Cycles)
	assert.InDelta(t, r.Cycles, sum, 2)
	assert.EqualValues(t, 300*2, r.Functions["leaf"].Pipes["multiply"])
	assert.InEpsilon(t, 300*(5-1.5), r.Functions["leaf"].Stalls["dependency"], 0.02, "mul's latency, less the loop's three issue slots")

	var b bytes.Buffer
	require.NoError(t, timer.WriteSummary(&b))
	assert.Regexp(t, `function\n.* multiply 39\.\d% +dependency \d+\.\d% +leaf\n`, b.String())
	require.NoError(t, timer.WriteListing(&b, nil))
	assert.Regexp(t, ` 300 +3\.5 .* mul\s+a2, a2, a2 +dependency`, b.String())
}

func TestOptionsDoNotChangeTheCycles(t *testing.T) {
	const code = "ld a1, (s0); add a2, a1, a1; add x0, a2, a2; vsetvli a3, a2, e8, m1, ta, ma; add a3, a3, x0\n" + calls
	_, bare := run(t, toy(t), timing.Options{}, code)
	_, full := run(t, toy(t), timing.Options{Stacks: true, Timeline: true}, code)
	assert.Equal(t, full.Report(), bare.Report())
}

func TestProfileHasCallStacks(t *testing.T) {
	_, timer := run(t, toy(t), timing.Options{Stacks: true}, calls)
	var b bytes.Buffer
	require.NoError(t, timer.WriteProfile(&b))
	p, err := pprof.Parse(&b)
	require.NoError(t, err)
	instructions, cycles := map[string]int64{}, int64(0)
	for _, s := range p.Sample {
		stack := ""
		for _, l := range s.Location {
			stack = "/" + l.Line[0].Function.Name + stack
		}
		instructions[stack], cycles = instructions[stack]+s.Value[0], cycles+s.Value[1]
	}
	assert.Equal(t, map[string]int64{"/_start": 7, "/_start/outer": 5, "/_start/outer/leaf": 2 * 302, "/_start/leaf": 302}, instructions)
	assert.EqualValues(t, timer.Cycles(), cycles)
}

func TestTimelineStartsAtAFunction(t *testing.T) {
	_, timer := run(t, toy(t), timing.Options{Timeline: true, TimelineFrom: "leaf"}, calls)
	var b bytes.Buffer
	require.NoError(t, timer.WriteTimeline(&b))
	var trace struct {
		TraceEvents []struct {
			Name, Ph string
			Tid      int
			Ts, Dur  float64
		}
	}
	require.NoError(t, json.Unmarshal(b.Bytes(), &trace))
	ends, names := map[int]float64{}, map[int][]string{}
	for _, e := range trace.TraceEvents {
		if e.Ph == "X" {
			require.GreaterOrEqual(t, e.Ts, ends[e.Tid], "spans on a track overlap")
			ends[e.Tid], names[e.Tid] = e.Ts+e.Dur, append(names[e.Tid], e.Name)
		}
	}
	const functions, multiply = 1, 3
	assert.Equal(t, []string{"leaf", "outer", "leaf", "outer", "_start", "leaf", "_start"}, names[functions])
	assert.Len(t, names[multiply], 300)
}

func TestAttachRefuses(t *testing.T) {
	_, err := timing.Attach(load(t, 256, ""), toy(t), timing.Options{})
	assert.EqualError(t, err, "toy has VLEN 128, not 256")
	_, err = timing.Attach(load(t, 128, ""), toy(t), timing.Options{Timeline: true, TimelineFrom: "buffer"})
	assert.ErrorContains(t, err, `no function "buffer"`)
}
