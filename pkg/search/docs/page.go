package docs

import (
	"strings"
	"unicode/utf8"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// passageRunes is the length that passages are cut to: a few paragraphs.
const passageRunes = 700

// page is a file's text, cut into passages that each lie under one heading.
type page struct {
	title    string
	passages []passage

	heading string
	// runesLeft is what the last passage can still take.
	runesLeft int
}

type passage struct {
	heading, text string
	// linked is how many of the text's bytes are links. Tables of contents and indexes are mostly that.
	linked float64
}

// addHeading starts a passage. The first heading is the title of a page that has none.
func (p *page) addHeading(text string) {
	if text = textfmt.OneLine(text); text == "" {
		return
	}
	p.heading, _ = cut(text, 200)
	if p.title == "" {
		p.title = p.heading
	}
	p.runesLeft = 0
	p.add(text, 0)
}

// add adds a paragraph, of which the given share is links.
func (p *page) add(text string, linkShare float64) {
	for rest := textfmt.OneLine(text); rest != ""; {
		var piece string
		piece, rest = cut(rest, passageRunes)
		length := utf8.RuneCountInString(piece)
		// A passage that has hardly begun takes the piece anyway, so that no heading stands alone.
		if length > p.runesLeft && p.runesLeft < passageRunes*3/4 {
			p.passages, p.runesLeft = append(p.passages, passage{heading: p.heading}), passageRunes
		} else {
			piece = " " + piece
		}
		last := &p.passages[len(p.passages)-1]
		last.text += piece
		last.linked += linkShare * float64(len(piece))
		p.runesLeft -= length + 1
	}
}

// cut splits off at most the given number of runes, after a sentence or at least a word where it can.
func cut(text string, runes int) (head, rest string) {
	for end := range text {
		if runes--; runes >= 0 {
			continue
		}
		if sentence := strings.LastIndex(text[:end], ". "); sentence > end/2 {
			end = sentence + 1
		} else if word := strings.LastIndexByte(text[:end], ' '); word > end/2 {
			end = word
		}
		return text[:end], strings.TrimLeft(text[end:], " ")
	}
	return text, ""
}
