package check

import (
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

// WriteSARIF writes the report as SARIF 2.1.0. Files under the working directory get relative
// paths, which is how code review finds them.
func (r *Report) WriteSARIF(w io.Writer) error {
	rules, results := []object{}, []object{}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		rules = append(rules, object{"id": kind, "shortDescription": message(kinds[kind].message)})
	}
	for i, f := range slices.Concat(r.Findings, r.Notes, r.Possible) {
		level := "note"
		if i < len(r.Findings) {
			level = "error"
		}
		results = append(results, object{
			"ruleId": f.Kind, "level": level, "message": message(f.String()),
			"locations":        []object{r.location(f.Origin.Place, "origin")},
			"relatedLocations": []object{r.location(f.Use.Place, f.Use.Note)},
		})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"runs": []object{{"tool": object{"driver": object{"name": "rvsim", "rules": rules}}, "results": results}},
	})
}

// message keeps text, which may quote the program's output, from being taken for placeholders or links.
func message(text string) object {
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace(text)}
}

func (r *Report) location(p Place, note string) object {
	physical := object{"artifactLocation": artifact(r.Program), "address": object{"absoluteAddress": p.PC}}
	if p.File != "" {
		physical["artifactLocation"], physical["region"] = artifact(p.File), object{"startLine": p.Line}
	}
	return object{"physicalLocation": physical, "message": message(note)}
}

func artifact(file string) object {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", path.Join("/", uri.Path) // a drive letter needs the slash too
	}
	return object{"uri": uri.String()}
}
