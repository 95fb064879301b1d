package table

import (
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// Unpad drops the space around a label, and shortens each run of space inside it to one:
// PostgreSQL pads char(n) and month names, also when they are joined to other text.
func Unpad(label string) string {
	for i := range len(label) {
		if b := label[i]; b < ' ' || b > '~' || b == ' ' && (i == 0 || i == len(label)-1 || label[i+1] == ' ') {
			return textfmt.OneLine(label)
		}
	}
	return label
}

// NormalizeLabel is Unpad in lower case.
func NormalizeLabel(label string) string {
	// Through upper case, since some letters have two lower-case forms.
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, Unpad(label))
}

// ParseBool reads the usual spellings of a truth value.
func ParseBool(text string) (value, ok bool) {
	switch NormalizeLabel(text) {
	case "t", "true", "yes", "да":
		return true, true
	case "f", "false", "no", "нет":
		return false, true
	}
	return false, false
}
