package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const tavilyURL = "https://api.tavily.com"

type tavily struct{ service }

func newTavily(key, base string) (Source, error) {
	if key == "" {
		return nil, usererr.New("TAVILY_API_KEY is not set")
	}
	s, err := newService("Tavily", "TAVILY_URL", cmp.Or(base, tavilyURL))
	s.secret = key
	return tavily{s}, err
}

var tavilyAdvice = map[int]string{
	http.StatusUnauthorized: "check TAVILY_API_KEY",
	http.StatusForbidden:    "check TAVILY_API_KEY",
	432:                     "the limit of the plan or of the key is reached",
	433:                     "the pay-as-you-go limit is reached",
}

func (t tavily) Search(ctx context.Context, query string, limit int) ([]Result, error) {
	// At basic depth the content may be a summary, and a quotation from that would prove nothing.
	body, err := json.Marshal(map[string]any{
		"query": query, "max_results": limit, "search_depth": "advanced", "chunks_per_source": 3,
	})
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + t.secret}, "Content-Type": {"application/json"}}
	r, err := t.send(ctx, http.MethodPost, t.address.String(), header, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if r.status != http.StatusOK {
		return nil, t.statusError(r, tavilyAdvice[r.status])
	}
	return t.results(r.body, limit, func(content string) []string { return strings.Split(content, " [...] ") })
}
