package search

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chattest"
)

const key = "tvly-secret-key"

func settings(pairs ...string) func(...string) string {
	return func(names ...string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == names[0] {
				return pairs[i+1]
			}
		}
		return ""
	}
}

// serve returns a source whose service gives the replies in turn, and the last one from then on.
func serve(t *testing.T, name string, replies ...chattest.Response) (Source, *chattest.Server) {
	t.Helper()
	var server *chattest.Server
	server = chattest.Start(t, func(chattest.Request) chattest.Response {
		return replies[min(len(server.Requests()), len(replies))-1]
	})
	source, err := Web(name,
		settings("TAVILY_API_KEY", key, "TAVILY_URL", server.URL+"/", "SEARXNG_URL", server.URL+"/search"))
	if err != nil {
		t.Fatal(err)
	}
	return source, server
}

func tavilyError(status int, text string) chattest.Response {
	return chattest.Response{
		Status: status, Header: http.Header{"Retry-After": {"0"}}, Body: fmt.Sprintf(`{"detail":{"error":%q}}`, text),
	}
}

var onePage = chattest.Response{Body: `{"results":[{"title":"A","url":"https://a.example/","content":"text"}]}`}

func TestTavily(t *testing.T) {
	source, server := serve(t, Tavily,
		chattest.Response{Body: `{"query":"q","answer":null,"images":[],"response_time":"1.1","results":[
		{"title":"A","url":"https://user:pw@a.example/x#part","content":"one [...] two","score":0.9,"raw_content":null},
		{"title":"Script","url":"javascript:alert(1)","content":"text"},
		{"title":"","url":"https://b.example/","content":"three"},
		{"title":"One too many","url":"https://c.example/","content":"four"}]}`})
	got, err := source.Search(t.Context(), "вакуум", 2)
	want := []Result{
		{"A", "https://a.example/x", []string{"one", "two"}}, {"b.example", "https://b.example/", []string{"three"}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	sent := server.Requests()[0]
	if sent.Method != "POST" || sent.Path != "/v1/search" || sent.Header.Get("Authorization") != "Bearer "+key ||
		sent.Get("query").Str != "вакуум" || sent.Get("max_results").Int() != 2 || strings.Contains(sent.Body, key) {
		t.Errorf("sent %+v", sent)
	}
}

func TestSearXNG(t *testing.T) {
	source, server := serve(t, SearXNG,
		chattest.Response{Body: `{"query":"q","answers":[],"unresponsive_engines":[["brave","timeout"]],"results":[
		{"title":"No address","url":null,"content":"text"},{"title":"No text","url":"https://a.example/","content":""},
		{"title":"B","url":"https://b.example/","content":"text","engines":["x"],"score":4.5,"publishedDate":null}]}`})
	got, err := source.Search(t.Context(), "!!g :ru <3 a&b\x1f!wp c", 5)
	if diff := cmp.Diff([]Result{{"B", "https://b.example/", []string{"text"}}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	sent := server.Requests()[0]
	if values, _ := url.ParseQuery(sent.Query); sent.Path != "/v1/search" || values.Get("q") != "g ru 3 a&b wp c" ||
		values.Get("format") != "json" {
		t.Errorf("sent %+v", sent)
	}
}

func TestFailures(t *testing.T) {
	elsewhere := chattest.Start(t, chattest.Always(onePage))
	for name, c := range map[string]struct {
		source   string
		replies  []chattest.Response
		kind     Kind
		requests int
		says     string
	}{
		"429 passes":   {Tavily, []chattest.Response{tavilyError(429, "slow down"), onePage}, 0, 2, ""},
		"502 passes":   {Tavily, []chattest.Response{{Status: 502, Body: "<html>Bad Gateway</html>"}, onePage}, 0, 2, ""},
		"reset passes": {Tavily, []chattest.Response{{Body: `{"res`, Drop: true}, onePage}, 0, 2, ""},
		"502 stays":    {Tavily, []chattest.Response{tavilyError(502, "down")}, Transient, maxTries, "502 (down)"},
		"long wait": {
			Tavily, []chattest.Response{{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}}, Transient, 1, "1h0m0s",
		},
		"432": {
			Tavily, []chattest.Response{tavilyError(432, "over the plan")}, Blocked, 1, "432 (over the plan): the limit",
		},
		"433": {Tavily, []chattest.Response{tavilyError(433, "")}, Blocked, 1, "pay-as-you-go"},
		"401": {
			Tavily, []chattest.Response{tavilyError(401, "bad key "+key+"\x1b[2J")}, Blocked, 1, "TAVILY_API_KEY",
		},
		"400": {Tavily, []chattest.Response{tavilyError(400, "Query is missing.")}, BadQuery, 1, "Query is missing."},
		"422": {
			Tavily, []chattest.Response{{Status: 422, Body: `{"detail":[{"msg":"too long"}]}`}}, BadQuery, 1, "too long",
		},
		"error in 200": {Tavily, []chattest.Response{{Body: `{"error":"x"}`}}, Blocked, 1, "other than search results"},
		"403": {
			SearXNG, []chattest.Response{{Status: 403, Body: "<title>403 Forbidden</title>"}}, Blocked, 1, "search.formats",
		},
		"a page": {SearXNG, []chattest.Response{{Body: "<html>"}}, Blocked, 1, "other than search results"},
		"redirect": {SearXNG, []chattest.Response{{Status: 302, Header: http.Header{"Location": {elsewhere.URL}}}},
			Blocked, 1, "redirects"},
		"nothing": {SearXNG, []chattest.Response{{Body: `{"results":[],"unresponsive_engines":[]}`}}, 0, 1, ""},
		"no engine": {
			SearXNG,
			[]chattest.Response{{Body: `{"results":[],"unresponsive_engines":[["google","CAPTCHA"],["bing","timeout"]]}`}},
			EnginesFailed, 1, "google: CAPTCHA, bing: timeout",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, server := serve(t, c.source, c.replies...)
			waits := 0
			_, err := WithRetries(t.Context(), source, "q", 3, func(error, time.Duration) { waits++ })
			said := fmt.Sprint(err)
			if KindOf(err) != c.kind || (err == nil) != (c.kind == 0) || !strings.Contains(said, c.says) ||
				strings.Contains(said, key) || strings.Contains(said, "\x1b") {
				t.Errorf("got kind %d: %q", KindOf(err), said)
			}
			if got := len(server.Requests()); got != c.requests || waits != got-1 || len(elsewhere.Requests()) > 0 {
				t.Errorf("%d requests and %d waits, want %d requests", got, waits, c.requests)
			}
		})
	}
}

func TestCancelEndsAWait(t *testing.T) {
	source, _ := serve(t, Tavily, chattest.Response{Status: 429, Header: http.Header{"Retry-After": {"59"}}})
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := WithRetries(ctx, source, "q", 3, func(error, time.Duration) {
		cancel()
	}); err == nil || KindOf(err) != 0 {
		t.Errorf("got %v, want the cancellation", err)
	}
}

func TestBadSettings(t *testing.T) {
	for _, address := range []string{"", "localhost:8888", "ftp://host", "http://user:hunter2@ho st"} {
		_, err := Web(SearXNG, settings("SEARXNG_URL", address))
		if !usererr.Is(err) || !strings.Contains(err.Error(), "SEARXNG_URL") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}
