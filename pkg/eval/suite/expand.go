package suite

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/sheet"
)

// The limits on one task's references. Each is run for the check, and may be run again for a wrong answer.
const (
	maxChoices    = 8
	maxReferences = 1 << maxChoices
	maxQueryBytes = 1 * sheet.MB
	maxTaskBytes  = 4 * sheet.MB
)

var errTooManyReferences = fmt.Errorf("the task's references expand past the limit of %d queries or %d MB",
	maxReferences, maxTaskBytes/sheet.MB)

// expand writes out Defog's shorthand: ";" separates references, "{a, b}" is any non-empty subset of
// those columns, and "{}" repeats the subset before it. None of these signs can occur in a PostgreSQL
// query outside its strings, quoted names and comments, so plain SQL passes through unchanged.
func expand(cells []string) ([]string, error) {
	var references []string
	written, seen := map[string]bool{}, map[string]bool{}
	for _, cell := range cells {
		if len(cell) > maxQueryBytes {
			return nil, fmt.Errorf("the reference is longer than the limit of %d MB", maxQueryBytes/sheet.MB)
		}
		for _, statement := range syntax.Split(syntax.ReplaceNoBreakSpaces(cell)) {
			if written[statement] {
				continue
			}
			if written[statement] = true; len(written) > maxReferences {
				return nil, errTooManyReferences
			}
			queries, err := expandBraces(statement)
			if err != nil {
				return nil, err
			}
			for _, query := range queries {
				if !seen[query] {
					seen[query], references = true, append(references, query)
				}
			}
			if len(references) > maxReferences {
				return nil, errTooManyReferences
			}
		}
	}
	return references, nil
}

// group is a pair of braces and the text that leads up to it. "{}" has no choices.
type group struct {
	before  string
	choices []string
	subsets []uint
}

func findGroups(sql string) (groups []group, tail string, err error) {
	var open *group
	start, depth := 0, 0
	for _, token := range syntax.Tokens(sql) {
		switch at, char := token.Start, sql[token.Start]; {
		case char == '{' && open != nil, char == '}' && open == nil:
			return nil, "", errors.New("the braces in the reference do not pair up; an array such as '{1,2}' needs its quotes")
		case char == '{':
			open, start, depth = &group{before: sql[start:at]}, at+1, 0
		case open == nil:
		case char == '(' || char == '[':
			depth++
		case char == ')' || char == ']':
			depth--
		case char == '}' || char == ',' && depth == 0:
			// The line end stays, since it may close a comment.
			if choice := sql[start:at]; len(syntax.Split(choice)) > 0 {
				open.choices = append(open.choices, strings.Trim(choice, " \t"))
			}
			if start = at + 1; char == '}' {
				groups, open = append(groups, *open), nil
			}
		}
	}
	if open != nil {
		return nil, "", errors.New("a { in the reference is never closed")
	}
	return groups, sql[start:], nil
}

func expandBraces(sql string) ([]string, error) {
	if !strings.ContainsAny(sql, "{}") {
		return []string{sql}, nil
	}
	groups, tail, err := findGroups(sql)
	if err != nil {
		return nil, err
	}
	count, longest, subset := 1, len(sql), 0
	for i, g := range groups {
		if len(g.choices) == 0 && i == 0 {
			return nil, errors.New("{} in the reference has no {a, b} before it to repeat")
		}
		if len(g.choices) > 0 {
			count *= 1<<min(len(g.choices), maxChoices+1) - 1
			groups[i].subsets = subsets(min(len(g.choices), maxChoices))
			subset = len(strings.Join(g.choices, ", "))
		}
		if longest += subset; count > maxReferences || count*longest > maxTaskBytes {
			return nil, errTooManyReferences
		}
	}
	queries := make([]string, count)
	for n := range queries {
		queries[n] = fill(groups, n, tail)
	}
	return queries, nil
}

// fill writes the nth combination of the groups' subsets.
func fill(groups []group, n int, tail string) string {
	var query strings.Builder
	write := func(text string) {
		// SELECT{a}FROM must not become one word.
		if sofar := query.String(); sofar != "" && text != "" && sofar[len(sofar)-1] > ' ' && text[0] > ' ' &&
			text[0] != ',' {
			query.WriteByte(' ')
		}
		query.WriteString(text)
	}
	var columns string
	for _, g := range groups {
		if len(g.choices) > 0 {
			all := g.subsets
			var chosen []string
			for i, choice := range g.choices {
				if all[n%len(all)]>>i&1 == 1 {
					chosen = append(chosen, choice)
				}
			}
			columns, n = strings.Join(chosen, ", "), n/len(all)
		}
		write(g.before)
		write(columns)
	}
	write(tail)
	return strings.TrimSpace(query.String())
}

// subsets lists the non-empty subsets of size things as bit masks, smallest first.
func subsets(size int) []uint {
	masks := make([]uint, 1<<size-1)
	for i := range masks {
		masks[i] = uint(i + 1)
	}
	slices.SortStableFunc(masks, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	return masks
}
