package textfmt

import (
	"strconv"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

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

// ClipBytes cuts text to at most limit bytes, never inside a character, and appends mark if anything was cut.
func ClipBytes(text string, limit int, mark string) string {
	if len(text) <= limit {
		return text
	}
	for lowest := max(0, limit-utf8.UTFMax+1); limit > lowest && !utf8.RuneStart(text[limit]); {
		limit--
	}
	return text[:limit] + mark
}

// ClipRunes cuts text to at most limit characters, and appends mark if anything was cut.
func ClipRunes(text string, limit int, mark string) string {
	for end := range text {
		if limit--; limit < 0 {
			return text[:end] + mark
		}
	}
	return text
}

// Quote quotes at most limit characters of text as Go would, and appends mark if anything was cut.
func Quote(text string, limit int, mark string) string {
	if start := ClipRunes(text, limit, ""); len(start) < len(text) {
		return strconv.Quote(start) + mark
	}
	return strconv.Quote(text)
}
