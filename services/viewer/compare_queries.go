package viewer

import (
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

// alignedWords bounds the words of two queries that are lined up, which takes their product. Any more are marked.
const alignedWords = 1000

// span is a stretch of a query.
type span struct {
	Text    string
	Differs bool
}

// word is a token of a query, with what is compared of it.
type word struct {
	syntax.Token
	key    string
	shared bool
}

// compareQueries marks and counts the words that are not in both queries in the same order. It passes over spacing,
// comments, semicolons and the letter case of what has no quotes.
func compareQueries(a, b string) (inA, inB []span, differing int) {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	x, y := wordsOf(a), wordsOf(b)
	differing = len(x) + len(y) - 2*align(x, y)
	return spansOf(a, x), spansOf(b, y), differing
}

func wordsOf(sql string) (words []word) {
	for _, token := range syntax.Tokens(sql) {
		key := sql[token.Start:token.End]
		if !strings.ContainsAny(key, `'"$`) {
			key = strings.ToLower(key)
		}
		if !token.Comment && key != ";" {
			words = append(words, word{Token: token, key: key})
		}
	}
	return words
}

// align marks a longest common subsequence as shared, and returns its length.
func align(x, y []word) (shared int) {
	share := func(i, j int) { x[i].shared, y[j].shared, shared = true, true, shared+1 }
	for ; len(x) > 0 && len(y) > 0 && x[0].key == y[0].key; x, y = x[1:], y[1:] {
		share(0, 0)
	}
	for ; len(x) > 0 && len(y) > 0 && x[len(x)-1].key == y[len(y)-1].key; x, y = x[:len(x)-1], y[:len(y)-1] {
		share(len(x)-1, len(y)-1)
	}
	n, m := min(len(x), alignedWords), min(len(y), alignedWords)
	// longest has at(i, j) the length for x[i:n] and y[j:m].
	longest, at := make([]int16, (n+1)*(m+1)), func(i, j int) int { return i*(m+1) + j }
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			if longest[at(i, j)] = max(longest[at(i+1, j)], longest[at(i, j+1)]); x[i].key == y[j].key {
				longest[at(i, j)] = longest[at(i+1, j+1)] + 1
			}
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch {
		case x[i].key == y[j].key:
			share(i, j)
			i, j = i+1, j+1
		case longest[at(i+1, j)] >= longest[at(i, j+1)]:
			i++
		default:
			j++
		}
	}
	return shared
}

// spansOf cuts a query where its words start and stop differing.
func spansOf(sql string, words []word) (spans []span) {
	done := 0
	add := func(end int, differs bool) {
		if end > done {
			spans, done = append(spans, span{textfmt.Clean(sql[done:end]), differs}), end
		}
	}
	for i, w := range words {
		if w.shared {
			continue
		}
		if i == 0 || words[i-1].shared {
			add(w.Start, false)
		}
		if i == len(words)-1 || words[i+1].shared {
			add(w.End, true)
		}
	}
	add(len(sql), false)
	return spans
}
