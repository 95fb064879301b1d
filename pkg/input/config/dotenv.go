package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// readDotenv reads .env as Docker Compose does, so that one file means the same on the stack and off it.
// godotenv does not: it drops "$ABC" from a password without a word, and its errors quote the file's secrets.
func (s *Settings) readDotenv(path string, data []byte) error {
	text, err := sheet.Decode(path, data)
	if err != nil {
		return err
	}
	total := 0
	for line := 1; text != ""; {
		place := fmt.Sprintf("%s, line %d", path, line)
		name, value, rest, err := s.statement(text)
		if total += len(value.value); err == nil && total > maxFileBytes {
			err = errTooLong
		}
		if err != nil {
			return usererr.New("%s: %w", place, err)
		}
		// A doubt that came with another line's value keeps that line's place.
		if value.doubt != nil && !usererr.Is(value.doubt) {
			value.doubt = usererr.New("%s: %s %w", place, name, value.doubt)
		}
		if name != "" {
			value.origin = origin(name, place)
			s.dotenv[name] = value
		}
		line, text = line+strings.Count(text[:len(text)-len(rest)], "\n"), rest
	}
	return s.settleDotenv()
}

// settleDotenv forgives names in small letters, and refuses a doubtful value that masbench would use.
// The file may be shared with other programs, whose lines are their own business.
func (s *Settings) settleDotenv() error {
	for _, name := range slices.Sorted(maps.Keys(s.dotenv)) {
		upper := strings.ToUpper(name)
		if _, ok := s.dotenv[upper]; !ok {
			s.dotenv[upper] = s.dotenv[name]
		}
		if doubt := s.dotenv[name].doubt; doubt != nil && s.uses(upper) && s.environment[name].value == "" {
			return doubt
		}
	}
	return nil
}

func (s *Settings) uses(name string) bool {
	for _, provider := range s.Providers {
		if strings.EqualFold(provider.KeyEnv, name) {
			return true
		}
	}
	return strings.HasSuffix(name, "_API_KEY") || strings.HasPrefix(name, "MASBENCH_") ||
		slices.ContainsFunc(variables(), func(v variable) bool { return slices.Contains(v.names, name) })
}

// statement reads one line of text, or more for a quoted value. A line that sets nothing has no name.
func (s *Settings) statement(text string) (name string, value setting, rest string, err error) {
	line, rest, _ := strings.Cut(text, "\n")
	if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
		return "", value, rest, nil
	}
	name, raw := line, ""
	at := strings.IndexAny(line, "=:")
	if at >= 0 {
		name, raw = line[:at], strings.TrimLeftFunc(line[at+1:], unicode.IsSpace)
	}
	words := strings.Fields(name)
	if len(words) == 2 && strings.EqualFold(words[0], "export") {
		words = words[1:]
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], notInName) {
		return "", value, "", errors.New("expected NAME=value, or a comment that starts with #")
	}
	switch {
	case at < 0: // a bare name passes on the environment's value
		return "", value, rest, nil
	case strings.HasPrefix(raw, `"`) || strings.HasPrefix(raw, "'"):
		value, rest, err = s.quoted(text[len(line)-len(raw):])
	case strings.HasPrefix(raw, "“") || strings.HasPrefix(raw, "‘"):
		value = setting{value: raw, doubt: errCurlyQuotes}
	default:
		// A comment needs a space before its #.
		raw, _, _ = strings.Cut(strings.ReplaceAll(line[at+1:], "\t#", " #"), " #")
		value, err = s.interpolate(strings.TrimSpace(raw), false, 0)
	}
	return words[0], value, rest, err
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-[]", r)
}

// quoted reads a value that starts with a quote, and the rest of the line that closes it.
func (s *Settings) quoted(text string) (value setting, rest string, err error) {
	quote, end := text[:1], 1
	for ; end < len(text) && text[end] != quote[0]; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	if end >= len(text) {
		return value, "", errors.New("the value's quote is never closed")
	}
	after, rest, _ := strings.Cut(text[end+1:], "\n")
	if after = strings.TrimSpace(after); after != "" && after[0] != '#' {
		return value, "", errors.New(`text follows the value's closing quote; write a quote within it as \' or \"`)
	}
	if quote == "'" {
		return setting{value: strings.ReplaceAll(text[1:end], `\'`, "'")}, rest, nil
	}
	value, err = s.interpolate(text[1:end], true, 0)
	return value, rest, err
}
