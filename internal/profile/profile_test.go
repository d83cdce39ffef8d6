package profile

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/isa"
	"github.com/rvsim/rvsim/internal/vstate"
)

const onX60 = "format = 1\nbase = 'X60'\n"

func TestMistakesAreNamed(t *testing.T) {
	const class = onX60 + "[[class]]\nname = 'mine'\n"
	for text, want := range map[string]string{
		"":                                            "must begin with format = 1",
		"format = 2\nnew = 1":                         "it has format 2",
		"format = 1":                                  "clock_mhz must be from 1",
		"format = 1\nbase = 'x61'":                    `base: "x61" is not one of x60`,
		onX60 + "[vector":                             "line 3: ",
		onX60 + "[vector]\nvlem = 1":                  "line 4: unknown key vector.vlem",
		onX60 + "[vector]\nvlen = 'wide'":             "line 4: cannot decode TOML string where int is wanted",
		onX60 + "[vector]\nvlen = 300":                "vector.vlen must be a power of two",
		onX60 + "[l2]\nlatency = nan":                 "l2.latency must be from 0 to 10000, not NaN",
		onX60 + "[l3]\nsize = 65536":                  "l3.ways must be from 1",
		onX60 + "[[class]]\nops = ['add']":            "class 1 needs a name",
		onX60 + "[window]\nsize = 8":                  "window.integer_registers must be from 33",
		onX60 + "[l1]\nwidth = 100":                   "l1.width must be a power of two",
		class:                                         "neither units nor ops",
		class + "ops = ['vfrob*']":                    `class "mine": "vfrob*" matches no instruction`,
		class + "units = ['fpu']":                     `the unit "fpu" is not one of`,
		class + "ops = ['add']\npipes = ['p']":        `the pipe "p" is not one of`,
		class + "ops = ['add']\nlatency = -1":         "latency must be from 0",
		onX60 + "class = [{name='alu', ops=['add']}]": `no class has the unit "alu"`,
	} {
		_, err := Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAProfileChangesOnlyWhatItNames(t *testing.T) {
	text := onX60 + "[vector]\nvlen = 1024\n[[class]]\nname = 'mine'\nops = ['vadd.v?']\nsew = 8\n"
	for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n")} {
		p, err := Parse([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, []int{1024, 128}, []int{p.Vector.VLEN, p.Vector.Datapath})
		assert.Equal(t, "mine", p.Classes[p.ClassOf(isa.VADD_VX.Info(), vstate.E8)].Name)
		assert.Equal(t, "add", p.Classes[p.ClassOf(isa.VADD_VX.Info(), vstate.E16)].Name)
	}
}

func TestFormat1KeepsItsMeaning(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.toml")
	require.NoError(t, err)
	p, err := Parse(text)
	require.NoError(t, err)
	assert.Equal(t, Class{
		Name: "new", Units: []string{"vector-crypto"}, Ops: []string{"vadd.v?"}, SEW: 16, Pipes: []string{"vector1", "extra"},
		Split: true, Latency: 51, Cycles: 52, PerBeat: 53, PerPair: 54, PerElement: 55, PerField: 56, PerLevel: 57,
		Least: 58, Masked: 59, Misaligned: 60,
	}, p.Classes[0])
	assert.Equal(t, Class{Name: "gather", Ops: []string{"vrgather.vv"}, PerBeat: 2}, p.Classes[p.ClassOf(isa.VRGATHER_VV.Info(), vstate.E8)])
	p.Classes = nil
	// These are later keys, which come from the base.
	p.Vector.AVLStalls, p.Vector.FirstFaultLatency = false, 0
	p.L1.HitsBreakStreams, p.L1.OneLink, p.L1.Contention = false, false, 0
	assert.Equal(t, &Profile{
		Format: 1, Base: "x60", Name: "sample", ClockMHz: 1001,
		Pipes:  []string{"branch", "multiply", "float", "memory", "vector0", "vector1", "extra"},
		Scalar: Scalar{IssueWidth: 3, PredictorEntries: 512, TakenBranch: 1.5, Mispredict: 9},
		Vector: Vector{
			VLEN: 1024, Datapath: 512, Queue: 5, PipeQueue: 7, CostFollowsVL: true,
			PerRegister: 0.25, ScatterLatency: 11, StoreLead: 2.5, Turnaround: 0.75, VTypeLatency: 3.5,
		},
		L1: L1{
			Geometry: Geometry{Size: 16384, Ways: 2}, Line: 32, StoreConflict: 1.25, StoreFetches: true,
			StreamLines: 20, PartialWrite: 4.5, PrefetchLines: 6,
		},
		L2:     Cache{Geometry: Geometry{Size: 65536, Ways: 4}, Link: Link{Latency: 21, PrefetchedLatency: 22, ReadLine: 23, WriteLine: 24}},
		L3:     Cache{Geometry: Geometry{Size: 1048576, Ways: 8}, Link: Link{Latency: 31, PrefetchedLatency: 32, ReadLine: 33, WriteLine: 34}},
		Memory: Link{Latency: 41, PrefetchedLatency: 42, ReadLine: 43, WriteLine: 44},
	}, p)
}

func TestAClassOfOnesOwnKeepsAllItsInstructions(t *testing.T) {
	p, err := Parse([]byte("format = 1\nbase = 'x280'\n[[class]]\nname = 'segment store'\nops = ['vsseg*']"))
	require.NoError(t, err)
	assert.Equal(t, "segment store", p.Classes[p.ClassOf(isa.VSSEG4E8_V.Info(), vstate.E8)].Name)
	assert.Equal(t, "segment load: 3 fields or more", p.Classes[p.ClassOf(isa.VLSEG4E8_V.Info(), vstate.E8)].Name)
}

func TestEveryBundledClassIsReached(t *testing.T) {
	for _, name := range Names() {
		p, err := Bundled(name)
		require.NoError(t, err)
		reached := map[int]bool{}
		for op := range isa.Ops() {
			for sew := vstate.E16; sew <= vstate.E64; sew++ {
				reached[p.ClassOf(op.Info(), sew)] = true
			}
		}
		assert.NotContains(t, reached, -1)
		assert.Len(t, reached, len(p.Classes), name)
	}
}
