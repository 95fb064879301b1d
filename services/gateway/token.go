package gateway

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	tokenPrefix  = "mbt_"
	excerptBytes = 300
)

func newToken() string { return tokenPrefix + rand.Text() }

// anyToken also matches another trial's token.
var anyToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(tokenPrefix + `[A-Z2-7]{26}`) })

// harmless makes an agent's text fit to be stored, with no token in it. JSON stays JSON.
func harmless(text string) string {
	return anyToken().ReplaceAllLiteralString(strings.ToValidUTF8(text, "\uFFFD"), "[token]")
}

// excerpt quotes the start of what an agent sent.
func excerpt(body []byte) string {
	text := harmless(string(body))
	if len(text) > excerptBytes {
		return fmt.Sprintf("%q…", text[:excerptBytes])
	}
	return fmt.Sprintf("%q", text)
}
