package sortorder

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// phrase is a pattern with a quick test of whether a text has its words, which most texts fail. That keeps a suite of
// 100,000 questions quick to load.
type phrase struct {
	*regexp.Regexp
	hasWords func(text string) bool
}

// phraseSet compiles its phrases when it is first used.
type phraseSet func() []phrase

// phrases returns a set of patterns, each of which must end at the end of a word.
func phrases(patterns ...string) phraseSet {
	return sync.OnceValue(func() (set []phrase) {
		for _, pattern := range patterns {
			compiled := regexp.MustCompile(pattern + " ")
			tree, _ := syntax.Parse(compiled.String(), syntax.Perl)
			set = append(set, phrase{compiled, literalTest(tree)})
		}
		return set
	})
}

// literalTest returns a test that a text holds the literal parts which any match of the pattern needs.
func literalTest(pattern *syntax.Regexp) func(text string) bool {
	var parts []func(string) bool
	for _, sub := range pattern.Sub {
		parts = append(parts, literalTest(sub))
	}
	switch pattern.Op {
	case syntax.OpLiteral:
		literal := string(pattern.Rune)
		return func(text string) bool { return strings.Contains(text, literal) }
	case syntax.OpAlternate:
		return func(text string) bool {
			return slices.ContainsFunc(parts, func(holds func(string) bool) bool { return holds(text) })
		}
	case syntax.OpConcat:
		return func(text string) bool {
			return !slices.ContainsFunc(parts, func(holds func(string) bool) bool { return !holds(text) })
		}
	}
	return func(string) bool { return true }
}

// find returns where the first of the phrases starts, or -1.
func (set phraseSet) find(text string) int {
	first := -1
	for _, p := range set() {
		if !p.hasWords(text) {
			continue
		}
		if at := p.FindStringIndex(text); at != nil && (first < 0 || at[0] < first) {
			first = at[0]
		}
	}
	return first
}

func (set phraseSet) in(text string) bool { return set.find(text) >= 0 }

// blank replaces each of the phrases with a word that means nothing.
func (set phraseSet) blank(text string) string {
	for _, p := range set() {
		if p.hasWords(text) {
			text = p.ReplaceAllString(text, " _ ")
		}
	}
	return text
}
