package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/sirupsen/logrus"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// Reasons to doubt a value. None names the variable after a $, which may be half of a password.
var (
	errUnset = errors.New("has a $ before a variable that is not set; if the $ is part of the value, " +
		"put the value in single quotes")
	errTwoDollars = errors.New("has $$, which Docker Compose reads as one $; put the exact value in single quotes")
	errBraces     = errors.New("has a ${ that is not a variable; if it is part of the value, " +
		"put the value in single quotes")
	errRequired    = errors.New("needs a variable that is not set")
	errCurlyQuotes = errors.New("is in curly quotes; use straight ones")
)

// maxBraces bounds the ${...} in one value, since the library's time grows with their square.
const maxBraces = 64

var errTooLong = errors.New("with their variables filled in, the values pass the limit of 1 MB, " +
	"or one has too many variables or they nest too deeply")

// statement matches the next comment, blank line, bare name or assignment. Its groups are the name, the = or :,
// a quoted value (which may span lines), and the rest of the line.
var statement = sync.OnceValue(func() *regexp.Regexp {
	const blank, quoted = `[\t\v\f\pZ]`, `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`
	return regexp.MustCompile(`(?s)\A` + blank + `*(?:#[^\n]*|(?:(?i:export)` + blank + `+)?([\pL\pN_.\[\]-]+)` + blank +
		`*(?:([=:])(?:` + blank + `*(` + quoted + `))?([^\n]*))?)?(?:\n|\z)`)
})

// readDotenv reads .env with Docker Compose's library, so that one file means the same on the stack and off it.
// The library is given one value at a time, because it does not say which line set what.
func (s *Settings) readDotenv(path string, data []byte) error {
	text, err := sheet.Decode(path, data)
	if err != nil {
		return err
	}
	logrus.SetOutput(io.Discard) // The library logs the name after a $ in a password. Nothing else uses logrus.
	for line, bytesLeft := 1, maxFileBytes; text != ""; {
		place := fmt.Sprintf("%s, line %d", path, line)
		found := statement().FindStringSubmatch(text)
		if found == nil {
			return usererr.New("%s: expected NAME=value, or a comment that starts with #", place)
		}
		line, text = line+strings.Count(found[0], "\n"), text[len(found[0]):]
		if found[2] == "" { // A bare name passes on the environment's value.
			continue
		}
		name := found[1]
		value, err := s.dotenvValue(found[3], found[4])
		if bytesLeft -= len(value.value); bytesLeft < 0 {
			err = errTooLong
		}
		if err != nil {
			return usererr.New("%s: %w", place, err)
		}
		// A doubt that came with another line's value keeps that line's place.
		if value.doubt != nil && !usererr.Is(value.doubt) {
			value.doubt = usererr.New("%s: %s %w", place, name, value.doubt)
		}
		value.origin = origin(name, place)
		s.dotenv[name] = value
	}
	return s.validateDotenv()
}

// dotenvValue reads what follows the =: a quoted value, if there is one, and the rest of the line.
func (s *Settings) dotenvValue(quoted, rest string) (setting, error) {
	if quoted != "" {
		if rest = strings.TrimSpace(rest); rest != "" && rest[0] != '#' {
			return setting{}, errors.New(`text follows the value's closing quote; write a quote within it as \' or \"`)
		}
		return s.expand(quoted)
	}
	// A comment needs a space before its #. The library would take "KEY= # to do" for a value.
	raw, _, _ := strings.Cut(strings.ReplaceAll(rest, "\t#", " #"), " #")
	switch raw = strings.TrimSpace(raw); textfmt.ClipRunes(raw, 1, "") {
	case `"`, "'":
		return setting{}, errors.New("the value's quote is never closed")
	case "“", "‘":
		return setting{value: raw, doubt: errCurlyQuotes}, nil
	}
	return s.expand(raw)
}

// expand has the library read a value's quotes, escapes and variables, which it finds in the environment and then
// in the lines above. The library's errors quote the value, so none is passed on.
func (s *Settings) expand(raw string) (setting, error) {
	var doubt error
	if !strings.HasPrefix(raw, "'") {
		if strings.Count(raw, "${") > maxBraces {
			return setting{}, errTooLong
		}
		unescaped := raw
		if strings.HasPrefix(raw, `"`) {
			unescaped = strings.NewReplacer(`\\`, " ", `\$`, " ").Replace(raw)
		}
		if strings.Contains(unescaped, "$$") {
			doubt = errTwoDollars
		}
	}
	filled := 0
	values, err := dotenv.UnmarshalWithLookup("V="+raw, func(name string) (string, bool) {
		found, set := s.environment[name]
		if !set {
			found, set = s.dotenv[name]
		}
		if !set && doubt == nil && !regexp.MustCompile(`\$\{`+regexp.QuoteMeta(name)+`:?[-+?]`).MatchString(raw) {
			found.doubt = errUnset // It is not a form such as ${NAME:-default}, which provides for that.
		}
		if doubt, filled = cmp.Or(doubt, found.doubt), filled+len(found.value); filled > maxFileBytes {
			return "", true
		}
		return found.value, set
	})
	switch {
	case filled > maxFileBytes:
		return setting{}, errTooLong
	case errors.As(err, new(*template.MissingRequiredError)):
		doubt = errRequired
	case err != nil:
		doubt = errBraces
	}
	return setting{value: values["V"], doubt: doubt}, nil
}

// validateDotenv accepts names in lower case, and refuses a doubtful value that masbench would use.
// Other doubtful values pass, since the file may be shared with other programs.
func (s *Settings) validateDotenv() error {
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

// isVariableName also accepts "".
func isVariableName(name string) bool {
	return regexp.MustCompile(`^([A-Za-z_]\w*)?$`).MatchString(name)
}
