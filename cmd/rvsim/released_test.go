package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// released holds files as a release wrote or read them. Add to them, but never change one.
const released = "testdata/released/"

func TestReportsKeepTheirFields(t *testing.T) {
	dir := t.TempDir()
	written := filepath.Join(dir, "report.json")
	for sample, line := range map[string]string{
		"stats.json":  "run --core x60 --stats FILE drop_undisturbed",
		"verify.json": "verify --json --vlen 128 --core x60 --inject drop-undisturbed --no-strict drop_undisturbed ignore_zero_vl",
		"diff.json":   "diff --json --vlen 128 i_diamond i_masks",
		"fuzz.json":   "fuzz --json --out DIR --jobs 1 --seed 1 --count 2 --kind vmir --keep-going --inject keep-vl-across-ratio --no-strict",
	} {
		t.Run(sample, func(t *testing.T) {
			args := strings.Fields(line)
			for i, arg := range args {
				args[i] = strings.NewReplacer("FILE", written, "DIR", dir).Replace(arg)
			}
			today := []byte(rvsim(t, args...).Stdout)
			if strings.Contains(line, "FILE") {
				today = readFile(t, written)
			}
			assert.Subset(t, fieldsOf(t, today), fieldsOf(t, readFile(t, released+sample)))
		})
	}
}

func readFile(t *testing.T, name string) []byte {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return text
}

// fieldsOf returns the path and the type of each value in a JSON text.
func fieldsOf(t *testing.T, text []byte) (fields []string) {
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, field := range v {
				if path == ".functions" {
					key = "NAME"
				}
				walk(path+"."+key, field)
			}
		case []any:
			for _, element := range v {
				walk(path+"[]", element)
			}
		default:
			fields = append(fields, fmt.Sprintf("%s %T", path, v))
		}
	}
	var root any
	require.NoError(t, json.Unmarshal(text, &root))
	walk("", root)
	require.NotEmpty(t, fields)
	return fields
}

func TestStoredFuzzReportsMerge(t *testing.T) {
	r := rvsim(t, "fuzz", "--merge", "--json", released+"fuzz.json")
	assert.Equal(t, statusFound, r.Status)
	var stored, merged struct{ Findings []map[string]any }
	require.NoError(t, json.Unmarshal(readFile(t, released+"fuzz.json"), &stored))
	require.NoError(t, json.Unmarshal([]byte(r.Stdout), &merged))
	for i, finding := range stored.Findings {
		assert.Subset(t, merged.Findings[i], finding)
	}
}

func TestStoredMachineIRRuns(t *testing.T) {
	r := rvsim(t, "run", released+"format1.vmir")
	assert.Equal(t, "55\n", r.Stdout, r.Stderr)
	assert.Zero(t, rvsim(t, "verify", "--vlen", "128", released+"format1.vmir").Status)
}
