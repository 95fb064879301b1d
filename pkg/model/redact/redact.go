// Package redact makes a provider's text safe to show and store.
package redact

import (
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

const (
	// MaxQuoteBytes bounds what an error quotes of a provider's words.
	MaxQuoteBytes = 400
	hiddenKey     = "[key]"
	// Shorter keys are placeholders such as "x", and hiding them would only garble the text.
	minSecretBytes = 4
	// keyFragmentBytes is the length of a key's prefix by which Line finds a key that was quoted in part.
	keyFragmentBytes = 12
)

// Line makes text one printable line, without the secrets or parts of them.
func Line(text string, secrets []string) string {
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

// Text hides secrets in a model's text and changes nothing else.
// It leaves short ones, such as the placeholder "ollama".
func Text(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) > keyFragmentBytes {
			text = strings.ReplaceAll(text, secret, hiddenKey)
		}
	}
	return text
}

// Shorten cuts text to about limit bytes, between words where it can, so that no key is left half quoted.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if space := strings.LastIndexAny(text[:limit], " \n\t"); space > 0 {
		limit = space
	}
	return textfmt.ClipBytes(text, limit, "…")
}
