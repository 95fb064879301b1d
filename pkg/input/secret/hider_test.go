package secret

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

func TestASecretIsHiddenHoweverItIsEscaped(t *testing.T) {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return inner(string(quoted))
	}
	escapes := map[string]func(string) string{
		"plain":       func(s string) string { return s },
		"upper case":  strings.ToUpper,
		"query":       url.QueryEscape,
		"path":        url.PathEscape,
		"query twice": func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		"JSON":        asJSON,
		"JSON twice":  func(s string) string { return asJSON(asJSON(s)) },
		"PHP's JSON":  func(s string) string { return strings.ReplaceAll(asJSON(s), "/", `\/`) },
		"ASCII":       func(s string) string { return inner(strconv.QuoteToASCII(s)) },
		"HTML":        html.EscapeString,
		"SQL":         func(s string) string { return strings.ReplaceAll(s, "'", "''") },
	}
	alphabet, random := []rune(`abXY09 +/\"'<&%=@:.*(é密`), rand.New(rand.NewPCG(1, 2))
	for range 200 {
		secret := "k"
		for range 1 + random.IntN(12) {
			secret += string(alphabet[random.IntN(len(alphabet))])
		}
		hider := NewHider("k", secret)
		for name, escape := range escapes {
			if got := hider.Hide("one " + escape(secret) + "|two"); got != "one "+Mask+"|two" {
				t.Errorf("%q as %s became %q", secret, name, got)
			}
		}
	}
}

func TestNoSecretsHideNothing(t *testing.T) {
	if got := NewHider("").Hide("text"); got != "text" {
		t.Errorf("got %q", got)
	}
}
