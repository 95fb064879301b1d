package researcher

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// shortestQuotation is in words. Fewer occur in any page by chance.
const shortestQuotation = 3

type quotation struct {
	Source int    `json:"source"`
	Text   string `json:"quotation"`
}

// flaw is why a citation is not verified.
type flaw int

const (
	verified flaw = iota
	noSuchSource
	noQuotation
	tooShort
	notInSource
)

// citation is a quotation that has been checked. Its text is empty where a source is cited without one.
type citation struct {
	quotation
	flaw flaw
}

// checker checks one report's citations against the evidence.
type checker struct {
	evidence *evidence
	// citations holds each one once, in order of first appearance.
	citations []citation
	// backed says, for each source in the report's list of quotations, whether all of those from it hold.
	backed map[int]bool
	marks  int
}

func newChecker(e *evidence, listed []quotation) *checker {
	a := &checker{evidence: e, backed: map[int]bool{}}
	for _, q := range listed {
		soFar, seen := a.backed[q.Source]
		a.backed[q.Source] = a.check(q) && (soFar || !seen)
	}
	return a
}

// mark judges a citation in the text. One with no quotation of its own rests on every listed quotation from its source,
// since nothing says which of them it means.
func (a *checker) mark(q quotation) bool {
	a.marks++
	if holds, listed := a.backed[q.Source]; listed && q.Text == "" {
		return holds
	}
	return a.check(q)
}

func (a *checker) check(q quotation) bool {
	q.Text = strings.Trim(textfmt.Line(q.Text), `"“”«» `)
	seen := slices.IndexFunc(a.citations, func(c citation) bool { return c.quotation == q })
	if seen < 0 {
		seen, a.citations = len(a.citations), append(a.citations, citation{q, a.evidence.judge(q)})
	}
	return a.citations[seen].flaw == verified
}

func (e *evidence) judge(q quotation) flaw {
	passages, quoted := e.of(q.Source), tokens(q.Text)
	switch {
	case len(passages) == 0:
		return noSuchSource
	case len(quoted) == 0:
		return noQuotation
	case len(quoted) < shortestQuotation:
		return tooShort
	}
	wanted := " " + strings.Join(quoted, " ") + " "
	for _, p := range passages {
		if strings.Contains(" "+strings.Join(tokens(p.Text), " ")+" ", wanted) {
			return verified
		}
	}
	return notInSource
}

// tokens returns what a quotation must keep of a text: its words, its symbols and the punctuation of its numbers.
// Case, spacing, emphasis and other punctuation may differ.
func tokens(text string) (found []string) {
	runes := []rune(strings.NewReplacer("ё", "е", "−", "-", "–", "-").Replace(strings.ToLower(norm.NFKC.String(text))))
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	inWord := func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }
	var word []rune
	for i, r := range append(runes, ' ') {
		// These scripts put no spaces between words.
		alone := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) ||
			unicode.IsSymbol(r) && r != '`' || r == '%' || r == '!' && at(i+1) == '='
		inNumber := unicode.IsDigit(at(i+1)) &&
			(unicode.IsDigit(at(i-1)) && unicode.IsPunct(r) || r == '-' && !inWord(at(i-1)))
		if !alone && (inWord(r) || inNumber) {
			word = append(word, r)
			continue
		}
		if len(word) > 0 {
			found, word = append(found, string(word)), word[:0]
		}
		if alone {
			found = append(found, string(r))
		}
	}
	return found
}

func (a *checker) verified() (count int) {
	for _, c := range a.citations {
		if c.flaw == verified {
			count++
		}
	}
	return count
}

// flaws words what is wrong with the citations, for the model.
func (a *checker) flaws() (lines []string) {
	if a.marks == 0 {
		lines = append(lines, "The text cites nothing. Put a source's number, as in [1], inside each sentence that uses it.")
	}
	for _, c := range a.citations {
		shown := textfmt.Clip(c.Text, 100)
		switch c.flaw {
		case verified:
		case noSuchSource:
			lines = append(lines, fmt.Sprintf("There is no source [%d].", c.Source))
		case noQuotation:
			lines = append(lines, fmt.Sprintf("[%d] is cited with no quotation from it.", c.Source))
		case tooShort:
			lines = append(lines,
				fmt.Sprintf("%q from [%d] is too short: quote %d words or more.", shown, c.Source, shortestQuotation))
		case notInSource:
			lines = append(lines,
				fmt.Sprintf("%q is not in [%d]. Copy the source's exact words, in its own language.", shown, c.Source))
		}
	}
	return lines
}
