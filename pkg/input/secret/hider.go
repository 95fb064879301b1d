// Package secret takes passwords and tokens out of text that is about to be shown or stored.
package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Mask stands where a secret was.
const Mask = "[secret]"

// A Hider masks known secrets. The zero Hider masks nothing.
type Hider struct{ pattern *regexp.Regexp }

// NewHider returns a Hider that finds each secret in any letter case, with any of its characters percent-encoded or
// escaped as in JSON, HTML, SQL or a quoted string.
func NewHider(secrets ...string) Hider {
	var patterns []string
	for _, secret := range secrets {
		var pattern strings.Builder
		for rest := secret; rest != ""; {
			_, size := utf8.DecodeRuneInString(rest)
			pattern.WriteString(escapedForms(rest[:size]))
			rest = rest[size:]
		}
		if secret != "" && !slices.Contains(patterns, pattern.String()) {
			patterns = append(patterns, pattern.String())
		}
	}
	if len(patterns) == 0 {
		return Hider{}
	}
	pattern := regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	pattern.Longest()
	return Hider{pattern}
}

// Hide returns text with Mask in place of each secret.
func (h Hider) Hide(text string) string {
	if h.pattern == nil {
		return text
	}
	return h.pattern.ReplaceAllLiteralString(text, Mask)
}

// escapedForms returns a pattern for one character. An escape may itself have been escaped, any number of times.
func escapedForms(char string) string {
	r, _ := utf8.DecodeRuneInString(char)
	literal := regexp.QuoteMeta(string(r))
	var asBytes, asUnits string
	for _, b := range []byte(char) {
		asBytes += fmt.Sprintf(`(?:%%(?:25)*|\\+x)%02x`, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		asUnits += fmt.Sprintf(`\\+u%04x`, unit)
	}
	forms := []string{literal, asBytes, asUnits}
	if r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		forms = append(forms, `\\+`+literal, fmt.Sprintf(`&#0*%d;|&#x0*%x;|&[a-z]+;`, r, r))
	}
	switch r {
	case ' ', '+':
		// A query's decoder reads + as a space, and its encoder writes it back.
		forms = append(forms, `[ +]|%(?:25)*2[0b]`)
	case '\'', '"':
		forms = append(forms, literal+literal)
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}
