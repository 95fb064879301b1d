package sheet

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// NormalizeName keeps a name's letters and digits, in lower case, so that "Task ID", task_id and taskId are equal.
func NormalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Suggest returns "; did you mean ...?" with up to three known names that are near to typed, or "".
func Suggest(typed string, known []string) string {
	type match struct {
		name  string
		edits int
	}
	if len(typed) > utf8.UTFMax*maxShown {
		return ""
	}
	var matches []match
	from := []rune(NormalizeName(typed))
	allowed := min(1+len(from)/5, 3)
	for _, name := range known {
		to := []rune(NormalizeName(name))
		if max(len(from)-len(to), len(to)-len(from)) > allowed || len(to) > maxShown {
			continue
		}
		if edits := editDistance(from, to); edits <= allowed {
			matches = append(matches, match{name, edits})
		}
	}
	if len(matches) == 0 {
		return ""
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.edits, b.edits) })
	var names []string
	for _, m := range matches[:min(len(matches), 3)] {
		if m.edits == matches[0].edits {
			names = append(names, Quote(m.name))
		}
	}
	return "; did you mean " + strings.Join(names, " or ") + "?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			current[j+1] = min(replace, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}

const maxShown = 60

// Quote shows a user's text in a message: short, on one line and with control characters escaped.
func Quote(text string) string { return textfmt.Quote(text, maxShown, "...") }
