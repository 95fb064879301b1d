// Package terminal prints text that came from users, models and databases, so that it stays text and lines up.
package terminal

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// LineWidth is where paragraphs are wrapped.
const LineWidth = 100

// Width returns the number of columns that clean text takes.
func Width(text string) int { return uniseg.StringWidth(text) }

// Wrap cleans a paragraph and breaks it between words into lines of at most width columns.
// A longer word has a line to itself.
func Wrap(text string, width int) []string {
	var lines []string
	used := 0
	for word := range strings.FieldsSeq(textfmt.Clean(text)) {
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
