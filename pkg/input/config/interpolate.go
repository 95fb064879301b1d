package config

import (
	"cmp"
	"errors"
	"strings"
)

// None of these names the variable after a $, which may be half of a password.
var (
	errUnset = errors.New("has a $ before a variable that is not set; if the $ is part of the value, " +
		"put the value in single quotes")
	errTwoDollars = errors.New("has $$, which Docker Compose reads as one $; put the exact value in single quotes")
	errBraces     = errors.New("has a ${ that is not a variable; if it is part of the value, " +
		"put the value in single quotes")
	errRequired    = errors.New("needs a variable that is not set")
	errCurlyQuotes = errors.New("is in curly quotes; use straight ones")
	errTooLong     = errors.New("with their variables filled in, the values pass the limit of 1 MB or nest too deeply")
)

const maxNesting = 16

// interpolate fills in $NAME, ${NAME} and the shell's ${NAME:-default} forms.
// Within double quotes it reads escapes too.
func (s *Settings) interpolate(text string, escapes bool, depth int) (setting, error) {
	var out strings.Builder
	var doubt error
	for text != "" {
		piece, length := setting{value: text[:1]}, 1
		switch {
		case escapes && text[0] == '\\' && len(text) > 1:
			piece.value, length = text[:2], 2
			if i := strings.IndexByte(`abfnrtv\"$`, text[1]); i >= 0 {
				piece.value = "\a\b\f\n\r\t\v\\\"$"[i : i+1]
			}
		case strings.HasPrefix(text, "$$"):
			piece.doubt, length = errTwoDollars, 2
		case strings.HasPrefix(text, "${"):
			var err error
			length = closingBrace(text)
			if piece, err = s.braced(text[:length], escapes, depth); err != nil {
				return setting{}, err
			}
		case text[0] == '$' && nameLength(text[1:]) > 0:
			length += nameLength(text[1:])
			piece, _ = s.variable(text[1:length])
		}
		out.WriteString(piece.value)
		if text, doubt = text[length:], cmp.Or(doubt, piece.doubt); out.Len() > maxFileBytes {
			return setting{}, errTooLong
		}
	}
	return setting{value: out.String(), doubt: doubt}, nil
}

// closingBrace returns the length of the ${...} that opens text, or all of text if it is never closed.
func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (s *Settings) braced(text string, escapes bool, depth int) (setting, error) {
	inner, closed := strings.CutSuffix(text[2:], "}")
	name, rest := inner[:nameLength(inner)], inner[nameLength(inner):]
	if depth > maxNesting {
		return setting{}, errTooLong
	}
	if !closed || name == "" || rest == ":" {
		return setting{doubt: errBraces}, nil
	}
	value, set := s.variable(name)
	rest, emptyIsUnset := strings.CutPrefix(rest, ":")
	set = set && (value.value != "" || !emptyIsUnset)
	switch {
	case rest == "", set && (rest[0] == '-' || rest[0] == '?'):
		return value, nil
	case rest[0] == '-', rest[0] == '+' && set:
		return s.interpolate(rest[1:], escapes, depth+1)
	case rest[0] == '+':
		return setting{}, nil
	case rest[0] == '?':
		return setting{doubt: errRequired}, nil
	}
	return setting{doubt: errBraces}, nil
}

// variable looks in the environment, then in the lines above.
func (s *Settings) variable(name string) (value setting, set bool) {
	for _, l := range []layer{s.environment, s.dotenv} {
		if value, set = l[name]; set {
			return value, true
		}
	}
	return setting{doubt: errUnset}, false
}

// nameLength measures the variable's name that opens text.
func nameLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}
