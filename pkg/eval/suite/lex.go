package suite

import (
	"iter"
	"strings"
)

// code yields the offset and first byte of each word, sign, string and quoted name in sql, and skips
// spaces and comments. PostgreSQL's own scanner would serve, but it takes a second to start without cgo.
func code(sql string) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		for at := 0; at < len(sql); {
			rest := sql[at:]
			switch {
			case rest[0] <= ' ':
				at++
			case strings.HasPrefix(rest, "--"):
				at += through(rest, 2, "\n")
			case strings.HasPrefix(rest, "/*"):
				at += commentLength(rest)
			default:
				if !yield(at, rest[0]) {
					return
				}
				at += tokenLength(rest)
			}
		}
	}
}

const noBreakSpace = "\u00a0"

// plainSpaces mends SQL that was copied from a web page: PostgreSQL takes a no-break space for a letter.
// Those in strings and quoted names stay.
func plainSpaces(sql string) string {
	if !strings.Contains(sql, noBreakSpace) {
		return sql
	}
	var mended strings.Builder
	done := 0
	for at := range code(sql) {
		if token := sql[at : at+tokenLength(sql[at:])]; isLetter(token[0]) && !strings.Contains(token, "'") {
			mended.WriteString(sql[done:at] + strings.ReplaceAll(token, noBreakSpace, " "))
			done = at + len(token)
		}
	}
	return mended.String() + sql[done:]
}

// through returns the length of text up to the end of the first closer at or after from, or all of it.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// commentLength measures a block comment, within which others may nest.
func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func tokenLength(text string) int {
	switch first := text[0]; {
	case first == '\'' || first == '"': // a doubled quote reads as two tokens, to the same effect
		return through(text, 1, text[:1])
	case strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'"):
		return escapedStringLength(text)
	case first == '$':
		end := 1
		for end < len(text) && (isLetter(text[end]) || end > 1 && isDigit(text[end])) {
			end++
		}
		if end < len(text) && text[end] == '$' {
			return through(text, end+1, text[:end+1])
		}
	case isLetter(first):
		end := 1
		for end < len(text) && (isLetter(text[end]) || isDigit(text[end]) || text[end] == '$') {
			end++
		}
		return end
	}
	return 1
}

func escapedStringLength(text string) int {
	for i := 2; i < len(text); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == '\'' {
			return i + 1
		}
	}
	return len(text)
}

func isLetter(c byte) bool { return c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
