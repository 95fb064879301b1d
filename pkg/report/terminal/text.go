// Package terminal prints text that came from users, models and databases, so that it stays text and lines up.
package terminal

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Clean makes text harmless to a terminal. Line breaks and tabs stay. Every other control character, and each
// character that reverses the direction of writing, is spelt out as Go would quote it: ESC becomes \x1b.
func Clean(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\uFFFD")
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

// Line is Clean on one line: each run of white space becomes a single space.
func Line(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Width returns the number of columns that clean text takes.
func Width(text string) int { return uniseg.StringWidth(text) }

// Clip cuts text to at most width columns, ending it with an ellipsis if anything was cut.
func Clip(text string, width int) string {
	if len(text) <= width {
		return text
	}
	used, fits := 0, 0
	for rest, state := text, -1; rest != ""; {
		var columns int
		_, rest, columns, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += columns; used > width {
			return text[:fits] + "…"
		}
		if used < width {
			fits = len(text) - len(rest)
		}
	}
	return text
}

// Wrap cleans a paragraph and breaks it between words into lines of at most width columns.
// A longer word has a line to itself.
func Wrap(text string, width int) []string {
	var lines []string
	used := 0
	for word := range strings.FieldsSeq(Clean(text)) {
		columns := Width(word)
		if len(lines) == 0 || used+1+columns > width {
			lines, used = append(lines, word), columns
			continue
		}
		lines[len(lines)-1] += " " + word
		used += 1 + columns
	}
	return lines
}

// Style is a way to show text. The zero Style leaves it as it is.
type Style string

// The styles in use, as ANSI parameters.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Yellow Style = "33"
)

// If returns s when color is on, and otherwise no style.
func (s Style) If(color bool) Style {
	if color {
		return s
	}
	return ""
}

// Paint returns clean text in the style.
func (s Style) Paint(text string) string {
	if s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
