package gateway

import (
	"crypto/rand"
	"regexp"
	"sync"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

const tokenPrefix = "mbt_"

func newToken() string { return tokenPrefix + rand.Text() }

// anyToken also matches another trial's token.
var anyToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(tokenPrefix + `[A-Z2-7]{26}`) })

// withoutTokens returns valid UTF-8 with no trial's token in it. JSON stays JSON.
func withoutTokens(text string) string {
	return anyToken().ReplaceAllLiteralString(textfmt.Valid(text), "[token]")
}
