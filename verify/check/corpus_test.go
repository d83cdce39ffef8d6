package check

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/internal/oracle"
	"github.com/rvsim/rvsim/programs"
	"github.com/rvsim/rvsim/sim"
)

// verdict is what a test expects of a finding.
type verdict struct {
	kind Kind
	line int
}

func verdicts(findings []Finding) (all []verdict) {
	for _, f := range findings {
		all = append(all, verdict{f.Kind, f.Origin.Line})
	}
	return all
}

// expected returns the finding of a source that marks its culprit, or none.
func expected(kind Kind, source string) []verdict {
	i := slices.IndexFunc(strings.Split(source, "\n"), func(line string) bool { return strings.Contains(line, "CULPRIT") })
	if i < 0 {
		return nil
	}
	return []verdict{{kind, i + 1}}
}

func checked(t *testing.T, p *sim.Program, opts Options) *Report {
	t.Helper()
	r, err := Run(t.Context(), p, opts)
	require.NoError(t, err)
	return r
}

func TestClangBuildsOfThePortabilityCases(t *testing.T) {
	table, err := programs.FS.ReadFile("portability/cases.tsv")
	require.NoError(t, err)
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			t.Parallel()
			name := path.Join("portability", fields[0])
			source, err := programs.FS.ReadFile(name)
			require.NoError(t, err)
			check := func(define string) *Report {
				p, err := sim.Open(oracle.Build(t, "-g", define, "../../programs/"+name))
				require.NoError(t, err)
				return checked(t, p, Options{VLENs: []int{128, 256, 1024, 2048}})
			}
			want, r := expected(Kind(fields[1]), string(source)), check("-UFIXED")
			assert.Equal(t, want, verdicts(r.Findings), r)
			if want != nil {
				assert.Empty(t, check("-DFIXED").Findings)
			}
		})
	}
}
