package search

import (
	"context"
	"net/http"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/usererr"
)

type searXNG struct{ service }

func newSearXNG(base string) (Source, error) {
	if base == "" {
		return nil, usererr.New("SEARXNG_URL is not set")
	}
	s, err := newService("SearXNG", "SEARXNG_URL", base)
	return searXNG{s}, err
}

var searXNGAdvice = map[int]string{
	http.StatusForbidden:       "add json to search.formats in its settings.yml",
	http.StatusTooManyRequests: "turn its limiter off, or use an instance of your own",
}

func (s searXNG) Search(ctx context.Context, query string, limit int) ([]Result, error) {
	if query = withoutCommands(query); query == "" {
		return nil, Fail(BadQuery, "the query has no words")
	}
	address, values := *s.address, s.address.Query()
	values.Set("q", query)
	values.Set("format", "json")
	address.RawQuery = values.Encode()
	r, err := s.send(ctx, http.MethodGet, address.String(), http.Header{}, nil)
	if err != nil {
		return nil, err
	}
	if r.status != http.StatusOK {
		return nil, s.statusError(r, searXNGAdvice[r.status])
	}
	results, err := s.results(r.body, limit, func(content string) []string { return []string{content} })
	var failed []string
	for _, engine := range gjson.GetBytes(r.body, "unresponsive_engines").Array() {
		failed = append(failed, engine.Get("0").Str+": "+engine.Get("1").Str)
	}
	if err == nil && len(results) == 0 && len(failed) > 0 {
		return nil, Fail(EnginesFailed, "the engines of %s failed (%s)", s.name, s.redact(strings.Join(failed, ", ")))
	}
	return results, err
}

// withoutCommands drops the marks with which a word chooses an engine, a language, a timeout or a redirect.
func withoutCommands(query string) string {
	var words []string
	// The server splits at Python's white space, which includes four control characters.
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }
	for word := range strings.FieldsFuncSeq(query, isSpace) {
		if word = strings.TrimLeft(word, "!:<"); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
