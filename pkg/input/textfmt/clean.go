// Package textfmt cleans, clips and counts for messages, prompts and reports. It imports no other package of ours.
package textfmt

import (
	"strconv"
	"strings"
	"unicode"
)

// Clean makes text harmless to a terminal. Line breaks and tabs stay. Every other control character, and each
// character that reverses the direction of writing, is spelt out as Go would quote it: ESC becomes \x1b.
func Clean(text string) string {
	text = Valid(strings.ReplaceAll(text, "\r\n", "\n"))
	if !strings.ContainsFunc(text, harmful) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if harmful(r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func harmful(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// OneLine trims text and turns each run of white space into a single space.
func OneLine(text string) string {
	var line strings.Builder // strings.Fields would take up to eight times the text's size.
	line.Grow(len(text))
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// Line is Clean and then OneLine.
func Line(text string) string { return OneLine(Clean(text)) }

// Valid replaces each run of bytes that is not UTF-8 with U+FFFD.
func Valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
