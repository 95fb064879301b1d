package llm

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

const (
	// maxQuoteBytes bounds what an error quotes of a provider's words.
	maxQuoteBytes = 400
	hiddenKey     = "[key]"
	// Shorter keys are placeholders such as "x", and hiding them would only garble the text.
	minSecretBytes = 4
	// keyFragmentBytes is how much of a key's start gives away a quotation that was cut short.
	keyFragmentBytes = 12
)

// secretsOf returns what must never be shown of a provider, in each form that a server may echo.
func secretsOf(p Provider) []string {
	secrets := []string{p.Key, url.QueryEscape(p.Key)}
	for name, values := range p.address().Query() {
		if containsAny(strings.ToLower(name), "key", "token", "secret", "sig", "code", "pass", "auth") {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

// scrub makes text one printable line, without the secrets or parts of them.
func scrub(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= minSecretBytes {
			text = strings.ReplaceAll(text, secret, hiddenKey)
		}
	}
	words := strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	for i, word := range words {
		if strings.Contains(word, "***") { // a key that the provider masked in the middle
			words[i] = hiddenKey
		}
		for _, secret := range secrets {
			if len(secret) > keyFragmentBytes && strings.Contains(word, secret[:keyFragmentBytes]) {
				words[i] = hiddenKey
			}
		}
	}
	return strings.Join(words, " ")
}

// hideLongSecrets hides keys in a model's text, which a placeholder key such as "ollama" must not alter.
func hideLongSecrets(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) > keyFragmentBytes {
			text = strings.ReplaceAll(text, secret, hiddenKey)
		}
	}
	return text
}

// shorten cuts text to about limit bytes, between words where it can, so that no key is left half quoted.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if space := strings.LastIndexAny(text[:limit], " \n\t"); space > 0 {
		limit = space
	}
	return textfmt.ClipBytes(text, limit, "…")
}
