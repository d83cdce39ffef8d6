package check

import (
	"flag"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rvsim/rvsim/compiler"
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

var allClang = flag.Bool("clang", false, "build every portability case with clang, and check it at every VLEN")

func clang(t *testing.T, args ...string) *sim.Program {
	t.Helper()
	p, err := sim.Open(oracle.Build(t, args...))
	require.NoError(t, err)
	return p
}

func TestThePortabilityCases(t *testing.T) {
	table, err := programs.FS.ReadFile("portability/cases.tsv")
	require.NoError(t, err)
	ours := new(compiler.Compiler)
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		t.Run(fields[0], func(t *testing.T) {
			t.Parallel()
			name := path.Join("portability", fields[0])
			source, err := programs.FS.ReadFile(name)
			require.NoError(t, err)
			want, opts := expected(Kind(fields[1]), string(source)), Options{VLENs: []int{128, 256, 2048}}
			if *allClang {
				opts.VLENs = nil
			}
			for define, want := range map[string][]verdict{"FAULTY": want, "FIXED": nil} {
				if define == "FIXED" && fields[1] == "clean" {
					continue
				}
				if *allClang {
					r := checked(t, clang(t, "-g", "-D"+define, "../../programs/"+name), opts)
					assert.Equal(t, want, verdicts(r.Findings), r)
					continue
				}
				// The definition shares a line with the first comment, so that the others keep their numbers.
				text := strings.Replace(string(source), "/*", "#define "+define+" /*", 1)
				r := checked(t, builtBy(t, ours, fields[0], text), opts)
				assert.Equal(t, want, verdicts(r.Findings), r)
			}
		})
	}
}

func TestClangBuildsWithGlibc(t *testing.T) {
	const file = "testdata/cases.c"
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	want := map[string][]verdict{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, mark, ok := strings.Cut(line, "/* CULPRIT "); ok {
			fields := strings.Fields(mark)
			want[fields[0]] = []verdict{{Kind(fields[1]), i + 1}}
		}
	}
	for level, names := range map[string]string{"-O0": "overflow overlap trace", "-O2": "far libm inlined handled overflow overlap buffer banner trace timed race clocked clocked_fault nested strips"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			p := clang(t, "-g", level, file, "-lm")
			for name := range strings.FieldsSeq(names) {
				r := checked(t, p, Options{Args: []string{"cases", name}, VLENs: []int{128, 1024}})
				assert.Equal(t, want[name], verdicts(r.Findings), "%s: %v", name, r)
				assert.NotEqual(t, "exits with status 2", r.Ending, "no such case")
			}
		})
	}
}
