package shrink

import (
	"maps"
	"slices"
	"strings"
)

// tidier makes each function valid again after a cut, mostly by cutting more.
type tidier struct {
	// keepPhis spares the phis that choose between a value and themselves, which a failure may need.
	keepPhis bool
}

func (t tidier) program(lines []string) (tidied []string) {
	for i := 0; i < len(lines); i++ {
		if tidied = append(tidied, lines[i]); strings.HasPrefix(lines[i], "func ") && i+1 < len(lines) {
			_, end := enclosing(lines, i)
			tidied = append(tidied, t.function(lines[i+1:end-1])...)
			i = end - 2
		}
	}
	return tidied
}

func (t tidier) function(body []string) []string {
	for {
		before := len(body)
		if body = mergeBlocks(dropDangling(t.repairPhis(dropUnreachable(body)))); len(body) == before {
			return body
		}
	}
}

// predecessors maps each label that can be reached to the labels that jump to it.
func predecessors(body []string) map[string][]string {
	successors, entry := map[string][]string{}, "entry"
	for i, label := 0, entry; i < len(body); i++ {
		if m := labelLine().FindStringSubmatch(body[i]); m != nil {
			if label = m[1]; i == 0 {
				entry = label
			}
		} else if fields := strings.Fields(strings.ReplaceAll(body[i], ",", " ")); len(fields) > 0 {
			if jumpLine().MatchString(body[i]) || branchLine().MatchString(body[i]) || fields[0] == "switch" {
				successors[label] = fields[1:]
			}
		}
	}
	preds := map[string][]string{entry: nil}
	for work := []string{entry}; len(work) > 0; work = work[1:] {
		for _, next := range successors[work[0]] {
			if _, seen := preds[next]; !seen {
				work = append(work, next)
			}
			preds[next] = append(preds[next], work[0])
		}
	}
	return preds
}

func dropUnreachable(body []string) []string {
	preds, reached := predecessors(body), true
	return slices.DeleteFunc(slices.Clone(body), func(line string) bool {
		if m := labelLine().FindStringSubmatch(line); m != nil {
			_, reached = preds[m[1]]
		}
		return !reached
	})
}

// repairPhis drops the operands of edges that have gone, and the phis left with no choice to make.
func (t tidier) repairPhis(body []string) []string {
	preds, label := predecessors(body), ""
	for i := 0; i < len(body); i++ {
		if m := labelLine().FindStringSubmatch(body[i]); m != nil {
			label = m[1]
		}
		m := phiLine().FindStringSubmatch(body[i])
		if m == nil {
			continue
		}
		var kept []string
		values := map[string]bool{}
		for operand := range strings.SplitSeq(m[2], ", ") {
			if from, value, _ := strings.Cut(operand, " "); slices.Contains(preds[label], from) {
				kept, values[value] = append(kept, operand), true
			}
		}
		body[i] = "  " + m[1] + " = phi " + strings.Join(kept, ", ")
		if delete(values, m[1]); len(values) == 1 && (len(kept) == 1 || !t.keepPhis) {
			body = rename(slices.Delete(body, i, i+1), m[1], slices.Collect(maps.Keys(values))[0])
			i--
		}
	}
	return body
}

// dropDangling deletes the instructions that read a register which nothing defines.
func dropDangling(body []string) (kept []string) {
	defined := map[string]bool{}
	for _, line := range body {
		defs, _ := operands(line)
		for _, d := range defs {
			defined[d] = true
		}
	}
	for _, line := range body {
		_, uses := operands(line)
		switch m := branchLine().FindStringSubmatch(line); {
		case !slices.ContainsFunc(uses, func(r string) bool { return !defined[r] }):
			kept = append(kept, line)
		case m != nil:
			kept = append(kept, "  jump "+m[2])
		case returnLine().MatchString(line):
			kept = append(kept, "  return zero")
		}
	}
	return kept
}

// mergeBlocks joins a block to the one above it, if only that one's jump leads there.
func mergeBlocks(body []string) []string {
	preds := predecessors(body)
	for i := 1; i < len(body); i++ {
		m, jump := labelLine().FindStringSubmatch(body[i]), jumpLine().FindStringSubmatch(body[i-1])
		if m == nil || jump == nil || jump[1] != m[1] || len(preds[m[1]]) != 1 || strings.HasPrefix(m[1], fenceLabel) {
			continue
		}
		body = slices.Delete(body, i-1, i+1)
		redirectPhis(body, m[1], preds[m[1]][0])
		break
	}
	return body
}

// redirectPhis makes what came from one block come from another.
func redirectPhis(body []string, from, to string) {
	for i, line := range body {
		if phiLine().MatchString(line) {
			body[i] = strings.ReplaceAll(line, " "+from+" ", " "+to+" ")
		}
	}
}
